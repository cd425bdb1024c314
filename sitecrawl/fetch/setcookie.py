"""Reads a Set-Cookie header by RFC 6265, section 5. Names and values stay the bytes that the server sent."""

import math
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.addresses import path_of
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.http.headers import http_date

if TYPE_CHECKING:
    from tldextract import TLDExtract

_LARGEST_COOKIE = 4096
CONTROL_CHARACTER = lazy_regex(rb"[\x00-\x08\x0a-\x1f\x7f]")


class Cookie(NamedTuple):
    name: bytes
    value: bytes
    domain: str
    """With a leading dot if subdomains get the cookie too."""
    path: str
    secure: bool = False
    expires: float = math.inf
    given: bool = False
    """Whether the user gave it, or one that it renews."""

    @property
    def pair(self) -> bytes:
        return self.name + b"=" + self.value if self.name else self.value

    def covers_host(self, host: str) -> bool:
        return f".{host}".endswith(self.domain) if self.domain.startswith(".") else host == self.domain

    def covers_path(self, path: str) -> bool:
        if not path.startswith(self.path):
            return False
        return path == self.path or self.path.endswith("/") or path[len(self.path)] == "/"


def parse_set_cookie(header: bytes, url: str, now: float) -> Cookie | None:
    """Return the cookie that `url` sets, or None if a browser would refuse it. Bad attributes are ignored."""
    pair, *attributes = header.split(b";")
    name, equals, value = (part.strip(b" \t") for part in pair.partition(b"="))
    if not equals:
        name, value = b"", name
    if not 0 < len(name + value) <= _LARGEST_COOKIE or CONTROL_CHARACTER.search(header):
        return None

    domain, path, secure = "", "", False
    expires, max_age = math.inf, None
    for attribute in attributes:
        key, _, text = (part.strip(" \t") for part in attribute.decode("latin-1").partition("="))
        match key.lower():
            case "domain" if text:
                domain = text.lower().removeprefix(".")
            case "path":
                path = text
            case "secure":
                secure = True
            case "max-age" if re.fullmatch(r"-?[0-9]+", text):
                max_age = float(text)
            case "expires":
                date = http_date(text)
                expires = expires if date is None else date

    allowed_domain = _allowed_domain(domain, urls.name_and_port(url)[0])
    if not allowed_domain:
        return None
    if not path.startswith("/"):
        path = path_of(url).rpartition("/")[0] or "/"
    return Cookie(name, value, allowed_domain, path, secure, expires if max_age is None else now + max_age)


@lru_cache(maxsize=4096)
def site_of(host: str) -> str:
    """Return the widest domain for which `host` may set cookies: `a.co.uk` for `www.a.co.uk`."""
    is_address = ":" in host or host.rpartition(".")[2].isdigit()
    if is_address or "." not in host:
        return host
    # A top-level domain that the list lacks is a public suffix too.
    suffix_labels = _public_suffixes()(host).suffix.count(".") + 1 + host.endswith(".")
    return ".".join(host.split(".")[-suffix_labels - 1 :])


@cache
def _public_suffixes() -> "TLDExtract":
    """The list that comes with tldextract, which is slow to load. Nothing is downloaded or written."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def _allowed_domain(asked: str, host: str) -> str | None:
    if not asked:
        return host
    is_within_site = f".{asked}".endswith(f".{site_of(host)}")
    return f".{asked}" if is_within_site and f".{host}".endswith(f".{asked}") else None
