"""Helps scanners keep exact places: what they must not see is overwritten, never removed."""

import re
from bisect import bisect_right

from sitecrawl.core.system.lazy_regex import lazy_regex

_LINE_END = lazy_regex(r"\r\n?|\n")
_NOT_A_LINE_END = lazy_regex(r"[^\r\n]")


class Lines:
    """Counts lines as an editor does."""

    def __init__(self, text: str) -> None:
        self._starts = [line_end.end() for line_end in _LINE_END.finditer(text)]

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) + 1


def blank(text: str) -> str:
    """Return spaces of the same length, with the line ends kept."""
    return _NOT_A_LINE_END.sub(" ", text)


def split_lines(text: str) -> list[str]:
    """Return the lines with their ends. Unlike `str.splitlines`, a form feed ends none."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def last_group(match: re.Match[str]) -> tuple[int, int]:
    """Return the span of the alternative that matched."""
    return match.span(match.lastindex or 0)
