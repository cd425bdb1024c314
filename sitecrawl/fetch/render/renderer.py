"""Gives each page a tab, and goes on with a new browser when a page hangs or crashes the old."""

import asyncio
from contextlib import suppress

from playwright.async_api import Error

from sitecrawl.core.errors import OptionError
from sitecrawl.core.options import Options
from sitecrawl.fetch.render.browser import CLOSE_SECONDS, Browsers, Instance
from sitecrawl.fetch.render.loader import Loader
from sitecrawl.fetch.render.tab import TRIAL_SECONDS, Tab, View
from sitecrawl.fetch.response import HttpResponse

# A tab is reused because opening one costs more than most pages do, and replaced because each page leaves a little.
_PAGES_OF_A_TAB = 40
_GRACE_SECONDS = TRIAL_SECONDS + 2
_TRIES = 3
_IS_SELECTOR = "text => { try { document.querySelector(text); return true } catch { return false } }"


class Renderer:
    def __init__(self, options: Options, browsers: Browsers, loader: Loader) -> None:
        self._options, self._browsers, self._loader = options, browsers, loader
        self._places = asyncio.Semaphore(min(options.concurrency, 16))
        self._one_at_a_time = asyncio.Lock()
        self._idle: list[tuple[Instance, Tab]] = []
        self._running: set[asyncio.Task[View]] = set()
        self._aborted = False

    async def check(self) -> None:
        """Fail before the first request if there is no browser, or if it does not understand `waitfor`."""
        selector = self._options.waitfor
        # Only Playwright knows whether it has a browser of its own.
        if self._browsers.is_known_to_exist and not selector:
            return
        instance = await self._browsers.acquire()
        try:
            if selector:
                tab = await self._tab_in(instance)
                self._idle.append((instance, tab))
                if not await tab.page.evaluate(_IS_SELECTOR, selector):
                    raise OptionError(f"Bad value {selector!r} for waitfor: it must be a CSS selector.")
        finally:
            await self._browsers.release(instance)

    async def render(self, url: str, document: HttpResponse) -> View:
        if self._aborted:
            return View(url)
        task = asyncio.ensure_future(self._render(url, document))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        await asyncio.wait([task])
        return View(url) if task.cancelled() else task.result()

    def abort(self) -> None:
        if not self._aborted:
            self._aborted = True
            for task in self._running:
                task.cancel()

    async def close(self) -> None:
        await self._browsers.close()

    async def _render(self, url: str, document: HttpResponse) -> View:
        async with self._places:
            view, retry = await self._try(url, document)
            # When a browser dies, all its pages do. Retries go one by one, so the cause fells no other twice.
            for _ in range(_TRIES - 1):
                if retry:
                    async with self._one_at_a_time:
                        view, retry = await self._try(url, document)
        return view

    async def _try(self, url: str, document: HttpResponse) -> tuple[View, bool]:
        view, tab, retry = View(url), None, False
        instance = await self._browsers.acquire()
        try:
            tab = await asyncio.wait_for(self._tab_in(instance), 60)
            await asyncio.wait_for(
                tab.show(view, document, self._options.timeout), self._options.timeout + _GRACE_SECONDS
            )
        except TimeoutError:
            instance.retired = True
            view.note("render-failed", f"It hung the browser for {self._options.timeout:g} seconds")
        except Error as error:
            instance.retired = True
            retry = not (tab and tab.crashed)
            crashed = not retry or not instance.browser.is_connected()
            view.note("render-failed", "It crashed the browser" if crashed else error.message.partition("\n")[0])
        if tab and instance.is_usable and tab.shown < _PAGES_OF_A_TAB:
            self._idle.append((instance, tab))
        elif tab:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(tab.page.close(), CLOSE_SECONDS)
        await self._browsers.release(instance)
        return view, retry

    async def _tab_in(self, instance: Instance) -> Tab:
        while self._idle:
            owner, tab = self._idle.pop()
            if owner is instance and not tab.crashed:
                return tab
        tab = Tab(await self._browsers.new_page(instance), self._loader, self._options.waitfor)
        await tab.prepare()
        return tab
