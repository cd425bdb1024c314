"""Shares the reading of documents among the cores."""

import sys
from collections.abc import Iterable
from operator import attrgetter

from sitecrawl.core.records import FetchResult
from sitecrawl.core.system.limits import usable_cores
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.readers import with_document
from sitecrawl.parse.workers.child_process import MOST_PROCESSES, ChildProcess
from sitecrawl.parse.workers.job import Answer, Job, parsing
from sitecrawl.parse.workers.parser_process import ParserProcess

# A child process pays once a site has shown that it is not tiny. Each further one takes a tenth of a second to start.
_WORTH_A_PROCESS = 100_000
_WORTH_ANOTHER = 2_000_000
_FULL_BACKLOG = 800_000


class ParserPool:
    """Reads documents in child processes where that pays, and in this one otherwise.

    Processes are added while those that run fall behind, so a site that is slower than one parser gets only one.
    """

    def __init__(self, cores: int | None = None) -> None:
        self.cores = min(cores or usable_cores(), MOST_PROCESSES)
        self._processes: list[ParserProcess] = []
        self._started_early: list[ChildProcess] = []
        self._bytes_read = 0
        self._may_use_children = bool(sys.executable)

    def adopt(self, children: Iterable[ChildProcess]) -> None:
        """Use child processes that the caller has started, and will end."""
        self._started_early = list(children)

    async def parse_into(self, result: FetchResult, parse_input: ParseInput, body: bytes) -> FetchResult:
        """Return `result` with its document. One that cannot be read is empty, and marked as unreadable."""
        return with_document(result, parse_input, await self.run(parsing(parse_input, body)))

    async def run(self, job: Job[Answer]) -> Answer | str:
        """Return the job's answer, or why its process gave none."""
        self._bytes_read += job.work
        process = self._process_for(is_quick=not job.seconds) if self._may_use_children else None
        answer = await process.run(job) if process else None
        return job.function(*job.arguments) if answer is None else answer

    async def ask_first_child(self, job: Job[Answer]) -> Answer | str | None:
        """Have a job done by the first of the adopted processes, if there is one. Call before any other job."""
        return await self._add_process().run(job) if self._started_early else None

    def abort(self) -> None:
        self._may_use_children = False
        for process in self._processes:
            process.abort()
        for child in self._started_early:
            child.close()

    async def close(self) -> None:
        self.abort()
        for process in self._processes:
            await process.close()

    def _process_for(self, is_quick: bool) -> ParserProcess | None:
        """Return the process that has least to do, or None if a quick document is read sooner here."""
        if self._needs_another(is_quick):
            self._add_process()
        ready = [process for process in self._processes if process.is_ready]
        least_busy = min(ready or self._processes, key=attrgetter("backlog"), default=None)
        if is_quick and not (least_busy and least_busy.is_ready and least_busy.backlog < _FULL_BACKLOG):
            return None
        return least_busy

    def _add_process(self) -> ParserProcess:
        self._processes.append(ParserProcess(self._started_early.pop(0) if self._started_early else None))
        return self._processes[-1]

    def _needs_another(self, is_quick: bool) -> bool:
        running = len(self._processes)
        if not running:
            return not is_quick or self._bytes_read > _WORTH_A_PROCESS
        if self._started_early:
            return all(process.backlog for process in self._processes)
        # This process has a core of its own, but reads only what is quick.
        has_core = running < (self.cores - 1 if is_quick else self.cores)
        pays = self._bytes_read > running * _WORTH_ANOTHER
        return has_core and pays and all(process.backlog >= _FULL_BACKLOG for process in self._processes)
