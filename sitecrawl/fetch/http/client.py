"""One GET, with as much of the body as the crawl has a use for."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from sitecrawl.core import urls
from sitecrawl.core.clock import REAL_CLOCK, Clock
from sitecrawl.core.fetch_spec import Body
from sitecrawl.core.options import Options
from sitecrawl.core.records import NetworkError, Reason, Truncation
from sitecrawl.fetch.http.connections import Connections, Proxy, Route
from sitecrawl.fetch.http.decoding import decode
from sitecrawl.fetch.http.errors import FetchError, network_error_of
from sitecrawl.fetch.http.wire import Connection, Head
from sitecrawl.fetch.http.witnesses import Attempt, Witnesses
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.parse.media import essence

_ENOUGH_TO_SNIFF = 512
# Reading a small body that nobody wants is cheaper than a new connection, and shows a bot wall.
_SMALL_BODY = 32 << 10
_SMALL_BODY_SECONDS = 0.25
_LEAST_SECONDS = 0.001


@dataclass(frozen=True, slots=True)
class HttpRequest:
    url: str
    headers: Sequence[tuple[bytes, bytes]]
    timeout: float
    maxsize: int
    wanted: Body = Body.RAW
    proxy: Proxy | None = None
    method: str = "GET"
    body: bytes = b""
    also_reads: Sequence[str] = ()
    measures: bool = False
    """Whether time and size are worth extra work, such as downloading an image that comes without its length."""


@dataclass(slots=True)
class _Exchange:
    """What has come so far, which outlives a timeout."""

    attempt: Attempt
    connection: Connection | None = None
    error: OSError | UnicodeError | None = None
    head: Head | None = None
    wanted: bool = False
    seconds: float | None = None
    weight: int | None = None
    body: bytearray = field(default_factory=bytearray)


class Client:
    def __init__(self, options: Options, clock: Clock = REAL_CLOCK) -> None:
        site_name, _ = urls.name_and_port(options.start)
        self._witnesses = Witnesses(site_name, clock)
        self._connections = Connections(options, self._witnesses, clock)
        self._idle = self._connections.idle
        self._timed_out: set[str] = set()
        """URLs that get a new connection each time, so that one that hangs is not waited for twice a try."""
        self._slots: defaultdict[str, asyncio.Semaphore] | None = None
        self._deadlines: set[asyncio.Timeout] = set()
        self._aborted = False
        self._paces_by_time = options.adapts_pace

    def abort(self) -> None:
        """End every request now, as if it had timed out."""
        self._aborted = True
        self._witnesses.abort()
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    def close(self) -> None:
        self._witnesses.abort()
        self._idle.close()

    def limit_per_host(self, concurrency: int) -> None:
        """Limit the requests in flight to each host. The frontier does not count those of a browser."""
        self._slots = defaultdict(lambda: asyncio.Semaphore(concurrency))

    async def fetch(self, request: HttpRequest) -> HttpResponse:
        """Return the response, or raise FetchError if no headers come.

        A body that breaks off or times out is returned as far as it came, with its `truncation`,
        unless this machine's network is at fault. A failure on a reused connection is tried again on a
        new one, with a timeout of its own.
        """
        if self._slots is None:
            return await self._fetch(request)
        async with self._slots[urls.host_of(request.url)]:
            return await self._fetch(request)

    async def _fetch(self, request: HttpRequest) -> HttpResponse:
        route = Route(urls.origin_of(request.url), request.proxy)
        may_reuse = request.method in ("GET", "HEAD") and request.url not in self._timed_out
        idle = self._idle.take(route) if may_reuse else None
        exchange = await self._exchange(request, route, idle)
        if idle and (exchange.error or _found_it_dead(exchange)):
            self._idle.close_route(route)
            if _found_it_dead(exchange) and not self._aborted:
                exchange = await self._exchange(request, route, None)

        if exchange.error is None:
            return _response(request, exchange, None)
        timed_out = isinstance(exchange.error, TimeoutError)
        if exchange.head is None:
            if timed_out:
                self._timed_out.add(request.url)
            raise FetchError(await self._explain(request, exchange))
        if exchange.wanted:
            network_error = await self._explain(request, exchange)
            if network_error.network_lost:
                raise FetchError(network_error)
        return _response(request, exchange, Truncation.TIMEOUT if timed_out else Truncation.CONNECTION)

    async def _exchange(self, request: HttpRequest, route: Route, idle: Connection | None) -> _Exchange:
        """Send the request once, on `idle` or on a new connection."""
        exchange = _Exchange(Attempt(is_proxy=request.proxy is not None), idle)
        if idle:
            exchange.attempt.ips, exchange.attempt.reached = [idle.ip], True
        is_exact = request.measures or self._paces_by_time
        deadline = asyncio.timeout(0 if self._aborted else request.timeout)
        try:
            async with deadline:
                self._deadlines.add(deadline)
                if not idle:
                    exchange.connection = await self._connections.open(request.url, request.proxy, exchange.attempt)
                sent = time.monotonic()
                await self._read_head(request, exchange)
                exchange.seconds = _seconds_since(sent, exchange, is_exact)
                try:
                    await self._read_body(request, exchange)
                finally:
                    if exchange.wanted:
                        exchange.seconds = _seconds_since(sent, exchange, is_exact)
        except (OSError, UnicodeError) as error:
            # Its traceback would hold this frame, and so the body, in a cycle.
            exchange.error = error.with_traceback(None)
        finally:
            self._deadlines.discard(deadline)
            if exchange.connection:
                self._idle.give_back(route, exchange.connection)
        return exchange

    async def _explain(self, request: HttpRequest, exchange: _Exchange) -> NetworkError:
        error, connected = exchange.error, exchange.connection is not None
        assert error
        if isinstance(error, TimeoutError):
            what = "no answer" if connected else "no connection"
            apparent = NetworkError(Reason.TIMEOUT, f"{what} within {request.timeout:g} seconds", connected)
            if self._aborted:
                return apparent
        else:
            apparent = network_error_of(error, connected)
        return await self._witnesses.judge(error, exchange.attempt, apparent)

    async def _read_head(self, request: HttpRequest, exchange: _Exchange) -> None:
        connection = exchange.connection
        assert connection
        scheme, host, target = urls.split(request.url)
        headers = list(request.headers)
        if all(name != b"Host" for name, _ in headers):
            headers.insert(0, (b"Host", host.encode()))
        if request.body:
            headers.append((b"Content-Length", b"%d" % len(request.body)))
        # Inside a tunnel, the site itself is asked and answers.
        proxy = request.proxy if scheme == "http" else None
        if proxy:
            target, headers = request.url, headers + proxy.headers
        connection.send(request.method, target, headers, request.body)
        exchange.head = await connection.read_head(request.method)
        if proxy and exchange.head.status == 407:
            raise proxy.refusal("it wants a user name and password (407)")

    async def _read_body(self, request: HttpRequest, exchange: _Exchange) -> None:
        head, connection, body = exchange.head, exchange.connection, exchange.body
        assert head and connection
        async with aclosing(connection.read_body(head)) as blocks:

            async def read_past(size: int) -> None:
                while len(body) <= size and (block := await anext(blocks, b"")):
                    body.extend(block)

            if request.wanted is Body.RAW:
                exchange.wanted = True
            elif request.wanted is not Body.NONE and 200 <= head.status < 300:
                try:
                    if not essence(head.get(b"content-type")):
                        await read_past(_ENOUGH_TO_SNIFF)
                finally:
                    start, _ = decode(bytes(body), head.get(b"content-encoding"), _ENOUGH_TO_SNIFF)
                    media = HttpResponse(head.status, head.headers, start).media(request.url)
                    exchange.wanted = request.wanted.is_parsed(media, request.also_reads)

            if exchange.wanted:
                await read_past(request.maxsize)
            elif head.length == 0:
                await read_past(0)
            elif request.measures and _is_image_of_unknown_size(head):
                exchange.weight = 0
                while exchange.weight <= request.maxsize and (block := await anext(blocks, b"")):
                    exchange.weight += len(block)
            elif _is_likely_small(head):
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SMALL_BODY_SECONDS):
                        await read_past(_SMALL_BODY)


def _seconds_since(sent: float, exchange: _Exchange, is_exact: bool) -> float:
    """The time for which the answer lay waiting while this process was busy is not the server's."""
    seconds = time.monotonic() - sent
    if is_exact and exchange.connection:
        return max(seconds - exchange.connection.seconds_since_data(), min(seconds, _LEAST_SECONDS))
    return seconds


