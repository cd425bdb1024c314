"""Finds the pages that were renamed, so that the faults which they took along are not new.

A renamed page is one that is gone, paired with one that was not there before and has its faults.
Each page is in one pair at most, so a further page with the same dead link is still new.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, starmap
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_fragment, without_index
from sitecrawl.core.records import Role

# A template's fault is on every page, and comparing all of them with each other would take too long.
_MOST_CANDIDATES = 20
# A generator may leave a page at the old address that only refreshes to the new one.
_PAGE_IS_THERE = f"""
    SELECT 1 FROM urls JOIN documents USING (id) WHERE url = ? AND NOT EXISTS (
        SELECT 1 FROM links WHERE links.source = urls.id AND roles & {Role.FORWARD}
    )
"""
_NEW_MISSING_ANCHORS = """
    SELECT source, target FROM changes JOIN dead_links USING (source, target)
    WHERE change = 'new' AND fragment != '' AND (SELECT inside FROM verdicts WHERE id = target_id)
"""
_NEW_FAULTS = """
    SELECT source, target, href FROM changes JOIN dead_links USING (source, target)
    WHERE change = 'new' AND kind != 'list' AND source NOT IN (SELECT source FROM changes WHERE change != 'new')
        AND source NOT IN (SELECT parent FROM parents)
"""
# Each new or fixed link, with the page that has the same fault under the other name.
_UNDER_TWO_NAMES = """
    WITH pairs AS (
        SELECT file.source AS a, folder.source AS b, file.target FROM changes file
        CROSS JOIN changes folder ON folder.source = without_index(file.source) AND folder.target = file.target
        WHERE file.source LIKE '%/index.%' AND folder.source != file.source AND folder.change != file.change
    )
    SELECT this.source, target, this.change, other.source, other.first_seen,
        EXISTS (SELECT 1 FROM urls CROSS JOIN twins ON twins.id = urls.id WHERE url = a)
    FROM (SELECT * FROM pairs UNION ALL SELECT b, a, target FROM pairs)
    CROSS JOIN changes this USING (target) CROSS JOIN changes other USING (target)
    WHERE this.source = a AND other.source = b
