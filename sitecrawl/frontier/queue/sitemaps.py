"""Reads the site's sitemaps once the linked pages are done, and queues what only they name."""

from collections.abc import Iterator

from sitecrawl.core import folders, urls
from sitecrawl.core.address_list.sitemap import LARGEST_SITEMAP, MOST_ENTRIES, Sitemap, read_sitemap
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult, Media, Queue, Reason, Role, Truncation
from sitecrawl.frontier.health.witness import Witness
from sitecrawl.frontier.internal_requests import InternalRequests
from sitecrawl.frontier.preflight.login import LOGGING_IN, FormLogin
from sitecrawl.frontier.queue.recorder import Recorder
from sitecrawl.frontier.queue.start_sitemap import record_as_document, require_pages
from sitecrawl.frontier.state import CrawlState
from sitecrawl.store.ledger import State
from sitecrawl.store.ledger.url_table import QueuedUrl

READING_SITEMAPS = "sitemaps"
"""The name under which the sitemaps are read in the background."""
_DEEPEST_NESTING = 2
_BATCH = 2000


class SitemapReader:
    def __init__(
        self, state: CrawlState, requests: InternalRequests, recorder: Recorder, login: FormLogin, witness: Witness
    ) -> None:
        self._state, self._options, self._ledger = state, state.options, state.ledger
        self._requests, self._recorder, self._login, self._witness = requests, recorder, login, witness
        self._table, self._vault = state.ledger.sitemaps, state.url_filter.vault
        self._is_done = state.ledger.meta.sitemap == state.options.sitemap and not self._table.next_unread(after=0)
        self._has_queued_links = False

    def start(self) -> bool:
        """Start reading, or the login that must come first, if it is time for that. Return whether it is."""
        is_wanted = self._options.sitemap != "off" or self._state.starts_at_sitemap
        if not is_wanted or self._has_queued_links or self._ledger.urls.count_waiting():
            return False
        if self._is_done and not self._table.unmet_links(after="", most=1):
            return False
        if self._login.is_needed:
            self._requests.run(LOGGING_IN, self._login.run)
        else:
            self._requests.run(READING_SITEMAPS, self._queue_links if self._is_done else self._read)
        return True

    async def _read(self) -> None:
        """Store the entries of every unread sitemap, and queue the pages that no link leads to."""
        if self._state.starts_at_sitemap:
            given = (self._state.home, *self._options.more_sitemaps, self._options.sitemap)
            self._table.add(map(self._state.url_filter.vault.hide_url, filter(urls.is_web, given)), 0)
        elif self._options.sitemap == "auto":
            origin = self._state.home_origin
            rules = await self._requests.robots_txt(origin)
            listed = rules.parsed.sitemaps if rules.parsed else ()
            named = (urls.normalize(name, f"{origin}/") for name in listed)
            self._table.add(map(self._vault.hide_url, filter(None, named)), 0)
            root = folders.root_url(self._options) if self._options.folder else f"{origin}/"
            self._table.add([f"{root}sitemap.xml"], 0, named=False)
        else:
            self._table.add([self._options.sitemap], 0)
        sitemap_id = 0
        while unread := self._table.next_unread(after=sitemap_id):
            sitemap_id, url, nesting, is_named = unread
            await self._read_one(sitemap_id, url, nesting, is_named)
            self._ledger.commit()
        if self._state.starts_at_sitemap:
            require_pages(self._state)
        if not self._was_cut_at_maxdepth():
            await self._queue_unlinked()
        self._ledger.meta.sitemap = self._options.sitemap
        self._is_done = True

    def _was_cut_at_maxdepth(self) -> bool:
        """Such a crawl must not go on to further pages through the sitemap."""
        is_cut = f"state = {State.SEEN} AND reason = '{Reason.TRAP}'"
        return self._options.maxdepth != Options.maxdepth and self._ledger.urls.count(is_cut) > 0

    def _may_fetch(self, url: str) -> bool:
        reason = self._state.url_filter.reason_against(url)
        # A sitemap stands at the root of the site, and so often outside the search space.
        is_ours = urls.host_of(url) == self._state.scope.host or url == self._options.sitemap
        if reason is Reason.EXTERNAL and is_ours:
            return not self._state.robots.forbids(url)
        return reason is None or (reason is Reason.UNSAFE and url == self._options.sitemap)

    async def _read_one(self, sitemap_id: int, url: str, nesting: int, named: bool) -> None:
        address = self._remapped(url)
        if not self._may_fetch(address):
            self._table.store(sitemap_id, [], "" if named else None)
            return
        result = await self._requests.fetch(address, self._may_fetch, LARGEST_SITEMAP)
        if await self._witness.was_down_for(address, result):
            result = await self._requests.fetch(address, self._may_fetch, LARGEST_SITEMAP)
        sitemap = _parse(result)
        if result.media is Media.XML:  # unlike a sitemap, a feed may hold relative addresses
            sitemap.entries = [urls.normalize(entry, result.location or url) or entry for entry in sitemap.entries]
        is_private = self._vault.reveal(url) != url

        def masked(written: str) -> str:
            return self._vault.hide_url(urls.normalize(written) or written, is_private)

        sitemap.entries = list(map(masked, sitemap.entries))
        sitemap.links = [link._replace(href=masked(link.href), entry=masked(link.entry)) for link in sitemap.links]
        has_urls = any(map(urls.normalize, sitemap.entries))
        is_other_text = url == self._state.home and result.succeeded and not sitemap.lists_urls
        if is_other_text or not (named or has_urls or _looks_like_sitemap(result)):
            sitemap = Sitemap()
        if sitemap.is_index:
            if nesting >= _DEEPEST_NESTING or self._table.count() > MOST_ENTRIES:
                sitemap.problem = "is an index within too many others, and was not followed"
            else:
                self._table.add(filter(None, map(urls.normalize, sitemap.entries)), nesting + 1)
        if sitemap.problem and (url == self._options.sitemap):
            self._state.say(f"The sitemap {url} {sitemap.problem}.")
        entries = [] if sitemap.is_index else self._entries(sitemap)
        self._table.store(sitemap_id, entries, sitemap.problem, read=not result.transient)
        self._table.store_links(sitemap_id, self._links(sitemap))
        if self._state.starts_at_sitemap and result.succeeded:
            record_as_document(self._state, self._recorder, address, sitemap)

    def _remapped(self, url: str) -> str:
        return self._vault.hide_url(self._options.remapped(self._vault.reveal(url)) or url)

    def _entries(self, sitemap: Sitemap) -> Iterator[tuple[str, str | None]]:
        """Yield each entry that concerns this crawl, with what is wrong with it, if anything."""
        scope = self._state.scope
        for entry in sitemap.entries:
            url = urls.normalize(entry)
            if not url:
                yield urls.without_credentials(entry)[:2000], "is not an absolute http or https URL"
                continue
            url = self._remapped(url)
            if url in scope:
                yield url, None
            elif urls.host_of(url) != scope.host and not self._options.folder:
                yield url, "is on another host"

    def _links(self, sitemap: Sitemap) -> Iterator[tuple[str, str, str]]:
        """Yield the URL, page and hreflang of each link of an entry that concerns this crawl."""
        for href, hreflang, _, entry in sitemap.links:
            if urls.is_web(entry) and (page := self._remapped(entry)) in self._state.scope:
                url = self._remapped(href) if urls.normalize(href) else urls.without_credentials(href)[:2000]
                yield url, page, hreflang[:100]

    async def _queue_links(self) -> None:
        """Queue the images, videos and translations. They wait for their pages, so that the page limit bounds them."""
        after, takes_pages = "", not self._was_cut_at_maxdepth()
        while batch := self._table.unmet_links(after, _BATCH):
            for url, is_file in batch:
                if urls.normalize(url) and (is_file or takes_pages):
                    queue = self._recorder.queue_for(url, Role.RESOURCE if is_file else Role.RELATED)
                    self._recorder.admit(QueuedUrl(url, queue, min(1, self._options.maxdepth)))
            await self._state.clock.sleep(0)
            after, _ = batch[-1]
        self._has_queued_links = True

    async def _queue_unlinked(self) -> None:
        depth = min(1, self._options.maxdepth)
        batch = self._table.unlinked(after="", most=_BATCH)
        while batch:
            for url in batch:
                self._recorder.admit(QueuedUrl(url, Queue.PAGE, depth))
            await self._state.clock.sleep(0)  # lets downloads and signals through
            batch = self._table.unlinked(after=batch[-1], most=_BATCH)


def _parse(result: FetchResult) -> Sitemap:
    if not result.succeeded:
        cause = result.network_error.detail if result.network_error else f"status {result.status}"
        return Sitemap(problem=f"could not be read ({cause})")
    body, truncation = result.body, result.truncation
    if body.startswith(b"\x1f\x8b"):
        from sitecrawl.fetch.http.decoding import decode

        body, gzip_truncation = decode(body, "gzip", LARGEST_SITEMAP)
        truncation = truncation or gzip_truncation
    if truncation:
        # Half a URL would be taken for a broken one.
        body = body[: max(body.rfind(b"\n"), body.rfind(b">")) + 1]
    sitemap = read_sitemap(body)
    if truncation is Truncation.SIZE:
        sitemap.problem = "is larger than 50 MB, and the rest was not read"
    elif truncation:
        sitemap.problem = "breaks off"
    return sitemap


def _looks_like_sitemap(result: FetchResult) -> bool:
    """Many sites answer any address, /sitemap.xml too, with a page."""
    if not result.succeeded or result.media is not None:
        return False
    return b"<urlset" in result.body or b"<sitemapindex" in result.body
