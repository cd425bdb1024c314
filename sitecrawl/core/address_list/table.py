"""Reads a list that has an address a line, or a column of addresses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import isclose
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_plus

from sitecrawl.core import urls
from sitecrawl.core.address_list.entries import AddressList, ListEntry, address_in
from sitecrawl.core.addresses import without_fragment, without_query
from sitecrawl.core.errors import OptionError
from sitecrawl.core.numbers import numbers_in
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.text import printable

_DELIMITERS = "\t;,"
_ROWS_THAT_SHOW_THE_DELIMITER = 1000
# A column of row numbers may be headed by a lone `#`. Excel's hint `sep=;` says nothing that the rows do not.
_PREAMBLE = lazy_regex(r'(?:[ \t]*(?:#(?![,;\t]).*|"?sep=.*)?\n)*+', re.IGNORECASE)
_FIGURE = lazy_regex(r"[-+]?[\d.,]+ ?%?")
_MEANT_AS_ADDRESS = lazy_regex(r"[^\s/\\.]*[/\\.]\w*\S")
_COMMENT = lazy_regex(r"(?:^|\s)#.*")
# How a user chooses among columns that differ.
_NAMES_THAT_CHOOSE = ("url", "address", "metadata: url")
_HOST_ALONE = lazy_regex(r"www\.[\w.-]+", re.IGNORECASE)
_LEAST_AGREEMENT = 0.95
_Column = dict[int, str]
"""The address in each line that has one."""


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(text: str, path: Path) -> AddressList:
    """Return the entries. Raises OptionError if their column is ambiguous, or a quote is left open."""
    # The preamble becomes blank lines, so that the other lines keep their numbers.
    text = _PREAMBLE.sub(lambda preamble: "\n" * preamble[0].count("\n"), text, count=1)
    delimiter = _delimiter_of(text, is_csv=bool({".csv", ".tsv"} & {end.lower() for end in path.suffixes}))
    if not delimiter:
        return _read_lines(text)
    rows = list(_rows(text, delimiter))
    _refuse_open_quotes(rows, delimiter, path)
    return _read_columns(rows, path)


def _read_lines(text: str) -> AddressList:
    listed = AddressList((), [], [], [])
    is_first = True
    for number, line in enumerate(text.split("\n"), 1):
        cell = _COMMENT.sub("", line).strip()
        if cell.startswith('"'):
            cell = next(csv.reader([cell]))[0].strip()
        if not cell:
            continue
        if address := address_in(cell):
            listed.entries.append(ListEntry(number, address))
        else:
            is_heading = is_first and not _MEANT_AS_ADDRESS.match(cell)
            (listed.headings if is_heading else listed.ignored_lines).append(number)
        is_first = False
    return listed


def _read_columns(all_rows: list[_Row], path: Path) -> AddressList:
    header, rows = _split_at_header(all_rows)
    width = max([len(header), *(len(row.cells) for row in rows)])
    columns = tuple(name or f"column {number}" for number, name in enumerate(_padded(header, width), 1))
    places = _address_columns(columns, rows, path)
    listed = AddressList(columns, [], [], [], tuple(columns[place] for place in places))
    if not places:
        return listed
    for line, cells in all_rows[: len(all_rows) - len(rows)]:
        cell = _padded(cells, width)[places[0]]
        is_mistyped = _MEANT_AS_ADDRESS.match(cell) and not address_in(cell) and any(map(_FIGURE.fullmatch, cells))
        (listed.ignored_lines if is_mistyped else listed.headings).append(line)
    for row in rows:
        padded = _padded(row.cells, width)
        cell = padded[places[0]]
        if address := address_in(cell):
            padded[places[0]] = urls.without_credentials(cell)
            listed.entries.append(ListEntry(row.line, address, tuple(padded)))
        else:
            is_totals = row in (rows[0], rows[-1]) and not _MEANT_AS_ADDRESS.match(cell) and _holds_totals(row, rows)
            (listed.headings if is_totals else listed.ignored_lines).append(row.line)
    return listed


def _holds_totals(row: _Row, rows: list[_Row]) -> bool:
    """Whether a row adds up the others, or has no words where they do. A folded row has its label there."""
    has_label = False
    for place, cell in enumerate(row.cells):
        others = [other.cells[place] for other in rows if other is not row and place < len(other.cells)]
        total, *parts = numbers_in([cell, *others])
        if total and len(parts) > 1 and isclose(total, sum(filter(None, parts))):
            return True
        has_label |= any(map(str.isalpha, cell)) and any(others)
    return not has_label


def _padded(cells: list[str], width: int) -> list[str]:
    return [*cells, *[""] * (width - len(cells))]


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    """Yield the rows that are neither blank nor comments."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    number = 1
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        if any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
            yield _Row(number, cells)
        number = reader.line_num + 1


