"""One browser tab, which shows one page after another."""

import asyncio
import re
import time
from base64 import b64decode
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error, Page, Request, Route

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.errors import CrawlError
from sitecrawl.core.records import Link, Role
from sitecrawl.fetch.render.loader import Loader, Refusal
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.results import result_of
from sitecrawl.fetch.session import Extras

# Images are checked as links. A stand-in keeps a page's onerror handler from hiding a missing one.
_PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")
_NOT_LOADED = ("media", "font", "eventsource", "manifest", "texttrack", "ping")
_SHARED = ("script", "stylesheet")
_OURS_TO_SET = ("cookie", "user-agent", "accept-encoding", "referer", "host", "content-length")
_UNDONE = (b"content-length", b"transfer-encoding", b"connection", b"refresh")
_TIMESTAMP = re.compile(r"(?<=[?=])[\d.]{10,}")
_MOST_NOTES = 20
_MOST_REPEATS = 2
_TICK_SECONDS = 0.05
_QUIET_TICKS = 2
# A page that is still busy at its deadline may be finished all the same, if nothing new has happened for so long.
_REST_SECONDS = 3
TRIAL_SECONDS = 2.5


@dataclass
class View:
    """What a page came to show. Without `html`, the notes say why it did not."""

    address: str
    html: bytes | None = None
    is_unfinished: bool = False
    """Whether links may be missing, because it never settled, or did not get something that it may need."""
    lacks_awaited: bool = False
    """Whether it never showed the selector of the `waitfor` option."""
    notes: list[list[str]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    """What the page tried to load or go to, which its markup may not show."""

    def add_link(self, address: str, kind: str, roles: int) -> None:
        url = urls.normalize(address)
        if url:
            self.links.append(Link(url, kind, "", url, None, roles))

    def note(self, rule: str, detail: str) -> None:
        one_line = urls.without_credentials(" ".join(detail.split()), in_prose=True)
        entry = [rule, one_line[:500].encode(errors="replace").decode()]
        if entry not in self.notes and (len(self.notes) < _MOST_NOTES or rule in ("render-failed", "cut-page")):
            self.notes.append(entry)


@dataclass
class _Showing:
    view: View
    document: HttpResponse | None
    deadline: float = 0
    asked: dict[str, int] = field(default_factory=dict)
    pending: dict[Request, Route] = field(default_factory=dict)
    """The open requests that are waited for."""
    answered: int = 0
    answered_paths: set[str] = field(default_factory=set)
    progressed: float = 0
    """When a new link last appeared, or a path got its first answer."""
    is_scrolling: bool = False
    """Whether it has been scrolled, and its end has not been confirmed."""
    is_endless: bool = False
    was_refused: bool = False
    asked_in_trial: set[str] | None = None
    error: CrawlError | None = None

    def is_own(self, url: str) -> bool:
        return urls.host_of(url) == urls.host_of(self.view.address)

    def note_answered(self, request: Request) -> None:
        self.answered += self.pending.pop(request, None) is not None
        if without_query(request.url) not in self.answered_paths:
            self.answered_paths.add(without_query(request.url))
            self.progressed = time.monotonic()

    def note_failure(self, request: Request, url: str, loaded: HttpResponse | Refusal) -> None:
        """If a request has failed, make that a finding, and decide whether the page can be whole without it."""
        if isinstance(loaded, Refusal):
            self.view.note("blocked-request" if loaded.on_purpose else "failed-request", f"{url} ({loaded.why})")
            is_serious = not loaded.on_purpose
        elif loaded.status >= 400:
            self.view.note("failed-request", f"{url} (http-{loaded.status})")
            is_serious = result_of(url, loaded).transient or request.resource_type == "script"
        elif loaded.truncation:
            is_serious = True
        else:
            return
        self.was_refused |= request.resource_type != "stylesheet"
        self.view.is_unfinished |= is_serious and request in self.pending and self.is_own(url)


class Tab:
    def __init__(self, page: Page, loader: Loader, waitfor: str | None) -> None:
        self.page, self._loader, self._waitfor = page, loader, waitfor
        self.shown = 0
        self.crashed = False
        self._showing = _Showing(View(""), None)

    async def prepare(self) -> None:
        self.page.set_default_timeout(0)  # the renderer keeps the time
        self.page.on("pageerror", self._on_error)
        self.page.on("crash", lambda _: setattr(self, "crashed", True))
        await self.page.route("**", self._route)

    async def show(self, view: View, document: HttpResponse, seconds: float) -> None:
        """Playwright dismisses dialogs by itself."""
        self.shown += 1
        showing = self._showing = _Showing(view, document, deadline=time.monotonic() + seconds)
        await self.page.goto(view.address, wait_until="commit")
        is_settled = await self._settle(showing)
        shown = await self.page.evaluate("__sitecrawl.serialized()")
        unanswered = [request.url for request in showing.pending]
        is_at_rest = showing.deadline - showing.progressed >= min(seconds / 2, _REST_SECONDS)
        if showing.is_scrolling:
            view.is_unfinished = True
            view.note("cut-page", "Scrolling did not reach its end, so it was read only as far as it had loaded")
        elif not (is_settled or (is_at_rest and await self._needs_no_answer(showing))):
            view.is_unfinished = True
            view.note("render-failed", f"It had not settled after {seconds:g} seconds, and was read as it stood")
            for url in unanswered:
                view.note("failed-request", f"{url} (no answer within {seconds:g} seconds)")
        if showing.error:
            raise showing.error
        # What it could not load may be what builds it.
        view.is_unfinished |= (showing.was_refused or not is_settled) and not shown["hasLinks"]
        view.address, view.html = shown["address"], shown["html"].encode(errors="replace")
        # Left running, the page would have its timers and requests counted as the next one's.
        self._showing = _Showing(View(""), None)
        await self.page.goto("about:blank")

    async def _settle(self, showing: _Showing) -> bool:
        """Return True as soon as the page has settled with nothing left to scroll, or False at the deadline."""
        clock, quiet_ticks, answered = 0.0, 0, 0
        while time.monotonic() < showing.deadline:
            state = await self.page.evaluate("args => __sitecrawl.look(...args)", [clock * 1000, self._waitfor])
            showing.view.lacks_awaited = state.pop("lacksAwaited")
            if state["hasNews"] or state["isLoading"]:
                showing.progressed = time.monotonic()
            is_quiet = not (any(state.values()) or showing.pending) and showing.answered == answered
            quiet_ticks, answered = quiet_ticks + 1 if is_quiet else 0, showing.answered
            # A page with a long poll is never quiet, and is scrolled all the same.
            is_ready = quiet_ticks >= _QUIET_TICKS or time.monotonic() - showing.progressed > _REST_SECONDS
            if is_ready and not showing.is_endless and await self._scroll(showing):
                clock, quiet_ticks = 0, 0
            elif quiet_ticks >= _QUIET_TICKS and not showing.view.lacks_awaited:
                return True
            await asyncio.sleep(_TICK_SECONDS)
            # Counted and not measured, so that a busy machine does not use up the page's time either.
            clock += 0 if showing.pending else _TICK_SECONDS
        return quiet_ticks >= _QUIET_TICKS

    async def _scroll(self, showing: _Showing) -> bool:
        """Scroll on until there may be something to wait for. Return False if there was nothing left to scroll."""
        requests = showing.answered + len(showing.pending)
        step: str = await self.page.evaluate("__sitecrawl.scroll()")
        showing.is_scrolling = step != "done"
        while step == "moved" and showing.answered + len(showing.pending) == requests:
            if time.monotonic() >= showing.deadline:
                break
            step = await self.page.evaluate("__sitecrawl.scroll()")
        showing.is_endless = step == "endless"
        if showing.is_scrolling:
            showing.progressed = time.monotonic()
        return showing.is_scrolling

    async def _needs_no_answer(self, showing: _Showing) -> bool:
        """Give the open requests an empty answer, and return whether that shows them to be long polls or beacons.

        A poll is then sent again, and a beacon's answer is not read. Nothing reaches the network any more.
        """
        if any(request.resource_type in _SHARED for request in showing.pending):
            return False
        held = list(showing.pending.values())
        paths = Counter(without_query(request.url) for request in showing.pending)
        await self.page.evaluate("__sitecrawl.watchAnswers()")
        asked = showing.asked_in_trial = set()
        for route in held:
            with suppress(Error):  # the page may have given up on it
                await route.fulfill(json={})
        end = time.monotonic() + TRIAL_SECONDS
        # A timer that repeats a request which was never answered makes no poll.
        may_poll = paths and all(count == 1 or path in showing.answered_paths for path, count in paths.items())
        while time.monotonic() < end:
            if may_poll and asked.issuperset(paths):
                return True
            await asyncio.sleep(_TICK_SECONDS)
        return not await self.page.evaluate("__sitecrawl.hasReadAnswer() || __sitecrawl.look(Infinity).hasNews")

    def _on_error(self, error: Error) -> None:
        self._showing.view.note("script-error", f"{error.name or 'Error'}: {error.message}")

    async def _route(self, route: Route) -> None:
        request, showing = route.request, self._showing
        # The tab may have gone on to another page meanwhile.
        with suppress(Error):
            if request.is_navigation_request():
                await self._navigate(route, showing)
            elif request.resource_type == "image":
                # Scripts also load images that no markup names. Those of other sites are mostly counters.
                if showing.view.address and showing.is_own(request.url):
                    showing.view.add_link(request.url, "img", Role.RESOURCE)
                await route.fulfill(body=_PIXEL, content_type="image/gif")
            elif request.resource_type in _NOT_LOADED or not showing.view.address:
                await route.abort()
            elif showing.asked_in_trial is not None:
                showing.asked_in_trial.add(without_query(request.url))
                await route.abort()
            else:
                await self._load(route, showing)

    async def _navigate(self, route: Route, showing: _Showing) -> None:
        request = route.request
        if request.frame is not self.page.main_frame:
            await route.fulfill(body="", content_type="text/html")  # a frame's page is crawled as a page
        elif showing.document:
            document, showing.document = showing.document, None
            await _fulfill(route, document)
        else:
            # The crawl decides where to go. To a browser, 204 means to stay.
            if request.method == "GET":
                showing.view.add_link(request.url, "script", Role.CLICK)
            await route.fulfill(status=204)

    async def _load(self, route: Route, showing: _Showing) -> None:
        request = route.request
        url = urls.normalize(request.url) or request.url
        # A page that asks for the same thing again and again is polling, and is not waited for.
        key = f"{_TIMESTAMP.sub('', url)} {request.post_data_buffer!r}"
        if showing.asked.get(key, 0) < _MOST_REPEATS or request.resource_type in _SHARED:
            showing.pending[request] = route
        headers = {
            name.title().encode(): value.encode() for name, value in request.headers.items() if name not in _OURS_TO_SET
        }
        try:
            # Chromium has applied the page's own policy. The session applies ours, to each hop of a redirect.
            referrer = urls.normalize(request.headers.get("referer", ""))
            extras = Extras(headers, request.method, request.post_data_buffer or b"", referrer=referrer)
            result = await self._loader.load(url, extras, shared=request.resource_type in _SHARED)
        except CrawlError as error:
            showing.error = error
            result = Refusal(str(error), on_purpose=False)
        if time.monotonic() >= showing.deadline:
            return  # it is left open for the trial
        try:
            showing.note_failure(request, url, result)
            await (route.abort() if isinstance(result, Refusal) else _fulfill(route, result))
        finally:
            showing.asked[key] = showing.asked.get(key, 0) + 1
            showing.note_answered(request)


async def _fulfill(route: Route, response: HttpResponse) -> None:
    headers = {
        name.decode("latin-1"): (b"\n" if name == b"set-cookie" else b", ").join(values).decode("latin-1")
        for name, values in response.headers.items()
        if name not in _UNDONE and name.replace(b"-", b"").isalnum()
    }
    await route.fulfill(status=response.status, headers=headers, body=response.body)
