"""Runs a crawl on an event loop of its own, without Twisted's reactor, which could run only once."""

import asyncio
import concurrent.futures.thread  # noqa: F401 - a thread that outlives the main one could no longer import it
import threading
from collections.abc import Mapping

from scrapy import Spider
from scrapy.settings import Settings
from scrapy.utils.reactor import is_reactor_installed

from sitecrawl.engine.event_loop import run_on_new_loop
from sitecrawl.engine.internals import QuietCrawler
from sitecrawl.engine.run import Run

WITHOUT_LOG_OR_FEEDS: Mapping[str, object] = {"EXTENSIONS_BASE": {}, "DOWNLOADER_MIDDLEWARES_BASE": {}}
"""Settings that spare a crawl Scrapy's own extensions and statistics, a tenth of its time."""


def run_spider(run: Run, spider: type[Spider], settings: Mapping[str, object], arguments: Mapping[str, object]) -> None:
    """Crawl, and return when Scrapy has stopped. Errors fail the run, and are not raised."""
    # Scrapy insists on being told of a reactor that the calling program has installed. Nothing here uses it.
    own = {"TWISTED_REACTOR_ENABLED": is_reactor_installed(), "TWISTED_REACTOR": None}

    def crawl() -> None:
        with run.stop.guard("starting Scrapy"):
            crawler = QuietCrawler(spider, Settings({**own, **settings}))
            run_on_new_loop(crawler.crawl_async(_run=run, **arguments))

    if not _is_in_event_loop():
        crawl()
        return
    # A notebook's loop is running in this thread, and a thread can run only one.
    thread = threading.Thread(target=crawl, name="sitecrawl")
    thread.start()
    while thread.is_alive():
        thread.join(0.1)


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