def _refuse_open_quotes(rows: list[_Row], delimiter: str, path: Path) -> None:
    """Such a quote makes one cell of the rows that follow it, whose entries would be lost."""
    for line, cells in rows:
        swallowed = (later.split(delimiter) for cell in cells for later in cell.split("\n")[1:])
        if any(len(parts) >= max(2, len(cells)) and any(map(address_in, parts)) for parts in swallowed):
            raise OptionError(f"Line {line} of {path} opens a quote and does not close it.")


def _delimiter_of(text: str, is_csv: bool) -> str | None:
    """Return what separates the columns, or None for an address a line, which may well hold a comma."""
    widths = {}
    for delimiter in filter(text.__contains__, _DELIMITERS):
        header, rows = _split_at_header(list(islice(_rows(text, delimiter), _ROWS_THAT_SHOW_THE_DELIMITER)))
        rows = [row for row in rows if any(map(address_in, row.cells))]
        split = [row for row in rows if len(row.cells) > 1]
        if split and (header or delimiter == "\t" or (is_csv and _are_columns(split, len(rows)))):
            widths[delimiter] = len(header)
    return max(widths, key=widths.__getitem__, default=None)


def _are_columns(split: list[_Row], entries: int) -> bool:
    """Without a header: whether every entry has further cells, or at least half of them a number."""
    return len(split) == entries or 2 * sum(bool(_FIGURE.fullmatch(row.cells[-1])) for row in split) >= entries


def _split_at_header(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """Return the header, which may be empty, and the rows below it.

    It is the row with the most names above the first entry: a title has fewer, and a row of totals holds numbers.
    """
    places = [[place for place, cell in enumerate(row.cells) if address_in(cell)] for row in rows]
    counts = Counter(place for found in places for place in found)
    most = max(counts.values(), default=0)
    entries = [number for number, found in enumerate(places) if any(2 * counts[place] > most for place in found)]
    if len(entries) > 1 and entries[0] == 0 and _is_title(rows[0], rows[1 : entries[1]]):
        del entries[0]
    above = [number for number in range(entries[0] if entries else 0) if len(rows[number].cells) > 1]
    candidates = [number for number in reversed(above) if not places[number]]
    if not candidates:
        return [], rows
    header = max(candidates, key=lambda number: _count_names(rows[number]))
    return rows[header].cells, rows[header + 1 :]


def _is_title(first: _Row, following: list[_Row]) -> bool:
    """Whether the file begins with the site's address, above a header of nothing but names."""
    is_alone = sum(map(bool, first.cells)) == 1
    return is_alone and any(_count_names(row) == len(row.cells) > 1 for row in following)


def _count_names(row: _Row) -> int:
    return sum(any(map(str.isalpha, cell)) for cell in row.cells)


def _address_columns(columns: tuple[str, ...], rows: list[_Row], path: Path) -> list[int]:
    """Return the places of the columns that hold addresses, first that of the one to check."""
    held: dict[int, _Column] = {}
    beyond_hosts = set()
    for line, cells in rows:
        for place, cell in enumerate(cells):
            if address := address_in(cell):
                held.setdefault(place, {})[line] = address
                if not _HOST_ALONE.fullmatch(cell):
                    beyond_hosts.add(place)
    # A column of host names only says where the paths of another are.
    places = sorted(beyond_hosts or held)
    if not places:
        return []
    # A page's title may happen to be its address, so a few in another column make no rival.
    most = max(len(held[place]) for place in places)
    named = [place for name in _NAMES_THAT_CHOOSE for place in places if columns[place].lower() == name]
    first, *rivals = named[:1] or [place for place in places if 2 * len(held[place]) >= most]
    # Exports repeat what a row is about, as a label or encoded. Further columns, such as a canonical, only describe it.
    twins = [place for place in rivals if _hold_the_same(held[first], held[place])]
    if rivals and not twins:
        names = printable(", ".join(columns[place] for place in (first, *rivals)))
        raise OptionError(
            f"The list {path} is ambiguous: its columns hold different addresses ({names})."
            ' In the file, give the column to check the heading "url", or remove the others.'
        )
    chosen = max([first, *twins], key=lambda place: _detail_of(held[place]))
    return list(dict.fromkeys([chosen, *places]))


def _hold_the_same(one: _Column, other: _Column) -> bool:
    """Whether two columns name the same page in nearly every row where both name one."""
    agreements = [_is_same_page(one[line], other[line]) for line in one.keys() & other.keys()]
    return bool(agreements) and sum(agreements) >= _LEAST_AGREEMENT * len(agreements)


def _is_same_page(one: str, other: str) -> bool:
    """A column may leave out the host or the query, and Matomo's label for a folder's own page is `index`."""
    one = urls.normalize(one, urls.normalize(other, "https://host/")) or ""
    other = urls.normalize(other, one) or ""
    if "?" not in one or "?" not in other:
        one, other = without_query(one), without_query(other)
    return len({re.sub(r"(?<=/)index(?![^?])", "", unquote_plus(without_fragment(url))) for url in (one, other)}) == 1


def _detail_of(column: _Column) -> tuple[bool, bool]:
    """Whole URLs say more than paths, and those with a query more than those without."""
    return not any(each.startswith("/") for each in column.values()), any("?" in each for each in column.values())
