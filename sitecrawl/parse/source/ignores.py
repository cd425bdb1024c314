"""The places in a text whose faults a `sitecrawl-ignore` comment or `data-sitecrawl-ignore` makes known."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import unescape
from itertools import accumulate

from sitecrawl.core.system.lazy_regex import lazy_regex

MARK = "sitecrawl-ignore"
ATTRIBUTE = f"data-{MARK}"
NOTE = "ignored"
"""The rule of a document's notes on such links. The detail is the target, a line break and the reason."""

_COMMENT = lazy_regex(rf"(?:<!--|\{{\s*/\*)\s*{MARK}(?![\w-]):?(?P<why>.{{,500}}?)(?:-->|\*/\s*\}})", re.DOTALL)
_OTHER_COMMENTS = r"(?:[ \t>]*+(?:<!--(?:(?!-->).)*+-->)?[ \t\r]*+\n){1,20}+"
_NEXT_LINE = lazy_regex(rf"[ \t\r]*+(?=\n){_OTHER_COMMENTS}(?P<line>(?P<indent>[ \t]*+).*)")
_NO_WORDS = re.compile(r"[\ufeff \t>*+-]*+(?:\d+[.)] +)?").fullmatch
_REST_OF_TAG = r"""(?:[^<>"']|"[^"]*+"|'[^']*+')"""
_MARKED_TAG = lazy_regex(
    rf"""<(?P<name>[A-Za-z][\w.:-]*+){_REST_OF_TAG}*?\s{ATTRIBUTE}(?![\w-])"""
    rf"""(?:\s*=\s*(?P<why>"[^"]*"|'[^']*'|[^\s>]+))?{_REST_OF_TAG}*+>"""
)
_INDENT_OF_CODE = 4


def reason(written: str | None) -> str:
    """Return a reason as one line, which is never empty."""
    return " ".join((written or "").split()) or MARK


class Ignores:
    """A comment on a line of its own covers the next line that has text, and any other its own line."""

    def __init__(self, text: str) -> None:
        self._spans = sorted([*commented_spans(text), *_marked_elements(text)]) if MARK in text else []
        self._furthest_ends = list(accumulate((end for _, end, _ in self._spans), max))

    def why(self, offset: int) -> str:
        """Return the reason that covers this place in the text, or "" if none does."""
        first = bisect_right(self._furthest_ends, offset)  # the first span that ends after it
        return next((why for start, _, why in self._spans[first : first + 1] if start <= offset), "")


def commented_spans(text: str, only_next_lines: bool = False) -> Iterator[tuple[int, int, str]]:
    """Yield the start and end of each line that a comment covers, and the reason."""
    for comment in _COMMENT.finditer(text):
        start = text.rfind("\n", 0, comment.start()) + 1
        before = text[start : comment.start()]
        following = _NEXT_LINE.match(text, comment.end()) if _NO_WORDS(before) else None
        if following:
            is_code = before.isspace() and len(before) - len(following["indent"]) >= _INDENT_OF_CODE
            if not is_code:
                yield *following.span("line"), reason(comment["why"])
        elif not only_next_lines and before.count("`") % 2 == 0:
            end = text.find("\n", comment.end())
            yield start, len(text) if end < 0 else end, reason(comment["why"])


def _marked_elements(text: str) -> Iterator[tuple[int, int, str]]:
    """An element that is never closed, such as an image, is only its tag."""
    closed = set(re.findall(r"</([\w.:-]+)", text))
    for tag in _MARKED_TAG.finditer(text):
        end, depth = tag.end(), 0
        alike = re.compile(rf"<(/?){re.escape(tag['name'])}(?=[\s/>])[^<>]*+>")
        for other in alike.finditer(text, tag.start()) if tag["name"] in closed else ():
            depth += -1 if other[1] else not other[0].endswith("/>")
            if depth <= 0:
                end = max(end, other.end())
                break
        yield tag.start(), end, reason(unescape(tag["why"] or "").strip("\"'"))
