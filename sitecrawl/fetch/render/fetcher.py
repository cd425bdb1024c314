"""The fetcher that reads a page after Chromium has run its scripts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import Document, FetchResult, Media, NetworkError, Reason, Truncation
from sitecrawl.core.scope import Scope
from sitecrawl.fetch.fetcher import Fetcher, FetcherWrapper
from sitecrawl.fetch.render import SkipReason
from sitecrawl.fetch.render.browser import Browsers
from sitecrawl.fetch.render.heading_links import fold_heading_links
from sitecrawl.fetch.render.loader import Loader
from sitecrawl.fetch.render.renderer import Renderer
from sitecrawl.fetch.render.tab import View
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.results import parse_input_for
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.workers.parser_pool import ParserPool

_RENDERED_TYPE = "text/html; charset=utf-8"


class BrowserFetcher(FetcherWrapper):
    """The inner fetcher downloads the page, and everything that the page asks for."""

    def __init__(self, inner: Fetcher, options: Options, parser: ParserPool, skip_reason: SkipReason) -> None:
        super().__init__(inner)
        self._options = options
        self._parser = parser
        self._loader = Loader(options, inner, skip_reason)
        self._renderer: Renderer | None = None

    async def open(self, settings: Mapping[str, Any]) -> None:
        await self.inner.open(settings)
        self._renderer = Renderer(self._options, Browsers(self._options, settings), self._loader)
        await self._renderer.check()

    async def read(self, spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
        is_wanted = spec.body is Body.RAW or spec.is_parsed(result.media)
        is_page = result.media is Media.HTML and spec.url in Scope(*spec.scope)
        if not (self._renderer and spec.renders and is_wanted and is_page):
            return await self.inner.read(spec, response, result)

        if spec.body is Body.RAW or spec.returns_body:
            result = result._replace(body=response.body)
        parse_input = parse_input_for(spec, response, result)._replace(routes_within=spec.scope)
        result = await self._parser.parse_into(result, parse_input, response.body)
        assert result.document
        if self._options.render != "always" and not result.document.is_shell and "#" not in spec.url:
            return result

        view = await self._renderer.render(spec.url, response)
        # A script may have changed though the page has not, so no 304 can stand for what it showed.
        result = result._replace(condition=None, rendered=True)
        return await self._read_view(spec, view, result, parse_input)

    def abort(self) -> None:
        self.inner.abort()
        if self._renderer:
            self._renderer.abort()

    async def close(self) -> None:
        self.abort()
        await self.inner.close()
        if self._renderer:
            await self._renderer.close()

    async def _read_view(self, spec: FetchSpec, view: View, plain: FetchResult, parse_input: ParseInput) -> FetchResult:
        """Return the result for what the browser showed. If it failed, the links of the `plain` HTML stand."""
        if view.html is None:
            served = plain.document or Document()
            document = replace(served, notes=[*served.notes, *view.notes], soft404=0)
            return plain._replace(truncation=Truncation.RENDER, document=document)

        body = view.html[: spec.maxsize]
        result = plain._replace(truncation=plain.truncation or _truncation_of(view, spec.maxsize))
        parse_input = parse_input._replace(content_type=_RENDERED_TYPE, rendered_at=view.address)
        result = await self._parser.parse_into(result, parse_input, body)
        if spec.body is Body.RAW:
            return result._replace(body=body, content_type=_RENDERED_TYPE, rerouted=view.address != spec.url)

        document = result.document or Document()
        if not result.truncation and document.soft404 == Document.SURELY_NOT_FOUND:
            not_found = NetworkError(Reason.SOFT_404, 'the app shows its "not found" view')
            return FetchResult(result.status, not_found, result.content_type, rendered=True)
        # This comes after the test for "not found", since that view rightly lacks it.
        if view.lacks_awaited:
            view.note("render-failed", f"It did not show {self._options.waitfor}, which --waitfor asks for")
            result = result._replace(truncation=result.truncation or Truncation.RENDER)
        document.notes += view.notes
        document.encoding = plain.document.encoding if plain.document else ""
        for link in view.links:
            document.links.setdefault(link.url, link)
        fold_heading_links(document, body)
        return result._replace(body=body, content_type=_RENDERED_TYPE) if spec.returns_body else result


def _truncation_of(view: View, maxsize: int) -> Truncation | None:
    if len(view.html or b"") > maxsize:
        return Truncation.SIZE
    return Truncation.RENDER if view.is_unfinished else None
