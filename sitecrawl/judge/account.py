"""The account of a run: what became of each link, page, given file and row of a list.

Each is checked, left out for a reason that is named here as harmless, or else a gap. So a new reason for
not checking something makes a run incomplete until it is added here.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core import files, folders
from sitecrawl.core.families import family_key
from sitecrawl.core.options import Options
from sitecrawl.core.records import Reason
from sitecrawl.judge.moves import IS_BEHIND_LOGIN
from sitecrawl.store.ledger import State


class Why(StrEnum):
    """Why something was not checked, where no `Reason` of a URL says it."""

    HEADING = "heading"  # a list's title, header or totals
    NO_ADDRESS = "no-address"
    DOWNLOAD = "download"  # a document that a built site offers, and that is none of its pages
    REDIRECTED = "redirected"  # a file whose address leads elsewhere, so that nobody sees it
    FILE_TYPE = "file-type"
    MARKDOWN = "markdown"
    UNOPENED = "unopened"
    UNREACHED = "unreached"
    LOGIN = "login"  # leads to a login page; whether a given login works at all is for frontier/health/ to say
    REFUSED = "refused"  # another site was asked, and would not tell
    ROBOTS_UNREAD = "robots-unread"
    SHELL = "shell"  # the start needs its scripts, and `render` is off
    SCRIPTS = "scripts"  # another page does


UNWANTED = {
    *(Reason.EXCLUDED, Reason.EXTERNAL, Reason.SCHEME, Reason.LOGOUT, Reason.VARIANT),
    *(Why.HEADING, Why.DOWNLOAD, Why.REDIRECTED),
}
"""The user left it out, or there is nothing new to check."""
OFF_LIMITS = {Reason.ROBOTS, Reason.PRIVATE_ADDRESS, Reason.UNSAFE, Why.LOGIN, Why.REFUSED, Why.SCRIPTS, "http-401"}
"""A crawler should not or cannot go there. Any site has a few of these, so they are a gap only if most links are."""

# Why a row of `results.urls` was not checked, or NULL if it was.
_WHY_NOT = f"""CASE
    WHEN verdict = 'broken' THEN NULL
    WHEN verdict = 'ok' THEN (SELECT '{Why.LOGIN}' FROM results.dead_ends WHERE url = urls.url AND {IS_BEHIND_LOGIN})
    WHEN verdict = 'blocked' AND outgoing IS NOT NULL AND reason != '{Reason.PROXY}' THEN '{Why.REFUSED}'
    WHEN reason = '{Reason.ROBOTS}' AND detail IS NOT NULL THEN '{Why.ROBOTS_UNREAD}'
    ELSE reason
END"""
_LINKS = f"""
    SELECT {_WHY_NOT}, sum((SELECT count(*) FROM results.stored_links WHERE target_id = id AND NOT replaced))
    FROM results.urls WHERE verdict != 'ok' OR url IN (SELECT url FROM results.dead_ends) GROUP BY 1
"""
_ROWS = f"""
    SELECT CASE WHEN id IS NULL THEN :unreached ELSE {_WHY_NOT} END, count(*)
    FROM entries LEFT JOIN results.urls ON urls.url = entries.url GROUP BY 1
"""
_PAGES = f"""
    SELECT CASE
        WHEN cut IS NOT NULL THEN 'cut'
        WHEN id IN (SELECT page FROM notes WHERE rule = 'unreadable-pdf') THEN 'pdf'
        WHEN is_shell AND NOT :renders THEN CASE id WHEN :start THEN '{Why.SHELL}' ELSE '{Why.SCRIPTS}' END
    END, count(*) FROM documents WHERE is_page GROUP BY 1
"""
# The pages that only a sitemap or queue.txt names. Files and rows have tallies of their own.
_UNLINKED = f"""
    SELECT {_WHY_NOT}, count(*), min(url) FROM results.urls
    WHERE verdict NOT IN ('ok', 'broken') AND inside AND url NOT IN (SELECT url FROM entries)
        AND NOT EXISTS (SELECT 1 FROM results.stored_links WHERE target_id = id)
        AND id IN (SELECT id FROM main.urls WHERE state IN ({State.DONE}, {State.SKIPPED}))
        AND id NOT IN (SELECT location FROM main.urls WHERE location IS NOT NULL)
    GROUP BY 1
"""
_FILE = f"""
    SELECT CASE WHEN location IS NOT NULL THEN '{Why.REDIRECTED}' ELSE coalesce({_WHY_NOT}, '{Why.UNOPENED}') END
    FROM results.urls WHERE url = :url
