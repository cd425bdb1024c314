"""The fetcher that answers from a folder, as static hosts do."""

import asyncio

from sitecrawl.core import folders, urls
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult
from sitecrawl.fetch.fetcher import Fetcher, FetcherWrapper
from sitecrawl.fetch.folder.responses import empty_response, file_response
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import NO_EXTRAS, Extras

_OUTSIDE_DELAY = 0.5


class FolderFetcher(FetcherWrapper):
    """Reads the folder's URLs from disk, and passes all others on."""

    def __init__(self, inner: Fetcher, options: Options) -> None:
        super().__init__(inner)
        self._options = options
        self._host = urls.host_of(folders.root_url(options))
        self._turn = asyncio.Lock()

    async def download(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse | FetchResult:
        if not folders.is_in_folder(self._options, spec.url):
            if urls.host_of(spec.url) == self._host:
                return await self._download_beside_base(spec, extras)
            return await self.inner.download(spec, extras)
        if extras.method not in ("GET", "HEAD"):
            return empty_response(501)
        served = folders.serve(self._options, spec.url)
        if served.file:
            return file_response(served.file, spec)
        if served.location:
            return HttpResponse(served.status, {b"location": [served.location.encode()]}, b"")
        if served.status == 200:
            return HttpResponse(200, {b"content-type": [b"application/octet-stream"]}, b"")
        return empty_response(served.status)

    async def _download_beside_base(self, spec: FetchSpec, extras: Extras) -> HttpResponse | FetchResult:
        """Ask the base's host for what lies outside the base. The frontier does not pace that host."""
        if spec.body is Body.RAW and urls.split(spec.url)[2] == "/robots.txt":
            return empty_response(404)
        if self._options.fixed_delay is None and not urls.is_loopback(urls.name_and_port(spec.url)[0]):
            async with self._turn:
                await asyncio.sleep(_OUTSIDE_DELAY)
        return await self.inner.download(spec, extras)
