"""Tells words and names from other runs of letters, by Hunspell's English dictionary.

It only ever makes a suggestion surer where it knows a word, so a language that it lacks gets more guesses.
"""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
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
def _english() -> tuple[Any, Any, dict[str, list[str]]]:
    """Return the rules for affixes, how their file is written, and the entries by their stem in lower case."""
    from spylls import hunspell

    path = Path(hunspell.__file__).with_name("data") / "en" / "en_US"
    affixes, context = hunspell.readers.read_aff(hunspell.readers.FileReader(f"{path}.aff"))
    by_stem = defaultdict(list)
    for entry in path.with_suffix(".dic").read_text(context.encoding).splitlines()[1:]:
        by_stem[entry.partition("/")[0].lower()].append(entry)
    return affixes, context, by_stem


def _lookup_for(spelling: str) -> Any:
    """Return a spell checker with only the stems that this word may have. One with all takes 0.3 s to make."""
    from spylls.hunspell import algo, readers

    affixes, context, by_stem = _english()
    word = spelling.lower().replace("\u2019", "'")
    parts = {word[start:end] for start in range(len(word)) for end in range(start, len(word) + 1)}
    # A suffix may have taken the place of the stem's last letter.
    entries = (entry for part in parts for last in ("", "e", "y") for entry in by_stem.get(part + last, ()))
    stems = readers.read_dic(enumerate(dict.fromkeys(entries), start=2), aff=affixes, context=context)
    return algo.lookup.Lookup(affixes, stems)


@lru_cache(maxsize=10_000)
def _knows(spelling: str) -> bool:
    return len(spelling) <= _LONGEST_WORD and bool(_lookup_for(spelling)(spelling))


def is_word(letters: str) -> bool:
    """Return whether it is a word, a name or an abbreviation."""
    return _knows(letters.upper())


def names_an_edition(letters: str) -> bool:
    """Return whether it is a platform, a version, or only ever written with a capital, as `london` and `june` are."""
    return bool(_EDITION.fullmatch(letters)) or (not _knows(letters) and _knows(letters.capitalize()))


@lru_cache(maxsize=10_000)
def may_be_name(letters: str) -> bool:
    """Return whether it is also written with a capital, as `north` and `python` are."""
    return len(letters) <= _LONGEST_WORD and bool(_lookup_for(letters).dic.homonyms(letters.capitalize()))
