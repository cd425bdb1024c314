"""A worker's view of one crawl: its options, connections and browser. All of it can be made anew at any time."""

from collections.abc import Mapping
from typing import Any

from sitecrawl.core.errors import CrawlError
from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.records import FetchResult
from sitecrawl.core.scope import Scope
from sitecrawl.core.version import __version__
from sitecrawl.engine.cluster import messages
from sitecrawl.engine.cluster.messages import Message
from sitecrawl.fetch.http.errors import FetchError
from sitecrawl.fetch.results import result_of
from sitecrawl.fetch.session import NO_EXTRAS, Extras, Session
from sitecrawl.fetch.stack import local_fetcher
from sitecrawl.frontier.queue.url_filter import UrlFilter
from sitecrawl.frontier.robots import Robots, Rules
from sitecrawl.parse.workers.parser_pool import ParserPool


class Assignment:
    def __init__(self, settings: Message) -> None:
        """Raises CrawlError if this worker would give the crawl wrong answers."""
        if settings["release"] != __version__:
            raise CrawlError(f"Its coordinator runs sitecrawl {settings['release']}, and this worker {__version__}.")
        self.options = options = messages.options_from(settings)
        if settings["needs_login"] and not options.logged_in:
            raise CrawlError(
                f"It needs a login; set SITECRAWL_ORIGIN={options.origin} and the secrets for this worker."
            )
        for root, name in settings["needs_headers"]:
            if name not in options.headers_of_host(root):
                raise CrawlError(f"It sends {name} to {root}; set SITECRAWL_HOSTHEADER for this worker.")
        self._robots = Robots(options, lambda _: None)
        self._url_filter = UrlFilter(options, Scope(""), self._robots)
        self._session = Session(options)
        self._fetcher = local_fetcher(options, self._session, ParserPool(), self._url_filter.reason_against)
        # The coordinator keeps the cookies, but those of a login and those that a rendered page's requests need.
        self._session.keeps_cookies = options.logged_in or options.render != "off"
        self.learn_robots(settings)

    @property
    def robots_known(self) -> int:
        return len(self._robots.by_origin)

    def learn_robots(self, settings: Message) -> None:
        """Only what a rendered page loads is judged here; the coordinator has judged each request."""
        self._robots.by_origin = {origin: Rules.of_text(text) for origin, text in settings["robots"].items()}

    async def prepare(self, scrapy_settings: Mapping[str, Any]) -> None:
        await self._fetcher.open(scrapy_settings)

    async def carry_out(self, request: Message) -> Message:
        """Fetch and read a URL, and return the answer for the coordinator."""
        spec = messages.spec_from(request["order"])
        logged_in = self.options.logged_in
        if logged_in:  # the coordinator may not know yet
            spec = spec._replace(logged_in=True, condition=None)
        self._url_filter.scope = Scope(*spec.scope)
        self._session.sends_referer = request["sends_referer"]
        cookie = b"" if logged_in else request["cookie"].encode("latin-1")
        if cookie and self._session.keeps_cookies:
            self._session.cookies.adopt(spec.url, cookie)
        result, set_cookie = await self._fetch(spec, Extras({b"Cookie": cookie}) if cookie else NO_EXTRAS)
        if logged_in:
            # What a site sets for a logged-in visitor is as secret as the login.
            result, set_cookie = result._replace(condition=None), []
        cookies = [value.decode("latin-1") for value in set_cookie]
        return {"seen": messages.result_message(result), "set_cookie": cookies, "logged_in": logged_in}

    async def _fetch(self, spec: FetchSpec, extras: Extras) -> tuple[FetchResult, list[bytes]]:
        """Return the result, and the response's Set-Cookie headers."""
        try:
            response = await self._fetcher.download(spec, extras)
        except FetchError as error:
            return FetchResult(network_error=error.network_error), []
        if isinstance(response, FetchResult):
            return response, []
        result = await self._fetcher.read(spec, response, result_of(spec.url, response))
        return result, response.headers.get(b"set-cookie", [])

    async def close(self) -> None:
        await self._fetcher.close()
