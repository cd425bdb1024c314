"""Depth, paths and the way home. Edges are read from the ledger as needed; memory holds a few numbers a URL."""

import sqlite3
from array import array
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Final

import orjson

from sitecrawl.core.records import Role

_MAYBE: Final = 1
_YES: Final = 2
_UNVERIFIED: Final = -1
_MOST_URLS_KEPT, _MOST_LINKS_KEPT = 30_000, 300_000


class ClickGraph:
    """Fills the temporary table `paths`, with a row for each page.

    `pages` has the pages' ids in URL order, and `start` is the start page's id, or 0 without one.
    A small graph `is_in_memory`, so that `successors` need not ask the ledger again.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        size: int = db.execute("SELECT max(id) + 1 FROM urls").fetchone()[0]
        has_many_links = db.execute("SELECT 1 FROM links LIMIT 1 OFFSET ?", (_MOST_LINKS_KEPT,)).fetchone()
        self.is_in_memory = size <= _MOST_URLS_KEPT and not has_many_links
        self._successors: dict[int, array[int]] = {}

        def numbers(value: int) -> "array[int]":
            return array("i", [value]) * size

        self.pages = array("i", (page for (page,) in db.execute("SELECT id FROM copies ORDER BY url")))
        self.rank = numbers(0)
        """A page's place in URL order, from 1."""
        for rank, page in enumerate(self.pages, 1):
            self.rank[page] = rank
        self._leads_to = numbers(0)
        for url_id, final, unverified in db.execute(_DESTINATIONS):
            if self.rank[final]:
                self._leads_to[url_id] = final
            elif unverified:
                self._leads_to[url_id] = _UNVERIFIED
        self._depth, self._parent = numbers(-1), numbers(0)
        self._inlinks, self._outlinks = numbers(0), numbers(0)
        self._twins: dict[int, set[int]] = {}
        for page, twin in db.execute("SELECT id, twin FROM twins"):
            self._twins.setdefault(page, set()).add(twin)
        self._gets_home = bytearray(size)
        self.start: int = db.execute("SELECT coalesce(max(id), 0) FROM copies WHERE is_start").fetchone()[0]
        self._deepest = self.start

        for (page,) in db.execute("SELECT id FROM copies WHERE shows_home"):
            self._gets_home[page] = _YES
        self._walk()
        self._spread_home()
        db.execute("CREATE TEMP TABLE paths (id INTEGER PRIMARY KEY, depth, parent, inlinks, outlinks, gets_home)")
        db.executemany("INSERT INTO paths VALUES (?, ?, ?, ?, ?, ?)", map(self._row, sorted(self.pages)))

    def successors(self, page: int) -> Collection[int]:
        """Return the ids of the other pages that are one click from this one."""
        if self.is_in_memory:
            return self._successors[page]
        return self._leading_from(page, Role.NAVIGATION) - {0, _UNVERIFIED, page}

    def longest_path(self) -> list[str]:
        """Return the URLs from the start to the page that is most clicks away."""
        path, page = [], self._deepest
        while page:
            path.append(self._db.execute("SELECT url FROM urls WHERE id = ?", (page,)).fetchone()[0])
            page = self._parent[page]
        return path[::-1]

    def _leading_from(self, page: int, roles: int) -> set[int]:
        # One row of text is twice as fast as a row for each link.
        query = "SELECT group_concat(target) FROM links WHERE source = ? AND roles & ?"
        (targets,) = self._db.execute(query, (page, roles)).fetchone()
        return set(map(self._leads_to.__getitem__, orjson.loads(f"[{targets or ''}]")))

    def _walk(self) -> None:
        """Breadth first with each page's finds in URL order, so that of equal paths the first in URL order wins."""
        self._db.execute("CREATE TEMP TABLE open_edges (target INTEGER, source INTEGER)")
        depth, parent = self._depth, self._parent
        order = array("i", [self.start] if self.start else [])
        depth[self.start] = 0
        for page in order:
            if depth[page] > depth[self._deepest]:
                self._deepest = page
            for found in sorted((p for p in self._visit(page) if depth[p] < 0), key=self.rank.__getitem__):
                depth[found], parent[found] = depth[page] + 1, page
                order.append(found)
        for page in self.pages:
            if depth[page] < 0:
                self._visit(page)

    def _visit(self, page: int) -> set[int]:
        gets_home, inlinks = self._gets_home, self._inlinks
        targets = self._leading_from(page, Role.NAVIGATION)
        unverified = _UNVERIFIED in targets
        # A link to /index.html also leads to /, and the reverse.
        for twin in {twin for target in self._twins.keys() & targets for twin in self._twins[target]} - targets:
            inlinks[twin] += twin != page
        targets -= {0, _UNVERIFIED, page}
        self._outlinks[page] = len(targets)
        if self.is_in_memory:
            self._successors[page] = array("i", targets)
        for target in targets:
            inlinks[target] += 1
        gets_home[page] = max(gets_home[page], unverified, *map(gets_home.__getitem__, targets))
        if gets_home[page] != _YES:
            self._db.executemany("INSERT INTO open_edges VALUES (?, ?)", [(target, page) for target in targets])
        return targets

    def _spread_home(self) -> None:
        """Settle the pages that did not link straight to one already known to get home."""
        db, gets_home = self._db, self._gets_home
        for (page,) in db.execute("SELECT id FROM documents WHERE cut IS NOT NULL"):
            gets_home[page] = max(gets_home[page], _MAYBE)
        db.execute("CREATE INDEX temp.open_edges_by_target ON open_edges (target, source)")
        for level in (_YES, _MAYBE):
            reached = array("i", (page for page in self._open_targets() if gets_home[page] == level))
            for page in reached:
                for (source,) in db.execute("SELECT source FROM open_edges WHERE target = ?", (page,)):
                    if gets_home[source] < level:
                        gets_home[source] = level
                        reached.append(source)
        db.execute("DROP TABLE open_edges")
        self._excuse_framed_pages()
        # A reader leaves a PDF with the back button.
        for (page,) in db.execute("SELECT id FROM urls WHERE media = 'pdf'"):
            gets_home[page] = max(gets_home[page], _MAYBE)

    def _open_targets(self) -> Iterator[int]:
        return chain.from_iterable(self._db.execute("SELECT DISTINCT target FROM open_edges"))

    def _excuse_framed_pages(self) -> None:
        """A page that is only ever shown in a frame has its parent's way home."""
        if all(self._gets_home[page] for page in self.pages):
            return
        framed = self._db.execute(f"SELECT DISTINCT target FROM links WHERE roles & {Role.FRAME}")
        only_framed = {self._leads_to[target] for (target,) in framed} - {0, _UNVERIFIED}
        for page in self.pages if only_framed else ():
            only_framed -= self._leading_from(page, Role.CLICK) - {page}
        for page in only_framed:
            self._gets_home[page] = max(self._gets_home[page], _MAYBE)

    def _row(self, page: int) -> tuple[object, ...]:
        depth, gets_home = self._depth[page], self._gets_home[page]
        return (
            *(page, depth if depth >= 0 else None, self._parent[page] or None),
            *(self._inlinks[page], self._outlinks[page]),
            None if gets_home == _MAYBE or not self.start else gets_home == _YES,
        )


# A page that was found but not examined may hold the way home, like one that was not requested.
_DESTINATIONS = (
    "SELECT id, final, inside AND verdict != 'broken' AND (verdict != 'ok' OR is_html) FROM verdicts WHERE final"
)
