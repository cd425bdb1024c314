"""The fetcher that asks web servers."""

from collections.abc import Mapping
from typing import Any

from sitecrawl.core.fetch_spec import READ_ON_REQUEST, Body, FetchSpec
from sitecrawl.core.records import FetchResult
from sitecrawl.core.scope import Scope
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import NO_EXTRAS, Extras, Session
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.media import simplified
from sitecrawl.parse.workers.parser_pool import ParserPool


class NetworkFetcher:
    waiting_for = ""

    def __init__(self, session: Session, parser: ParserPool) -> None:
        self._session = session
        self._parser = parser

    async def open(self, settings: Mapping[str, Any]) -> None:
        """Connections and the parser process start when they are first needed."""

    async def download(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse:
        return await self._session.fetch(spec, extras)

    async def read(self, spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
        if spec.body is Body.RAW or spec.returns_body:
            result = result._replace(body=response.body)
        if result.media in READ_ON_REQUEST and result.media not in spec.also_reads:
            # It is a file like any other, for which the next round can take a 304 without a stored document.
            return result._replace(media=None)
        if not spec.is_parsed(result.media):
            return result
        return await self._parser.parse_into(result, parse_input_for(spec, response, result), response.body)

    def abort(self) -> None:
        self._session.client.abort()
        self._parser.abort()

    async def close(self) -> None:
        self.abort()
        await self._parser.close()
        self._session.client.close()


def parse_input_for(spec: FetchSpec, response: HttpResponse, result: FetchResult) -> ParseInput:
    """Return what the parser needs besides the body. `result.media` must be set."""
    assert result.media
    return ParseInput(
        url=spec.url,
        media=result.media.value,
        content_type=simplified(result.content_type),
        refresh=response.header(b"refresh"),
        is_truncated=result.truncation is not None,
        anchors_only=spec.url not in Scope(*spec.scope),
        referrer_encoding=spec.referrer_encoding,
        is_unpublished=spec.is_unpublished,
        is_source=spec.is_source,
        dialect=spec.dialect,
        logged_in=spec.logged_in,
        not_found=[list(page) for page in spec.not_found],
        link_header=response.header(b"link") if spec.audit else "",
        audit=spec.audit,
        extract=spec.extract if spec.audit else (),
    )
