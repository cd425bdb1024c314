"""Readers for option values. Each takes text or a Python value, and raises ValueError with what it expected."""

import math
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.options.extractions import parse_extraction
from sitecrawl.core.system.lazy_regex import lazy_regex

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
_SIZE = lazy_regex(r"(\d+(?:\.\d+)?)\s*([kmg]?)(?:i?b)?", re.IGNORECASE)
_HEADER = lazy_regex(r"([\w!#$%&'*+.^`|~-]+)\s*:\s*([^\x00-\x08\n-\x1f\x7f]*)", re.ASCII)
_HOST_HEADER = lazy_regex(r"(?:(?P<scheme>https?)://)?(?P<host>[\w.:\[\]-]+)/?\s*=\s*(?P<header>.*)", re.IGNORECASE)
SWITCH_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DURATION = lazy_regex(r"(\d{1,9}(?:\.\d+)?)\s*([smhdw])", re.IGNORECASE)
_LARGEST = 10**15


class Accept(NamedTuple):
    status: int
    pattern: re.Pattern[str] | None


class Remap(NamedTuple):
    old: str
    new: str


class HostHeader(NamedTuple):
    roots: tuple[str, ...]
    """The addresses that get it begin with one of these."""
    name: str
    value: str


def hint(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(word.lower(), list(known), n=1, cutoff=0.5)
    return f" (did you mean {nearest[0]}?)" if nearest else ""


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("must be text that is not empty")
    return value.strip()


def line(value: object) -> str:
    if not text(value).isprintable():
        raise ValueError("must be one line of text")
    return text(value)


def path(value: object) -> Path:
    typed = text(os.fspath(value) if isinstance(value, os.PathLike) else value)
    if "\0" in typed:
        raise ValueError("must be a path")
    return Path(os.path.expanduser(typed))


def file(value: object) -> Path:
    if not os.path.isfile(path(value)):
        raise ValueError("must be a file that exists")
    return path(value)


def choice(*allowed: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        word = str(value).strip().lower()
        if isinstance(value, bool) and "off" in allowed:
            word = "on" if value else "off"
        if word not in allowed:
            raise ValueError(f"must be one of {', '.join(allowed)}{hint(word, allowed)}")
        return word

    return read


def switch(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in SWITCH_WORDS:
        raise ValueError("must be true or false")
    return SWITCH_WORDS[word]


def whole(least: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        digits = str(value).strip()
        if not digits.isdecimal() or len(digits) > 15 or int(digits) < least:
            raise ValueError(f"must be a whole number, {least} or more")
        return int(digits)

    return read


def limit(value: object) -> int | None:
    if str(value).strip().lower() in ("infinity", "inf"):
        return None
    try:
        return whole(1)(value)
    except ValueError:
        raise ValueError("must be a whole number, 1 or more, or infinity") from None


def seconds(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 <= number <= 86_400:
        raise ValueError("must be a number of seconds from 0 to 86400")
    return number


def delay(value: object) -> float | str:
    if str(value).strip().lower() == "auto":
        return "auto"
    try:
        return seconds(value)
    except ValueError as error:
        raise ValueError(f"{error}, or auto") from None


def positive_seconds(value: object) -> float:
    if not seconds(value):
        raise ValueError("must be more than 0 seconds")
    return seconds(value)


def duration(value: object) -> float:
    match = _DURATION.fullmatch(str(value).strip())
    if not match:
        raise ValueError("must be a time such as 90m, 12h or 7d")
    return float(match[1]) * _SECONDS_IN[match[2].lower()]


def size(value: object) -> int:
    match = _SIZE.fullmatch(str(value).strip())
    amount = float(match[1]) * _UNITS[match[2].lower()] if match else 0
    if not 1 <= amount < _LARGEST:
        raise ValueError("must be a size such as 500000, 800KB or 32MB")
    return int(amount)


def pattern(value: object) -> re.Pattern[str]:
    if isinstance(value, re.Pattern):
        return value
    try:
        return re.compile(text(value))
    except (re.error, OverflowError) as error:
        raise ValueError(f"must be a regular expression ({error})") from None


def extraction(value: object) -> str:
    parse_extraction(text(value))
    return text(value)


def accept(value: object) -> Accept:
    status, colon, expression = str(value).partition(":")
    if not re.fullmatch(r"[1-9]\d\d", status.strip()):
        raise ValueError("must be a status such as 403, or 403:PATTERN")
    return Accept(int(status), pattern(expression) if colon else None)


def url(value: object) -> str:
    parsed = urls.normalize(text(value))
    if not parsed:
        raise ValueError("must be an http or https URL")
    return parsed


def sitemap(value: object) -> str:
    word = {True: "auto", False: "off"}[value] if isinstance(value, bool) else str(value).strip().lower()
    if word not in ("auto", "off") and not urls.normalize(str(value)):
        raise ValueError(f"must be auto, off or a URL{hint(word, ('auto', 'off'))}")
    return word if word in ("auto", "off") else url(value)


def url_with_login(value: object) -> str:
    url(value)
    return text(value)


def redis_url(value: object) -> str:
    if not isinstance(value, str) or not re.match(r"\s*(rediss?|unix)://", value):
        raise ValueError("must be a URL such as redis://127.0.0.1:6379")
    # A password with / ? or # in it would be taken for a host, and be shown in messages.
    if re.match(r"\s*rediss?://[^@]*[/?#].*@", value):
        raise ValueError("must have its password percent-encoded, or in SITECRAWL_REDIS_PASSWORD")
    return value.strip()


def existing(value: object) -> Path:
    if not os.path.exists(path(value)):
        raise ValueError("must be a file or folder that exists")
    return path(value)


def remap(value: object) -> Remap:
    sides = re.split(r"=\s*(?=https?://)", text(value), maxsplit=1, flags=re.IGNORECASE)
    parsed = [address for side in sides if (address := urls.normalize(side))]
    if len(parsed) != 2:
        raise ValueError("must be FROM=TO, both http or https URLs")
    old, new = parsed
    if old.endswith("/") != new.endswith("/"):
        old, new = old.removesuffix("/") + "/", new.removesuffix("/") + "/"
    return Remap(old, new)


def header(value: object) -> tuple[str, str]:
    match = _HEADER.fullmatch(text(value))
    if not match:
        raise ValueError("must be one line, 'Name: value'")
    return match[1], match[2]


def host_header(value: object) -> HostHeader:
    """Anyone on the way can read plain http, so that gets the header only on loopback, or if HOST spells it out."""
    match = _HOST_HEADER.fullmatch(text(value))
    secure = match and urls.normalize(f"https://{match['host']}/")
    if not (match and secure and _HEADER.fullmatch(match["header"])):
        raise ValueError("must be one line, 'HOST=Name: value'")
    scheme = (match["scheme"] or "").lower()
    allows_plain = scheme == "http" or (not scheme and urls.is_loopback(urls.name_and_port(secure)[0]))
    roots = (secure, url(f"http://{match['host']}/")) if allows_plain else (secure,)
    return HostHeader(roots, *header(match["header"]))


def login(value: object) -> str:
    if not isinstance(value, str) or ":" not in value:
        raise ValueError("must be user:password")
    return value
