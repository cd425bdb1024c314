"""The spider that users run and subclass."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from typing import Any, Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from scrapy.spiders import Rule

from sitecrawl.core.errors import CrawlError, OptionError
from sitecrawl.core.options import DECLARED
from sitecrawl.core.records import FetchResult, Media, Queue
from sitecrawl.engine import scrapy_settings
from sitecrawl.engine.components import addons
from sitecrawl.engine.run import Run
from sitecrawl.engine.unattended import UnattendedRun
from sitecrawl.frontier import CrawlTask
from sitecrawl.items import Fetched, LinkItem, PageItem
from sitecrawl.linkextractors import PageLinkExtractor, ResourceLinkExtractor
from sitecrawl.reports.result import Result
from sitecrawl.spiders.arguments import further_starts, options_for, refuse_unknown, taken_by_init
from sitecrawl.spiders.base import FrontierSpider
from sitecrawl.store.ledger.url_table import QueuedUrl


class SiteSpider(FrontierSpider):
    """Examines the pages inside the search space, and checks every link on them.

    A subclass overrides the `on_` callbacks, `rules`, `start_urls` or `page_fields`.
    """

    name = "site"
    rules: Sequence[Rule] = (
        Rule(cast("Any", PageLinkExtractor()), follow=True),
        Rule(cast("Any", ResourceLinkExtractor()), follow=True),
    )
    page_fields: Sequence[str] = ()
    """The fields that the callbacks add to a page item. Each is a column of a CSV feed."""

    def on_response(self, response: HtmlResponse, page: PageItem) -> None:
        """Called for each page that is examined, however it was found, before `on_page`."""

    def on_page(self, page: PageItem) -> None:
        """Called for each URL that was fetched or failed."""

    def on_link(self, link: LinkItem) -> None:
        """Called for each page and target, before the target is checked."""

    def on_broken(self, link: dict[str, Any]) -> None:
        """Called for each row of broken.json, when the verdicts are final."""

    def on_finish(self, result: Result) -> None:
        """Called once the reports are written."""

    def __init__(self, *args: Any, **arguments: Any) -> None:
        # The options stay out of the attributes, where `start` would overwrite Spider.start().
        own = {name: value for name, value in arguments.items() if self._is_own_argument(name)}
        super().__init__(*args, **own)
        self.__given = {name: value for name, value in arguments.items() if name not in own}
        self.__further_starts: list[str] = []

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        addons.install_components(settings)

    @classmethod
    def from_crawler(
        cls,
        crawler: Crawler,
        *args: Any,
        _run: Run | None = None,
        _defaults: Mapping[str, object] | None = None,
        **arguments: Any,
    ) -> Self:
        """Make the spider, and boot its run. Our own ways in pass that in, with their defaults for the options."""
        named_options = {name: value for name, value in arguments.items() if name in DECLARED}
        spider = super().from_crawler(crawler, *args, **taken_by_init(cls, arguments))
        given = named_options | spider.__given
        run = spider.crawl_run = _run or UnattendedRun()
        if not run.is_booted:
            refuse_unknown(given, own=[name for name in dir(cls) if cls._is_own_argument(name) and name[0] != "_"])
            spider.__check_callbacks()
            # Link items take up to half of a crawl's time. Only a user's runner, spider or settings can read them.
            has_reader = not (_run and cls is SiteSpider and addons.are_ours_alone(crawler.settings))
            options = options_for(spider, crawler.settings, given, _defaults or {}, linkitems=has_reader)
            spider.__further_starts = further_starts(spider, options)
            run.boot(options)
        if not _run:
            crawler.signals.connect(run.close, signals.engine_stopped)
        spider.__adopt_settings(crawler.settings)
        spider.__prepare_callbacks()
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Queue the further `start_urls`. The start itself is in the ledger from boot on."""
        depth = min(1, self.crawl_run.options.maxdepth)
        for url in self.__further_starts:
            yield Request(url, meta={"queued": QueuedUrl(url, Queue.PAGE, depth), "verbatim_url": True})

    def hook(self, name: str) -> Callable[..., None] | None:
        """Return a subclass's callback, or None if it has none, so that nothing is built for it.

        What is returned fails the run and raises CrawlError if the callback raises.
        """
        callback = getattr(self, name)
        if getattr(callback, "__func__", None) is getattr(SiteSpider, name):
            return None

        def call(*arguments: Any) -> None:
            try:
                callback(*arguments)
            except CloseSpider:
                self.crawl_run.stop.request()
            except Exception as error:
                raise self.crawl_run.stop.fail(error, name) from error

        return call

    def items_for(self, task: CrawlTask, result: FetchResult, response: Response | None) -> Iterator[Any]:
        scope = self.crawl_run.driver.frontier.state.scope
        page = self.__page_item.of(task.url, result, task.url in scope)
        try:
            if self.__on_response and response and page["examined"] and result.media is Media.HTML:
                self.__on_response(_as_it_was_parsed(response, result), page)
            if self.__on_page:
                self.__on_page(page)
            page["fetched"] = Fetched(task, result)
            yield page
            yield from self.__link_items(task.url, result)
        except CrawlError as error:
            self.crawl_run.stop.fail(error)

    def __link_items(self, source: str, result: FetchResult) -> Iterator[LinkItem]:
        run = self.crawl_run
        if not result.document or not (run.options.linkitems or self.__on_link):
            return
        for link in result.document.links.values():
            item = LinkItem.of(source, link, link.url in run.driver.frontier.state.scope)
            if self.__on_link:
                self.__on_link(item)
            if run.options.linkitems:
                yield item

    @classmethod
    def _is_own_argument(cls, name: str) -> bool:
        """Return whether an argument is Scrapyd's, or sets an attribute that a subclass declares."""
        is_declared = hasattr(cls, name) and not hasattr(SiteSpider, name)
        return name.startswith("_") or (is_declared and name not in DECLARED)

    def __adopt_settings(self, settings: BaseSettings) -> None:
        run = self.crawl_run
        for warning in scrapy_settings.warnings_about(settings):
            run.console.warn(warning)
        if getattr(self, "allowed_domains", None):
            run.console.warn("allowed_domains has no effect in sitecrawl; use the options searchprefix and external.")
        scrapy_settings.apply_options(settings, run.options)
        scrapy_settings.configure_session(settings, run.session)

    def __check_callbacks(self) -> None:
        for name in ("on_response", "on_page", "on_link", "on_broken", "on_finish"):
            callback = getattr(self, name)
            if any(is_kind(callback) for is_kind in (iscoroutinefunction, isgeneratorfunction, isasyncgenfunction)):
                raise OptionError(f"{name} must be a plain method, without async or yield, or it would never run.")

    def __prepare_callbacks(self) -> None:
        self.page_fields = [self.page_fields] if isinstance(self.page_fields, str) else self.page_fields
        self.__on_response = self.hook("on_response")
        self.__on_page = self.hook("on_page")
        self.__on_link = self.hook("on_link")
        self.__page_item = PageItem.with_fields(self.page_fields) if self.page_fields else PageItem
        self.returns_bodies = self.__on_response is not None
        # A 304 has no body for the user's code to read.
        self.reuses_pages = self.rules is SiteSpider.rules and not self.returns_bodies


def _as_it_was_parsed(response: Response, result: FetchResult) -> Response:
    """Return the response with the body that the links were read from, which a browser may have built."""
    if not result.rendered:
        return response
    headers = response.headers.copy()
    headers["Content-Type"] = result.content_type
    return HtmlResponse(response.url, response.status, headers, result.body, request=response.request)
