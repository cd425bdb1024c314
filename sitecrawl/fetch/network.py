"""The fetcher that asks web servers."""

from collections.abc import Mapping
from typing import Any

from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.records import FetchResult
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.results import before_parsing, parse_input_for
from sitecrawl.fetch.session import NO_EXTRAS, Extras, Session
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
        result = before_parsing(spec, response, result)
        if not spec.is_parsed(result.media):
            return result
        return await self._parser.parse_into(result, parse_input_for(spec, response, result), response.body)

    def abort(self) -> None:
        if self._session.has_client:
            self._session.client.abort()
        self._parser.abort()

    async def close(self) -> None:
        self.abort()
        await self._parser.close()
        if self._session.has_client:
            self._session.client.close()
