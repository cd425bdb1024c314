"""Fetches what a page asks for, under the rules of the crawl's own requests."""

import asyncio
import re
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.masking import tokens
from sitecrawl.core.options import Options
from sitecrawl.core.records import MAX_REDIRECTS, Reason
from sitecrawl.fetch.fetcher import Fetcher
from sitecrawl.fetch.http.errors import FetchError
from sitecrawl.fetch.render import SkipReason
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.results import result_of
from sitecrawl.fetch.session import Extras

_CACHE_BYTES = 64 << 20
_RELATIVE_IMPORT = re.compile(rb"""(\b(?:from|import)\s*\(?\s*["'])(\.{0,2}/[^"'\s]*)""")
_KEEPS_METHOD = (307, 308)


class Refusal(NamedTuple):
    why: str
    on_purpose: bool


class Loader:
    def __init__(self, options: Options, fetcher: Fetcher, skip_reason: SkipReason) -> None:
        self._options = options
        self._fetcher = fetcher
        self._skip_reason = skip_reason
        self._methods = {"GET", "HEAD", *(method.upper() for method in options.rendermethods)}
        self._cache: dict[str, asyncio.Future[HttpResponse | Refusal]] = {}
        self._cached_bytes = 0

    async def load(self, url: str, extras: Extras, shared: bool) -> HttpResponse | Refusal:
        """What is `shared`, such as the app's bundle, is fetched once for all pages."""
        if not shared:
            return await self._fetch(url, extras)
        loading = self._cache.get(url)
        if not loading:
            if self._cached_bytes > _CACHE_BYTES:
                self._cache.clear()
                self._cached_bytes = 0
            loading = self._cache[url] = asyncio.ensure_future(self._fetch_for_cache(url, extras))
        return await asyncio.shield(loading)

    async def _fetch_for_cache(self, url: str, extras: Extras) -> HttpResponse | Refusal:
        result = await self._fetch(url, extras, is_file=True)
        if isinstance(result, HttpResponse) and _may_be_shared(url, result):
            self._cached_bytes += len(result.body) + 1000
        else:
            self._cache.pop(url, None)
        return result

    async def _fetch(self, url: str, extras: Extras, is_file: bool = False) -> HttpResponse | Refusal:
        if extras.method not in self._methods:
            return Refusal(f"{extras.method} is not allowed; see --rendermethods", on_purpose=True)
        failures, asked = 0, url
        for _ in range(MAX_REDIRECTS + 1 + self._options.retries):
            reason = self._reason_against(url, is_file)
            url = self._options.remapped(url) or url
            reason = reason or self._reason_against(url, is_file)
            if reason:
                return Refusal(reason, on_purpose=True)
            try:
                response = await self._download(url, extras)
            except FetchError as error:
                return Refusal(
                    error.network_error.detail, on_purpose=error.network_error.reason is Reason.PRIVATE_ADDRESS
                )
            result = result_of(url, response)
            if (
                result.transient
                and extras.method == "GET"
                and failures < self._options.retries
                and not response.truncation
            ):
                failures += 1
                await asyncio.sleep(min(result.retry_after or 0.25 * failures, self._options.timeout / 4))
            elif not result.location:
                return response if url == asked else _rebased(response, url)
            else:
                # A page's own headers may be secret too.
                if urls.is_web(result.location) and urls.origin_of(result.location) != urls.origin_of(url):
                    extras = extras._replace(headers={})
                if response.status not in _KEEPS_METHOD and extras.method != "HEAD":
                    extras = extras._replace(method="GET", body=b"")
                url = result.location
        return Refusal("too many redirects", on_purpose=False)

    def _reason_against(self, url: str, is_file: bool) -> Reason | None:
        reason = self._skip_reason(url)
        if is_file and reason is Reason.UNSAFE:
            # The token of a script or a style sheet is a signature.
            return self._skip_reason(tokens.without_tokens(url))
        return reason

    async def _download(self, url: str, extras: Extras) -> HttpResponse:
        response = await self._fetcher.download(FetchSpec(url, self._options.maxsize, Body.RAW), extras)
        assert isinstance(response, HttpResponse)  # a browser is never stacked on a cluster
        return response


def _may_be_shared(url: str, response: HttpResponse) -> bool:
    """Not if the next page might get a better answer."""
    result = result_of(url, response)
    return not (result.transient or result.challenge or response.truncation)


def _rebased(response: HttpResponse, url: str) -> HttpResponse:
    """The browser does not see a redirect, so it would resolve a module's imports against the address it asked for."""
    if "script" not in response.header(b"content-type"):
        return response

    def absolute(match: re.Match[bytes]) -> bytes:
        return match[1] + (urls.normalize(match[2].decode(errors="replace"), url) or "").encode()

    return response._replace(body=_RELATIVE_IMPORT.sub(absolute, response.body))
