"""The crawler's own requests. They keep a host's pace, but are no links and leave no rows."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from sitecrawl.core import urls
from sitecrawl.core.fetch_spec import Body
from sitecrawl.core.records import MAX_REDIRECTS, FetchResult, Queue
from sitecrawl.frontier.pace.dispatcher import Dispatcher
from sitecrawl.frontier.robots import LARGEST_ROBOTS_TXT, Rules
from sitecrawl.frontier.state import CrawlState
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.store.ledger.url_table import QueuedUrl

LARGEST_PAGE = 2 << 20


class InternalRequests:
    """Also runs the background work that sends them. It is true while any runs, and contains their names."""

    def __init__(self, state: CrawlState, dispatcher: Dispatcher, fail: Callable[[BaseException], object]) -> None:
        self._state, self.dispatcher, self._fail = state, dispatcher, fail
        self._running: dict[str, asyncio.Task[None]] = {}

    def __bool__(self) -> bool:
        return bool(self._running)

    def __contains__(self, name: str) -> bool:
        return name in self._running

    def run(self, name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Start `work` in the background, unless work of that name is running. An error ends the crawl."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self._fail(error)
            finally:
                del self._running[name]
                self.dispatcher.notify(self.dispatcher.site)

        if name not in self._running:
            self._running[name] = asyncio.ensure_future(guarded())

    async def wait_for(self, name: str) -> None:
        """Return when the work of that name has ended."""
        if name in self._running:
            await asyncio.wait([self._running[name]])

    async def fetch_page(self, url: str, as_guest: bool = False) -> FetchResult:
        """Request `url` once, and read it as any page of the site. Redirects are not followed."""
        return await self._send(
            url, Body.DOCUMENTS, self._state.options.maxsize, renders=not as_guest, as_guest=as_guest
        )

    async def post_login(self, url: str, form: str, page_url: str) -> FetchResult:
        """Post the login form of the page at `page_url`, once. Redirects are not followed."""
        return await self._send(url, Body.RAW, LARGEST_PAGE, renders=False, login_form=form, referrer=page_url)

    async def fetch(
        self,
        url: str,
        may_follow: Callable[[str], bool] = urls.is_web,
        maxsize: int = LARGEST_PAGE,
        single_try: bool = False,
        renders: bool = False,
    ) -> FetchResult:
        """Return the result at the end of the redirects. If there were any, `location` says where that is.

        A redirect that `may_follow` refuses, or one too many, is itself the result.
        """
        location = None
        for _ in range(MAX_REDIRECTS + 1):
            result = await self._send(location or url, Body.RAW, maxsize, single_try, renders=renders)
            if not result.location:
                return result._replace(location=location)
            location = result.location
            if not may_follow(location):
                break
        return result

    async def fetch_status(self, url: str) -> FetchResult:
        """Request `url` once, for its status and any cookies. Redirects are not followed."""
        return await self._send(url, Body.NONE, maxsize=1)

    async def robots_txt(self, origin: str) -> Rules:
        """Return the origin's rules, fetching them the first time."""
        robots = self._state.robots
        if origin not in robots.by_origin:
            url = f"{origin}/robots.txt"
            result = await self.fetch(url, maxsize=LARGEST_ROBOTS_TXT, single_try=not robots.obeyed)
            host = self.dispatcher.host(urls.host_of(url))
            robots.learn(origin, result, host.pacer)
        return robots.by_origin[origin]

    def close(self) -> None:
        for running in self._running.values():
            running.cancel()

    async def _send(self, url: str, body: Body, maxsize: int, single_try: bool = True, **fields: Any) -> FetchResult:
        """`fields` are those of a `CrawlTask`."""
        reply: asyncio.Future[FetchResult] = asyncio.get_running_loop().create_future()
        queued = QueuedUrl(url, Queue.CHECK, depth=0)
        task = CrawlTask(queued=queued, body=body, maxsize=maxsize, single_try=single_try, reply=reply, **fields)
        host = self.dispatcher.host(urls.host_of(url))
        host.add_pending(task)
        self.dispatcher.notify(host.name)
        return await reply
