"""history.sqlite in the report folder: what was broken and since when, what worked, and a line for each run."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sitecrawl.core.errors import CrawlError, OptionError
from sitecrawl.core.textfiles import read_text
from sitecrawl.store.migrations import HISTORY_FORMAT, FileFormat, FormatError
from sitecrawl.store.report_folder import read_only_uri

HISTORY = "history.sqlite"
_MOST_RUNS = 1000


class KnownLink(NamedTuple):
    """A link that an earlier run found broken."""

    source: str
    target: str
    first_seen: str | None = None
    unverified_runs: int = 0
    """How many runs in a row could not check it."""
    file: str | None = None
    """The source file that held it."""
    cause_kind: str | None = None
    cause: str | None = None
    pattern: str | None = None


class RunLine(NamedTuple):
    round: str
    time: str
    outcome: str
    pages: int
    broken: int
    new: int
    fixed: int


class Round(NamedTuple):
    number: int
    round: str
    addresses: int


_RUN_COLUMNS = ", ".join(RunLine._fields)
ADDRESS_COLUMNS = "url, worked_in, last_met, digest, has_twin, redirects_to, moved_to"


class History:
    """A report folder's past, which is only read and never changed. A folder without one reads as empty."""

    def __init__(self, folder: Path, file_format: FileFormat = HISTORY_FORMAT, name: str = HISTORY) -> None:
        """Raises CrawlError if the history is newer or damaged."""
        self.path = folder / name
        self._format = file_format
        self.mask: Callable[[str], str] = str
        """Is applied to the URLs of links and paths, in which earlier releases kept secrets."""
        self.exists = self.path.exists()
        if self.exists:
            with self._opened() as db:
                file_format.check(db)
        rows = self._rows(f"SELECT {_RUN_COLUMNS} FROM runs ORDER BY rowid")
        self.runs = list(map(RunLine._make, rows))
        self.checked: set[tuple[str, str]] = set(self._rows("SELECT root, path FROM checked"))
        self.rounds = list(map(Round._make, self._rows("SELECT number, round, addresses FROM rounds ORDER BY number")))

    def to_compare_with(self, round_id: str) -> Iterator[KnownLink]:
        """Return what was broken after the last run, or before it if it was interrupted or of this round."""
        if self._last_run_counts(round_id):
            return self._links(except_change="fixed")
        links = self._links(except_change="new")
        return (link._replace(unverified_runs=max(link.unverified_runs - 1, 0)) for link in links)

    def blind_spots(self, round_id: str) -> set[int]:
        """Return what the run of `to_compare_with` could not see."""
        query = "SELECT digest FROM blind_spots WHERE is_earlier != ?"
        return {digest for (digest,) in self._rows(query, self._last_run_counts(round_id))}

    def _last_run_counts(self, round_id: str) -> bool:
        return any(last.round != round_id and last.outcome != "interrupted" for last in self.runs[-1:])

    def first_seen(self) -> Iterator[KnownLink]:
        """Return what was broken after the last run, whatever its outcome."""
        return self._links(except_change="fixed")

    def parents(self) -> Iterator[tuple[str, str]]:
        """Return each page on a click path to a broken link, with the page before it."""
        return ((self.mask(page), self.mask(parent)) for page, parent in self._rows("SELECT page, parent FROM parents"))

    def addresses(self) -> Iterator[tuple[object, ...]]:
        """Stream the `ADDRESS_COLUMNS` of the addresses that have worked."""
        return self._rows(f"SELECT {ADDRESS_COLUMNS} FROM addresses")

    def _links(self, except_change: str) -> Iterator[KnownLink]:
        query = f"SELECT {', '.join(KnownLink._fields)} FROM changes WHERE change != ?"
        for source, target, *rest, cause, pattern in self._rows(query, except_change):
            link = KnownLink(self.mask(source), self.mask(target), *rest)
            yield link._replace(cause=cause and self.mask(cause), pattern=pattern and self.mask(pattern))

    def _rows(self, query: str, *parameters: object) -> Iterator[Any]:
        if self.exists:
            with self._opened() as file, self._format.current_view(file) as db:
                yield from db.execute(query, parameters)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(read_only_uri(self.path), uri=True)) as db:
                yield db
        except FormatError as error:
            raise self._refusal(str(error)) from None
        except sqlite3.Error as error:
            raise self._refusal(f"is damaged ({error})") from None

    def _refusal(self, cause: str) -> CrawlError:
        return CrawlError(f"The history {self.path} {cause}; move it away to go on without it.")


def write_history(
    folder: Path,
    runs: list[RunLine],
    changes: Iterator[tuple[object, ...]],
    parents: Iterator[tuple[object, ...]],
    checked: Iterable[tuple[str, str]],
    rounds: list[Round],
    addresses: Iterator[tuple[object, ...]],
    blind_spots: Iterable[tuple[bool, int]],
) -> None:
    """Write a whole new history, in the current format, into a draft folder that has none."""
    placeholders = ", ".join("?" * len(RunLine._fields))
    with closing(sqlite3.connect(folder / HISTORY)) as db:
        HISTORY_FORMAT.create(db)
        db.executemany(f"INSERT INTO runs ({_RUN_COLUMNS}) VALUES ({placeholders})", runs[-_MOST_RUNS:])
        db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", changes)
        db.executemany("INSERT INTO blind_spots VALUES (?, ?)", blind_spots)
        db.executemany("INSERT INTO parents (page, parent) VALUES (?, ?)", parents)
        db.executemany("INSERT INTO checked (root, path) VALUES (?, ?)", sorted(checked))
        db.executemany("INSERT INTO rounds (number, round, addresses) VALUES (?, ?, ?)", rounds[-_MOST_RUNS:])
        db.executemany(f"INSERT INTO addresses ({ADDRESS_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", addresses)
        db.commit()


def read_broken_json(path: Path) -> list[KnownLink]:
    """Return the links in a broken.json. Raise OptionError if the file is not one."""
    text = read_text(path, OptionError)
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise OptionError(f"The baseline {path} is not valid JSON: {error}.") from None
    if not isinstance(rows, list) or not all(map(_is_link, rows)):
        raise OptionError(f"The baseline {path} is not a broken.json: a list of objects with source and target.")
    return [KnownLink(row["source"], row["target"], file=str(row.get("file") or "") or None) for row in rows]


def _is_link(row: object) -> bool:
    return isinstance(row, dict) and all(isinstance(row.get(key), str) for key in ("source", "target"))
