"""The steps of a crawl, in the one form that every way of crawling takes them."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from sitecrawl.core import urls
from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.masking.tokens import PLACEHOLDER
from sitecrawl.core.records import Document, FetchResult, Role
from sitecrawl.fetch.audited import with_indexing_headers
from sitecrawl.fetch.fetcher import Fetcher
from sitecrawl.fetch.http.errors import FetchError
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.results import result_of
from sitecrawl.fetch.session import NO_EXTRAS, Extras
from sitecrawl.frontier.bulk_reader import BulkReader
from sitecrawl.frontier.frontier import Frontier
from sitecrawl.frontier.stop import Stop
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.parse.workers.parser_pool import ParserPool
from sitecrawl.store.ledger.previous import Previous
from sitecrawl.store.ledger.url_table import QueuedUrl

_DEFAULT_RULES = (Role.TO_DOCUMENT, Role.RESOURCE)
"""What each of SiteSpider's rules follows, in their order, so that it and `crawl` can continue each other's jobs."""
_NO_RESPONSE = HttpResponse(0, {}, b"")
_HEARTBEAT_SECONDS = 0.25


class ExtractedLink(Protocol):
    """Our own `Link`, or Scrapy's."""

    url: str
    text: str


class _LastTry(NamedTuple):
    result: FetchResult
    unread: HttpResponse
    """The response whose body has yet to be parsed, or `_NO_RESPONSE`."""


