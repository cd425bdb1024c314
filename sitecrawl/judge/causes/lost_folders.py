"""Finds the folder that a missing address was lost with, whether that was deleted or moved."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import islice, pairwise

from sitecrawl.core.addresses import folder_of, without_fragment, without_index, without_query

_GONE_FOR_EACH_LEFT = 4
_FEWEST_MOVED = 3
_WORKING = """
    SELECT urls.url, location FROM urls CROSS JOIN verdicts USING (id)
    WHERE urls.url >= ? AND urls.url < ? AND urls.status < 400 AND verdict != 'broken'
"""


def folders_of(url: str) -> list[str]:
    """Return the URL of each folder that holds it, from the root down."""
    parts = without_query(without_fragment(url)).split("/")[:-1]
    return ["/".join(parts[:end]) + "/" for end in range(3, len(parts) + 1)]


def shared_folder(addresses: Collection[str]) -> str:
    """Return the deepest folder that holds them all, or nothing if they are on several hosts."""
    return max(set(folders_of(min(addresses))) & set(folders_of(max(addresses))), default="")


def range_under(prefix: str) -> tuple[str, str]:
    # "0" follows "/", so the range is exactly the URLs that begin with the prefix.
    return prefix, f"{prefix[:-1]}0"


class LostFolders:
    """`gone` has each missing address, with its suggestion."""

    def __init__(self, db: sqlite3.Connection, gone: Mapping[str, str | None]) -> None:
        self._db = db
        self.working = cache(self._count_working)
        self._gone_under: Counter[str] = Counter()
        self._subfolders: defaultdict[str, set[str]] = defaultdict(set)
        for folders in map(folders_of, gone):
            self._gone_under.update(folders)
            for outer, inner in pairwise(folders):
                self._subfolders[outer].add(inner)
        is_lost = cache(self._is_lost)
        self._lost = {url: next(filter(is_lost, folders_of(url)[1:]), None) for url in gone}
        self._moved = _moved_folders(gone)
        self._add_deleted(url for url, suggestion in gone.items() if not suggestion)
        # A lost folder stays whole. It is part of the move that most of its addresses made, if that is a wider one.
        moves = Counter((self._lost[url], folder) for url, folder in self._moved.items())
        usual_moves = dict(pair for pair, _count in reversed(moves.most_common()))
        self._part_of = {lost: folder for lost, folder in usual_moves.items() if lost and lost.startswith(folder)}

    def of(self, url: str) -> str | None:
        """Return the outermost folder that is lost, or that the address has left together with others."""
        lost = self._lost.get(url)
        return self._part_of.get(lost, lost) if lost else self._moved.get(url)

    def _add_deleted(self, unexplained: Iterable[str]) -> None:
        """An address without a suggestion goes with its neighbours, if fewer are missing or left than have moved."""
        around = {url: folder_of((self._lost[url] or url).removesuffix("/")) for url in unexplained}
        moved, others = Counter(self._moved.values()), Counter(around.values())
        emptied = {each for each in moved if moved[each] >= max(_FEWEST_MOVED, others[each], self.working(each))}
        self._moved |= {url: folder for url, folder in around.items() if folder in emptied}

    def _is_lost(self, folder: str) -> bool:
        """Whether next to nothing works there. A lost sub-folder alone says nothing of the folder around it."""
        largest = max(map(self._gone_under.__getitem__, self._subfolders[folder]), default=0)
        return self._gone_under[folder] - largest >= _GONE_FOR_EACH_LEFT * self.working(folder)

    def _count_working(self, folder: str) -> int:
        """Count no further than matters. A redirect does not count if it is all that the folder's index has become."""
        rows = self._db.execute(_WORKING, range_under(folder))
        working = (url for url, location in rows if not location or without_index(url) != folder)
        return len(list(islice(working, self._gone_under[folder] + 1)))


def _moved_folders(gone: Mapping[str, str | None]) -> dict[str, str]:
    """Return the folder that each address shares with the others that are suggested to have made the same move."""
    moves = defaultdict(list)
    for url, suggestion in gone.items():
        if suggestion and (move := _move_between(url, suggestion)):
            moves[move].append(url)
    shared = ((shared_folder(moved), moved) for moved in moves.values() if len(moved) > 1)
    return {url: folder for folder, moved in shared for url in moved}


def _move_between(old_url: str, new_url: str) -> tuple[str, str] | None:
    """Return what is left of two addresses without the end that they share, if that is at least the name."""
    old, new = (without_index(url).split("/") for url in (old_url, new_url))
    if old == new or old[-1] != new[-1]:
        return None
    while old and new and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)
