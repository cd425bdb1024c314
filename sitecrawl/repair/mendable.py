"""Finds which addresses `sitecrawl fix` would mend, and the command that does it."""

from pathlib import Path
from typing import NamedTuple

from sitecrawl.core.files import from_working_folder
from sitecrawl.core.options import Options
from sitecrawl.core.system.processes import for_shell
from sitecrawl.judge import Judgement
from sitecrawl.repair.candidates import Crawl, find_repairs

# A larger site's sources are not read just to make one number exact.
_MOST_PAGES = 5_000
# Where the check has not read them as sources already, that would take as long as the check.
_MOST_PAGES_OF_HTML = 250


class Replacement(NamedTuple):
    url: str
    """Empty if only the sources tell it."""
    evidence: str | None = None


class Mendable(NamedTuple):
    targets: dict[str, Replacement]
    """Each faulty address with its sure new one."""
    guesses: dict[str, Replacement]
    """The others that have a new address, which only `guess_command` uses."""
    command: str = ""
    is_exact: bool = True
    """Whether the sources were read. If not, `targets` have a sure new address, but may not be in them."""

    @property
    def guess_command(self) -> str:
        return f"{self.command} --guess"


def find_mendable(judgement: Judgement) -> Mendable:
    """Return no targets if the run does not write crawl.sqlite, which the command reads."""
    options = judgement.options
    if "sqlite" not in options.formats:
        return Mendable({}, {})
    crawl = Crawl(judgement.db.execute, "results", options.reports, options.start, options if options.folder else None)
    repairs = [repair for repair in find_repairs(crawl) if not repair.doubt]
    sure = {each.target: Replacement(each.new, each.evidence) for each in repairs if each.evidence}
    guesses = {each.target: Replacement(each.new) for each in repairs if each.new and each.target not in sure}
    # A generator's sources may hold a file that was meant, and that no page shows.
    if not (sure or guesses or (options.sources and any(repair.is_own for repair in repairs))):
        return Mendable({}, {})
    sources = sources_of(options)
    command = ["sitecrawl", "fix", from_working_folder(options.reports)]
    if not sources:
        command += ["--sources", "PATH"]
    most_pages = _MOST_PAGES if options.sources or options.takes_files else _MOST_PAGES_OF_HTML
    if not sources or len(judgement.graph.pages) > most_pages or not (sure or options.sources):
        return Mendable(dict(sorted(sure.items())), dict(sorted(guesses.items())), for_shell(*command), is_exact=False)
    # Imported here, so that a sound site does not wait for rapidfuzz to load.
    from sitecrawl.repair.plan import Plan

    plan = Plan(crawl if options.takes_files else crawl._replace(sources=judgement.sources), sources)
    sure = {old: Replacement(new, plan.evidence[old]) for old, new in sorted(plan.mended.items())}
    guesses = {old: guesses.get(old, Replacement("")) for old in sorted(plan.guesses - sure.keys())}
    return Mendable(sure, guesses, for_shell(*command))


def sources_of(options: Options) -> list[Path]:
    """A folder is its own source, unless the next build would undo the repairs."""
    if options.sources or not options.folder:
        return list(options.sources)
    from sitecrawl.sources.files import is_generated

    return [options.folder] if options.takes_files or not is_generated(options.folder) else []
