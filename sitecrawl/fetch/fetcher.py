"""The one interface to every way of getting a URL."""

from collections.abc import Mapping
from typing import Any, Protocol

from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.records import FetchResult
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import NO_EXTRAS, Extras


class Fetcher(Protocol):
    """Gets a URL in two steps, so that Scrapy's downloader middlewares can run between them."""

    @property
    def waiting_for(self) -> str:
        """What holds up every request, in words for the progress line; usually nothing."""

    async def open(self, settings: Mapping[str, Any]) -> None:
        """Get ready for the first request, given Scrapy's settings. Raises CrawlError if that fails."""

    async def download(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse | FetchResult:
        """Return the response, or the finished result if it was read elsewhere.

        Follows no redirect, and tries once. Raises FetchError if no response comes.
        """

    async def read(self, spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
        """Return `result`, which holds what the headers say, with the document that the body holds."""

    def abort(self) -> None:
        """End all downloads and reads now. Their results are not to be used."""

    async def close(self) -> None:
        """Abort, and release processes and connections."""


class FetcherWrapper:
    """Passes everything on to another fetcher. A subclass overrides what it does differently."""

    def __init__(self, inner: Fetcher) -> None:
        self.inner = inner

    @property
    def waiting_for(self) -> str:
        return self.inner.waiting_for

    async def open(self, settings: Mapping[str, Any]) -> None:
        await self.inner.open(settings)

    async def download(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse | FetchResult:
        return await self.inner.download(spec, extras)

    async def read(self, spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
        return await self.inner.read(spec, response, result)

    def abort(self) -> None:
        self.inner.abort()

    async def close(self) -> None:
        await self.inner.close()
