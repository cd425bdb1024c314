"""The values of the `extract` option, each of which names a column of audit.csv and what fills it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sitecrawl.core.errors import OptionError
from sitecrawl.core.system.lazy_regex import lazy_regex

if TYPE_CHECKING:
    import regex

AUDIT_COLUMNS = ("url", "indexable", "canonical", "description", "h1", "lang", "words", "bytes", "seconds", "rank")
PATTERN_SECONDS = 1
"""How long a pattern may search one page."""

_MOST_COLUMNS = 200
_NAME = lazy_regex(r"\w[\w .:-]{0,63}")
_SELECTOR_AND_ATTRIBUTE = lazy_regex(r"(.*)(?<!\\)@\s*([\w:.-]+)", re.DOTALL)


class Extraction(NamedTuple):
    """Has either a selector or a pattern."""

    name: str
    selector: str = ""
    attribute: str = ""
    pattern: "regex.Pattern[str] | None" = None


@lru_cache(maxsize=_MOST_COLUMNS)
def parse_extraction(typed: str) -> Extraction:
    """Raises ValueError with what was expected, as the readers in options/values.py do."""
    name, _, what = map(str.strip, typed.partition("="))
    if not (what and _NAME.fullmatch(name)):
        raise ValueError("must be NAME=CSS, NAME=CSS@attribute or NAME=re:REGEX, with a short and plain NAME")
    if name.lower() in AUDIT_COLUMNS:
        raise ValueError(f"must have another name, since audit.csv has a column {name.lower()} already")
    if what[:3].lower() == "re:":
        return Extraction(name, pattern=_pattern(what[3:]))
    with_attribute = _SELECTOR_AND_ATTRIBUTE.fullmatch(what)
    selector, attribute = with_attribute.groups() if with_attribute else (what, "")
    _check_selector(selector)
    return Extraction(name, selector, attribute)


def check_names(extract: Iterable[str]) -> None:
    """Raise OptionError unless the columns can stand side by side in SQLite, which ignores letter case."""
    names: set[str] = set()
    for name in (parse_extraction(typed).name for typed in extract):
        if name.lower() in names:
            raise OptionError(f"Two values of extract have the name {name}; give each column its own.")
        names.add(name.lower())
    if len(names) > _MOST_COLUMNS:
        raise OptionError(f"The extract option takes at most {_MOST_COLUMNS} columns.")


def _pattern(expression: str) -> "regex.Pattern[str]":
    # Unlike `re`, this library can end a search that takes too long.
    import regex

    if not expression:
        raise ValueError("must have a regular expression after re:")
    try:
        return regex.compile(expression)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(f"must have a regular expression after re: ({error})") from None


def _check_selector(selector: str) -> None:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        raise ValueError("must have a CSS selector, such as .price or img.logo@src, or else re:REGEX") from None
