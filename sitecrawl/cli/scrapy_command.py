"""Runs sitecrawl's spiders in the process of a Scrapy command."""

import argparse
import asyncio
import os
import re
from collections.abc import Awaitable
from typing import Any, cast

from scrapy import Spider
from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.utils.log import install_scrapy_root_handler
from twisted.internet.defer import Deferred

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.errors import CrawlError, OptionError
from sitecrawl.core.masking.tokens import masked
from sitecrawl.core.options import DECLARED, Options
from sitecrawl.core.options.command_line import as_spider_arguments
from sitecrawl.core.options.masking import without_keys
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.engine.console import Terminal
from sitecrawl.engine.internals import create_crawler
from sitecrawl.engine.run import running
from sitecrawl.frontier.stop import Stop
from sitecrawl.reports import exit_status, webhook
from sitecrawl.spiders.site import SiteSpider
from sitecrawl.spiders.worker import WorkerSpider

# A setting that may be secret stays out of the command that continues a crawl.
_NOT_REPEATED = lazy_regex(r"^JOBDIR=|PASS|SECRET|TOKEN|KEY|AUTH|HEADERS|COOKIE|@", re.IGNORECASE)


def is_ours(spider: type[Spider]) -> bool:
    return issubclass(spider, SiteSpider | WorkerSpider)


def run_under_scrapy(
    command: BaseRunSpiderCommand, spider: type[Spider], opts: argparse.Namespace, words: list[str]
) -> int:
    """Run a spider, and return the exit status. `words` are those that started the command, without options."""
    process = command.crawler_process
    assert process
    crawler = create_crawler(command, spider)
    has_log_file = bool(crawler.settings["LOG_FILE"])
    if has_log_file:
        crawler.settings.set("LOG_LEVEL", "INFO", priority="spider")
        install_scrapy_root_handler(crawler.settings)
    if issubclass(spider, WorkerSpider):
        return _work(process, crawler, opts.spargs)

    terminal = Terminal(also_log=has_log_file)
    try:
        _check_reactor(crawler)
        with running(terminal, as_spider_arguments([*words, *_words_to_repeat(opts)])) as run:
            _fail_with(run.stop, process.crawl(crawler, _run=run, **opts.spargs))
            process.start(install_signal_handlers=False)
    except CrawlError as error:
        terminal.fail(error)
        if isinstance(error, OptionError) and "_job" in opts.spargs:
            _post_refusal(opts.spargs, error)
        return exit_status.FAILED
    return run.exit_status


def _words_to_repeat(opts: argparse.Namespace) -> list[str]:
    """Return what the command that continues a crawl needs besides the options. Feeds are appended to."""
    own = [f"{name}={value}" for name, value in opts.spargs.items() if name not in DECLARED and name[0] != "_"]
    given = {"-s": opts.set, "-a": own, "-o": [*(opts.output or ()), *(opts.overwrite_output or ())]}
    return [
        word for flag in given for value in given[flag] if not _NOT_REPEATED.search(value) for word in (flag, value)
    ]


def _work(process: CrawlerProcessBase, crawler: Crawler, arguments: dict[str, str]) -> int:
    process.crawl(crawler, **arguments)
    process.start()
    has_failed = process.bootstrap_failed or getattr(crawler.spider, "error", None)
    return exit_status.FAILED if has_failed else exit_status.DONE


def _check_reactor(crawler: Crawler) -> None:
    settings = crawler.settings
    if settings["TWISTED_REACTOR_ENABLED"] and "asyncio" not in str(settings["TWISTED_REACTOR"]):
        raise OptionError("sitecrawl needs Scrapy's default TWISTED_REACTOR, the asyncio one.")


def _post_refusal(arguments: dict[str, str], error: OptionError) -> None:
    """Under Scrapyd nobody sees the message, and a nightly crawl would stop without a word."""
    url = arguments.get("webhook") or os.environ.get("SITECRAWL_WEBHOOK", "")
    if urls.normalize(url):
        typed = without_query(urls.normalize(arguments.get("start", "")) or "")
        start = without_keys(masked(typed)) or f"job {arguments['_job']}"
        webhook.tell(Options(start=start, webhook=url), None, error)


def _fail_with(stop: Stop, crawling: Awaitable[None]) -> None:
    """A bad option or a mistyped pipeline ends the crawl before any signal is sent."""

    def note_failure(error: BaseException) -> None:
        stop.fail(error, "starting Scrapy")

    def note_end(task: "asyncio.Future[Any]") -> None:
        error = None if task.cancelled() else task.exception()
        if error:
            note_failure(error)

    if isinstance(crawling, Deferred):
        cast("Any", crawling).addErrback(lambda failure: note_failure(failure.value))
    elif isinstance(crawling, asyncio.Future):
        crawling.add_done_callback(note_end)
