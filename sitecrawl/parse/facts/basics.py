"""The facts that are columns of audit.csv."""

import re
from itertools import filterfalse

from selectolax.lexbor import LexborNode

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.facts.page import ParsedPage
from sitecrawl.parse.facts.values import one_line, text_of

# Headings that were never closed hold each other, so reading them all would take time in the square of their number.
_MOST_HEADINGS = 10
# Word processors count each Chinese or Japanese character, and a word of Thai, Lao, Burmese or Khmer has about five.
_UNSPACED_WORD = lazy_regex(
    "[\u3041-\u30fa\u3400-\u9fff\uf900-\ufaff\uff66-\uff9d\U00020000-\U000323af]"
    "|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,5}"
)
_SPACED_WORD = lazy_regex(r"\w\S*")
_SIGNS = bytes(code for code in range(128) if not re.match(r"[\w\s]", chr(code)))
_AS_SPACE_OR_W = bytes(ord(" " if chr(code).isspace() else "w") for code in range(256))


def description(page: ParsedPage) -> str:
    """The first meta description that says anything."""
    contents = (one_line(meta.attributes.get("content")) for meta in page.select("meta[name=description i]"))
    return next(filter(None, contents), "")


def h1(page: ParsedPage) -> list[str]:
    """What each of the first main headings says. One that says nothing is no heading."""
    return list(filter(None, map(_said_by, page.main_headings[:_MOST_HEADINGS])))


def main_headings(page: ParsedPage) -> int:
    """How many main headings there are. Those past the first are taken to say something."""
    return len(h1(page)) + len(page.main_headings[_MOST_HEADINGS:])


def lang(page: ParsedPage) -> str:
    root = page.trees[0].root
    return one_line(root.attributes.get("lang") or root.attributes.get("xml:lang")) if root else ""


def words(page: ParsedPage) -> int:
    """How many words the main text has."""
    return count_words(page.main_text)


def count_words(text: str) -> int:
    """A sign on its own, such as a dash, is no word."""
    lines = text.split("\n")
    in_ascii = " ".join(filter(str.isascii, lines))
    others = " ".join(filterfalse(str.isascii, lines))
    spaced, unspaced_words = _UNSPACED_WORD.subn(" ", others)
    return unspaced_words + _SPACED_WORD.subn("", spaced)[1] + _count_in_ascii(in_ascii)


def _count_in_ascii(text: str) -> int:
    """Count the matches of `_SPACED_WORD`, several times faster than the pattern does."""
    return f" {text}".encode().translate(_AS_SPACE_OR_W, delete=_SIGNS).count(b" w")


def _said_by(heading: LexborNode) -> str:
    """A heading's text, or else its label or the `alt` of its image."""
    if text := one_line(text_of(heading)).strip("¶ \u200b\ufeff"):
        return text
    image = heading.css_first('img[alt]:not([alt=""])')
    return one_line(heading.attributes.get("aria-label") or (image.attributes["alt"] if image else ""))
