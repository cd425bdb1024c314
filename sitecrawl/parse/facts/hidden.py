"""What a page's markup hides from the eye or from a screen reader. Style sheets are not consulted."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from sitecrawl.core.system.lazy_regex import lazy_regex

_MOST_ANCESTORS = 50
_HIDING_STYLE = lazy_regex(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_NEVER_SPOKEN = ("script", "style", "noscript", "desc")


def hides_from_sight(node: LexborNode) -> bool:
    """Whether an element's own attributes hide it, in a way that neither a tab nor the browser's search undoes."""
    attrs = node.attributes
    # Some sites hide the body until a script has run.
    if attrs.get("role") == "tabpanel" or node.tag == "body":
        return False
    if "hidden" in attrs and attrs["hidden"] != "until-found":
        return True
    return bool(_HIDING_STYLE.search(attrs.get("style") or ""))


def hides_from_speech(node: LexborNode) -> bool:
    """Whether an element's own tag or attributes keep it from a screen reader."""
    return node.tag in _NEVER_SPOKEN or node.attributes.get("aria-hidden") == "true" or hides_from_sight(node)


def is_hidden(node: LexborNode) -> bool:
    """Whether an element, or one around it, is kept from a screen reader."""
    return any(map(hides_from_speech, islice(_itself_and_ancestors(node), _MOST_ANCESTORS)))


def _itself_and_ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node and node.tag != "body":
        yield node
        node = node.parent
