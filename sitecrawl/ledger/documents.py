"""The link graph: what was read from each page and style sheet."""

import sqlite3
from collections.abc import Mapping

from sitecrawl.ledger.url_table import State
from sitecrawl.model import Document, Observation, Role


class Documents:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def count_pages(self) -> int:
        query = f"SELECT count(*) FROM documents JOIN urls USING (id) WHERE is_page AND state = {State.DONE}"
        number: int = self._db.execute(query).fetchone()[0]
        return number

    def forget(self, url_id: int) -> None:
        if self._db.execute("DELETE FROM documents WHERE id = ?", (url_id,)).rowcount:
            self._db.execute("DELETE FROM links WHERE source = ?", (url_id,))
            self._db.execute("DELETE FROM fragment_links WHERE source = ?", (url_id,))
            self._db.execute("DELETE FROM anchors WHERE page = ?", (url_id,))

    def load(self, url_id: int) -> Document | None:
        """A document that was read whole."""
        db, key = self._db, (url_id,)
        row = db.execute("SELECT title, digest, soft404 FROM documents WHERE id = ? AND cut IS NULL", key).fetchone()
        if not row:
            return None
        described, of_page = "url, kind, text, href, line", "JOIN urls ON urls.id = target WHERE source = ?"
        links = db.execute(f"SELECT {described}, roles, count FROM links {of_page}", key)
        fragment_links = db.execute(
            f"SELECT {described}, {Role.CLICK}, count, fragment FROM fragment_links {of_page}", key
        )
        anchors = (name for (name,) in db.execute("SELECT name FROM anchors WHERE page = ?", key))
        return Document.from_plain([links, fragment_links, anchors, *row])

    def store(self, url_id: int, seen: Observation, is_page: bool, target_ids: Mapping[str, int]) -> None:
        document, db = seen.document, self._db
        assert document is not None
        db.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)",
            (url_id, is_page, document.title, document.digest, seen.cut, document.soft404),
        )
        db.executemany(
            "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (url_id, target_ids[link.url], link.roles, link.kind, link.count, link.line, link.text, link.href)
                for link in document.links.values()
            ],
        )
        db.executemany(
            "INSERT INTO fragment_links VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (url_id, target_ids[link.url], link.fragment, link.kind, link.count, link.line, link.text, link.href)
                for link in document.fragment_links
            ],
        )
        db.executemany("INSERT INTO anchors VALUES (?, ?)", [(url_id, name) for name in document.anchors])
