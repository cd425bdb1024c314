"""Finds the views of a page: its sort orders, filters, tabs and later pages. They have its path and its title.

So may the real pages of a script that gives them all one title, as in `news.php?id=3`. That is a fault, so those
are told apart: each has a text of its own, and nothing shows that the reader only switches between them.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sitecrawl.core.addresses import without_index, without_query
from sitecrawl.core.families import parameters_as_written
from sitecrawl.core.records import Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.text_digest import TextDigest

_LATER_PAGE = lazy_regex(r"/page[/-]?\d+/?$")
_PAGES = """
    SELECT id, url, pages.title, text_digest, is_home, is_listing, in_sitemap
    FROM results.pages CROSS JOIN main.urls USING (url) CROSS JOIN documents USING (id)
    WHERE instr(url, '#') = 0 AND original = url ORDER BY is_copy OR is_hidden, length(url), url
"""
_TARGETS = f"SELECT target FROM main.links WHERE source = ?1 AND target != ?1 AND roles & {Role.CLICK}"


class _Page(NamedTuple):
    id: int
    url: str
    title: str
    text_digest: str | None
    is_home: bool
    is_listing: bool
    in_sitemap: bool

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _value in parameters_as_written(self.url))

    @property
    def text(self) -> TextDigest:
        return TextDigest.read(self.text_digest or "")


def find_views(db: sqlite3.Connection) -> None:
    """Fill `results.views` with each view, and the page with the simplest address that it is a view of."""
    by_path = defaultdict(list)
    for page in map(_Page._make, db.execute(_PAGES)):
        path = without_index(without_query(page.url))
        by_path[_LATER_PAGE.sub("/", path).rstrip("/")].append(page)
    for pages in by_path.values():
        if len(pages) > 1:
            db.executemany("INSERT INTO results.views VALUES (?, ?)", list(_views_among(db, pages)))
    db.execute(
        "INSERT INTO results.views SELECT url, original FROM results.pages WHERE original != url AND instr(url, '?')"
    )


def _views_among(db: sqlite3.Connection, pages: list[_Page]) -> Iterator[tuple[str, str]]:
    """`pages` have one path, and the simplest address comes first."""
    by_title = defaultdict(list)
    for page in pages:
        by_title[page.title].append(page)
    queries = {page.names for page in pages if page.names}
    refines_another = cache(lambda names: any(other < names for other in queries))
    for first, *others in by_title.values():
        texts = Counter(digest for page in (first, *others) for digest in page.text if digest)
        candidates = defaultdict(list)
        for page in others:
            if not (page.names or page.is_listing):
                continue
            has_own_text = not page.is_listing and all(texts[each] < 2 for each in page.text if each)
            if not has_own_text or (refines_another(page.names) and not page.in_sitemap):
                yield page.url, first.url
            elif not (page.in_sitemap or page.names == first.names):
                candidates[page.names].append(page)
        for alike in candidates.values():
            if len(alike) == 1 or _are_linked_as_views(db, alike, first, others):
                yield from ((page.url, first.url) for page in alike)


def _are_linked_as_views(db: sqlite3.Connection, pages: list[_Page], first: _Page, others: list[_Page]) -> bool:
    """Whether the pages link to other views, with tabs or a pager, or each show a choice of what `first` lists."""

    def targets_of(page: _Page) -> set[int]:
        return {target for (target,) in db.execute(_TARGETS, (page.id,))}

    linkers = Counter(target for page in pages for target in targets_of(page))
    # The pages of a site that one script serves whole link to each other too, with its menu.
    is_whole_site = first.is_home and all(page.text.content for page in pages)
    if not is_whole_site and any(page.id in linkers and not page.is_listing for page in others):
        return True
    chosen = {target for target, count in linkers.items() if count < len(pages)} - {page.id for page in others}
    whole_list = (page for page in (first, *others) if page is first or page.is_listing)
    return any(not chosen.isdisjoint(targets_of(page)) for page in whole_list)
