"""The addresses in a Markdown text, as GitHub reads it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from html import escape, unescape
from typing import TYPE_CHECKING, NamedTuple

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.source.html import html_places
from sitecrawl.parse.source.ignores import Ignores
from sitecrawl.parse.source.mdx import GAP, MdxText
from sitecrawl.parse.source.occurrence import Occurrence, Syntax

if TYPE_CHECKING:
    from markdown_it.token import Token

_DEFINITION = "definition"
# YAML must open with a key or a comment, since a text may also begin with a rule, which is `---` too.
_FRONT_MATTER = lazy_regex(
    r"\s*+(?:---[ \t]*\n(?=\s*+(?:#|---|[\w\"'][^\n:]*:(?!//))).*?^(?:---|\.\.\.)|\+\+\+[ \t]*\n.*?^\+\+\+)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_LINE_PIECE = lazy_regex(r"\S(?:[^\n]*\S)?")
_CELL_PIECE = lazy_regex(r"[^|]+")
# What GitHub keeps of raw HTML. A site's generator keeps all of it.
_SHOWN_ATTRIBUTES = ("href", "src", "srcset", "poster")
_STRIPPED_ELEMENTS = ("script", "style", "textarea")
_CODE_TAG = lazy_regex(r"<(/?)(?:code|kbd|pre|samp|tt)[\s>]", re.IGNORECASE)
_WORD = lazy_regex(r"[^\W\d_]{2}|`|[^\W\x00-\u2e7f]")  # from there on, one character can be a word
_NO_NAME = lazy_regex(r"""[\^"']|\S*(?:a-[fz]|A-[FZ]|[01]-9)(?![a-z]{2})""")
_OPEN_FORMULA, _FORMULA_END = lazy_regex(r"(?<![^\s(])\$(?:\$|(?![\s\d]))[^$]*\Z"), lazy_regex(r"[^$]*\$(?!\w)")
_LONGEST_FORMULA = 300


class MarkdownLink(NamedTuple):
    kind: str
    """The HTML element that it becomes, or `_DEFINITION`."""
    occurrence: Occurrence
    """For a link that refers to a definition, the place is the definition's."""
    is_reference: bool = False
    is_shown: bool = True
    """Whether it is a link on GitHub. A definition is none, and one that no link uses often serves as a comment."""
    used_at: int | None = None
    """Where its text begins, if it is written in brackets."""

    def why_ignored(self, ignores: Ignores) -> str:
        """A comment may stand before the link or before its definition."""
        return ignores.why(self.occurrence.start) or ("" if self.used_at is None else ignores.why(self.used_at))


def markdown_occurrences(text: str, is_mdx: bool = False) -> list[Occurrence]:
    """Return each address that is written in `text`, in order, but none in code, comments or front matter."""
    links = list(MarkdownText(text, is_mdx).links())
    used = {link.occurrence.start for link in links if link.kind != _DEFINITION}
    occurrences = (link.occurrence for link in links if not link.is_reference)
    written = (each if each.start in used else each._replace(is_unused=True) for each in occurrences)
    return sorted(written, key=lambda occurrence: occurrence.start)


class _Block(NamedTuple):
    """Leads from a block's content, which lacks indents and the marks of quotes and lists, to the whole text."""

    in_content: list[int]
    in_text: list[int]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._place(start), self._place(end - 1) + 1

    def _place(self, offset: int) -> int:
        piece = max(0, bisect_right(self.in_content, offset) - 1)
        return self.in_text[piece] + offset - self.in_content[piece]


