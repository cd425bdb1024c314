"""Holds the embedded data to a size, whatever the site."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import orjson

from sitecrawl.reports.html.cells import UrlCells
from sitecrawl.reports.html.rows import Row

# After so many rows in a row that do not fit, the table is full, and making the rest would only cost time.
_MOST_MISFITS = 20
_URLS_REMEMBERED = 4096


class Cap(NamedTuple):
    rows: int
    size: int


def dump(value: object) -> bytes:
    """JSON that can neither end its script element nor open a comment in it."""
    return orjson.dumps(value).replace(b"<", b"\\u003c")


class SizeLimit:
    """Builds a JSON object of tables. The bytes that one leaves unused go to the next.

    A row is written as a list, and `columns` has the names of each table's cells.
    `cut` has the names of the tables that did not fit whole.
    """

    def __init__(self, caps: Mapping[str, Cap], urls: UrlCells) -> None:
        self._caps, self._cell, self._allowed = caps, lru_cache(_URLS_REMEMBERED)(urls.cell), 0
        # One buffer, since each small result of orjson holds on to kilobytes.
        self._json = bytearray(b"{")
        self.columns: dict[str, list[str]] = {}
        self.cut: set[str] = set()

    def take(self, name: str, rows: Iterable[Row]) -> int:
        """Add the first rows, as many as fit, and return their number."""
        return self.take_json(name, self._as_json(name, rows))

    def take_json(self, name: str, rows: Iterable[bytes], *, skips_large: bool = False) -> int:
        """Like `take`, for rows that are JSON already. With `skips_large`, one that does not fit ends nothing."""
        most, size = self._caps[name]
        self._allowed += size
        json, allowed, taken = self._json, self._allowed, 0
        json += b"%s:[" % dump(name)
        misfits = 0
        for row in rows:
            if taken < most and len(json) + len(row) < allowed:
                json += b"," + row if taken else row
                taken, misfits = taken + 1, 0
                continue
            self.cut.add(name)
            misfits += 1
            if taken == most or not skips_large or misfits == _MOST_MISFITS:
                break
        json += b"],"
        return taken

    def finish(self, about: object) -> str:
        return (self._json + b'"columns":%s,"about":%s}' % (dump(self.columns), dump(about))).decode()

    def _as_json(self, table: str, rows: Iterable[Row]) -> Iterator[bytes]:
        url_places: list[int] = []
        for row in rows:
            if table not in self.columns:
                self.columns[table] = list(row)
                url_places = [place for place, name in enumerate(row) if name[0] == "@"]
            cells = list(row.values())
            for place in url_places:
                cells[place] = self._cell(cells[place])
            yield dump(cells)
