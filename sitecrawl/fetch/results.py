"""What a response's status and headers say."""

import re
import time
from collections.abc import Mapping
from urllib.parse import quote

from sitecrawl.core import urls
from sitecrawl.core.records import FetchResult, NetworkError, Reason
from sitecrawl.fetch.challenges import is_challenge
from sitecrawl.fetch.http.headers import http_date
from sitecrawl.fetch.response import HttpResponse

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
        retry_after=_retry_after(headers),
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
    value = headers.get(b"retry-after", [b""])[0].decode("latin-1")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    retry_at = http_date(value)
    if retry_at is None:
        return None
    # By the server's own clock where it differs from ours by more than the header's rounding.
    now, server_now = time.time(), http_date(headers.get(b"date", [b""])[0].decode("latin-1"))
    return max(0.0, retry_at - (server_now if server_now and abs(server_now - now) > 2 else now))
