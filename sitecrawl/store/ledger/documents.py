"""The link graph: what was read from each page and style sheet."""

import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from operator import attrgetter
from typing import Any

import orjson

from sitecrawl.core.records import Document, FetchResult
from sitecrawl.store.ledger.url_table import State

FragmentLinks = dict[str, list[str]]
"""By target, the anchors that a page's links need."""

_LINK_COLUMNS = ("source", "target", "roles", "kind", "count", "line", "text", "href")
# One statement for many rows saves a third. Each number of rows takes a place in the cache of statements.
_ROWS_AT_ONCE = 32
_DESCRIBED = (
    "title",
    "digest",
    "soft404",
    "is_shell",
    "encoding",
    "noindex",
    "text_digest",
    "login_form",
    "vocabulary",
)
"""The fields of a Document, in their order, that are columns of `documents`."""
_DESCRIPTION = attrgetter(*_DESCRIBED)
_INSERT = f"INSERT INTO documents (id, is_page, cut, {', '.join(_DESCRIBED)}) VALUES (?, ?, ?{', ?' * len(_DESCRIBED)})"


class Documents:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def count_pages(self) -> int:
        query = f"SELECT count(*) FROM documents JOIN urls USING (id) WHERE is_page AND state = {State.DONE}"
        number: int = self._db.execute(query).fetchone()[0]
        return number

    def count_unlike(self, url_id: int) -> int:
        """Return how many pages besides this one are not like the "not found" page."""
        query = "SELECT count(*) FROM documents WHERE is_page AND NOT soft404 AND id != ?1"
        number: int = self._db.execute(query, (url_id,)).fetchone()[0]
        return number

    def forget(self, url_id: int) -> None:
        if self._db.execute("DELETE FROM documents WHERE id = ?", (url_id,)).rowcount:
            self._db.execute("DELETE FROM links WHERE source = ?", (url_id,))
            self._db.execute("DELETE FROM notes WHERE page = ?", (url_id,))
            self._db.execute("DELETE FROM fragments WHERE id = ?", (url_id,))
            self._db.execute("DELETE FROM facts WHERE id = ?", (url_id,))

    def store(self, url_id: int, result: FetchResult, is_page: bool, target_ids: Sequence[int]) -> None:
        """Store the document of `result`. `target_ids` are those of its links, in their order."""
        document, db = result.document, self._db
        assert document is not None
        db.execute(_INSERT, (url_id, is_page, result.truncation, *_DESCRIPTION(document)))
        self._store_links(url_id, document, target_ids)
        if document.facts:
            db.execute("INSERT INTO facts (id, facts, text) VALUES (?, ?, ?)", (url_id, document.facts, document.text))
        if document.notes:
            notes = [(url_id, *note) for note in document.notes]
            db.executemany("INSERT INTO notes (page, rule, detail) VALUES (?, ?, ?)", notes)
        if document.anchors or document.fragment_links:
            db.execute(
                "INSERT INTO fragments (id, anchors, links, details) VALUES (?, ?, ?, ?)",
                (url_id, document.anchors, document.fragment_links, document.fragment_details),
            )

    def load(self, url_id: int) -> Document | None:
        """Return a stored document, or None if there is none or it was truncated."""
        row = self._db.execute(
            f"SELECT coalesce(links, ''), coalesce(details, ''), coalesce(anchors, ''), {', '.join(_DESCRIBED)}"
            " FROM documents LEFT JOIN fragments USING (id) WHERE id = ? AND cut IS NULL",
            (url_id,),
        ).fetchone()
        links = "SELECT url, kind, text, href, line, roles, count FROM links JOIN urls ON id = target WHERE source = ?"
        if not row:
            return None
        notes = self._db.execute("SELECT rule, detail FROM notes WHERE page = ?", (url_id,))
        facts = self._db.execute("SELECT facts, text FROM facts WHERE id = ?", (url_id,)).fetchone() or ()
        return Document.from_plain([self._db.execute(links, (url_id,)), *row, list(map(list, notes)), *facts])

    def anchors(self, url_id: int) -> set[str]:
        row = self._db.execute("SELECT anchors FROM fragments WHERE id = ? AND anchors != ''", (url_id,)).fetchone()
        return set(orjson.loads(row[0])) if row else set()

    def fragment_links(self, url_id: int) -> FragmentLinks:
        row = self._db.execute("SELECT links FROM fragments WHERE id = ? AND links != ''", (url_id,)).fetchone()
        return orjson.loads(row[0]) if row else {}

    def fragment_details(self, url_id: int) -> list[list[list[Any]]]:
        """Return the kind, count, line, text and href of each link in `fragment_links`, in its order."""
        (details,) = self._db.execute("SELECT details FROM fragments WHERE id = ?", (url_id,)).fetchone()
        return list(orjson.loads(details))

    def all_fragment_links(self) -> Iterator[tuple[int, FragmentLinks]]:
        rows = self._db.execute("SELECT id, links FROM fragments WHERE links != ''")
        return ((url_id, orjson.loads(links)) for url_id, links in rows)

    def _store_links(self, url_id: int, document: Document, target_ids: Sequence[int]) -> None:
        # One flat list and no named rows: this runs for every link, and a statement takes its values flat.
        links = zip(target_ids, document.links.values(), strict=True)
        for _ in range(0, len(document.links), _ROWS_AT_ONCE):
            values: list[object] = []
            for target, link in islice(links, _ROWS_AT_ONCE):
                values += url_id, target, link.roles, link.kind, link.count, link.line, link.text, link.href
            self._db.execute(_insert_links(len(values) // len(_LINK_COLUMNS)), values)


@cache
def _insert_links(rows: int) -> str:
    # With FAIL, SQLite keeps no journal for the statement. On an error the run rolls back anyway.
    one_row = f"({', '.join('?' * len(_LINK_COLUMNS))})"
    return f"INSERT OR FAIL INTO links ({', '.join(_LINK_COLUMNS)}) VALUES {', '.join([one_row] * rows)}"
