"""The fetcher that finishes each page's facts, on the machine that has the response and the login."""

from dataclasses import replace

import orjson

from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.masking.secrets import Secrets
from sitecrawl.core.records import FetchResult, Media
from sitecrawl.fetch.fetcher import Fetcher, FetcherWrapper
from sitecrawl.fetch.redaction import all_text_of, without_secrets
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import Session
from sitecrawl.parse.facts.headers import canonicals_in, translations_in
from sitecrawl.parse.page.indexing import says_noindex


class AuditFetcher(FetcherWrapper):
    """Adds what the headers tell search engines, and takes out secrets."""

    def __init__(self, inner: Fetcher, session: Session) -> None:
        super().__init__(inner)
        self._session = session

    async def read(self, spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
        result = with_indexing_headers(spec, response, await self.inner.read(spec, response, result))
        # A page may show a cookie that the site has set, or a worker's own login. The vault knows neither.
        secrets = Secrets()
        secrets.add(self._session.secrets(), even_words=spec.audit)
        if secrets and result.document and secrets.found_in(all_text_of(result.document)):
            return result._replace(document=without_secrets(result.document, secrets.hide))
        return result


def with_indexing_headers(spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
    """Return `result` with what the response's headers tell search engines. They may come with a 304.

    Without an audit, only a page's `noindex` is wanted.
    """
    document = result.document
    if not document or not (spec.audit or result.media is Media.HTML):
        return result
    # Each header stands alone: joined, the name of a crawler in one would reach into the next.
    robots, link = response.headers.get(b"x-robots-tag", ()), response.header(b"link")
    if any(says_noindex(each.decode("latin-1")) for each in robots):
        document = replace(document, noindex=True)
        result = result._replace(document=document)
    if not spec.audit:
        return result
    canonicals = canonicals_in(link, spec.url)
    if canonicals:
        facts = {**orjson.loads(document.facts or "{}"), "header_canonical": canonicals}
        document = replace(document, facts=orjson.dumps(facts).decode())
    # Such a header may be taken away while the body stays, and a 304 would not tell.
    may_change = (robots and document.noindex) or canonicals or translations_in(link, spec.url)
    return result._replace(document=document, condition=None if may_change else result.condition)
