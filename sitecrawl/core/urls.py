"""URLs as a browser parses them. A URL's identity is its parsed text, without credentials or fragment."""

import codecs
import re
from collections.abc import Hashable
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote

from ada_url import URL

from sitecrawl.core.system.lazy_regex import lazy_regex

WEB_SCHEMES = ("http://", "https://")
_LONGEST_DATA_URL = 200
_LONGEST_CACHED = 500
_ALREADY_PARSED = re.compile(r"/?(?:[\w-][\w.-]*+/?)++", re.ASCII).fullmatch
_ONLY_CLIMBS = re.compile(r"((?:\.\./)++)((?:[\w-][\w.-]*+/?)*+)", re.ASCII).fullmatch
_CREDENTIALS = lazy_regex(r"(?<=[/\\]{2})[^/\\?#]*@")
_CREDENTIALS_IN_PROSE = lazy_regex(r"(?<=://)[^/\s]*@")
# Without spaces, credentials, or a query that depends on the page's encoding or, standing alone, on its name.
_PLAIN_ADDRESS = re.compile(r"[^\0- @?]+(?:\?[!-?A-~]*)?").fullmatch
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*").fullmatch
_NON_ASCII = lazy_regex(r"[^\x00-\x7f]+")
# `http:` alone stands for the base itself, and data is too long to keep.
_NEEDS_WHOLE_PARSE = re.compile(r"https?:(?!//)|data:", re.IGNORECASE).match


class ParsedUrl(NamedTuple):
    url: str
    fragment: str | None
    """None without a `#`."""


def _as_character_reference(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return f"%26%23{ord(error.object[error.start])}%3B", error.start + 1


codecs.register_error("sitecrawl.query", _as_character_reference)


def parse(href: str, base: str | None = None) -> ParsedUrl | None:
    """Return the URL and its fragment, or None if a browser would refuse the address."""
    try:
        parsed = URL(href, base)
    except ValueError:
        return None
    text = parsed.href
    if "@" in text and (parsed.username or parsed.password):
        parsed.username = parsed.password = ""
        text = parsed.href
    url, mark, fragment = text.partition("#")
    if len(url) > _LONGEST_DATA_URL and url.startswith("data:"):
        url = url[:_LONGEST_DATA_URL] + "..."
    return ParsedUrl(url, fragment if mark else None)


def normalize(href: str, base: str | None = None) -> str | None:
    """The http(s) URL that `href` names, if it names one."""
    parsed = parse(href, base)
    return parsed.url if parsed and is_web(parsed.url) else None


def is_web(url: str) -> bool:
    return url.startswith(WEB_SCHEMES)


def split(url: str) -> tuple[str, str, str]:
    """Scheme, host with port, and path with query, of a parsed http(s) URL."""
    scheme, _, rest = url.partition("://")
    host, _, target = rest.partition("/")
    return scheme, host, "/" + target


def host_of(url: str) -> str:
    return url.split("/", 3)[2]


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def name_and_port(url: str) -> tuple[str, int]:
    scheme, host, _ = split(url)
    name, colon, port = host.rpartition(":")
    if not colon or host.endswith("]"):
        return host.strip("[]"), 443 if scheme == "https" else 80
    return name.strip("[]"), int(port)


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def without_credentials(text: str, in_prose: bool = False) -> str:
    """Remove `user:password@` from an address or, with `in_prose`, from the URLs in a text."""
    return (_CREDENTIALS_IN_PROSE if in_prose else _CREDENTIALS).sub("", text) if "@" in text else text


def without_secrets(server_url: str) -> str:
    """A server's URL as it may be shown. A password may hold any character, and may stand in the query."""
    return re.sub(r"(?<=://).*@", "", re.sub(r"[?&](password|username)=[^&]*", "", server_url))


class Resolver:
    """Resolves the links of one document."""

    def __init__(self, base: str, query_codec: str = "utf-8") -> None:
        self._codec = None if query_codec.startswith("utf") else query_codec
        self.use_base(base)

    def use_base(self, base: str) -> None:
        """Resolve the next links against this base."""
        self._base = base
        path = base.partition("?")[0]
        self._folder = path[: path.rindex("/") + 1] if is_web(base) else ""

    @property
    def place(self) -> Hashable:
        """All that `resolve_plain` depends on, for an address that is not empty."""
        return self._folder

    def resolve(self, href: str) -> tuple[str, str | None] | None:
        """Like `parse`, against the document's base, but quicker for ordinary addresses."""
        if self._codec and not href.isascii():
            href = self._encode_query(href, self._codec)
        address, mark, fragment = href.partition("#")
        url = _PLAIN_FRAGMENT(fragment) and self.resolve_plain(address)
        if url:
            return url, fragment if mark else None
        return parse(href, self._base)

    def resolve_plain(self, address: str) -> str | None:
        """The URL of an ordinary address without a fragment, quickly. None leaves it to `resolve`."""
        if not self._folder or len(address) > _LONGEST_CACHED:
            return None
        return _resolve_in_folder(address, self._folder) if address else self._base

    @staticmethod
    def _encode_query(href: str, codec: str) -> str:
        """A browser sends the query, unlike the path, in the page's own encoding."""
        address, mark, fragment = href.partition("#")
        path, question, query = address.partition("?")
        query = _NON_ASCII.sub(lambda run: quote(run[0].encode(codec, "sitecrawl.query"), safe="%@[\\]^`{|}"), query)
        return path + question + query + mark + fragment


@lru_cache(maxsize=10_000)
def _resolve_in_folder(address: str, folder: str) -> str | None:
    """Pages share most links, so an address is parsed against the least of the base that it depends on."""
    if address.startswith(("/", *WEB_SCHEMES)):
        root = origin_of(folder) + "/"
        if folder != root:
            return _resolve_in_folder(address, root)
    # Most addresses hold nothing that the parser would change, and calling it costs ten times this match.
    if _ALREADY_PARSED(address):
        return folder + address.removeprefix("/")
    if climb := _ONLY_CLIMBS(address):
        origin = origin_of(folder)
        above = folder.removeprefix(origin).rsplit("/", climb[1].count("/") + 1)[0]
        return f"{origin}{above}/{climb[2]}"
    if not _PLAIN_ADDRESS(address) or _NEEDS_WHOLE_PARSE(address):
        return None
    parsed = parse(address, folder)
    return parsed.url if parsed else None
