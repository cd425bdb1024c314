"""Finds the source file and line where each broken link was written."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from sitecrawl.core.addresses import fragment_of
from sitecrawl.core.files import from_working_folder
from sitecrawl.core.folders import file_of
from sitecrawl.core.options import Options
from sitecrawl.judge.known.comments import reasons_at
from sitecrawl.judge.suggestions.on_disk import anchors_on_disk
from sitecrawl.sources.copies import Originals
from sitecrawl.sources.files import is_generated
from sitecrawl.sources.index import Place, SourceIndex
from sitecrawl.sources.sections import anchor_key


def read_sources(db: sqlite3.Connection, options: Options) -> SourceIndex:
    """Read the files of the `sources` option, and pair them with the pages and with what else has a broken link."""
    pages = db.execute("SELECT url FROM results.pages UNION SELECT source FROM dead_links WHERE kind != 'list'")
    titles = dict(db.execute("SELECT url, title FROM results.pages WHERE title != ''"))
    return SourceIndex(options.sources, [url for (url,) in pages], _not_sources(options), titles=titles)


def locate_sources(db: sqlite3.Connection, options: Options, get_index: Callable[[], SourceIndex | None]) -> None:
    """Fill `places` for each of `dead_links` whose place is certain."""
    db.execute("INSERT INTO places SELECT rowid, source, line FROM dead_links WHERE kind = 'list'")
    if not options.sources and not options.takes_files:
        return
    links = db.execute(
        "SELECT rowid, source, target, href, text, line FROM dead_links WHERE kind != 'list' ORDER BY source"
    ).fetchall()
    original_of = cache(Originals(options.sources, _not_sources(options)).of)
    index = get_index() if links else None
    insert = "INSERT INTO places (file, file_line, link) VALUES (?, ?, ?)"
    written: dict[tuple[str, str], set[Place]] = defaultdict(set)
    without_source = []
    is_handwritten = index is not None and _is_handwritten(db, options, index)
    for rowid, page, target, href, text, line in links:
        file = file_of(options, page)
        suffix = file.suffix.lower() if file else ""
        is_own_source = options.takes_files and (not index or suffix not in (".html", ".htm", ".css"))
        source = file if is_own_source else file and original_of(file)
        if source:
            db.execute(insert, (from_working_folder(source), None if suffix == ".pdf" else line, rowid))
        elif index:
            places = index.places(page, target, href or "", text or "")
            for place in sorted(places, key=lambda each: all(reasons_at(each.file, each.occurrence.start)))[:1]:
                db.execute(insert, (from_working_folder(place.file.path), place.occurrence.line, rowid))
                for address in {target, "#" + fragment_of(target)} - {"#"}:
                    written[address, text].add(place)
            if file and not places and is_handwritten:
                db.execute(insert, (from_working_folder(file), line, rowid))
            elif file and not places and not index.source_of(page):
                without_source.append(
                    (rowid, page, target.removeprefix(page) if target.startswith(f"{page}#") else target, text)
                )

    # A page that has another's title as a heading repeats that page, as one for printing does.
    headings_of = cache(lambda page: set(map(anchor_key, anchors_on_disk(options, page) or ())) - {""})
    for rowid, page, target, text in without_source:
        alike = written.get((target, text), ())
        for place in alike if len(alike) == 1 else ():
            if anchor_key(place.file.title) in headings_of(page):
                db.execute(insert, (from_working_folder(place.file.path), place.occurrence.line, rowid))


def _is_handwritten(db: sqlite3.Connection, options: Options, index: SourceIndex) -> bool:
    """Return whether the checked folder lies among the sources, and nothing shows that it was built from them."""
    folder = options.folder
    if not folder or options.generator or not any(map(folder.is_relative_to, index.roots)):
        return False
    pages = db.execute("SELECT url FROM results.pages").fetchall()
    return not any(index.source_of(url) for (url,) in pages) and not is_generated(folder)


def _not_sources(options: Options) -> list[Path]:
    return [options.reports, options.folder] if options.folder and not options.takes_files else [options.reports]
