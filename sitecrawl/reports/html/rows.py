"""The rows that the report's scripts get, and how groups share the room in a table."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, TypeVar

Row = dict[str, Any]
"""Cells by the names that the scripts use. A name that begins with @ holds a URL, which becomes an Address there."""
_T = TypeVar("_T")


def select(db: sqlite3.Connection, query: str, parameters: Sequence[object] = ()) -> Iterator[Row]:
    """Stream the rows of a query, under the names of its columns."""
    cursor = db.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return map(dict, map(zip, repeat(names), cursor))


def select_fairly(
    db: sqlite3.Connection, query: str, groups: Sequence[tuple[Sequence[object], int]], room: int
) -> Iterator[Row]:
    """Stream about `room` rows of groups, each given as its parameters for `query` and its number of rows.

    A row's `group` is that group's place in `groups`.
    """
    most = fair_share([size for _, size in groups], room)
    query = f"{query} LIMIT {most}"
    return in_turns(
        [{"group": number, **row} for row in select(db, query, parameters)]
        for number, (parameters, _) in enumerate(groups)
    )


def both_ends(*values: str) -> list[str]:
    """Return the SQL orders that put the largest and the smallest of each value first."""
    return [f"{value} {direction} NULLS LAST" for value in values for direction in ("DESC", "ASC")]


def ranked(db: sqlite3.Connection, rows: str, orders: Iterable[str], most: int) -> list[list[int]]:
    """Return the first ids in each order. `rows` is what follows FROM."""
    return [[id_ for (id_,) in db.execute(f"SELECT id FROM {rows} ORDER BY {order} LIMIT {most}")] for order in orders]


def fair_share(sizes: Sequence[int], room: int) -> int:
    """The most rows that each group may keep, so that a huge one does not crowd out the rest."""
    for done, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - done)
        if size > share:
            return share
        room -= size
    return max(sizes, default=0)


def in_turns(groups: Iterable[Iterable[_T]]) -> Iterator[_T]:
    """Each group's first row, then each one's second, so that running out of bytes costs all of them alike."""
    waiting = list(map(iter, groups))
    while waiting:
        unfinished = []
        for group in waiting:
            row = next(group, None)
            if row is not None:
                yield row
                unfinished.append(group)
        waiting = unfinished
