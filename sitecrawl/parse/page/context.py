"""What the markup around an element says of it, in any language."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_INLINE = frozenset(
    """
    abbr b bdi bdo big cite code del dfn em font i ins kbd mark q s samp small span strong sub sup tt u var
    """.split()  # noqa: SIM905
)
_HAS_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_\x00-\u2e7f]").search  # from U+2E80 on, one character is a word
_WRITTEN = _INLINE | {"p", "li", "ul", "ol", "dd", "dl", "td", "tr", "tbody", "table", "blockquote"}
_GOES_ON = re.compile(r"\s*(?:[.,;:!?\u3001\u3002\uff0c]|[^\W\d_])").match
_NEAREST = 6
_MOST_PARTS = 80


def in_running_text(node: LexborNode) -> bool:
    """Return whether words stand beside the element on its line, as they do in a sentence.

    The words of other links and of buttons do not count, so a row of links with bars between them is no text.
    """
    for _ in range(_NEAREST):
        if any(_HAS_WORD(text) for step in ("prev", "next") for text in _texts_beside(node, step)):
            return True
        if not node.parent or node.parent.tag not in _INLINE:
            break
        node = node.parent
    return False


def _texts_beside(node: LexborNode, step: str) -> Iterator[str]:
    """Yield the nearest texts on one side of a node, up to the end of its line."""
    for each in _beside(node, step):
        if each.is_text_node:
            yield each.text_content or ""
        elif each.tag in _INLINE:
            yield "" if each.css_first("a, button") else each.text()
        elif each.tag not in ("a", "img", "-comment"):
            return


def in_sentence(node: LexborNode) -> bool:
    """Return whether it is in running text that goes on after it. A link that ends a line may be that line's action."""
    while node.parent and node.parent.tag in _INLINE and not (node.prev or node.next):
        node = node.parent
    return any(map(_GOES_ON, _texts_beside(node, "next"))) and in_running_text(node)


def in_document(node: LexborNode) -> bool:
    """Return whether it is in an unstyled paragraph, list or table among headings and paragraphs, as Markdown makes."""
    block = node
    for parent in ancestors(node):
        if parent.tag not in _WRITTEN or "class" in block.attributes:
            break
        block = parent
    if block is node or "class" in block.attributes:
        return False
    return any(each.tag in HEADINGS or each.tag == "p" for step in ("prev", "next") for each in _beside(block, step))


def ancestors(node: LexborNode, most: int = _NEAREST) -> Iterator[LexborNode]:
    """Yield the nearest elements that hold a node, short of those that hold a whole page."""
    for _ in range(most):
        parent = node.parent
        if parent is None or parent.tag in ("main", "body", "html"):
            return
        node = parent
        yield node


def parts_of(node: LexborNode) -> Iterator[LexborNode]:
    """Yield a node and the first of those in it, texts too. What has more is no row or card."""
    return iter([node]) if node.is_text_node else islice(node.traverse(include_text=True), _MOST_PARTS)


def words_around(node: LexborNode, row: LexborNode, step: str) -> bool:
    """Return whether a row has words on one side of a node, "prev" or "next", apart from links and buttons."""
    for holder in (node, *ancestors(node)):
        if holder.mem_id == row.mem_id:
            break
        if any(map(_has_plain_words, _beside(holder, step))):
            return True
    return False


def _has_plain_words(node: LexborNode) -> bool:
    texts = (part for part in parts_of(node) if part.is_text_node and _HAS_WORD(part.text_content or ""))
    return any(all(each.tag not in ("a", "button") for each in ancestors(text, 3)) for text in texts)


def _beside(node: LexborNode, step: str) -> Iterator[LexborNode]:
    """Yield the nearest siblings on one side, texts too."""
    for _ in range(_NEAREST):
        if (node := getattr(node, step)) is None:
            return
        yield node


def row_of(node: LexborNode) -> LexborNode:
    """Return the table row that holds a node, or else the nearest element that has more to say, or else the node."""
    holders = list(ancestors(node))
    rows = (each for each in holders if each.tag == "tr")
    worded = (each for each in holders[:3] if each.tag == "li" or has_words_beside(node, each))
    return next(rows, None) or next(worded, None) or node


def list_of(node: LexborNode) -> LexborNode | None:
    """Return the list that a node is an item of, or else its parent."""
    return next((each for each in ancestors(node, 2) if each.tag != "li"), None)


def title_of_card(card: LexborNode) -> LexborNode | None:
    """Return the first heading in an element, other than the page's own."""
    titles = (part for part in parts_of(card) if part.is_element_node and part.tag not in ("h1", "a"))
    return next((each for each in titles if each.tag in HEADINGS or "title" in (each.attrs.get("class") or "")), None)


def has_words_beside(node: LexborNode, row: LexborNode) -> bool:
    return words_around(node, row, "prev") or words_around(node, row, "next")
