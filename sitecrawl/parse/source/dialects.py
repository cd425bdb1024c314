"""Markdown as MkDocs, MyST and Hugo extend it.

To CommonMark an admonition is code, and a shortcode spoils its link. Each is overwritten with
plain Markdown of the same length, so that places stay exact.
"""

import re

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.source.markdown import markdown_occurrences
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.parse.source.spans import Lines, blank, split_lines

_TAG = lazy_regex(r"\{\{[^{}\r\n]*+\}\}|\{%[^{}\r\n]*+\}(?=[#)])")
_HIGHLIGHT = lazy_regex(r"\{\{<\s*highlight\b.*?(?:/highlight\s*>\}\}|\Z)", re.DOTALL)
_INDENTING = lazy_regex(r"""^(\ufeff?[ \t]*)((?:!!!|\?\?\?\+?) +\w[^\r\n]*|===[+!]* +"[^\r\n]*|:   |\[\^[^\]\s]+\]:)""")
_FENCE = lazy_regex(r"\ufeff?[ \t]*(`{3,}(?!.*`)|~{3,}|:{3,})[ \t]*(?:\{([\w:-]+)\}[ \t]*)?(\S*)")
_PROSE_DIRECTIVES = frozenset({
    "admonition", "attention", "caution", "danger", "error", "hint", "important", "note", "seealso", "tip",
    "warning", "versionadded", "versionchanged", "deprecated", "topic", "sidebar", "margin", "dropdown", "card",
    "grid", "grid-item", "grid-item-card", "tab-set", "tab-item", "table", "list-table", "image", "figure",
})  # fmt: skip


def dialect_occurrences(text: str) -> list[Occurrence]:
    """Return a Markdown page's addresses. A template's tag stays in `href` as written."""
    lines = Lines(text)
    plain, images = _without_blocks(_HIGHLIGHT.sub(lambda code: blank(code[0]), text))
    plain = _TAG.sub(lambda tag: "x" * len(tag[0]), plain)
    found = [Occurrence(text[start:end], start, end, lines.at(start), Syntax.BARE) for start, end in images]
    for occurrence in markdown_occurrences(plain):
        written = text[occurrence.start : occurrence.end]
        found.append(occurrence._replace(href=written) if _TAG.search(written) else occurrence)
    return sorted(found, key=lambda occurrence: occurrence.start)


def _without_blocks(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Return the text with extended blocks made plain, and the spans of MyST's image addresses."""
    plain, images = [], []
    directives: list[str] = []  # the fences of the open ones
    code_fence = ""
    offset = 0
    for original in split_lines(text):
        line = original
        fence = _FENCE.match(line)
        closing = fence[1] if fence and not fence[2] and not fence[3] else ""
        if code_fence:
            if closing.startswith(code_fence):
                code_fence = ""
            line = line if not code_fence.startswith(":") else blank(line)
        elif directives and closing.startswith(directives[-1]):
            directives.pop()
            line = blank(line)
        elif fence and fence[2] in _PROSE_DIRECTIVES:
            directives.append(fence[1])
            if fence[2] in ("image", "figure") and fence[3]:
                images.append((offset + fence.start(3), offset + fence.end(3)))
            line = blank(line)
        elif fence and (fence[2] or not fence[1].startswith(":")):
            code_fence = fence[1]
        else:
            # A list item also holds what is indented by four spaces below it.
            line = _INDENTING.sub(lambda start: start[1] + "-   ".ljust(len(start[2]), "x"), line)
        plain.append(line)
        offset += len(original)
    return "".join(plain), images
