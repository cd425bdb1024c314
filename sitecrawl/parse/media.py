"""Reads a Content-Type header as Chromium does. Repeated headers are joined by commas."""

import re
from functools import lru_cache
from typing import NamedTuple

import webencodings

from sitecrawl.core.system.lazy_regex import lazy_regex

_CHARSET = lazy_regex(r"""charset\s*=\s*["']?\s*([^\s;"',]+)""", re.IGNORECASE)
_UNKNOWN_TYPES = ("unknown/unknown", "application/unknown", "*/*")
_VALUE = lazy_regex(r'(?:[^,"]|"(?:[^"\\]|\\.)*"?)+')
_END_OF_TYPE = lazy_regex(r"[ \t;(]")
_PARAMETER = lazy_regex(r';[ \t]*([^;=]*)=[ \t]*(?:"((?:[^"\\]|\\.)*)|([^;]*))')


class _ContentType(NamedTuple):
    type: str
    charset: str


def essence(content_type: str) -> str:
    """Return the bare type, such as `text/html`, or "" where a browser would look at the body instead."""
    bare = _parse(content_type).type
    return "" if bare in _UNKNOWN_TYPES else bare


def simplified(content_type: str) -> str:
    """Return the one type and charset that count in a header, as `TYPE` or `TYPE; charset=LABEL`."""
    bare, charset = _parse(content_type)
    return f"{bare}; charset={charset}" if re.fullmatch(r"[\w.:-]+", charset) else bare


def charset_label(content_type: str) -> str:
    """Return the value of `charset`, or "", in a `simplified` header or in a <meta>, whose rules are laxer."""
    match = _CHARSET.search(content_type)
    return match[1] if match else ""


def decode_body(body: bytes, content_type: str) -> str:
    """Return a body as text, by its byte order mark, else by the header's charset, else as UTF-8."""
    return str(webencodings.decode(body, webencodings.lookup(charset_label(content_type)) or "utf-8")[0])


@lru_cache(maxsize=64)
def _parse(header: str) -> _ContentType:
    """The last type wins. It keeps an earlier charset only if it repeats the type."""
    found = _ContentType("", "")
    for value in _VALUE.findall(header):
        bare = _END_OF_TYPE.split(value.strip(), maxsplit=1)[0].lower()
        if "/" not in bare or value.strip() == "*/*":
            continue
        parameters = _PARAMETER.findall(value)
        charsets = [(quoted or plain).strip() for name, quoted, plain in parameters if name.lower() == "charset"]
        if charsets or bare != found.type:
            found = _ContentType(bare, charsets[0] if charsets else "")
    return found
