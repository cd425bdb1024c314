"""The secrets of one run. They stay in memory, and all that is stored or shown has a placeholder for them."""

import html
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.masking.tokens import PLACEHOLDER, keys_in, masked, secrets_in
from sitecrawl.core.system.lazy_regex import lazy_regex

# To hide a short value or a plain word would garble ordinary text, and so give it away.
_SHORTEST = 7
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{,14}").fullmatch
_MOST_ENCODINGS = 3
_MAY_BE_ENCODED = re.compile(r"[%&+\\]").search
_JSON_ESCAPE = lazy_regex(r"\\u([\da-fA-F]{4})")
_MOST_SEARCHED_ONE_BY_ONE = 100  # a list may hold thousands


class Secrets:
    """Knows secrets by their values, and each masked URL's real address."""

    def __init__(self) -> None:
        self.is_private = False
        """Whether the start holds a secret, so that the site may show what it shows no visitor."""
        self.private_roots: tuple[str, ...] = ()
        """The same for outside hosts: the beginnings of the addresses that get a secret header."""
        self._placeholders: dict[str, str] = {}
        self._by_ending: dict[str, list[str]] = {}
        self._real: dict[str, str] = {}
        self._given: set[str] = set()
        self._start = ""

    def __bool__(self) -> bool:
        return bool(self._by_ending)

    def add(self, values: Iterable[str], placeholder: str = PLACEHOLDER, even_words: bool = False) -> None:
        """Hide these values from now on. One that the start shows openly is no secret."""
        for value in (form for each in values for form in (each, unquote(each))):
            if value in self._placeholders or value in self._start or PLACEHOLDER in value:
                continue
            self._placeholders[value] = placeholder
            if len(value) >= _SHORTEST and (even_words or not _PLAIN_WORD(value)):
                self._by_ending.setdefault(_decoded(value)[-_SHORTEST:], []).append(value)

    def found_in(self, text: str) -> list[str]:
        """Return the secrets that `text` holds in any encoding, the longest first."""
        if not self:
            return []
        text = _decoded(text)
        endings: Iterable[str] = self._by_ending
        if len(self._by_ending) > _MOST_SEARCHED_ONE_BY_ONE:
            endings = self._by_ending.keys() & {text[start : start + _SHORTEST] for start in range(len(text))}
        alike = (value for ending in endings if ending in text for value in self._by_ending[ending])
        return sorted((value for value in alike if _decoded(value) in text), key=len, reverse=True)

    def hide(self, text: str) -> str:
        """Return `text` with a placeholder for each known secret."""
        for value in self.found_in(text):
            text = text.replace(value, self._placeholders[value])
            if _decoded(value) in _decoded(text):
                text = _in_any_encoding(value).sub(self._placeholders[value], text)
        return text

    def placeholder_for(self, token: str) -> str:
        """Return what stands for a token. Different tokens stay different, and keep their names from run to run."""
        return self._placeholders.get(token) or numbered(token)

    def masked_url(self, url: str, every_token: bool = False) -> str:
        """Return `url` without the known secrets and, if asked or if the run is private, without any token."""
        origin = urls.origin_of(url) if urls.is_web(url) and "/" in url[8:] else ""
        hidden = origin + self.hide(url.removeprefix(origin))
        return masked(hidden, self.placeholder_for) if every_token or self.is_private else hidden

    def keep(self, url: str, hidden: str, renews: bool = False) -> str:
        """Remember that `hidden` stands for `url`, and return it; or another name, if it stands for another address.

        With `renews`, `url` takes the place of that other address, unless the user gave it.
        """
        if hidden == url:
            return url
        while self._real.get(hidden, url) != url and (hidden in self._given or not renews):
            hidden = hidden.replace(PLACEHOLDER, numbered(url), 1)
        self._real[hidden] = url
        return hidden

    def given(self, url: str) -> str:
        """Return the name of an address that the user gave, in which every token is secret."""
        hidden = self.keep(url, self.masked_url(url, every_token=True))
        if hidden != url:
            self._given.add(hidden)
        return hidden

    def given_start(self, url: str) -> str:
        """Like `given`, for the start."""
        self._start = self.given(url)
        self.is_private = self._start != url
        return self._start

    def learn_from_old_start(self, url: str) -> bool:
        """If an earlier release stored `url` for this run's start, hide its secrets too. Return whether it did."""
        values = [*secrets_in(url), *keys_in(url)]
        old = Secrets()
        old.add(values)
        is_start = self.is_private and url != self._start and old.masked_url(url, every_token=True) == self._start
        if is_start:
            self.add(values)
        return is_start

    def reveal(self, url: str) -> str:
        """Return the address to request for a masked URL, or `url` itself if none is known."""
        if PLACEHOLDER not in url or url in self._real:
            return self._real.get(url, url)
        # A secret in the start's path opens all that lies below it.
        before, secret, after = without_query(self._start).rpartition(PLACEHOLDER)
        if self.is_private and secret and url.startswith(before + secret):
            return without_query(self._real[self._start]).removesuffix(after) + url[len(before + secret) :]
        return url

    def is_lost(self, url: str) -> bool:
        """Return whether `url` may stand for an address that only an earlier run knew."""
        return url != self._start and PLACEHOLDER in self.reveal(url)


def numbered(token: str) -> str:
    """Return a placeholder with a checksum, which is too short to tell the token from."""
    return f"{PLACEHOLDER}-{zlib.crc32(token.encode(errors='replace')) % 100_000:05}"


def _decoded(text: str) -> str:
    if not _MAY_BE_ENCODED(text):
        return text
    for _ in range(_MOST_ENCODINGS):
        text = html.unescape(unquote(text))
    text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.replace("+", " ").replace("\\", "")


@lru_cache(maxsize=100)
def _in_any_encoding(value: str) -> re.Pattern[str]:
    """Return a pattern for `value` as addresses, forms, HTML and JSON write it."""

    def spellings(character: str) -> str:
        if character in " +":
            return r"(?:[ +]|%(?:25)*2[0Bb]|&#43;|&#x2[Bb];)"
        percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace"))
        named = "" if character.isalnum() and character.isascii() else r"&\w+;|"
        code = ord(character)
        return rf"(?:(?i:{named}{percent}|&#0*{code};|&#x0*{code:x};|\\u{code:04x})|\\?{re.escape(character)})"

    return re.compile("".join(map(spellings, value)))
