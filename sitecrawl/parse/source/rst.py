"""The addresses in reStructuredText. docutils keeps no columns, and does not know Sphinx's directives."""

import re

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.source.html import html_occurrences
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.parse.source.spans import Lines, blank, last_group, split_lines

_BULLETS = r"(?:(?:[-*+]|\d+\.|#\.)[ \t]+)*"
_MARGIN = lazy_regex(rf"\ufeff?[ \t]*{_BULLETS}")
_DIRECTIVE = lazy_regex(r"\.\.\s+(?:\|[^|]+\|\s+)?([\w:.+-]+?) ?::(?:\s+(.*)|$)")
_COMMENT = lazy_regex(r"\.\.(?:$|\s+(?![\s_\[|]))")
_CODE_DIRECTIVES = frozenset({
    "code", "code-block", "sourcecode", "literalinclude", "doctest", "testcode", "testoutput", "testsetup",
    "testcleanup", "math", "graphviz", "mermaid", "ipython", "productionlist", "raw",
})  # fmt: skip
_INLINE = lazy_regex(
    r"""``(?=\S)(?:[^`\r\n]|`(?!`)|\r?\n(?![ \t]*\r?\n)){1,2000}+``
      | (?<![\w`])`(?P<label>[^`<]*+)<(?P<embedded>[^`<>]++)>`__?
      | (?<![\w`])`(?=\S)[^`]{1,500}+`
      | ^[ \t\ufeff]*+(?:\.\.[ ]+_(?:`[^`\n]++`|(?:[^:\\\n]|\\.)++):|__(?=[ ]))
            [ \t]*+(?:\r?\n[ \t]++)?(?P<target>[^\s`]++)(?=[ \t]*\r?$)
      | (?:\.\.[ ]+(?:\|[^|\n]++\|[ ]+)?(?:image|figure)::|^[ \t]++:target:)\s++(?P<argument>[^\s`]++)
      | \b(?P<bare>https?://[^\s<>`"]++)""",
    re.MULTILINE | re.VERBOSE,
)


def rst_occurrences(text: str) -> list[Occurrence]:
    """Return links, targets, images and bare URLs, outside code, literals and comments."""
    prose, raw_html = _split_blocks(text)
    lines = Lines(text)
    found = html_occurrences(raw_html)
    for match in _INLINE.finditer(prose):
        if not match.lastgroup:
            continue
        start, end = last_group(match)
        written = text[start:end]
        if match["bare"]:
            written = _without_punctuation(written)
        elif written.endswith("_") and not written.endswith("\\_") and "/" not in written:
            continue  # the name of another target
        href = re.sub(r"\\(.)|\s+", lambda part: part[1] or "", written)
        syntax = Syntax.BARE if match["bare"] else Syntax.RST
        label = " ".join((match["label"] or "").split())
        found.append(Occurrence(href, start, start + len(written), lines.at(start), syntax, label))
    return sorted(found, key=lambda occurrence: occurrence.start)


def _without_punctuation(url: str) -> str:
    """docutils leaves these to the sentence, even a bracket that the address opened."""
    return url.rstrip(".,;:!?)]}'*")


def _split_blocks(text: str) -> tuple[str, str]:
    """Return the text twice: with all but its prose blanked, and with all but its raw HTML blanked."""
    prose, raw_html = [], []
    block_indent: int | None = None  # lines that are indented further are not prose
    literal_indent: int | None = None  # a paragraph ended in `::`, which counts if a blank line follows
    is_html = in_doctest = False
    for line in split_lines(text):
        content = line.lstrip("\ufeff").strip()
        indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if not content:
            in_doctest = False
            if literal_indent is not None:
                block_indent, is_html, literal_indent = literal_indent, False, None
        elif block_indent is not None and indent <= block_indent:
            block_indent = None
        in_block = block_indent is not None
        is_hidden = in_block
        if content and not in_block:
            margin = _MARGIN.match(line)
            bullets = margin[0] if margin else ""
            content, indent = line[len(bullets) :].strip(), len(bullets.lstrip("\ufeff").expandtabs())
            directive = _DIRECTIVE.match(content)
            is_code = directive[1].lower() in _CODE_DIRECTIVES if directive else _COMMENT.match(content)
            if is_code:
                block_indent = indent
                is_html = bool(directive and directive[1] == "raw" and "html" in (directive[2] or ""))
            literal_indent = indent if content.endswith("::") and not directive else None
            in_doctest = in_doctest or content.startswith(">>> ")
            is_hidden = bool(is_code) or in_doctest
        prose.append(blank(line) if is_hidden else line)
        raw_html.append(line if in_block and is_html else blank(line))
    return "".join(prose), "".join(raw_html)
