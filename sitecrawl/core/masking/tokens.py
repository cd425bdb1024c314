"""Finds the secrets that a site puts in its addresses, and replaces them with a placeholder.

A token authorises one action, as against request forgery. A credential, such as a session's id or a file's
signature, is as secret but says nothing about what the address does.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote

from sitecrawl.core.system.lazy_regex import lazy_regex

PLACEHOLDER = "REDACTED"
_LONGEST_CACHED = 500

_WORD = r"[\w.-]{0,40}"
_NOT_PAGING = r"(?![\w.-]{0,20}(?:pag(?:e|ing|ination)|next|prev(?!iew)|continu|cursor|skip))"
_TOKEN = rf"{_NOT_PAGING}{_WORD}token|{_WORD}(?:nonce|[cx]srf{_WORD})|(?:sec|_)?tok|(?:sess|form|post)[_-]?key|sesc"
_SUBSCRIPT = r"(?:\[|%5B)"
_LAST_SUBSCRIPTS = r"(?:[\[\]]|%5[BD])(?:[\w\[\]]|%5[BD]){0,40}"
"""As in `token[]` and `data[_Token][key]`."""
_CREDENTIAL = rf"{_WORD}(?:sess(?:ion)?[_-]?id|signature|credential|secret|password|(?:api|access|auth|feed)[_-]?key)"
# These names also have harmless meanings, so the value must look random.
_MAYBE_TOKEN = r"hash|verify|security"
_MAYBE_CREDENTIAL = r"sid|sig|hmac|jwt|auth|session|key(?=(?:=|%3D)[\da-f]{32})"
looks_random = re.compile(r"(?=.*\d)(?=.*[a-zA-Z]).{8,}|[a-f]{8,}|\d{16,}").fullmatch

# In an address within another, as in `redirect_to=`, the punctuation is percent-encoded, once or more.
_ENCODED = r"%(?:25){0,3}"
_BEFORE = rf"(?P<before>[?&;#]|{_ENCODED}(?:3F|26|3B|23))"
_CHARACTER = r"""[^\s&;#"'<>\\()]"""
_PARAMETER = lazy_regex(
    rf"{_BEFORE}(?P<name>(?P<token>(?:{_WORD}{_SUBSCRIPT})?(?:{_TOKEN})(?:{_LAST_SUBSCRIPTS})?)"
    rf"|{_CREDENTIAL}|(?P<unsure>(?P<guard>{_MAYBE_TOKEN})|{_MAYBE_CREDENTIAL}))"
    rf"(?P<equals>=|(?P<nested>{_ENCODED}3D))"
    rf"(?P<value>(?(nested)(?:(?!{_ENCODED}2[36]){_CHARACTER})+|{_CHARACTER}+))",
    re.IGNORECASE,
)
_RANDOM_NAME = lazy_regex(
    rf"{_BEFORE}(?P<value>[\da-f]{{32}}|{PLACEHOLDER}[\d-]*)(?=(?:=|{_ENCODED}3D)1)", re.IGNORECASE
)
_IN_PATH = lazy_regex(
    rf"(?P<before>(?:/|{_ENCODED}2F)(?:token|nonce|csrf|form_key|sesskey)(?:/|{_ENCODED}2F))"
    rf"(?P<value>(?=[a-z]*\d)[a-z\d]{{12,}}[\w-]*|{PLACEHOLDER})",
    re.IGNORECASE,
)
_SHAPES = _PARAMETER, _RANDOM_NAME, _IN_PATH
_KEY = re.compile(r"\w[\w.~+/=-]{15,}", re.ASCII).fullmatch
_WORD_OR_NUMBER = lazy_regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def masked(text: str, placeholder: str | Callable[[str], str] = PLACEHOLDER) -> str:
    """Return an address, or a text with addresses, with `placeholder`, or what that returns, for each secret."""
    if not _holds_secret(text):
        return text

    def mask(found: re.Match[str]) -> str:
        value = found["value"]
        if value.startswith(PLACEHOLDER) or not _is_secret(found):
            return found[0]
        return found[0].removesuffix(value) + (placeholder if isinstance(placeholder, str) else placeholder(value))

    for pattern in _SHAPES:
        text = pattern.sub(mask, text)
    return text


def secrets_in(url: str) -> list[str]:
    """Return the values in `url` whose name or place says that they are secret."""
    shapes = _SHAPES if "=" in url or "%" in url else (_IN_PATH,)
    return [found["value"] for pattern in shapes for found in pattern.finditer(url) if _is_secret(found)]


_secrets_from_cache = lru_cache(maxsize=20_000)(secrets_in)  # pages share most links


def _holds_secret(text: str) -> bool:
    return bool((_secrets_from_cache if len(text) <= _LONGEST_CACHED else secrets_in)(text))


def literal_secrets_in(pattern: str) -> list[str]:
    """Return the secrets that a regular expression spells out, as `token=3f9a81c2` does and `token=.+` does not."""
    return [value for value in secrets_in(re.sub(r"[^\w/=.%~-]", "&", f"&{pattern}")) if looks_random(value)]


def keys_in(url: str) -> list[str]:
    """Return what looks like a key in an address that a user gave, whatever its name.

    In the path it must mix capitals and small letters, since a commit's hash or a UUID is only a name there.
    """
    path, _, query = url.partition("?")
    segments = [part for part in re.split("[/.]", path.split("/", 3)[-1]) if part not in (part.lower(), part.upper())]
    values = [part.split("=", 1)[-1] for part in query.split("&")]
    return [value for value in (*segments, *values) if is_jumbled(unquote(value))]


def is_jumbled(value: str) -> bool:
    """Return whether a value is long, and changes between capitals, small letters and digits more than words do."""
    return bool(_KEY(value)) and len(_WORD_OR_NUMBER.findall(value)) >= 0.3 * len(value)


def has_token(url: str) -> bool:
    """Return whether `url`, masked or not, carries a token. One in an address within it counts too."""
    if any((found["token"] or found["guard"]) and _is_secret(found) for found in _PARAMETER.finditer(url)):
        return True
    return bool(_RANDOM_NAME.search(url) or _IN_PATH.search(url))


def without_tokens(url: str) -> str:
    """Return `url` as it would be without its secrets, for judging the rest of it."""
    return _IN_PATH.sub("", _RANDOM_NAME.sub(r"\g<before>", _PARAMETER.sub(r"\g<before>", url)))


def _is_secret(found: re.Match[str]) -> bool:
    value = found["value"]
    return not found.groupdict().get("unsure") or value.startswith(PLACEHOLDER) or bool(looks_random(value))