"""


class Tally(NamedTuple):
    """How many things of one sort were checked, and by reason how many were not."""

    checked: int
    left_out: dict[str, int]
    gaps: dict[str, int]

    @classmethod
    def of(cls, outcomes: Mapping[str | None, int]) -> "Tally":
        """`outcomes` counts by reason, and under None what was checked."""
        tally = cls(outcomes.get(None, 0), {}, {})
        for reason, count in sorted((str(reason), count) for reason, count in outcomes.items() if reason and count):
            is_harmless = reason in UNWANTED or reason in OFF_LIMITS
            (tally.left_out if is_harmless else tally.gaps)[reason] = count
        return tally


class Account(NamedTuple):
    links: Tally
    pages: Tally
    files: Tally
    rows: Tally
    examples: dict[str | None, str]
    """By reason, a file or an unlinked page, since no report lists those."""
    held_families: int

    @property
    def is_mostly_unverified(self) -> bool:
        """Whether less than half of the links that the user wanted checked were.

        A family of controls counts once, since a table has several in each row, and hides no more for that.
        """
        links = self.links
        off_limits = (count for reason, count in links.left_out.items() if reason in OFF_LIMITS - {Reason.UNSAFE})
        held = min(self.held_families, links.left_out.get(Reason.UNSAFE, 0))
        return links.checked < sum(off_limits) + held + sum(links.gaps.values())

    @property
    def tallies(self) -> dict[str, Tally]:
        return {"links": self.links, "pages": self.pages, "files": self.files, "rows": self.rows}


def draw_up(db: sqlite3.Connection, options: Options, links: int, start: int, unreached: Reason) -> Account:
    """`links` is the number of all links, `start` the id of the start page, and `unreached` why the crawl ended."""
    names = {"renders": options.render != "off", "start": start, "unreached": unreached}
    of_links, of_pages, of_rows = (dict(db.execute(query, names)) for query in (_LINKS, _PAGES, _ROWS))
    of_links[None] = links - sum(count for reason, count in of_links.items() if reason)
    if options.listed:
        of_rows |= {Why.HEADING: len(options.listed.headings), Why.NO_ADDRESS: len(options.listed.ignored_lines)}
    of_files: Counter[str | None] = Counter()
    examples: dict[str | None, str] = {}
    if options.folder:
        for file, reason in _files(db, options, names):
            of_files[reason] += 1
            if reason not in examples:
                examples[reason] = folders.shown_path(Path(file))
    else:
        for reason, count, url in db.execute(_UNLINKED):
            of_pages[reason], examples[reason] = count, url
    held = {family_key(url) for (url,) in db.execute("SELECT url FROM main.urls WHERE reason = ?", (Reason.UNSAFE,))}
    return Account(Tally.of(of_links), Tally.of(of_pages), Tally.of(of_files), Tally.of(of_rows), examples, len(held))


def _files(db: sqlite3.Connection, options: Options, names: Mapping[str, object]) -> Iterator[tuple[str, str | None]]:
    """Yield each document in what was given, with why it was not read, if it was not."""
    pages = db.execute("SELECT url FROM documents JOIN main.urls USING (id) WHERE is_page")
    read = {folders.path_at(options, url) for (url,) in pages}
    for file in options.listing.paths(files.DOCUMENTS + files.UNREADABLE):
        if file in read:
            yield file, None
            continue
        url = folders.url_of(options, file)
        (reason,) = db.execute(_FILE, {**names, "url": url}).fetchone() or (Why.UNREACHED,)
        yield file, _never_queued(Path(file), url, options) or reason
    for folder in folders.unopened_folders(options):
        is_excluded = any(pattern.search(folders.url_of(options, folder) + "/") for pattern in options.exclude)
        yield folder, Reason.EXCLUDED if is_excluded else Why.UNOPENED


def _never_queued(file: Path, url: str, options: Options) -> str | None:
    """Return what keeps a file from being read, however far the crawl gets."""
    assert options.folder
    name = file.name.lower()
    if url not in options.scope or any(pattern.search(url) for pattern in options.exclude):
        return Reason.EXCLUDED
    if name.endswith(folders.readable_endings(options)):
        if folders.file_of(options, url) == file:
            return None
        return Why.UNOPENED if folders.why_missing(options, url) else Why.REDIRECTED
    if options.takes_files:
        return Reason.EXCLUDED if name.endswith(files.DOCUMENTS) else Why.FILE_TYPE  # by the option `markdown`
    # At the root of a repository, Markdown is what people read on the code host.
    is_source = name.endswith(files.MARKDOWN) and files.repository_of(options.folder) == options.folder
    return Why.MARKDOWN if is_source else Why.DOWNLOAD