class MarkdownText:
    def __init__(self, text: str, is_mdx: bool = False, dialect: str = "", anchors_only: bool = False) -> None:
        """With `anchors_only`, only `html(plain_prose=True)` is complete."""
        from sitecrawl.parse.commonmark import parser

        # The parser gets the text without these characters. Each is noted by the offset of what follows it.
        dropped = [match.start() for match in re.finditer("\\A\ufeff|\r(?=\n)", text)]
        self._dropped = [offset - count for count, offset in enumerate(dropped)]
        text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff")).replace("\0", "\ufffd")
        front_matter = _FRONT_MATTER.match(text)
        if front_matter:
            text = re.sub(".", " ", front_matter[0]) + text[front_matter.end() :]
        self._written = text
        self._mdx = MdxText(text) if is_mdx else None
        self._text = self._mdx.markdown if self._mdx else text
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
        self.tokens = parser(is_mdx, dialect).parse(self._text, {"anchors_only": anchors_only})

    def html(self, plain_prose: bool = False) -> str:
        """Return the text as HTML, to be searched for anchors. It is not safe to show.

        With `plain_prose`, what can hold no anchor stays as it was written, less its links.
        """
        from sitecrawl.parse.commonmark import parser, with_plain_prose

        tokens = with_plain_prose(self.tokens) if plain_prose else self.tokens
        html = str(parser().renderer.render(tokens, parser().options, {})).replace(GAP, "")
        return html + "".join(f'<a id="{escape(name)}"></a>' for name in (self._mdx.ids() if self._mdx else ()))

    def links(self) -> Iterator[MarkdownLink]:
        """Yield the definitions, then the links and images in the order of the text, then those in MDX's props."""
        defined: dict[str, Occurrence] = {}
        for token in self.tokens:
            if token.type == "definition" and token.meta["url"]:
                occurrence = self._occurrence(token.meta["url"], token.meta["span"], Syntax.MARKDOWN)
                defined.setdefault(token.meta["id"], occurrence)
                yield MarkdownLink(_DEFINITION, occurrence, is_shown=False)
        for token, block in self._blocks():
            if token.type == "html_block":
                yield from self._html_links(token.content, 0, block)
            else:
                yield from self._inline_links(token, block, defined)
        for kind, start, end in self._mdx.addresses() if self._mdx else ():
            yield MarkdownLink(kind, self._occurrence(unescape(self._written[start:end]), (start, end), Syntax.HTML))

    def undefined_references(self) -> Iterator[tuple[int, str]]:
        """Yield the line and the text of each `[text][label]` that seems meant as a link, but has no definition."""
        for inline, block in self._blocks():
            is_code = False
            for token in inline.children or ():
                if token.type == "html_inline" and (tag := _CODE_TAG.match(token.content)):
                    is_code = not tag[1]
                elif token.type == "undefined_reference" and not is_code and _reads_as_link(token, inline.content):
                    start, end = token.meta["span"]
                    yield bisect_right(self._line_starts, block.span(start, end)[0]), inline.content[start:end]

    def _blocks(self) -> Iterator[tuple["Token", _Block]]:
        next_cell = None
        for token in self.tokens:
            if token.type in ("tr_open", "tr_close"):
                next_cell = self._line_starts[token.map[0]] if token.map else None
            if token.type not in ("inline", "html_block") or not (token.map and token.content):
                continue
            if next_cell is None:
                block = self._locate_lines(token.content, token.map[0])
            else:
                block, next_cell = self._locate_cell(token.content, next_cell, token.map[0])
            if block.in_text and -1 not in block.in_text:
                yield token, block

    def _locate_lines(self, content: str, line: int) -> _Block:
        """Each line of the content is the end of a line of the text."""
        block, counted = _Block([], []), 0
        for piece in _LINE_PIECE.finditer(content):
            line += content.count("\n", counted, piece.start())
            counted = piece.end()
            block.in_content.append(piece.start())
            block.in_text.append(self._text.rfind(piece[0], self._line_starts[line], self._line_starts[line + 1]))
        return block

    def _locate_cell(self, content: str, position: int, line: int) -> tuple[_Block, int]:
        """Also returns where the cell ends. Its content has lost the backslash before each `|`."""
        block = _Block([], [])
        for piece in _CELL_PIECE.finditer(content):
            found = self._text.find(piece[0], position, self._line_starts[line + 1])
            block.in_content.append(piece.start())
            block.in_text.append(found)
            position = max(position, found + len(piece[0]))
        return block, position

    def _inline_links(self, inline: "Token", block: _Block, defined: dict[str, Occurrence]) -> Iterator[MarkdownLink]:
        children = inline.children or []
        for index, token in enumerate(children):
            if token.type == "html_inline":
                start, end = token.meta["span"]
                yield from self._html_links(inline.content[start - 1 : end + 1], start - 1, block)
                continue
            href = str(token.attrs.get("href") or token.attrs.get("src") or "")
            if not href:
                continue
            text = _text_of(children, index)
            start = token.meta.get("start")
            used_at = None if start is None else self._occurrence("", block.span(start, start + 1), Syntax.BARE).start
            if token.meta.get("label") in defined:
                definition = defined[token.meta["label"]]._replace(text=text)
                yield MarkdownLink(token.tag, definition, is_reference=True, used_at=used_at)
            elif "span" in token.meta:
                syntax = Syntax.BARE if token.info == "auto" else Syntax.MARKDOWN
                occurrence = self._occurrence(href, block.span(*token.meta["span"]), syntax, text)
                yield MarkdownLink(token.tag, occurrence, used_at=used_at)

    def _html_links(self, html: str, offset: int, block: _Block) -> Iterator[MarkdownLink]:
        """`offset` is where `html` begins in the block's content."""
        for place in html_places(html, is_whole_page=False):
            span = block.span(offset + place.start, offset + place.end)
            occurrence = self._occurrence(place.href_in(html), span, place.syntax)
            is_shown = place.attribute in _SHOWN_ATTRIBUTES and place.element not in _STRIPPED_ELEMENTS
            yield MarkdownLink(place.element, occurrence, is_shown=is_shown)

    def _occurrence(self, href: str, span: tuple[int, int], syntax: Syntax, text: str = "") -> Occurrence:
        start, end = span
        line = bisect_right(self._line_starts, start)
        start += bisect_right(self._dropped, start)
        end += bisect_left(self._dropped, end)
        return Occurrence(href, start, end, line, syntax, text)


def _reads_as_link(reference: "Token", paragraph: str) -> bool:
    """Brackets also hold citations (`[1][2]`), patterns (`[a-z][0-9]`), footnotes and formulas."""
    text, label = reference.meta["text"], reference.meta["label"]
    start, end = reference.meta["span"]
    before, after = paragraph[max(0, start - _LONGEST_FORMULA) : start], paragraph[end : end + _LONGEST_FORMULA]
    is_formula = _OPEN_FORMULA.search(before) and _FORMULA_END.match(after)
    return bool(_WORD.search(text)) and not (is_formula or _NO_NAME.match(text) or _NO_NAME.match(label))


def _text_of(tokens: Sequence["Token"], index: int) -> str:
    """The text of the link or image at `index`."""
    if tokens[index].type == "image":
        return " ".join(tokens[index].content.split())
    if tokens[index].type == "email":
        return ""
    words = []
    for position in range(index + 1, len(tokens)):
        token = tokens[position]
        if token.type == "link_close":
            break
        if token.type != "html_inline":
            words.append(" " if token.type.endswith("break") else token.content)
    return " ".join("".join(words).split())
