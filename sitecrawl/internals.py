"""All use of Scrapy's private API. pyproject.toml bounds Scrapy's version for the sake of this file."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import Any

from pydispatch import dispatcher
from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spiders import CrawlSpider, Rule
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback
from twisted.python.failure import Failure

from sitecrawl.components import Component

_OUTPUTS_BETWEEN_PAUSES = 50


def wake_engine(crawler: Crawler) -> None:
    """Have the engine ask the scheduler again now, instead of in five seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def compiled_rules(spider: CrawlSpider) -> list[Rule]:
    return spider._rules


def rule_callback(spider: CrawlSpider) -> Callable[..., Any]:
    """CrawlSpider's callback that applies the rule named in a request's meta."""
    return spider._callback


def are_requests_watched(crawler: Crawler) -> bool:
    """Whether a spider middleware or a signal handler would see the requests that rules make."""
    return bool(
        crawler.engine.scraper.spidermw.middlewares or dispatcher.getReceivers(crawler, signals.request_scheduled)
    )


def changes_requests(rule: Rule) -> bool:
    return rule.process_request is not Rule().process_request


class UnobtrusiveCrawler(Crawler):
    """Leaves alone a log handler that the calling program had Scrapy install."""

    def _update_root_log_handler(self) -> None:
        pass


class PacedDownloader(Downloader):
    """Leaves out Scrapy's queue for each host, a task and three signals a request, where nobody needs them."""

    @cached_property
    def _is_watched(self) -> bool:
        watched = signals.request_reached_downloader, signals.response_downloaded, signals.request_left_downloader
        return any(dispatcher.getReceivers(self.crawler, signal) for signal in watched)

    async def _enqueue_request(self, request: Request) -> Response:
        if self._is_watched or "visit" not in request.meta:
            return await super()._enqueue_request(request)
        # Scrapy would parse the whole URL for its scheme.
        if isinstance(handler := self.handlers._get_handler(request.url.partition(":")[0]), Component):
            return await handler.download_request(request)
        return await self.handlers.download_request_async(request)


def handle_output_in_place(crawler: Crawler) -> None:
    """For one item at a time, Scrapy would still make a queue and two tasks for every response."""
    scraper = crawler.engine.scraper

    async def handle(result: Any, request: Request, response: Response | Failure) -> None:
        outputs = aiter_errback(as_async_generator(result), scraper.handle_spider_error, request, response)
        count = 0
        async for output in outputs:
            await scraper._process_spidermw_output_async(output, response)
            count += 1
            # The spider yields None to let the event loop run.
            if output is None or count % _OUTPUTS_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)

    if scraper.concurrent_items == 1:
        scraper.handle_spider_output_async = handle  # type: ignore[method-assign]
