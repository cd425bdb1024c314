"""Takes the JavaScript out of MDX, which leaves Markdown, and finds the addresses in its components' props.

What is taken out is overwritten, so that places stay exact. Text that is not valid MDX stays text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.attributes import srcset_spans
from sitecrawl.parse.source.spans import blank, last_group

GAP = "\x1f"
"""Overwrites a tag or an expression. It ends an address, as a space does, but makes no hyphen in an anchor."""

_MARKUP = lazy_regex(
    r"""
      (?P<fence> ^ (?: [ \t>] | [-*+][ ] | \d+[.)][ ] )*+ (?P<marks> `{3,}+(?![^\n]*`) | ~{3,}+ )
        .*? (?: ^[ \t>]*+ (?P=marks) [`~]*+ [ \t]*+ $ | \Z ) )
    | (?P<module> ^ (?<![^\n]\n) (?: import | export ) [ {*] )
    | (?P<comment> <!-- .*? (?: --> | \Z ) )
    | (?P<tag> < (?: /? (?P<name> [A-Za-z_$][\w$.-]*+ ) (?=[\s/>]) | /?(?=>) ) )
    | (?P<expression> \{ )
    # In the rest, a brace or an angle bracket is only text: an escape, code, a link's destination.
    | \\.
    | (?P<ticks> `++ ) (?: (?: [^`\n] | \n(?![ \t]*\n) | (?!(?P=ticks)(?!`))`++ )*+ (?P=ticks) )?
    | \] (?: \( | :[ ] ) (?: <[^<>\n]*+> | [^\s()<]*+ )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_SCRIPT = lazy_regex(
    r"""
      "(?: [^"\\\n] | \\. )*+" | (?<!\w)'(?: [^'\\\n] | \\. )*+' | `(?: [^`\\] | \\. )*+`
    | /\* .*? (?: \*/ | \Z ) | (?<![:\w]) // [^\n]*
    | (?P<open> \{ ) | (?P<close> \} ) | (?P<blank_line> \n (?=[ \t]*\n\S) )
    """,
    re.DOTALL | re.VERBOSE,
)
_PROP = lazy_regex(r"""\s*+(?:(?P<end>/?>)|(?=\{)|(?P<name>[\w$:-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(?=\{)))?)""")
_STRING = lazy_regex(r"""\{\s*+(?:"([^"\\]*+)"|'([^'\\]*+)'|`([^`\\$]*+)`)\s*+\}""")
_ONLY_GAPS = lazy_regex(rf"^[ \t>]*+{GAP}[{GAP} \t]*+$", re.MULTILINE)
# A component gives its props any meaning, so beyond HTML's own names the value must look like an address too.
_ADDRESS_PROP = lazy_regex(r"(?P<link>^to|href|link|url)$|(src|image|img|icon|logo|poster)$", re.IGNORECASE)
_LOOKS_LIKE_ADDRESS = lazy_regex(r"(https?://|\.{0,2}/)\S*|[\w/-]+\.(mdx?|html|pdf|png|jpe?g|gif|svg|webp)(#\S*)?")
# Each brace that never closes costs a search to the end of the text.
_MOST_UNCLOSED = 20


class Prop(NamedTuple):
    """A prop whose value, from `start` to `end`, is a plain string."""

    element: str
    name: str
    start: int
    end: int


class MdxText:
    def __init__(self, text: str) -> None:
        self._text = text
        self._unclosed = 0
        self._props: list[Prop] = []
        self.markdown = _ONLY_GAPS.sub(lambda line: line[0].replace(GAP, " "), "".join(self._pieces()))

    def addresses(self) -> Iterator[tuple[str, int, int]]:
        """Yield the span of each address in a prop, after the HTML element that it stands for."""
        for element, name, start, end in self._props:
            value, named = self._text[start:end], _ADDRESS_PROP.search(name)
            is_component = not element.islower() or "." in element
            if name.lower() == "srcset":
                yield from (("img", start + first, start + last) for first, last in srcset_spans(value))
            elif named and value.strip() and (name in ("href", "src") or _LOOKS_LIKE_ADDRESS.fullmatch(value)):
                yield ("a" if named["link"] else "img") if is_component else element, start, end

    def ids(self) -> Iterator[str]:
        """Yield the anchors that tags declare."""
        for element, name, start, end in self._props:
            if name == "id" or (element, name) == ("a", "name"):
                yield self._text[start:end]

    def _pieces(self) -> Iterator[str]:
        text, kept_from, position = self._text, 0, 0
        while found := _MARKUP.search(text, position):
            end = self._end_of(found)
            position = end or found.end()
            if end:
                yield text[kept_from : found.start()]
                yield blank(text[found.start() : end]).replace(" ", GAP)
                kept_from = end
        yield text[kept_from:]

    def _end_of(self, found: re.Match[str]) -> int | None:
        """Return where that which begins here ends, or None if it is Markdown."""
        match found.lastgroup:
            case "fence" | "comment":
                return found.end()
            case "module":
                return self._end_of_module(found.start())
            case "expression":
                return self._end_of_expression(found.start())
            case "tag":
                return self._end_of_tag(found["name"] or "", found.end())
        return None

    def _end_of_module(self, position: int) -> int:
        """Imports and exports go on to a blank line outside of braces, after which nothing is indented."""
        while (token := _SCRIPT.search(self._text, position)) and not token["blank_line"]:
            position = (token["open"] and self._end_of_expression(token.start())) or token.end()
        return token.start() if token else len(self._text)

    def _end_of_expression(self, start: int) -> int | None:
        if self._unclosed > _MOST_UNCLOSED:
            return None
        depth = 0
        for token in _SCRIPT.finditer(self._text, start):
            depth += bool(token["open"]) - bool(token["close"])
            if not depth:
                return token.end()
        self._unclosed += 1
        return None

    def _end_of_tag(self, element: str, position: int) -> int | None:
        """Also notes the props of a tag that is whole."""
        props: list[Prop] = []
        while prop := _PROP.match(self._text, position):
            if prop["end"]:
                self._props += props
                return prop.end()
            position, string = prop.end(), None if prop.lastgroup else prop
            if self._text.startswith("{", position):
                string = _STRING.match(self._text, position)
                position = self._end_of_expression(position) or len(self._text)
            if prop["name"] and string:
                props.append(Prop(element, prop["name"], *last_group(string)))
        return None
