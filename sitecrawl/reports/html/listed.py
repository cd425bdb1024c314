"""The rows of the `list` option's entries, with the list's own columns."""

from collections.abc import Iterator
from itertools import chain

from sitecrawl.core.address_list.entries import AddressList
from sitecrawl.core.records import Verdict
from sitecrawl.judge import Judgement
from sitecrawl.reports.html.own_columns import Column, cells_at, headings, read_columns
from sitecrawl.reports.html.rows import Row, in_turns, select

# An address with a next one but no status was not requested: the `remap` option put another in its place.
_ENTRY = """
    SELECT url AS "@address", listed.verdict, listed.reason, suggestion AS "@suggestion", evidence, line, status,
        CASE WHEN own_status IS NULL AND location IS NOT NULL
            THEN CASE WHEN urls.hops THEN location ELSE urls.final_url END END AS "@requested",
        CASE WHEN listed.hops THEN listed.final_url END AS "@final"
    FROM results.listed LEFT JOIN results.urls USING (url) WHERE listed.rowid = ?
"""
_URGENCY = {Verdict.BROKEN: 0, Verdict.OK: 2}


class ListedRows:
    """An entry is known by its place in the list, from 0."""

    def __init__(self, judgement: Judgement) -> None:
        self._db = judgement.db
        self._verdicts = [verdict for (verdict,) in self._db.execute("SELECT verdict FROM results.listed")]
        self._columns = _columns_of(judgement.options.listed) if judgement.options.listed else []
        # The first column of numbers is what an export is about, unless it only numbers the rows.
        self._measures = [column for column in self._columns if column.numbers and not _numbers_the_rows(column)]

    def __len__(self) -> int:
        return len(self._verdicts)

    def about(self) -> Row:
        return {
            "columns": headings(self._columns),
            "orderedBy": self._measures[0].name if self._measures else None,
            "broken": self._verdicts.count(Verdict.BROKEN),
        }

    def rows(self, room: int) -> Iterator[Row]:
        """The largest few of each column, the broken entries, then the rest. `order` is a row's place on screen."""
        rankings = [column.largest_first() for column in self._measures]
        order = {place: rank for rank, place in enumerate(self._broken_first(rankings[:1]))}
        largest = in_turns(ranking[: room // 10 // len(rankings)] for ranking in rankings)
        for place in dict.fromkeys(chain(largest, self._broken_first(rankings))):
            (row,) = select(self._db, _ENTRY, (place + 1,))
            yield row | {"order": order[place], "own": cells_at(self._columns, place)}

    def _broken_first(self, rankings: list[list[int]]) -> list[int]:
        """The working entries come last. Among those of one verdict, the rankings take turns."""
        places = dict.fromkeys(chain(in_turns(rankings), range(len(self))))
        return sorted(places, key=lambda place: _URGENCY.get(self._verdicts[place], 1))


def _columns_of(listed: AddressList) -> list[Column]:
    """Without the empty ones, and the one that the addresses were read from."""
    named = zip(listed.columns, zip(*(entry.cells for entry in listed.entries), strict=True), strict=True)
    return read_columns((name, cells) for name, cells in named if any(cells) and name != listed.address_columns[0])


def _numbers_the_rows(column: Column) -> bool:
    first = column.numbers[0]
    return first in (0, 1) and all(number == first + place for place, number in enumerate(column.numbers))
