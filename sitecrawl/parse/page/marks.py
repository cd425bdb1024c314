"""What a link's own attributes say against following it, and what makes its fault known."""

import re
from bisect import bisect_left
from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from sitecrawl.core.records import Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.markup import LINE, unmarked
from sitecrawl.parse.source.ignores import ATTRIBUTE, commented_spans, reason

_METHODS = ("data-method", "data-turbo-method", "data-ajax-method", "data-request-method", "up-method")
_HTMX = ("hx-post", "hx-put", "hx-patch", "hx-delete", "hx-confirm")
_ACTIONS = frozenset(
    (
        *("data-confirm", "data-turbo-confirm", "data-ajax-confirm", "up-confirm", "wire:confirm", "data-remote"),
        *_HTMX,
        *(f"data-{name}" for name in _HTMX),
    )
)
MARKING_ATTRIBUTES = frozenset(("rel", "onclick", *_METHODS, *_ACTIONS))
"""A link with none of these has no mark."""
_CONFIRMS = lazy_regex(r"confirm\w*\s*\(", re.IGNORECASE)


class PageIgnores:
    """The reasons that a page gives: in `data-sitecrawl-ignore`, and in comments before a line."""

    def __init__(self, body: bytes) -> None:
        text = body.decode(errors="replace")
        # A comment within a line covers nothing, since a build may put a whole page on that line.
        spans = commented_spans(text, only_next_lines=True)
        breaks = [match.start() for match in re.finditer("\n", text)]
        self._by_line = {str(bisect_left(breaks, start) + 1): why for start, _, why in spans}

    def why(self, node: LexborNode) -> str:
        """Return the reason that covers an element, or "" if none does."""
        holder: LexborNode | None = node
        while holder and holder.is_element_node:
            if ATTRIBUTE in holder.attrs:
                return reason(unmarked(holder.attributes[ATTRIBUTE] or ""))
            holder = holder.parent
        return self._by_line.get(node.attributes.get(LINE) or "", "")


def marks_of(attrs: Mapping[str, str | None]) -> int:
    """Return the bits `Role.NOFOLLOW` and `Role.ACTION` for a link with these attributes."""
    is_nofollow = "nofollow" in (attrs.get("rel") or "").lower().replace(",", " ").split()
    return (Role.NOFOLLOW if is_nofollow else 0) | (Role.ACTION if _is_action(attrs) else 0)


def merged_roles(first: int, second: int) -> int:
    """Return the roles of two links to one target. A mark stays only if neither link is plain."""
    marks = first & second & Role.MARKS
    if not marks and first & Role.MARKS and second & Role.MARKS:
        marks = Role.ACTION if (first | second) & Role.ACTION else Role.CONTROL
    return (first | second) & ~Role.MARKS | marks


def _is_action(attrs: Mapping[str, str | None]) -> bool:
    for name, value in attrs.items():
        if name in _ACTIONS and value != "false":
            return True
        if name in _METHODS and (value or "").strip().lower() not in ("", "get"):
            return True
    return bool(_CONFIRMS.search(attrs.get("onclick") or ""))
