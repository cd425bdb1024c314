"""Tells words and names from other runs of letters, by Hunspell's English dictionary.

It only ever makes a suggestion surer where it knows a word, so a language that it lacks gets more guesses.
"""

from functools import cache, lru_cache
from typing import Any

from sitecrawl.core.system.lazy_regex import lazy_regex

# Hunspell tries each way to split a word, and no word is this long.
_LONGEST_WORD = 40
# A dictionary takes these platforms and versions for ordinary words.
_EDITION = lazy_regex(
    r"windows|win|mac|macos|ios|android|arm|go|rust|python|ruby|java|swift|node|react|desktop|mobile|web|cloud|server|client"
    r"|alpha|beta|stable|latest|current|next|nightly|dev|preview|legacy|lts|free|pro|enterprise"
)


@cache
def _dictionary() -> Any:
    from spylls.hunspell import Dictionary  # takes half a second, so it waits for the first doubt

    return Dictionary.from_files("en_US")


@lru_cache(maxsize=10_000)
def _knows(spelling: str) -> bool:
    return len(spelling) <= _LONGEST_WORD and bool(_dictionary().lookup(spelling))


def is_word(letters: str) -> bool:
    """Return whether it is a word, a name or an abbreviation."""
    return _knows(letters.upper())


def names_an_edition(letters: str) -> bool:
    """Return whether it is a platform, a version, or only ever written with a capital, as `london` and `june` are."""
    return bool(_EDITION.fullmatch(letters)) or (not _knows(letters) and _knows(letters.capitalize()))


def may_be_name(letters: str) -> bool:
    """Return whether it is also written with a capital, as `north` and `python` are."""
    return bool(_dictionary().dic.homonyms(letters.capitalize()))
