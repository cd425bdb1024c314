"""What a response's status and headers say."""

import re
import time
from collections.abc import Mapping
from urllib.parse import quote

from sitecrawl.core import urls
from sitecrawl.core.fetch_spec import READ_ON_REQUEST, Body, FetchSpec
from sitecrawl.core.records import FetchResult, NetworkError, Reason
from sitecrawl.core.scope import Scope
from sitecrawl.fetch.challenges import is_challenge
from sitecrawl.fetch.http.headers import http_date
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.media import simplified

_REDIRECTS = (301, 302, 303, 307, 308)
_ASCII_AS_IT_IS = bytes(range(0x20, 0x7F))


def result_of(url: str, response: HttpResponse) -> FetchResult:
    """Return all that a response shows but its document, which takes longer to read."""
    status, headers = response.status, response.headers
    content_type, sets_cookie = response.header(b"content-type"), b"set-cookie" in headers
    if 200 <= status < 300:
        media = response.media(url)
        if is_challenge(response, media):
            # Without a media type it is not read: its links and anchors are not the page's.
            return FetchResult(status, content_type=content_type, challenge=True, sets_cookie=sets_cookie)
        return FetchResult(
            status,
            content_type=content_type,
            media=media,
            truncation=response.truncation,
            sets_cookie=sets_cookie,
            condition=_condition(response),
            size=response.size,
            seconds=response.seconds,
            answered_at=time.time(),
        )
    location = headers.get(b"location", [b""])[0]
    if status in _REDIRECTS and location:
        href = quote(location, safe=_ASCII_AS_IT_IS)
        parsed = urls.parse(href, url)
        if not parsed:
            detail = f"it redirects to {urls.without_credentials(href)[:200]}, which is not a URL"
            return FetchResult(status, NetworkError(Reason.INVALID_URL, detail))
        return FetchResult(status, location=parsed.url, location_fragment=parsed.fragment, sets_cookie=sets_cookie)
    return FetchResult(
        status,
        content_type=content_type,
        challenge=is_challenge(response, None),
        sets_cookie=status == 304 and sets_cookie,
        condition=_condition(response) if status == 304 and b"etag" in headers else None,
        retry_after=_retry_after(headers) if b"retry-after" in headers else None,
    )


def before_parsing(spec: FetchSpec, response: HttpResponse, result: FetchResult) -> FetchResult:
    """Return `result` with the body if `spec` asks for that, and without a media type that it does not read."""
    if spec.body is Body.RAW or spec.returns_body:
        result = result._replace(body=response.body)
    if result.media in READ_ON_REQUEST and result.media not in spec.also_reads:
        # It is a file like any other, for which the next round can take a 304 without a stored document.
        return result._replace(media=None)
    return result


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


def _condition(response: HttpResponse) -> str | None:
    """Return the header line that lets the next round get a 304, if one can be trusted."""
    if b"refresh" in response.headers:
        return None  # this link may change while the body does not
    tag = response.header(b"etag")
    if tag:
        return f"If-None-Match: {tag}"
    modified = response.header(b"last-modified")
    if not modified:
        return None
    # A file that was changed within this second may change again and keep its date.
    return None if modified == response.header(b"date") else f"If-Modified-Since: {modified}"


def _retry_after(headers: Mapping[bytes, list[bytes]]) -> float | None:
    value = headers[b"retry-after"][0].decode("latin-1")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    retry_at = http_date(value)
    if retry_at is None:
        return None
    # By the server's own clock where it differs from ours by more than the header's rounding.
    now, server_now = time.time(), http_date(headers.get(b"date", [b""])[0].decode("latin-1"))
    return max(0.0, retry_at - (server_now if server_now and abs(server_now - now) > 2 else now))
