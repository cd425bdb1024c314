"""Finds the broken links that a comment or an attribute makes known, on the page or in its source."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

from sitecrawl.core import files
from sitecrawl.core.addresses import fragment_of, without_fragment
from sitecrawl.core.forge.dialects import Dialect
from sitecrawl.parse.source.ignores import MARK, NOTE, Ignores
from sitecrawl.parse.source.markdown import MarkdownText
from sitecrawl.sources.files import SourceFile
from sitecrawl.sources.index import Place, SourceIndex

_NOTES = "SELECT url, notes.detail FROM notes JOIN main.urls ON id = page WHERE notes.rule = ?"
_DEAD_LINKS = """
    SELECT source, target, coalesce(href, ''), coalesce(text, ''), count, source IN echoes
    FROM dead_links WHERE kind != 'list' ORDER BY source
"""


def find_ignored(
    db: sqlite3.Connection, get_index: Callable[[], SourceIndex | None]
) -> Iterator[tuple[tuple[str, str], str]]:
    """Yield the page and target of each of `dead_links` that is ignored wherever the page has it, and the reason."""
    links = db.execute(_DEAD_LINKS).fetchall()
    index = get_index() if links else None
    if index and not any(MARK in file.text for file in index.files.values()):
        index = None
    on_pages = {}
    for page, detail in db.execute(_NOTES, (NOTE,)):
        target, _, why = detail.rpartition("\n")
        on_pages[page, target] = why

    in_originals: dict[tuple[str, str], str] = {}
    repeats = []
    for page, target, href, text, count, is_echo in links if index or on_pages else ():
        places = index.places(page, target, href, text) if index else []
        why = on_pages.get((page, target)) or on_pages.get((page, without_fragment(target))) or _why(places, count)
        if why:
            yield (page, target), why
        likeness = (fragment_of(target) or target, text)  # where pages are joined, an anchor is on the joint page
        if not why and (is_echo or (index and not places and not index.source_of(page))):
            repeats.append((page, target, likeness))
        elif in_originals.get(likeness) != "":
            in_originals[likeness] = why
    # A feed, or a page for printing, has no source of its own, and only repeats other pages.
    for page, target, likeness in repeats:
        if why := in_originals.get(likeness, ""):
            yield (page, target), why


def _why(places: list[Place], count: int) -> str:
    """A page that has the link more often than these places explain has it from somewhere else too."""
    reasons = [each for place in places for each in reasons_at(place.file, place.occurrence.start)]
    return reasons[0] if reasons and len(reasons) >= count and all(reasons) else ""


def reasons_at(file: SourceFile, start: int) -> list[str]:
    """Return a reason, or "", for each link whose address is written here. A definition may serve several."""
    if MARK not in file.text:
        return [""]
    ignores, by_start = _read(file)
    return by_start.get(start) or [ignores.why(start)]


@lru_cache(maxsize=8)
def _read(file: SourceFile) -> tuple[Ignores, dict[int, list[str]]]:
    ignores, by_start = Ignores(file.text), defaultdict(list)
    if file.suffix in files.MARKDOWN:
        for link in MarkdownText(file.text, file.suffix == files.MDX, Dialect.MKDOCS).links():
            if link.is_reference:
                by_start[link.occurrence.start].append(link.why_ignored(ignores))
    return ignores, by_start
