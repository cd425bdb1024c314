"""Reads from a crawl which links may have a new address, and why some should be left alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sitecrawl.core import folders
from sitecrawl.core.addresses import without_fragment
from sitecrawl.core.options import Options
from sitecrawl.core.records import MENDABLE, Reason
from sitecrawl.judge.moves import doubt_about_redirect
from sitecrawl.judge.results import Row
from sitecrawl.sources.routes import decoded_path, route_of

if TYPE_CHECKING:
    from sitecrawl.sources.index import SourceIndex

KNOWN = "it is a known fault"
_FEWEST_OF_A_CATCH_ALL = 3

# An entry of --list wants a redirect, not an edit. A host that is gone may have been mistyped.
_BROKEN = f"""
    SELECT source, target, href, text, count, suggestion, {{evidence}}, known, inside
    FROM {{schema}}.broken JOIN {{schema}}.urls ON url = target
    WHERE kind != 'list' AND broken.reason IN {(*MENDABLE, Reason.DNS.value)}
"""
_REDIRECTED = """
    SELECT source, target, href, text, count, moved.final_url, moved.permanent, keeps_fragment, own_status IS NULL,
        moved.hops, (SELECT ends_on FROM {schema}.dead_ends WHERE dead_ends.url = moved.url)
    FROM {schema}.urls moved CROSS JOIN {schema}.edges ON target = moved.url
    WHERE moved.hops > 0 AND moved.verdict = 'ok' AND moved.final_url IS NOT NULL AND NOT is_machine
"""
_KNOWN_LINKS = "SELECT source, target FROM {schema}.broken WHERE known != ''"
# An entry accepts a rule on a page, and so all of that page's links that the rule is about.
_KNOWN_REDIRECTS = """
    WITH accepted AS (SELECT url, rule FROM {schema}.findings WHERE known != '')
    SELECT source, target FROM (
        SELECT * FROM accepted UNION SELECT url, rule FROM {schema}.repeats WHERE (told_at, rule) IN accepted
    )
    CROSS JOIN {schema}.edges ON source = url
    WHERE rule = 'permanent-redirect' AND hops AND permanent OR rule = 'redirect-chain' AND hops > 1
"""


class Crawl(NamedTuple):
    """A crawl's results, in crawl.sqlite or still in the audit."""

    ask: Callable[[str], Iterable[Row]]
    schema: str
    """The database that holds the tables of docs/queries.md."""
    reports: Path
    start: str
    checked: Options | None
    """How the folder or files that were checked are served now. None for a live site, or if they are gone."""
    has_evidence: bool = True
    """False for a crawl.sqlite without that column, whose suggestions all count as guesses."""
    sources: "SourceIndex | None" = None
    """The run's sources without its built folder, if it has read them already."""

    def rows(self, query: str) -> Iterable[Row]:
        """Run a query in which `{schema}` and `{evidence}` stand for those."""
        return self.ask(query.format(schema=self.schema, evidence="evidence" if self.has_evidence else "NULL"))


class Fault(StrEnum):
    BROKEN = "broken"
    REDIRECT = "redirects"


class Repair(NamedTuple):
    """A page's link to `target`, which might lead to `new` instead."""

    fault: Fault
    page: str
    target: str
    href: str
    text: str
    mentions: int
    """How often the page has the link."""
    new: str
    """Empty for a broken link without a suggestion: the sources may still tell what was meant."""
    evidence: str | None
    doubt: str | None
    """Why the link should be left alone whatever the evidence, if it should."""
    is_own: bool = False
    """Whether it is a broken link within the site."""


def find_repairs(crawl: Crawl) -> Iterator[Repair]:
    """Yield the links to what is gone, then those that redirect to something that works."""
    for page, target, href, text, count, new, evidence, known, inside in crawl.rows(_BROKEN):
        if new or inside:
            doubt = KNOWN if known else None
            yield Repair(Fault.BROKEN, page, target, href or "", text or "", count, new or "", evidence, doubt, inside)
    yield from _redirected_links(crawl)


def _redirected_links(crawl: Crawl) -> Iterator[Repair]:
    # With another address, a known link would no longer match its entry.
    known_links = {(page, without_fragment(target)) for page, target in crawl.rows(_KNOWN_LINKS)}
    known_links.update(crawl.rows(_KNOWN_REDIRECTS))
    catch_alls = _catch_alls(crawl)
    for page, target, href, text, count, new, *redirect in crawl.rows(_REDIRECTED):
        permanent, keeps_fragment, remapped, hops, dead_end = redirect
        if hops == 1 and crawl.checked and folders.only_adds_slash(crawl.checked, target):
            continue  # no server gave it
        if (page, target) in known_links:
            doubt: str | None = KNOWN
        elif not permanent:
            doubt = "the redirect is temporary"
        elif dead_end:
            doubt = f"it redirects to {dead_end}"
        elif remapped:
            doubt = f"--remap had it checked elsewhere, and there it redirects to {new}"
        elif not keeps_fragment:
            doubt = "the redirect sets a fragment of its own"
        elif new in catch_alls and _last_name(target) != _last_name(new):
            doubt = f"several pages redirect to {new}, which may only say that they are gone"
        else:
            doubt = doubt_about_redirect(target, new)
        yield Repair(Fault.REDIRECT, page, target, href or "", text or "", count, new, "redirect", doubt)


def _catch_alls(crawl: Crawl) -> set[str]:
    names = defaultdict(set)
    for old, new in crawl.rows("SELECT url, final_url FROM {schema}.redirects WHERE permanent AND verdict = 'ok'"):
        names[new].add(_last_name(old))
    return {new for new, others in names.items() if len(others - {_last_name(new)}) >= _FEWEST_OF_A_CATCH_ALL}


def _last_name(url: str) -> tuple[str, ...]:
    return route_of(decoded_path(url))[-1:]