def _found_it_dead(exchange: _Exchange) -> bool:
    """A server may drop an idle connection at any moment, silently or with a 408. That says nothing of the URL."""
    return exchange.head is None or exchange.head.status == 408


def _is_image_of_unknown_size(head: Head) -> bool:
    return head.status == 200 and head.length is None and essence(head.get(b"content-type")).startswith("image/")


def _is_likely_small(head: Head) -> bool:
    """Without a Content-Length, a redirect, an error or a page may be small. A page may be a bot wall."""
    if head.length:
        return head.length <= _SMALL_BODY
    return head.status >= 300 or essence(head.get(b"content-type")) == "text/html"


def _response(request: HttpRequest, exchange: _Exchange, truncation: Truncation | None) -> HttpResponse:
    head = exchange.head
    assert head
    raw = bytes(exchange.body)
    exchange.body.clear()
    body, decoding_truncation = decode(
        raw, head.get(b"content-encoding"), request.maxsize if exchange.wanted else _SMALL_BODY
    )
    head.headers.pop(b"content-encoding", None)
    if not exchange.wanted:
        size = exchange.weight or head.length
        return HttpResponse(head.status, head.headers, body, size=size, seconds=exchange.seconds)
    if len(raw) > request.maxsize:
        truncation = Truncation.SIZE
    size = max(len(body), head.length or 0) if truncation else len(body)
    return HttpResponse(head.status, head.headers, body, truncation or decoding_truncation, size, exchange.seconds)
