"""Attribute values with a syntax of their own, read by the algorithms of the HTML standard."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sitecrawl.core.records import Role
from sitecrawl.core.system.lazy_regex import lazy_regex

_SRCSET_URL = lazy_regex(r"[\s,]*([^\s,]\S*)", re.ASCII)
_SRCSET_DESCRIPTORS = lazy_regex(r"(?:[^,(]+|\([^)]*\)?)*+")
_REFRESH = lazy_regex(r"\s*[\d.]++(?=[\s;,]|$)\s*+[;,]?+\s*+(?:url\s*=\s*)?(.*)", re.ASCII | re.IGNORECASE | re.DOTALL)
_SCRIPT_TYPE = lazy_regex(
    r"|module|(text|application)/(x-)?(java|ecma)script(1\.[0-5])?|text/(jscript|livescript)", re.IGNORECASE
)
_LOADED = frozenset({"stylesheet", "icon", "manifest", "preload", "modulepreload", "mask-icon"})
# Names of connections, vocabularies and endpoints that take a POST. No browser requests them.
_NEVER_REQUESTED = lazy_regex(
    r"preconnect|dns-prefetch|pingback|profile|edituri|webmention|micropub|microsub|hub|expect"
    r"|\w+_endpoint|openid.*|schema\..*"
)
# Short addresses, which exist to redirect, and the relations that an API defines for itself.
_FOR_MACHINES = lazy_regex(r"short_?(link|url)|https?://.*")
_PLACEHOLDER = lazy_regex(r"[{}<>]|%7B|\[\[|\$\(|%s\b|%(?![0-9a-f]{2})[a-z_]+%|(?<![^/])__[a-z]+__(?!/)", re.IGNORECASE)
_ADDRESS = lazy_regex(r"(https?:/|\.{0,2})/.|[^:?#]*[^:?#/]\.[a-z][a-z0-9]{1,4}([?#]|$)", re.IGNORECASE)
# An instruction to the library Holder.js, and the start of a JPEG in base 64.
_ONLY_LIKE_AN_ADDRESS = lazy_regex(r"(.*/)?holder\.js/|/9j/")


def is_placeholder(value: str) -> bool:
    """Whether a template or a script has yet to fill in a part, as in `{{url}}` or `photo-{width}.jpg`."""
    return bool(_PLACEHOLDER.search(value))


def is_address(value: str) -> bool:
    """Whether a value that might be anything is plainly an address: a URL, a path, or a file's name."""
    value = value.strip()
    return bool(_ADDRESS.match(value)) and not (is_placeholder(value) or _ONLY_LIKE_AN_ADDRESS.match(value))


def srcset_urls(srcset: str) -> list[str]:
    return [srcset[start:end] for start, end in srcset_spans(srcset)]


def srcset_spans(srcset: str) -> Iterator[tuple[int, int]]:
    """Yield where each address begins and ends."""
    position = 0
    while match := _SRCSET_URL.match(srcset, position):
        position = match.end()
        if not match[1].endswith(",") and (descriptors := _SRCSET_DESCRIPTORS.match(srcset, position)):
            position = descriptors.end()
        yield match.start(1), match.start(1) + len(match[1].rstrip(","))


def refresh_url(content: str) -> str | None:
    """Where a refresh leads: empty for the page itself, None if a browser would ignore it."""
    match = _REFRESH.match(content)
    if not match:
        return None
    url = match[1]
    return url[1:].partition(url[0])[0] if url.startswith(("'", '"')) else url.rstrip()


def loads_src(tag: str, of_type: str) -> bool:
    """Whether a `<script>` or an `<input>` is of a type that loads its source."""
    return bool(_SCRIPT_TYPE.fullmatch(of_type.strip())) if tag == "script" else of_type.lower() == "image"


@lru_cache(maxsize=32)
def link_roles(rel: str) -> int:
    """How a page uses a `<link>`: as a part of itself, as another document, or (0) not at all."""
    relations = [name for name in rel.lower().split() if not _NEVER_REQUESTED.fullmatch(name)]
    if any(name in _LOADED or name.startswith("apple-touch") for name in relations):
        return Role.RESOURCE
    if "canonical" in relations:
        return Role.RELATED | Role.CANONICAL
    if any(_FOR_MACHINES.fullmatch(name) for name in relations):
        return Role.RELATED | Role.MACHINE
    return Role.RELATED if relations else 0
