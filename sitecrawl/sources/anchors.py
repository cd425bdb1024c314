"""The anchors that a generator may give a page, beyond those that GitHub does."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.markdown import slug
from sitecrawl.parse.source.markdown import MarkdownText

_LABEL = lazy_regex(
    r"""
      (?: \{ | <!-- ) [^{}<\#\n]*+ \# ([\w.:-]+)            # {#id}, {: .note #id} and the like
    | \[ \# ([\w.:-]+) \] [ ]*+ $                           # Nextra
    | ^ [ \t]*+ \( ([^()\n]+) \)=                           # MyST
    | ^ [ \t]*+ (?: :name: | :label: | \#\|[ ]label: ) [ ]*+ (\S+)
    | ^ \.\.[ ]_ ([^:\n]+) :                                # reStructuredText
    """,
    re.MULTILINE | re.VERBOSE,
)
# A line that brings in another page's text, or a reference that is made from code.
_INCLUDE = lazy_regex(
    r"""
      ^ [ \t]*+ (?: --8<-- | import[ ] | [{<`:][^a-z\n]*+include ) .* \.(?: mdx? | qmd | rst ) \b
    | ^ :::[ ] \w+ \. \w
    | ^ \.\.[ ] auto\w+ ::
    """,
    re.MULTILINE | re.VERBOSE,
)
_CLASSES = lazy_regex(r"\{[^{}#]*\}\s*$")
# Generators differ in which punctuation they drop, and which parts two words.
_DROPPED = (lazy_regex(r"[^\w\s-]"), lazy_regex(r"[^\w\s.-]"), lazy_regex(r"[^\w\s-]|_"))
_NOT_A_WORD = lazy_regex(r"[\W_]+")
_MAY_BE_SLUG = re.compile(r"[\w.-]+").fullmatch
_LEADING_NUMBERS = lazy_regex(r"^[\d-]+")


def labels_in(text: str) -> set[str]:
    """Return the anchors that a page declares in a generator's own syntax, in lower case."""
    return {"".join(groups).lower() for groups in _LABEL.findall(text)}


class PageAnchors:
    def __init__(self, text: str, is_mdx: bool = False) -> None:
        page = LexborHTMLParser(MarkdownText(text, is_mdx).html())
        headings = [heading.text() for heading in page.css("h1, h2, h3, h4, h5, h6")]
        self._on_github = set(map(slug, headings))
        self._labels = labels_in(text)
        self.has_includes = bool(_INCLUDE.search(text))
        counts = Counter(each for heading in headings for each in set(_slugs_of(heading)))
        self._slugs = {*counts, *(f"{each}-{repeat}" for each, count in counts.items() for repeat in range(1, count))}

    def only_build_may_give(self, anchor: str) -> bool:
        """`anchor` is decoded, and in lower case."""
        if anchor in self._on_github:
            return False
        if anchor in self._labels:
            return True
        return bool(_MAY_BE_SLUG(anchor)) and (self.has_includes or _words_of(anchor) in self._slugs)


def _slugs_of(heading: str) -> Iterator[str]:
    """Yield what the usual rules make of a heading, each as `_words_of` spells it."""
    text = _CLASSES.sub("", heading).lower()
    without_accents = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    for letters in {text, without_accents, without_accents.encode("ascii", "ignore").decode()}:
        for kept in (letters, *(dropped.sub("", letters) for dropped in _DROPPED)):
            words = _words_of(kept)
            yield from filter(None, (words, _LEADING_NUMBERS.sub("", words)))


def _words_of(text: str) -> str:
    return _NOT_A_WORD.sub("-", text).strip("-")
