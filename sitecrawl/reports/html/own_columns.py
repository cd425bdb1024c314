"""The columns that a user brings: those of the list, and those of the `extract` option."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from sitecrawl.core.numbers import numbers_in
from sitecrawl.reports.html.cells import clip
from sitecrawl.reports.html.rows import Row

_MOST_COLUMNS = 100


class Column(NamedTuple):
    name: str
    cells: Sequence[str]
    numbers: list[float | None]
    """What each cell sorts by. Empty in a column of text."""

    def largest_first(self) -> list[int]:
        """Return the places of the cells that hold a number."""
        numbers = {place: number for place, number in enumerate(self.numbers) if number is not None}
        return sorted(numbers, key=numbers.__getitem__, reverse=True)


def read_columns(named: Iterable[tuple[str, Sequence[str]]]) -> list[Column]:
    """A column holds numbers if they outnumber its different words, since one that stands for "none" repeats."""
    columns = []
    for name, cells in islice(named, _MOST_COLUMNS):
        numbers = numbers_in(cells)
        others = {cell for cell, number in zip(cells, numbers, strict=True) if number is None}
        words = [cell for cell in others if any(map(str.isalnum, cell))]
        is_numeric = len(numbers) - numbers.count(None) >= max(len(words), 1)
        columns.append(Column(clip(name), cells, numbers if is_numeric else []))
    return columns


def headings(columns: list[Column]) -> list[Row]:
    return [{"name": column.name, "isNumeric": bool(column.numbers)} for column in columns]


def cells_at(columns: list[Column], place: int) -> list[object]:
    """Return one row's cells: a text, or in a column of numbers the text and what it sorts by."""
    return [(clip(cells[place]), numbers[place]) if numbers else clip(cells[place]) for _, cells, numbers in columns]
