"""How text from a tree is kept as the value of a fact."""

from selectolax.lexbor import LexborNode

from sitecrawl.parse.page.text import tidy

LONGEST_VALUE = 2000
WIDEST_TITLE = 70
_CODE = ("script", "style")
_BEGINS_A_LINE = {"br", "p", "div", "li", "dt", "dd", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"}


def one_line(text: str | None) -> str:
    """Return text as it is stored: on one line and without passwords. Past `LONGEST_VALUE` it ends in dots."""
    text = tidy(text or "", LONGEST_VALUE + 1)
    return text if len(text) <= LONGEST_VALUE else f"{text[: LONGEST_VALUE - 3]}..."


def text_of(element: LexborNode) -> str:
    """Return an element's text, without that of the scripts and styles within it."""
    if element.tag in _CODE:
        return element.text()
    parts = []
    for node in element.traverse(include_text=True):
        if node.tag in _BEGINS_A_LINE:
            parts.append(" ")
        elif node.is_text_node and node.parent and node.parent.tag not in _CODE:
            parts.append(node.text_content or "")
    return "".join(parts)
