"""A CrawlSpider whose requests come from the frontier, and whose results go back to it."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import Any, cast

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.link import Link
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import Rule
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from sitecrawl.core import urls
from sitecrawl.core.errors import CrawlError
from sitecrawl.core.records import Document, FetchResult, NetworkError, Reason
from sitecrawl.engine.components.handlers import download_in
from sitecrawl.engine.internals import OpenCrawlSpider
from sitecrawl.engine.run import Run
from sitecrawl.fetch.http.errors import FetchError
from sitecrawl.frontier import CrawlTask
from sitecrawl.frontier.driver import ExtractedLink
from sitecrawl.linkextractors import DocumentLinkExtractor, PageLinkExtractor, ResourceLinkExtractor

_UNCHANGED = Rule().process_request
_SAME_LINKS = Rule().process_links


class FrontierSpider(OpenCrawlSpider):
    crawl_run: Run
    reuses_pages = True
    """Whether a page that has not changed since the last round may answer 304."""
    returns_bodies = False
    """Whether a result must hold its body, also from a browser or a cluster's worker."""

    def items_for(self, task: CrawlTask, result: FetchResult, response: Response | None) -> Iterator[Any]:
        """Yield the items for a final result. The first must have it stored."""
        raise NotImplementedError

    def request_for(self, task: CrawlTask) -> Request:
        """Return the request for a task that the frontier has handed out."""
        spec = self.crawl_run.driver.spec_for(task, may_be_conditional=self.reuses_pages)
        meta: dict[str, Any] = {
            "task": task,
            "spec": spec._replace(returns_body=True) if self.returns_bodies else spec,
            "verbatim_url": True,
            "link_text": task.queued.link_text,
            "download_slot": urls.host_of(task.url),
        }
        callback = None
        if self._rule_of(task):
            meta["rule"] = task.queued.rule
            callback = self.rule_callback
        customised: Request | None = task.template
        if customised:
            return customised.replace(url=task.url, meta={**customised.meta, **meta}, errback=self._download_failed)
        return Request(task.url, callback, meta=meta, errback=self._download_failed, dont_filter=True)

    async def parse_with_rules(
        self, response: Response, callback: Any, cb_kwargs: dict[str, Any], follow: bool = True
    ) -> AsyncIterator[Any]:
        driver = self.crawl_run.driver
        task: CrawlTask | None = response.meta.get("task")
        result = task and await driver.final_result(task, response.meta["spec"], download_in(response))
        if not (task and result):
            return
        response.meta["document"] = result.document
        if result.succeeded:
            async for output in super().parse_with_rules(response, callback, cb_kwargs, follow):
                if driver.stop.is_requested:
                    return
                yield output
        elif not result.location:
            error = HttpError(response, f"status {result.status}")
            async for output in self._call_errback(task, error, response.request):
                yield output
        # The page comes last: once it is stored, everything that it leads to is in the queue.
        for item in self.items_for(task, result, response):
            yield item

    def requests_to_follow(self, response: Response) -> Iterator[Request | None]:
        """Like CrawlSpider's, but for style sheets too, and only for URLs that are new to the ledger."""
        document: Document | None = response.meta.get("document")
        if not document or not document.links:
            return
        links_by_rule = (_links_of(rule, response) for rule in self.compiled_rules)
        for queued in self.crawl_run.driver.new_links(response.meta["task"], document, links_by_rule):
            assert queued.rule is not None
            process_request = cast("Callable[..., Request | None]", self.compiled_rules[queued.rule].process_request)
            meta = {
                "queued": queued,
                "customised": process_request is not _UNCHANGED,
                "verbatim_url": True,
                "rule": queued.rule,
                "link_text": queued.link_text,
            }
            yield process_request(Request(queued.url, self.rule_callback, meta=meta), response)

    async def _download_failed(self, failure: Failure) -> AsyncIterator[Any]:
        error, request = failure.value, cast("Any", failure).request
        task: CrawlTask = request.meta["task"]
        if self.crawl_run.stop.is_requested:
            return
        if isinstance(error, FetchError):
            network_error = error.network_error
        elif isinstance(error, IgnoreRequest):
            network_error = NetworkError(Reason.EXCLUDED, "a downloader middleware ignored the request")
        else:
            self.crawl_run.stop.fail(error or CrawlError(), f"a downloader middleware, for {task.url}")
            return
        failed = FetchResult(network_error=network_error)
        result = await self.crawl_run.driver.final_result(task, request.meta["spec"], failed)
        if not result:
            return
        async for output in self._call_errback(task, error, request):
            yield output
        for item in self.items_for(task, result, None):
            yield item

    async def _call_errback(self, task: CrawlTask, error: Exception, request: Request | None) -> AsyncIterator[Any]:
        """Yield what the user's errback, if there is one, makes of a URL that failed its last try."""
        rule = self._rule_of(task)
        errback = (task.template and task.template.errback) or (rule and rule.errback)
        if not callable(errback):
            return
        failure: Any = Failure(error)  # type: ignore[no-untyped-call]
        failure.request = request
        returned = await ensure_awaitable(errback(failure))
        # Returning the failure is how an errback says that it has not handled it. The reports do.
        if returned is not None and returned is not failure:
            async for output in as_async_generator(iterate_spider_output(returned)):
                yield output

    def _rule_of(self, task: CrawlTask) -> Rule | None:
        """A continued job may name a rule that this spider does not have."""
        index = task.queued.rule
        return self.compiled_rules[index] if index is not None and index < len(self.compiled_rules) else None


def _links_of(rule: Rule, response: Response) -> Iterable[ExtractedLink]:
    extractor: object = rule.link_extractor
    if type(extractor) in (PageLinkExtractor, ResourceLinkExtractor) and rule.process_links is _SAME_LINKS:
        return cast("DocumentLinkExtractor", extractor).select(response.meta["document"])
    try:
        links = rule.link_extractor.extract_links(cast("Any", response))
    except AttributeError:
        if hasattr(response, "text"):
            raise
        return ()  # Scrapy's own extractors cannot read a style sheet
    return cast("Callable[[list[Link]], Iterable[Link]]", rule.process_links)(links)
