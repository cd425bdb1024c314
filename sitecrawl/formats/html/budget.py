"""Holds the embedded data to a size, whatever the site."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import orjson


class Cap(NamedTuple):
    rows: int
    size: int


def dump(value: object) -> bytes:
    """JSON that can neither end its script element nor open a comment in it."""
    return orjson.dumps(value).replace(b"<", b"\\u003c")


class Budget:
    """The bytes that one table leaves unused go to the next."""

    def __init__(self) -> None:
        self._spare = 0

    def take(self, rows: Iterable[bytes], cap: Cap) -> list[bytes]:
        """The first rows, as many as fit."""
        self._spare += cap.size
        taken = []
        for row in islice(rows, cap.rows):
            if len(row) >= self._spare:
                break
            self._spare -= len(row) + 1
            taken.append(row)
        return taken
