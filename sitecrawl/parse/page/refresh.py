"""Which of a page's refreshes a browser follows."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.attributes import refresh_url
from sitecrawl.parse.page.markup import unmarked

_SECONDS = lazy_regex(r"\s*(\d+)", re.ASCII)
# A longer wait is a page's way to end a session, or to show the next slide.
_LONGEST_WAIT_OF_A_MOVE = 30


class Refresh(NamedTuple):
    seconds: float
    href: str
    """Empty if the page only loads itself again."""
    node: LexborNode | None
    """None for the header."""

    @property
    def forwards(self) -> bool:
        """Whether the page is there only to send its visitors on."""
        return bool(self.href) and self.seconds <= _LONGEST_WAIT_OF_A_MOVE


def read_refresh(content: str, node: LexborNode | None = None) -> Refresh | None:
    """Return None if a browser would ignore it."""
    href, seconds = refresh_url(content), _SECONDS.match(content)
    if href is None or href.lstrip().lower().startswith("javascript:"):
        return None
    return Refresh(float(seconds[1]) if seconds else 0, href, node)


def due_first(tree: LexborHTMLParser, header: str = "") -> Refresh | None:
    """Return the refresh with the shortest wait, and the last of equals, as Chromium does.

    The HTML standard would take the first, whatever its wait.
    """
    metas = tree.css("meta[http-equiv=refresh i]:not(noscript > *)")
    written = [read_refresh(unmarked(meta.attributes.get("content") or ""), meta) for meta in metas]
    refreshes = filter(None, [*reversed(written), read_refresh(header)])
    return min(refreshes, key=lambda refresh: refresh.seconds, default=None)
