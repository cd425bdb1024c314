"""Finds the new broken links that a page only has from its template, where they were broken before.

If a link's source file is known, that tells. Otherwise it is a template's if most of the older pages that are built
like this one have it, with the same words and as often. An author's own link to the same target differs in those.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from sitecrawl.core.records import Role
from sitecrawl.judge.causes.lost_folders import shared_folder

# On fewer pages than this, the same link may as well be written by hand.
_FEWEST_PAGES = 3
_LINKS = """
    SELECT dead_links.rowid, source, target, href, kind, text, count, file, change != 'still'
    FROM dead_links JOIN changes USING (source, target) LEFT JOIN places ON link = dead_links.rowid WHERE kind != 'list'
"""
_OTHER_LINKS = f"""
    SELECT target_id FROM results.stored_links CROSS JOIN results.urls ON id = target_id
    WHERE source_id = (SELECT id FROM results.urls WHERE url = ?)
        AND verdict != 'broken' AND NOT roles & {Role.CANONICAL}
"""
_PAGES_IN_FOLDER = "SELECT url FROM results.pages WHERE url >= ?1 AND url < ?1 || char(0x10FFFF) AND original = url"
_PAGES_LINKING_TO = """
    SELECT url FROM results.stored_links CROSS JOIN results.urls ON id = source_id CROSS JOIN results.pages USING (url)
    WHERE target_id = ? AND original = url
"""
# A page without any link, such as the proof of ownership for a search engine, is built like no other.
_HAS_LINKS = "SELECT 1 FROM results.urls CROSS JOIN results.stored_links ON source_id = id WHERE url = ?"


class _Link(NamedTuple):
    rowid: int
    page: str
    target: str
    href: str
    kind: str
    text: str
    mentions: int
    file: str | None
    is_new: bool

    @property
    def spellings(self) -> list[tuple[object, ...]]:
        """A template's link has one target and an href for each depth or, if it is relative, the reverse."""
        return [(address, self.file or (self.kind, self.text), self.mentions) for address in (self.target, self.href)]


def find_inherited(db: sqlite3.Connection, earlier_pages: Collection[str]) -> None:
    """Fill the temporary table `inherited` with rowids of `dead_links`. `earlier_pages` is empty if not known."""
    db.execute("CREATE TEMP TABLE inherited (link INTEGER PRIMARY KEY)")
    query = "SELECT 1 FROM changes WHERE change IN ('new', 'found') AND EXISTS (SELECT 1 FROM earlier)"
    if db.execute(query).fetchone():
        db.executemany("INSERT INTO inherited VALUES (?)", list(_Templates(db, earlier_pages).inherited()))


class _Templates:
    def __init__(self, db: sqlite3.Connection, earlier_pages: Collection[str]) -> None:
        self._db, self._earlier_pages = db, earlier_pages
        self._new: list[_Link] = []
        self._old_places = set(db.execute("SELECT target, file FROM earlier WHERE file != ''"))
        pages = defaultdict(set)
        for link in map(_Link._make, db.execute(_LINKS)):
            if link.is_new:
                self._new.append(link)
                continue
            self._old_places.discard((link.target, link.file))  # its spellings now say more
            for spelling in link.spellings:
                pages[spelling].add(link.page)
        self._pages_with = {spelling: frozenset(each) for spelling, each in pages.items()}
        self._pages_in_doubt = {link.page for link in self._new}
        self._template_of = cache(self._find_template)
        self._inlinks = cache(self._count_inlinks)

    def inherited(self) -> Iterator[tuple[int]]:
        for link in self._new:
            older = [self._pages_with[each] for each in link.spellings if each in self._pages_with]
            if link.file:
                is_inherited = bool(older) or (link.target, link.file) in self._old_places
            else:
                is_inherited = link.page not in self._earlier_pages and any(self._fits(link.page, it) for it in older)
            if is_inherited:
                yield (link.rowid,)

    def _fits(self, page: str, older: frozenset[str]) -> bool:
        """Whether the `older` pages have one template, and this page has most of that template's other links."""
        template = self._template_of(older)
        return template is not None and 2 * len(template & self._links_of(page)) >= len(template)

    def _find_template(self, pages: frozenset[str]) -> set[int] | None:
        """Return the links that all these pages share, unless as many pages in their folder have only those."""
        if len(pages) < _FEWEST_PAGES:
            return None
        each_page = map(self._links_of, pages)
        shared = next(each_page)
        for links in each_page:
            shared &= links
        folder = shared_folder(pages)
        query = (_PAGES_LINKING_TO, [min(shared, key=self._inlinks)]) if shared else (_PAGES_IN_FOLDER, [folder])
        others = (page for (page,) in self._db.execute(*query) if page.startswith(folder) and page not in pages)
        alike = (page for page in others if self._is_older(page) and self._has_links(page, shared))
        return shared if len(list(islice(alike, len(pages)))) < len(pages) else None

    def _is_older(self, page: str) -> bool:
        return page in self._earlier_pages if self._earlier_pages else page not in self._pages_in_doubt

    def _has_links(self, page: str, links: set[int]) -> bool:
        return links <= self._links_of(page) and bool(self._db.execute(_HAS_LINKS, (page,)).fetchone())

    def _links_of(self, page: str) -> set[int]:
        return {target for (target,) in self._db.execute(_OTHER_LINKS, (page,))}

    def _count_inlinks(self, target: int) -> int:
        query = "SELECT count(*) FROM results.stored_links WHERE target_id = ?"
        return int(self._db.execute(query, (target,)).fetchone()[0])
