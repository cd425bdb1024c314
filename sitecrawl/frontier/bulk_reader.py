"""Takes a folder's ordinary files past the dispatcher, since a file needs no pace, retry or witness."""

from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import NamedTuple

from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.records import FetchResult
from sitecrawl.fetch.folder.bulk import bulk_file, hand_over, is_read_in_bulk, reading
from sitecrawl.frontier.frontier import Frontier
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.parse.workers.job import WORK_OF_ANY_PAGE, Job
from sitecrawl.parse.workers.parser_pool import ParserPool
from sitecrawl.store.ledger.url_table import WaitingUrl

_BYTES_IN_BATCH = 400_000
_BATCHES_FOR_A_CORE = 2
_MOST_TAKEN = 20_000


class _File(NamedTuple):
    waiting: WaitingUrl
    path: str
    size: int


class BulkReader:
    """Any URL that this leaves in the queue, or puts back, goes the usual way. So it need know no special case."""

    def __init__(
        self,
        frontier: Frontier,
        parser: ParserPool,
        spec_for: Callable[[CrawlTask], FetchSpec],
        store: Callable[[CrawlTask, FetchSpec, FetchResult], None],
    ) -> None:
        """`spec_for` says how to read a file, and `store` takes its result."""
        self._frontier, self._parser, self._spec_for, self._store = frontier, parser, spec_for, store
        self._state = frontier.state
        self._options, self._table = self._state.options, self._state.ledger.urls
        self._is_in_use = is_read_in_bulk(self._options)
        self._taken: deque[_File] = deque()
        self._last_seen = 0
        self._batches = 0
        self._read_ahead: dict[str, tuple[FetchSpec, FetchResult]] = {}

    async def open(self) -> None:
        """Collect what a child process has read while this one started up."""
        read = await self._parser.ask_first_child(Job(hand_over)) if self._is_in_use else None
        if isinstance(read, list):
            self._read_ahead = {spec.url: (spec, result) for spec, result in read}

    def new_batches(self) -> Iterator[Callable[[], Awaitable[None]]]:
        """Take the files that were queued since the last call, and yield the work for which there is room."""
        if self._is_in_use and self._state.has_started:
            self._take_files()
        while self._taken and self._batches < _BATCHES_FOR_A_CORE * self._parser.cores:
            self._batches += 1
            yield partial(self._read, self._next_batch())

    def _take_files(self) -> None:
        waiting = self._table.waiting_after(self._last_seen, self._state.scope.host, _MOST_TAKEN - len(self._taken))
        if not waiting:
            return
        self._last_seen = waiting[-1].id
        found = [_File(each, *file) for each in waiting if (file := bulk_file(self._options, each.queued.url))]
        taken = self._frontier.take(file.waiting for file in found)
        self._taken += (file for file in found if file.waiting.id in taken)

    def _next_batch(self) -> list[_File]:
        batch, work = [], 0
        while self._taken and work < _BYTES_IN_BATCH:
            batch.append(self._taken.popleft())
            work += batch[-1].size + WORK_OF_ANY_PAGE
        return batch

    async def _read(self, batch: list[_File]) -> None:
        tasks, unread = [], []
        for file in batch:
            task = self._frontier.hand_out(file.waiting)
            spec = self._spec_for(task)
            if result := self._result_read_ahead(spec):
                self._store(task, spec, result)
            else:
                tasks.append(task)
                unread.append((spec, file.path, file.size))
        results = await self._parser.run(reading(unread)) if unread else []
        self._batches -= 1
        if isinstance(results, str):
            # One by one, they will show which of them is at fault.
            self._frontier.put_back(tasks)
            return
        for task, (spec, _path, _size), result in zip(tasks, unread, results, strict=True):
            self._store(task, spec, result)

    def _result_read_ahead(self, spec: FetchSpec) -> FetchResult | None:
        """A page reads the same wherever it was linked from, and a whole result answers any condition."""
        guessed, result = self._read_ahead.pop(spec.url, (None, None))
        is_as_guessed = guessed and guessed == spec._replace(referrer=None, referrer_encoding="", condition=None)
        return result if is_as_guessed else None