class Driver:
    """Takes each task from the frontier, through the fetcher, to the ledger.

    `crawl` does it all. Scrapy's components call the steps one by one, with a user's code between them:
    `next_task`, `spec_for`, `download`, `final_result`, `new_links` and `enqueue`, `record`, and at last `advance`.
    Once the run is stopping, no task is handed out and no result is final.
    """

    def __init__(self, frontier: Frontier, fetcher: Fetcher, previous: Previous | None, stop: Stop) -> None:
        self.frontier, self.fetcher, self.stop = frontier, fetcher, stop
        self._previous = previous
        self._vault = frontier.state.url_filter.vault

    async def crawl(self, parser: ParserPool) -> None:
        """Follow every link, until none is left or the run stops. Errors fail the run, and are not raised.

        `parser` is the fetcher's, and reads a folder's files in bulk where the options allow that.
        """
        loop, has_news = asyncio.get_running_loop(), asyncio.Event()
        in_flight: set[asyncio.Task[None]] = set()

        def begin(coroutine: Coroutine[None, None, None]) -> None:
            work = loop.create_task(coroutine)
            in_flight.add(work)
            work.add_done_callback(in_flight.discard)
            work.add_done_callback(lambda _: has_news.set())

        await self.open({}, has_news.set, has_news.set)
        bulk = BulkReader(self.frontier, parser, self.spec_for, self._store_file)
        await bulk.open()
        while not self.stop.is_requested:
            has_news.clear()
            with self.stop.guard():
                for batch in bulk.new_batches():
                    begin(self._guarded(batch))
            while task := self.next_task():
                begin(self._carry_out(task, begin))
            if not in_flight and not self.advance():
                break
            heartbeat = loop.call_later(_HEARTBEAT_SECONDS, has_news.set)  # as Scrapy's engine has one
            await has_news.wait()
            heartbeat.cancel()
        for work in in_flight:
            work.cancel()
        await asyncio.gather(*in_flight, return_exceptions=True)

    async def open(self, settings: Mapping[str, Any], wake: Callable[[], None], on_halt: Callable[[], None]) -> None:
        """Open the fetcher with Scrapy's settings.

        `wake` is called when there may be a task, and `on_halt` once a stop has aborted the fetcher.
        """
        loop = asyncio.get_running_loop()

        def halt() -> None:
            self.fetcher.abort()
            on_halt()

        def halt_soon() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(halt)

        self.frontier.subscribe(wake)
        self.stop.on_request = halt_soon
        with self.stop.guard():
            await self.fetcher.open(settings)

    def next_task(self) -> CrawlTask | None:
        """Return a task to fetch now, if there is one."""
        with self.stop.guard():
            return None if self.stop.is_requested else self.frontier.next_task()
        return None

    def spec_for(self, task: CrawlTask, may_be_conditional: bool = True) -> FetchSpec:
        """Return how to fetch a task. A conditional request may get a 304, which has no body."""
        return self.frontier.spec_for(task, self._previous if may_be_conditional else None)

    async def download(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse | FetchResult:
        """As `Fetcher.download`. A task with a `known_result` needs none."""
        return await self.fetcher.download(self._with_real_url(spec), extras)

    async def final_result(
        self, task: CrawlTask, spec: FetchSpec, downloaded: HttpResponse | FetchResult
    ) -> FetchResult | None:
        """Return the result to record, with its document. Call once for each try, also for one that failed.

        Returns None if the URL is to be tried again, or if the result concerns only the frontier, which gets it.
        """
        with self.stop.guard():
            if last_try := self._end_try(task, spec, downloaded):
                return await self._read(task, spec, last_try)
        return None

    def new_links(
        self, source: CrawlTask, document: Document, links_by_rule: Iterable[Iterable[ExtractedLink]]
    ) -> Iterator[QueuedUrl]:
        """Yield a place in the queue for each link that is new to the ledger, under the first rule that has it."""
        followed = set()
        for rule, links in enumerate(links_by_rule):
            for link in links:
                url, text = link.url, link.text
                known = document.links.get(url)
                if not known:  # a user's extractor, which has read the page for itself
                    url = self._vault.hide_url(urls.normalize(url) or "")
                    known = document.links.get(url)
                roles = known.roles if known else Role.CLICK
                if not url or url in followed:
                    continue
                queued = self.frontier.screen_link(source, document, url, roles, text, rule)
                if not queued:
                    continue
                followed.add(url)
                is_as_stored = known and text == known.text
                yield queued if is_as_stored else queued._replace(link_text=self._vault.hide_text(text))

    def enqueue(self, queued: QueuedUrl) -> None:
        """Store a URL in the queue, unless it is known or ruled out."""
        if not self.stop.error:
            with self.stop.guard():
                self.frontier.admit(queued)

    def record(self, task: CrawlTask, result: FetchResult) -> None:
        """Store a final result. Call when its links are queued, so that no kill loses what a page leads to."""
        if not self.stop.error:
            with self.stop.guard():
                self.frontier.record(task, result)

    def advance(self) -> bool:
        """Start the next step, and return whether the crawl goes on. Call only when every task has come back."""
        with self.stop.guard():
            return not self.stop.is_requested and self.frontier.advance()
        return False

    def end(self) -> None:
        """End all timers, requests and parsers, whose memory the reports can use."""
        self.frontier.close()
        self.fetcher.abort()

    async def _carry_out(self, task: CrawlTask | None, begin: Callable[[Coroutine[None, None, None]], None]) -> None:
        """Fetch a task. A page is left to `begin`, so that the next request goes out before it is parsed."""
        with self.stop.guard():
            while task:
                spec = self.spec_for(task)
                try:
                    downloaded = task.known_result or await self.download(spec)
                except FetchError as error:
                    downloaded = FetchResult(network_error=error.network_error)
                last_try = self._end_try(task, spec, downloaded)
                if not last_try:
                    return
                if not last_try.result.media:
                    await self._read_and_store(task, spec, last_try)
                    return
                begin(self._read_and_store(task, spec, last_try))
                task = self.next_task()

    async def _read_and_store(self, task: CrawlTask, spec: FetchSpec, last_try: _LastTry) -> None:
        with self.stop.guard():
            if result := await self._read(task, spec, last_try):
                self._store(task, result)

    async def _guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        with self.stop.guard():
            await work()

    def _store_file(self, task: CrawlTask, spec: FetchSpec, result: FetchResult) -> None:
        if not self.stop.is_requested:
            self._store(task, self._if_unchanged(task, spec, _NO_RESPONSE, result) or result)

    def _store(self, task: CrawlTask, result: FetchResult) -> None:
        if result.succeeded and result.document:
            unknown = self.frontier.state.ledger.urls.undecided_among(result.document.links)
            links_by_rule = (result.document.links_in_role(roles, unknown) for roles in _DEFAULT_RULES)
            for queued in self.new_links(task, result.document, links_by_rule):
                self.enqueue(queued)
        self.record(task, result)

    def _if_unchanged(
        self, task: CrawlTask, spec: FetchSpec, response: HttpResponse, result: FetchResult
    ) -> FetchResult | None:
        """Return the last round's result, if this one is a 304."""
        if not (task.cached and result.status == 304):
            return None
        cached = task.cached.result
        unchanged = cached._replace(sets_cookie=result.sets_cookie, condition=result.condition or cached.condition)
        return self._vault.hide(spec.url, with_indexing_headers(self._with_real_url(spec), response, unchanged))

    def _end_try(self, task: CrawlTask, spec: FetchSpec, downloaded: HttpResponse | FetchResult) -> _LastTry | None:
        """Tell the frontier how a try ended, which frees its place. Return None unless the try is the last."""
        if self.stop.is_requested:
            return None
        if isinstance(downloaded, FetchResult):
            response, result = _NO_RESPONSE, self._vault.hide(spec.url, downloaded)
        else:
            response, result = downloaded, result_of(self._with_real_url(spec).url, downloaded)
        task.response = result.status, response.seconds or result.seconds
        unchanged = self._if_unchanged(task, spec, response, result)
        last_try = _LastTry(unchanged, _NO_RESPONSE) if unchanged else _LastTry(result, response)
        return last_try if self.frontier.finish_try(task, last_try.result) else None

    async def _read(self, task: CrawlTask, spec: FetchSpec, last_try: _LastTry) -> FetchResult | None:
        """Return the result with its document, or None as `final_result` does."""
        result, unread = last_try
        if unread is not _NO_RESPONSE and not self.stop.is_requested:
            result = self._vault.hide(spec.url, await self.fetcher.read(self._with_real_url(spec), unread, result))
        if self.stop.is_requested:
            return None
        if self.frontier.is_news(task, result):
            return result
        self.frontier.record(task, result)
        return None

    def _with_real_url(self, spec: FetchSpec) -> FetchSpec:
        reveal, (host, path) = self._vault.reveal, spec.scope
        if PLACEHOLDER not in f"{spec.url}{spec.referrer}{path}":
            return spec
        origin = self.frontier.state.options.origin
        scope = host, reveal(origin + path).removeprefix(origin)
        return spec._replace(url=reveal(spec.url), scope=scope, referrer=spec.referrer and reveal(spec.referrer))
