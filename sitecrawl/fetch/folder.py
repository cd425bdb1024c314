"""The fetcher that answers from a folder, as static hosts do."""

import asyncio
import mimetypes
import os
import re
from functools import cache, lru_cache

from sitecrawl.core import files, folders, urls
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult, Truncation
from sitecrawl.fetch.fetcher import Fetcher, FetcherWrapper
from sitecrawl.fetch.file_tags import FileTag, digest_of, stamp_of
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import NO_EXTRAS, Extras

_DECLARES_ENCODING = re.compile(rb"<meta\s[^>]*charset\s*=|^<\?xml[^>]*encoding", re.IGNORECASE)
_OUTSIDE_DELAY = 0.5
_FIRST_BYTES = 32 << 10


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
            return _empty_response(501)
        served = folders.serve(self._options, spec.url)
        if served.file:
            return _file_response(served.file, spec)
        if served.location:
            return HttpResponse(served.status, {b"location": [served.location.encode()]}, b"")
        if served.status == 200:
            return HttpResponse(200, {b"content-type": [b"application/octet-stream"]}, b"")
        return _empty_response(served.status)

    async def _download_beside_base(self, spec: FetchSpec, extras: Extras) -> HttpResponse | FetchResult:
        """Ask the base's host for what lies outside the base. The frontier does not pace that host."""
        if spec.body is Body.RAW and urls.split(spec.url)[2] == "/robots.txt":
            return _empty_response(404)
        if self._options.fixed_delay is None and not urls.is_loopback(urls.name_and_port(spec.url)[0]):
            async with self._turn:
                await asyncio.sleep(_OUTSIDE_DELAY)
        return await self.inner.download(spec, extras)


def _empty_response(status: int) -> HttpResponse:
    return HttpResponse(status, {}, b"")


def _file_response(path: str, spec: FetchSpec) -> HttpResponse:
    """Return the file with as much of its body as `spec` wants, or 304 if it is as `spec.condition` says."""
    name, earlier = os.path.basename(path), FileTag.asked_by(spec)
    try:
        status = os.stat(path)
        stamp = stamp_of(spec, name, status)
        if stamp and stamp == earlier.stamp:
            return _empty_response(304)
        with open(path, "rb") as file:
            size, body = status.st_size, file.read(_FIRST_BYTES)
            headers = {b"content-length": [b"%d" % size]}
            content_type = _content_type(name, body)
            if content_type:
                headers[b"content-type"] = [content_type.encode()]
            media = HttpResponse(200, headers, body).media(spec.url)
            if not (spec.body is Body.RAW or spec.is_parsed(media)):
                return HttpResponse(200, headers, body if size <= _FIRST_BYTES else b"", size=size)
            body += file.read(max(0, min(size, spec.maxsize) - len(body)))
    except OSError:
        return _empty_response(403)
    if size > spec.maxsize:
        return HttpResponse(200, headers, body[: spec.maxsize], Truncation.SIZE, size)
    tag = FileTag(stamp, digest_of(spec, name, body))
    if tag.digest == earlier.digest:
        return HttpResponse(304, {b"etag": [tag.header()]}, b"")
    return HttpResponse(200, {**headers, b"etag": [tag.header()]}, body, size=size, is_from_disk=True)


def _content_type(name: str, first_bytes: bytes) -> str | None:
    """A file without a known extension gets no type, so that its first bytes tell whether it is a page."""
    _stem, dot, endings = name.lower().lstrip(".").partition(".")
    content_type, compression = _guess_type(dot + endings)
    if content_type and compression:
        return "application/octet-stream"
    # Static hosts announce UTF-8. A page that names its own encoding is taken at its word.
    if content_type == "text/markdown":
        return "text/markdown; charset=utf-8"
    if content_type == "text/html" and not _DECLARES_ENCODING.search(first_bytes):
        return "text/html; charset=utf-8"
    return content_type


@lru_cache(maxsize=100)
def _guess_type(endings: str) -> tuple[str | None, str | None]:
    return _known_types().guess_type(f"file{endings}")


@cache
def _known_types() -> mimetypes.MimeTypes:
    """Python's own table, since the system's differs from machine to machine."""
    types = mimetypes.MimeTypes()
    types.add_type("application/xhtml+xml", ".xhtml")
    for ending in files.MARKDOWN:
        types.add_type("text/markdown", ending)
    return types
