"""Hands a crawl's requests to workers, and takes each answer once."""

import asyncio
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from scrapy import Request
from scrapy.settings import BaseSettings

from sitecrawl.core import urls
from sitecrawl.core.errors import CrawlError, OptionError
from sitecrawl.core.fetch_spec import NO_SCOPE, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult
from sitecrawl.engine.cluster import link, messages
from sitecrawl.engine.cluster.messages import Message
from sitecrawl.fetch.cookies import Cookies
from sitecrawl.fetch.fetcher import Fetcher, FetcherWrapper
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import NO_EXTRAS, Extras
from sitecrawl.frontier import Frontier

_TICK = 0.5
_WORKER_SILENCE = 6
_MOST_LEASES = 5


@dataclass(eq=False)
class _Ticket:
    """One handing-out of a request. Its result is None if it has to be handed out again."""

    id: str
    result: asyncio.Future[Message | None]
    taken: asyncio.Event = field(default_factory=asyncio.Event)
    queued: bool = False
    lease_ends: float | None = None
    expired: bool = False


class Coordinator(FetcherWrapper):
    """The Fetcher of a crawl that has `redis`. Workers download and read, and send back finished results."""

    def __init__(
        self,
        local: Fetcher,
        options: Options,
        crawl: str,
        frontier: Frontier,
        say: Callable[[str], None],
        fail: Callable[[BaseException], object],
    ) -> None:
        """`crawl` is the same for each run of a job, so that a continued one clears away what a killed one left."""
        super().__init__(local)
        self._options, self._crawl, self._frontier = options, crawl, frontier
        self._say, self._fail = say, fail
        self._keys = link.Keys.of(crawl)
        self._cookies = Cookies(options.start)
        self._sends_referer = True
        run = uuid.uuid4().hex[:8]
        self._ids = (f"{run}-{number}" for number in count())
        self._open: dict[str, _Ticket] = {}
        self._outbox: asyncio.Queue[tuple[_Ticket, Request]] = asyncio.Queue()
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_taken: dict[str, float] = {}
        self._tasks: list[asyncio.Task[None]] = []
        self._server: Any = None
        self._published: bytes | None = None
        self._encoded = -1, b""
        self._aborted = False
        self._trouble = ""

    @property
    def waiting_for(self) -> str:
        return self._trouble

    async def open(self, settings: Mapping[str, Any]) -> None:
        assert self._options.redis
        self._sends_referer = BaseSettings(settings).getbool("REFERER_ENABLED", True)
        self._server = await link.connect(self._options.redis)
        try:
            await self._server.delete(self._keys.requests, self._keys.answers)
            await self._publish()
        except link.TROUBLE as error:
            raise CrawlError(f"Cannot write to Redis: {error}") from None
        self._tasks = [
            asyncio.ensure_future(self._repeat(step)) for step in (self._send, self._receive, self._supervise)
        ]

    async def download(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse | FetchResult:
        """Return a worker's result. `extras` may be secret, so they do not pass through Redis."""
        if spec.scope == NO_SCOPE:
            return await self.inner.download(spec, extras)
        name = next(self._ids)  # the same each time, so that a slow worker's answer still counts
        expired_leases = 0
        while expired_leases < _MOST_LEASES:
            ticket = await self._hand_out(spec, name)
            answer = await ticket.result
            if self._aborted:
                return FetchResult()
            if answer:
                return self._accept(spec, answer)
            expired_leases += ticket.expired
        raise CrawlError(f"No worker finished {spec.url}, though {_MOST_LEASES} took it.")

    def abort(self) -> None:
        self._aborted = True
        self.inner.abort()
        self._hand_out_all_again()

    async def close(self) -> None:
        self.abort()
        await self.inner.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._server:
            with suppress(*link.TROUBLE):
                async with asyncio.timeout(1):
                    await self._server.pipeline().delete(*self._keys).zrem(link.CRAWLS, self._crawl).execute()
            await self._server.aclose()

    async def _hand_out(self, spec: FetchSpec, name: str) -> _Ticket:
        """Where a host has a delay, its next request is queued only that long after a worker took the last."""
        host = urls.host_of(spec.url)
        if not self._frontier.spacing_for(host):
            return self._queue(spec, name, wants_notice=False)
        async with self._turns[host]:
            while not self._aborted:
                wait = self._last_taken.get(host, 0) + self._frontier.spacing_for(host) - time.monotonic()
                if wait <= 0:
                    break
                await asyncio.sleep(min(wait, _TICK))
            ticket = self._queue(spec, name, wants_notice=True)
            await ticket.taken.wait()
            self._last_taken[host] = time.monotonic()
        return ticket

    def _queue(self, spec: FetchSpec, name: str, wants_notice: bool) -> _Ticket:
        ticket = _Ticket(name, asyncio.get_running_loop().create_future())
        self._open[ticket.id] = ticket
        if self._aborted:
            self._settle(ticket, None)
            return ticket
        message = {
            "id": ticket.id,
            "order": spec._asdict(),
            "cookie": self._cookies.header_for(spec.url).decode("latin-1"),
            "sends_referer": self._sends_referer,
            "wants_notice": wants_notice,
            "robots": len(self._frontier.state.robots.by_origin),
        }
        self._outbox.put_nowait((ticket, Request(spec.url, meta={"verbatim_url": True, "message": message})))
        return ticket

    def _accept(self, spec: FetchSpec, answer: Message) -> FetchResult:
        if answer.get("error"):
            raise CrawlError(f"The worker {answer['worker']} failed: {answer['error']}")
        if answer["set_cookie"]:
            self._cookies.store(spec.url, (value.encode("latin-1") for value in answer["set_cookie"]))
        if answer["logged_in"]:
            self._frontier.note_workers_logged_in()
        return messages.result_from(answer["seen"])

    def _settle(self, ticket: _Ticket, answer: Message | None) -> None:
        """Once settled, a ticket is forgotten, and a second answer to it is ignored."""
        if self._open.get(ticket.id) is ticket:
            del self._open[ticket.id]
            ticket.taken.set()
            if not ticket.result.done():
                ticket.result.set_result(answer)

    def _hand_out_all_again(self) -> None:
        for ticket in [ticket for ticket in self._open.values() if ticket.queued or self._aborted]:
            self._settle(ticket, None)

    async def _repeat(self, step: Callable[[], Coroutine[Any, Any, None]]) -> None:
        while link.is_wanted():
            try:
                await step()
            except link.TROUBLE:
                self._note_trouble("waiting for Redis to come back")
                await asyncio.sleep(_TICK)
            except Exception as error:
                self._fail(error)
                return

    async def _send(self) -> None:
        batch = [await self._outbox.get()]
        batch += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
        pipeline = self._server.pipeline(transaction=False)
        settings = self._settings()
        if settings != self._published:
            pipeline.set(self._keys.settings, settings, ex=link.KEY_SECONDS)
        queue = link.request_queue(pipeline, self._keys)
        for ticket, request in batch:
            if self._open.get(ticket.id) is ticket:
                queue.push(request)
        try:
            await pipeline.expire(self._keys.requests, link.KEY_SECONDS).execute()
            self._published = settings
        finally:
            # If they did not arrive, they look like requests that a worker took, and their lease runs out.
            for ticket, _ in batch:
                ticket.queued = True

    async def _receive(self) -> None:
        first = await self._server.brpop([self._keys.answers], 1)
        if not first:
            return
        self._handle_message(first[1])
        for data in await self._server.rpop(self._keys.answers, 64) or ():
            self._handle_message(data)

    def _handle_message(self, data: bytes) -> None:
        message = messages.decode(data) or {}
        kind, ticket = message.get("kind"), self._open.get(message.get("id", ""))
        if kind == "bad-option":
            raise OptionError(str(message.get("error")))
        if kind == "declined":
            self._say(f"The worker {message.get('worker')} leaves this crawl alone. {message.get('error')}")
        elif ticket and kind == "taken":
            ticket.taken.set()
        elif ticket:
            self._settle(ticket, message if kind == "answer" else None)

    async def _supervise(self) -> None:
        """Renew the keys, hand out again what was lost, and notice when no worker is there."""
        await asyncio.sleep(_TICK)
        queued = [ticket for ticket in self._open.values() if ticket.queued]
        pipeline = self._server.pipeline().zcount(self._keys.workers, 0, 0).lrange(self._keys.requests, 0, -1)
        remembered, waiting, workers = await pipeline.zcount(self._keys.workers, 1, "+inf").execute()
        if not remembered:
            # Redis was emptied. A worker may still send an answer, but more may have been lost.
            await self._server.delete(self._keys.requests)
            self._hand_out_all_again()
        await self._publish()
        still_queued = {message["id"] for message in map(messages.decode, waiting) if message}
        self._end_leases([ticket for ticket in queued if ticket.id not in still_queued])
        command = f"scrapy crawl worker -a redis={urls.without_secrets(self._options.redis or '')}"
        absent = not workers and remembered and any(ticket.id in still_queued for ticket in queued)
        self._note_trouble(f"waiting for a worker; start one with: {command}" if absent else "")

    def _end_leases(self, taken: list[_Ticket]) -> None:
        """Give up on the requests that a worker took too long ago."""
        now = time.monotonic()
        for ticket in taken:
            ticket.taken.set()
            ticket.lease_ends = ticket.lease_ends or now + 2 * self._options.timeout + 5 - _TICK
            if now >= ticket.lease_ends:
                ticket.expired = True
                self._settle(ticket, None)

    async def _publish(self) -> None:
        """Times are Redis's own, since the machines' clocks may differ."""
        now, _ = await self._server.time()
        keys, settings = self._keys, self._settings()
        pipeline = self._server.pipeline().set(keys.settings, settings)
        # The member with score 0 marks that Redis has not been emptied since.
        pipeline.zadd(keys.workers, {"": 0}).zremrangebyscore(keys.workers, 1, now - _WORKER_SILENCE)
        pipeline.zadd(link.CRAWLS, {self._crawl: now}).zremrangebyscore(link.CRAWLS, 0, now - link.KEY_SECONDS)
        for key in (*keys, link.CRAWLS):
            pipeline.expire(key, link.KEY_SECONDS)
        await pipeline.execute()
        self._published = settings

    def _settings(self) -> bytes:
        """Return the encoded settings for workers, which change only as robots.txt files are read."""
        known = self._frontier.state.robots.by_origin
        if self._encoded[0] != len(known):
            robots = {origin: rules.text for origin, rules in known.items()}
            self._encoded = len(known), messages.encode(messages.settings_message(self._options, robots))
        return self._encoded[1]

    def _note_trouble(self, trouble: str) -> None:
        if trouble and trouble != self._trouble:
            self._say(trouble[0].upper() + trouble[1:])
        self._trouble = trouble
