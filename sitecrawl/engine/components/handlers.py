"""The download handler for http and https."""

import time

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from sitecrawl.core import urls
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.records import FetchResult, Media, Truncation
from sitecrawl.engine.components import Component
from sitecrawl.fetch.http.errors import FetchError
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import NO_EXTRAS, Extras
from sitecrawl.frontier import CrawlTask

_TRUNCATION_FLAGS = {f"cut:{truncation}": truncation for truncation in Truncation}


class HttpHandler(Component):
    """Has the run's fetcher download each request.

    Where the result is already known, or was read by a cluster's worker, `meta["result"]` holds it.
    """

    lazy = False

    async def download_request(self, request: Request) -> Response:
        task: CrawlTask | None = request.meta.get("task")
        if task and task.known_result:
            return _response_for_result(request, task.known_result)
        spec = self._spec_for(request)
        began = time.monotonic()
        downloaded = await self.driver.download(spec, _extras(request))
        request.meta["download_latency"] = time.monotonic() - began
        if isinstance(downloaded, FetchResult):
            return _response_for_result(request, downloaded)
        request.meta["measured"] = downloaded.size, downloaded.seconds, downloaded.is_from_disk
        kind = HtmlResponse if downloaded.media(spec.url) is Media.HTML else Response
        flags = [f"cut:{downloaded.truncation}"] if downloaded.truncation else []
        headers = downloaded.headers
        return kind(request.url, status=downloaded.status, headers=headers, body=downloaded.body, flags=flags)

    async def close(self) -> None:
        """The run's fetcher is closed with the engine."""

    def _spec_for(self, request: Request) -> FetchSpec:
        """A user's own request has no spec, and a middleware may have changed the URL of one of ours."""
        spec: FetchSpec | None = request.meta.get("spec")
        if spec and spec.url == request.url:
            return spec
        url = urls.normalize(request.url) or request.url
        return spec._replace(url=url) if spec else FetchSpec(url, self.run.options.maxsize, Body.RAW)


def download_in(response: Response) -> HttpResponse | FetchResult:
    """Return what the handler got for a request, as the downloader middlewares have left it."""
    result: FetchResult | None = response.meta.pop("result", None)
    if result:
        return result
    headers = {name.lower(): values for name, values in dict.items(response.headers) if values}
    truncation = next((_TRUNCATION_FLAGS[flag] for flag in response.flags if flag in _TRUNCATION_FLAGS), None)
    size, seconds, is_from_disk = response.meta.get("measured") or (len(response.body), None, False)
    return HttpResponse(response.status, headers, response.body, truncation, size, seconds, is_from_disk)


def _response_for_result(request: Request, result: FetchResult) -> Response:
    if result.status is None and result.network_error:
        raise FetchError(result.network_error)
    request.meta["result"] = result
    kind = HtmlResponse if result.media is Media.HTML else Response
    headers = {"Content-Type": result.content_type.encode("latin-1", "replace")} if result.content_type else {}
    return kind(request.url, status=result.status or 0, headers=headers, body=result.body)


def _extras(request: Request) -> Extras:
    """Return what the user's own middlewares and rules have added to a request."""
    proxy, timeout = request.meta.get("proxy"), request.meta.get("download_timeout")
    if not (request.headers or proxy or timeout) and request.method == "GET":
        return NO_EXTRAS
    headers = {name: b", ".join(values) for name, values in request.headers.items() if values}
    return Extras(headers, request.method, request.body, proxy, timeout)
