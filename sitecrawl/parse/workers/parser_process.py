"""One child process that reads documents, where a page that hangs the parser cannot hang the crawl."""

import asyncio
import logging
import pickle
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from sitecrawl.parse.workers.child_main import LENGTH, READY
from sitecrawl.parse.workers.child_process import BUFFER, ChildProcess
from sitecrawl.parse.workers.job import Answer, Job

logger = logging.getLogger(__name__)

# A process keeps the memory that it needed for a longer reply, so it is replaced.
_HUGE_REPLY = 4 << 20


class _Request(NamedTuple):
    job: Job[Any]
    reply: asyncio.Future[Any]

    def send(self, stream: asyncio.StreamWriter) -> None:
        # Straight into the stream, so that a large body is not copied.
        pickle.dump((self.job.function, self.job.arguments, self.job.seconds), stream, pickle.HIGHEST_PROTOCOL)

    def resolve(self, answer: object) -> None:
        if not self.reply.done():
            self.reply.set_result(answer)


class ParserProcess:
    """Keeps a child process running, and hands it jobs in order. Needs a running event loop."""

    def __init__(self, child: ChildProcess | None = None) -> None:
        """`child` is one that was started early."""
        self._process = child
        self._pending: deque[_Request] = deque()
        self._input: asyncio.StreamWriter | None = None
        self._may_use_child = True
        self._ran_out_of_time = False
        """Whether the last child was ended by its watchdog."""
        self._tried_again: asyncio.Future[Any] | None = None
        self._supervisor = asyncio.ensure_future(self._supervise())
        self.backlog = 0
        """About how much work waits, in bytes of markup."""

    @property
    def is_ready(self) -> bool:
        return self._input is not None

    async def run(self, job: Job[Answer]) -> Answer | str | None:
        """Return the job's answer, or why it failed, or None if there is no child process to ask."""
        if not self._may_use_child:
            return None
        request = _Request(job, asyncio.get_running_loop().create_future())
        self._pending.append(request)
        self.backlog += request.job.work
        if self._input:
            request.send(self._input)
        answer: Answer | str | None = await request.reply
        return answer

    def abort(self) -> None:
        self._supervisor.cancel()
        self._may_use_child = False
        self._end_process()
        self._resolve_pending("the crawl is stopping")

    async def close(self) -> None:
        self.abort()
        await asyncio.wait([self._supervisor])

    async def _supervise(self) -> None:
        """Keep a child process running. A job fails if it takes too long, or if two processes die over it."""
        try:
            while True:
                huge_reply = await self._run_child()
                if huge_reply:
                    self._resolve_first(pickle.loads(huge_reply))
                elif self._pending:
                    self._note_death(self._pending[0])
                del huge_reply
        except OSError as error:
            logger.info("Reading pages in this process, since no child process can be started: %r", error)
            self._may_use_child = False
            self._resolve_pending(None)

    def _note_death(self, request: _Request) -> None:
        # The first time, it may have been killed for a reason that is not this job's.
        if self._ran_out_of_time or request.reply is self._tried_again:
            self._resolve_first("the parser crashed, or took too long")
        else:
            self._tried_again = request.reply

    async def _run_child(self) -> bytes | None:
        """Hand out jobs until the child dies, or sends a huge reply. Return that reply, with the child ended."""
        try:
            if not (self._process and self._process.is_alive):
                self._end_process()
                self._process = ChildProcess()
            return await self._talk(*await asyncio.open_connection(sock=self._process.socket.dup(), limit=BUFFER))
        finally:
            self._end_process()

    async def _talk(self, replies: asyncio.StreamReader, requests: asyncio.StreamWriter) -> bytes | None:
        try:
            if await replies.read(1) != READY:
                raise OSError("the child process ended at once")
            self._input = requests
            for request in self._pending:
                request.send(requests)
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    (length,) = LENGTH.unpack(await replies.readexactly(LENGTH.size))
                    reply = await replies.readexactly(length)
                    if length > _HUGE_REPLY:
                        return reply
                    self._resolve_first(pickle.loads(reply))
            return None
        finally:
            self._input = None
            requests.transport.abort()

    def _end_process(self) -> None:
        if self._process:
            self._process.close()
            self._ran_out_of_time = self._process.ran_out_of_time
            self._process = None

    def _resolve_pending(self, why: str | None) -> None:
        while self._pending:
            self._resolve_first(why)

    def _resolve_first(self, answer: object) -> None:
        request = self._pending.popleft()
        self.backlog -= request.job.work
        request.resolve(answer)
