"""Splits a source file into its sections, so that one can be known again under another heading."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.markdown import slug
from sitecrawl.parse.source.markdown import MarkdownText

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_MOST_WORDS = 400
_WORD = lazy_regex(r"\w+")
_NOT_IN_KEY = lazy_regex(r"[\W_]+")
_CUSTOM_ID = lazy_regex(r"\s*\{(?::?\s*|/\*\s*)#([^\s}*]+)[^}]*\}\s*$")
_RST_LABEL = lazy_regex(r"^\.\. _([^:\n]+):[ \t]*$", re.MULTILINE)
_RST_TITLE = lazy_regex(r"^(\S.*)\n([-=~^\"'`#*+.:])\2{2,}[ \t]*$", re.MULTILINE)
_MARKUP = lazy_regex(r"\]\([^)]*\)|\]\[[^\]]*\]|</?[a-zA-Z][^>]*>|\{[^}]*\}\s*$")
_NAMED = lazy_regex(r"""\b(?:id|name)\s*=\s*["']?([^"'\s>]+)|\{[:/* ]*#([^\s}*]+)|^\.\. _([^:]+):""")
_REPEAT_NUMBER = lazy_regex(r"[-_]\d+$")


@dataclass(eq=False)
class Section:
    """A heading with the text under it, or an id that stands in running text."""

    title: str = ""
    level: int = 0
    repeat: int = 0
    """How many headings before it have the same title."""
    ids: list[str] = field(default_factory=list)
    """The anchors that its author gave it."""
    words: list[str] = field(default_factory=list)
    """How its text begins, with that of its subsections."""

    is_whole_page: bool = False

    @property
    def title_key(self) -> str:
        return anchor_key(self.title) + str(self.repeat or "")

    @cached_property
    def anchors(self) -> list[str]:
        """Those that it has on GitHub."""
        from_title = slug(self.title) + f"-{self.repeat}" * bool(self.repeat)
        return [from_title, *self.ids] if anchor_key(self.title) else self.ids

    def is_named(self, anchor: str) -> bool:
        """Return whether some generator may give it this anchor."""
        return anchor_key(anchor) in {self.title_key, *map(anchor_key, self.ids)} - {""}

    def is_run_together_in(self, anchor: str) -> bool:
        """Return whether the anchor joins words of the heading, which the generators' rules all keep apart."""
        words = list(filter(anchor_key, self.title.split()))
        return not self.ids and len(_NOT_IN_KEY.split(anchor)) < len(words)


def anchor_key(text: str) -> str:
    """Return what a heading and its anchor have in common, whatever made the anchor: letters and digits."""
    return _NOT_IN_KEY.sub("", text.lower())


def keys_of(anchor: str) -> set[str]:
    """Return the keys of the lines that may give this anchor, for which `usage-1` may be a second "Usage"."""
    return {anchor_key(anchor), anchor_key(_REPEAT_NUMBER.sub("", anchor))}


def keys_defined_by(lines: Iterable[str]) -> set[str]:
    """Return the keys of all anchors that these lines of a source may give. Far quicker than `sections_in`."""
    keys: set[str] = set()
    for line in lines:
        named = ("".join(groups) for groups in _NAMED.findall(line))
        keys.update(map(anchor_key, (line, html.unescape(_MARKUP.sub("", line)), *named)))
    return keys


def section_named(sections: list[Section], anchor: str) -> Section | None:
    named = [section for section in sections if section.is_named(anchor)]
    return next((section for section in named if anchor in section.anchors), named[0] if named else None)


@lru_cache(maxsize=64)
def sections_in(text: str, suffix: str) -> list[Section]:
    """Return the sections of a file in Markdown, reStructuredText or HTML, in order."""
    if suffix in (".md", ".markdown", ".mdx", ".qmd", ".mdoc"):
        text = MarkdownText(text, is_mdx=suffix == ".mdx").html()
    elif suffix in (".rst", ".rest"):
        text = _rst_as_html(text)
    page = LexborHTMLParser(text.encode(errors="replace").decode())
    page.strip_tags(["script", "style", "nav"])
    content = page.css_first("main") or page.body
    outline = _Outline()
    for node in content.traverse(include_text=True) if content else ():
        outline.add(node)
    outline.settle_ids()
    titles = [section for section in outline.sections if section.level == 1]
    if len(titles) == 1:
        titles[0].is_whole_page = titles[0] is outline.sections[0]
    return outline.sections


def _rst_as_html(text: str) -> str:
    levels: dict[str, int] = {}

    def as_heading(title: re.Match[str]) -> str:
        level = levels.setdefault(title[2], min(len(levels) + 1, 6))
        return f"<h{level}>{title[1]}</h{level}>"

    text = html.escape(text.replace("\r\n", "\n"), quote=False)
    return _RST_TITLE.sub(as_heading, _RST_LABEL.sub(r'<a id="\1"></a>', text))


class _Outline:
    """Gathers sections from a page's nodes. An id with no text between it and a heading is the heading's."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self._open: list[Section] = []
        self._titles: Counter[str] = Counter()
        self._loose_ids: list[str] = []
        self._within_heading: set[int] = set()

    def add(self, node: LexborNode) -> None:
        if node.mem_id in self._within_heading:
            return
        if node.tag in _LEVELS:
            self._begin_section(node)
        elif not node.is_text_node:
            self._loose_ids += _ids_of(node)
        elif words := _WORD.findall(node.text().lower()):
            self.settle_ids()
            self._add_words(words)

    def settle_ids(self) -> None:
        """Call when text follows the last ids, which are then not the next heading's."""
        if self._open and not self._open[-1].words:
            self._open[-1].ids += self._loose_ids
        elif self._loose_ids:
            self.sections.append(Section(ids=self._loose_ids))
        self._loose_ids = []

    def _begin_section(self, heading: LexborNode) -> None:
        within = list(heading.traverse(include_text=True))
        self._within_heading = {node.mem_id for node in within}
        title = _CUSTOM_ID.sub("", heading.text()).strip()
        ids = [*_CUSTOM_ID.findall(heading.text()), *(name for node in within for name in _ids_of(node))]
        section = Section(title, _LEVELS[heading.tag or ""], self._titles[slug(title)], ids + self._loose_ids)
        self._titles[slug(title)] += 1
        self._loose_ids = []
        self._open = [above for above in self._open if above.level < section.level]
        self._add_words(_WORD.findall(title.lower()))
        self._open.append(section)
        self.sections.append(section)

    def _add_words(self, words: list[str]) -> None:
        for section in self._open:
            section.words += words[: _MOST_WORDS - len(section.words)]


def _ids_of(node: LexborNode) -> list[str]:
    if not node.is_element_node:
        return []
    name = node.attributes.get("name") if node.tag == "a" else None
    return list(filter(None, (node.id, name)))