"""


class _Fault(NamedTuple):
    source: str
    target: str
    href: str = ""


def carry_over_faults(db: sqlite3.Connection, earlier_titles: Mapping[str, str]) -> None:
    """In `changes`, make one `still` of each `fixed` and `new` that a renaming caused.

    `earlier_titles` has the pages of the run that is compared with, as far as they are known.
    """
    _join_index_files(db)
    for find_pairs in (_on_renamed_pages, _to_renamed_pages):
        for old, new in list(find_pairs(db, earlier_titles)):
            where = "WHERE source = ? AND target = ?"
            (first_seen,) = db.execute(f"SELECT first_seen FROM changes {where}", old[:2]).fetchone()
            db.execute(f"DELETE FROM changes {where}", old[:2])
            db.execute(f"UPDATE changes SET change = 'still', first_seen = ? {where}", (first_seen, *new[:2]))


def _join_index_files(db: sqlite3.Connection) -> None:
    """A fault is neither new nor fixed because `/docs/` is now met as `/docs/index.html`, or the reverse."""
    db.create_function("without_index", 1, without_index)
    for source, target, change, other, first_seen, is_twin in db.execute(_UNDER_TWO_NAMES).fetchall():
        where = "WHERE source = ? AND target = ?"
        if change == "new" and (is_twin or _is_gone(db, other)):
            db.execute(f"UPDATE changes SET change = 'still', first_seen = ? {where}", (first_seen, source, target))
        elif change == "fixed" and _is_gone(db, source):
            db.execute(f"DELETE FROM changes {where}", (source, target))


def _fixed_faults(db: sqlite3.Connection) -> Iterator[_Fault]:
    rows = db.execute("SELECT source, target FROM changes WHERE change = 'fixed' AND source GLOB 'http*://*'")
    return starmap(_Fault, rows)


def _is_gone(db: sqlite3.Connection, page: str) -> bool:
    return not db.execute(_PAGE_IS_THERE, (page,)).fetchone()


def _on_renamed_pages(db: sqlite3.Connection, earlier_titles: Mapping[str, str]) -> Iterator[tuple[_Fault, _Fault]]:
    """Yield each fault that a page took along, as it was and as it is."""
    gone = defaultdict(set)
    for fault in _fixed_faults(db):
        if _is_gone(db, fault.source):
            gone[fault.source].add(fault.target)
    if not gone:
        return
    arrivals = defaultdict(list)
    for fault in map(_Fault._make, db.execute(_NEW_FAULTS)):
        if fault.source not in earlier_titles:
            arrivals[fault.source].append(fault)
    titles = {**earlier_titles, **dict(db.execute("SELECT url, title FROM results.pages WHERE title != ''"))}
    yield from _moved_faults(gone, list(arrivals.values()), titles)


def _to_renamed_pages(db: sqlite3.Connection, earlier_titles: Mapping[str, str]) -> Iterator[tuple[_Fault, _Fault]]:
    """Yield each link that followed its target to a new address and still misses the same anchor there."""
    unpaired = defaultdict(list)
    for fault in _fixed_faults(db):
        page, _, anchor = fault.target.partition("#")
        is_on_site = urls.is_web(page) and urls.host_of(page) == urls.host_of(fault.source)
        if anchor and is_on_site and _is_gone(db, page):
            unpaired[fault.source, anchor].append(fault)
    for fault in starmap(_Fault, db.execute(_NEW_MISSING_ANCHORS) if unpaired else ()):
        page, _, anchor = fault.target.partition("#")
        if page not in earlier_titles and unpaired[fault.source, anchor]:
            yield unpaired[fault.source, anchor].pop(), fault


def _moved_faults(
    gone: dict[str, set[str]], arrivals: list[list[_Fault]], titles: Mapping[str, str]
) -> Iterator[tuple[_Fault, _Fault]]:
    """Yield each fault as it was and as it is. `arrivals` has the faults of each new page."""
    unpaired: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for page, targets in gone.items():
        for clue in _clues(page, targets):
            unpaired[clue][page] = None

    def clues_of(faults: list[_Fault]) -> set[str]:
        return {clue for clue in _clues(faults[0].source, {fault.target for fault in faults}) if clue in unpaired}

    # Pages with more to go by choose first.
    for faults in sorted(arrivals, key=lambda faults: -len(clues_of(faults))):
        candidates = {page for clue in clues_of(faults) for page in islice(unpaired[clue], _MOST_CANDIDATES)}
        shared = {page: _shared_faults(faults, page, gone[page]) for page in sorted(candidates)}
        title = titles.get(faults[0].source)
        likeness = {page: (len(shared[page]), -len(gone[page]), titles.get(page) == title) for page in shared}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best and shared[best]:
            for clue in _clues(best, gone[best]):
                del unpaired[clue][best]
            yield from ((_Fault(best, target), fault) for target, fault in shared[best].items())


def _clues(page: str, targets: set[str]) -> set[str]:
    """Return what may be left of these targets when the page moves: all of one, or its end."""
    endings = {target.removeprefix(page).rstrip("/").rpartition("/")[2] for target in targets}
    return targets | endings


def _shared_faults(faults: list[_Fault], old_page: str, old_targets: set[str]) -> dict[str, _Fault]:
    """Return the faults that `old_page` had too, by the target that each had there."""
    shared: dict[str, _Fault] = {}
    for fault in faults:
        for target in _targets_from(old_page, fault):
            if target in old_targets and target not in shared:
                shared[target] = fault
                break
    return shared


def _targets_from(old_page: str, fault: _Fault) -> Iterator[str]:
    """Yield where the link may have led while its page was at the old address."""
    yield fault.target
    address, mark, fragment = fault.target.partition("#")
    if address == fault.source:
        yield old_page + mark + fragment
    resolved = urls.normalize(without_fragment(fault.href), old_page)
    if resolved:
        yield resolved + mark + fragment
    # Generators write the files of a page's own folder with their whole path.
    if fault.source.endswith("/") and old_page.endswith("/") and fault.target.startswith(fault.source):
        yield old_page + fault.target.removeprefix(fault.source)
