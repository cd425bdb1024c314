"""Shares the reading of documents among the cores."""

import logging
import sys
from operator import attrgetter

from sitecrawl.core.records import Document, FetchResult, Truncation
from sitecrawl.core.system.limits import usable_cores
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.readers import try_to_read
from sitecrawl.parse.workers.child_process import ChildProcess
from sitecrawl.parse.workers.parser_process import ParserProcess, is_quick_to_read

logger = logging.getLogger(__name__)

# A child process pays once a site has shown that it is not tiny. Each further one takes a tenth of a second to start.
_WORTH_A_PROCESS = 100_000
_WORTH_ANOTHER = 2_000_000
_FULL_BACKLOG = 800_000
# More cannot be kept busy by the one process that writes the ledger.
_MOST_PROCESSES = 8


class ParserPool:
    """Reads documents in child processes where that pays, and in this one otherwise.

    Processes are added while those that run fall behind, so a site that is slower than one parser gets only one.
    """

    def __init__(self, cores: int | None = None) -> None:
        self._cores = min(cores or usable_cores(), _MOST_PROCESSES)
        self._processes: list[ParserProcess] = []
        self._started_early: ChildProcess | None = None
        self._bytes_read = 0
        self._may_use_children = bool(sys.executable)

    def adopt(self, child: ChildProcess | None) -> None:
        """Use a child process that the caller has started, and will end."""
        self._started_early = child

    async def parse_into(self, result: FetchResult, parse_input: ParseInput, body: bytes) -> FetchResult:
        """Return `result` with its document. One that cannot be read is empty, and marked as unreadable."""
        self._bytes_read += len(body)
        process = self._process_for(is_quick_to_read(parse_input, body)) if self._may_use_children else None
        document = (process and await process.read(parse_input, body)) or try_to_read(parse_input, body)
        if isinstance(document, str):
            logger.info("Could not read %s: %s", parse_input.url, document)
            return result._replace(document=Document(), truncation=Truncation.UNREADABLE)
        return result._replace(document=document)

    def abort(self) -> None:
        self._may_use_children = False
        for process in self._processes:
            process.abort()
        if self._started_early:
            self._started_early.close()

    async def close(self) -> None:
        self.abort()
        for process in self._processes:
            await process.close()

    def _process_for(self, is_quick: bool) -> ParserProcess | None:
        """Return the process that has least to do, or None if a quick document is read sooner here."""
        if self._needs_another(is_quick):
            self._processes.append(ParserProcess(None if self._processes else self._started_early))
        ready = [process for process in self._processes if process.is_ready]
        least_busy = min(ready or self._processes, key=attrgetter("backlog"), default=None)
        if is_quick and not (least_busy and least_busy.is_ready and least_busy.backlog < _FULL_BACKLOG):
            return None
        return least_busy

    def _needs_another(self, is_quick: bool) -> bool:
        running = len(self._processes)
        if not running:
            return not is_quick or self._bytes_read > _WORTH_A_PROCESS
        # This process has a core of its own, but reads only what is quick.
        has_core = running < (self._cores - 1 if is_quick else self._cores)
        pays = self._bytes_read > running * _WORTH_ANOTHER
        return has_core and pays and all(process.backlog >= _FULL_BACKLOG for process in self._processes)
