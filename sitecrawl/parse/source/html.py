"""The places of the addresses in HTML: in a file, in a Jinja, Go or Liquid template, or within Markdown.

Unlike the page reader, this takes a link attribute on any element, since a template or a component
decides only later what becomes of it.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.attributes import is_address, refresh_url, srcset_spans
from sitecrawl.parse.page.link_attributes import LAZY_ATTRIBUTES, LINK_ATTRIBUTES, SRCSETS
from sitecrawl.parse.page.previews import preview_name
from sitecrawl.parse.source.css import css_occurrences
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.parse.source.spans import Lines, blank, last_group

_TEMPLATE_COMMENT = lazy_regex(
    r"\{#\s.{0,5000}?#\}|\{#-.{0,5000}?#\}|\{\{-?\s*/\*.{0,5000}?\*/\s*-?\}\}"
    r"|\{%-?\s*comment\b.{0,5000}?endcomment\s*-?%\}",
    re.DOTALL,
)
_EXPRESSION = lazy_regex(r"\{\{[^{}]*+\}\}")
_STATEMENT = lazy_regex(r"\{%[^{}]*+\}")
_MARKUP = lazy_regex(
    r"""<!--(?:-?>|.*?(?:-->|\Z))|<([a-z][^\s/<>]*+)((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+)>?""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = lazy_regex(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_LINK_TEXT = lazy_regex(r"([^<{]*+)</a\s*>", re.IGNORECASE)
# A reference without its semicolon, as in `?a=1&copy=2`, is plain text in an attribute.
_REFERENCE = lazy_regex(r"&#?\w+;")
# No crawl follows the last two, but they should move with the page that they name.
_URL_ATTRIBUTES = LAZY_ATTRIBUTES.union(*LINK_ATTRIBUTES.values(), ("action", "cite"))
_METHOD_OTHER_THAN_GET = r"""method\s*+=\s*+(?!["']?get["'\s>])"""
_FORM_POSTS = lazy_regex(_METHOD_OTHER_THAN_GET, re.IGNORECASE)
_BUTTON_POSTS = lazy_regex(f"form{_METHOD_OTHER_THAN_GET}", re.IGNORECASE)
_RAW_TEXT_ENDS = {name: lazy_regex(f"</{name}", re.IGNORECASE) for name in ("script", "style", "textarea", "title")}


class HtmlPlace(NamedTuple):
    start: int
    end: int
    element: str
    attribute: str
    """Empty in the text of a `<style>`."""
    label: str = ""

    @property
    def syntax(self) -> Syntax:
        return Syntax.CSS if self.attribute in ("", "style") else Syntax.HTML

    def href_in(self, text: str) -> str:
        return _REFERENCE.sub(lambda reference: unescape(reference[0]), text[self.start : self.end])


def html_occurrences(text: str) -> list[Occurrence]:
    """Return the addresses in a file's attributes and styles. A template's `{{ ... }}` stays in `href` as written."""
    lines = Lines(text)
    # An expression may hold quotes and spaces, which would end the attribute around it.
    masked = _TEMPLATE_COMMENT.sub(lambda comment: blank(comment[0]), text)
    masked = _EXPRESSION.sub(lambda expression: "{" * len(expression[0]), masked)
    masked = _STATEMENT.sub(lambda statement: blank(statement[0]), masked)
    return [
        Occurrence(place.href_in(text), place.start, place.end, lines.at(place.start), place.syntax, place.label)
        for place in html_places(masked)
    ]


def html_places(text: str, is_whole_page: bool = True) -> Iterator[HtmlPlace]:
    """Yield the place of each address, in order.

    The action of a form that may post is left out: what a crawl learns with GET says nothing about it.
    """
    # A button may belong to any form of its page.
    any_form_may_post = not is_whole_page or _BUTTON_POSTS.search(text)
    position = 0
    while tag := _MARKUP.search(text, position):
        position, element = tag.end(), (tag[1] or "").lower()
        if element in ("", "base"):
            continue
        link_text = _LINK_TEXT.match(text, position) if element == "a" else None
        label = " ".join(unescape(link_text[1]).split()) if link_text else ""
        written = (each for each in _ATTRIBUTE.finditer(text, *tag.span(2)) if each.lastindex != 1)
        values = [(each[1].lower(), *last_group(each)) for each in written]
        attrs = {name: text[start:end] for name, start, end in values}
        for name, offset, limit in values:
            if name == "action" and (any_form_may_post or _FORM_POSTS.search(tag[0])):
                continue
            value = text[offset:limit]
            spans = _spans_in_meta(value, attrs) if (element, name) == ("meta", "content") else _spans_in(name, value)
            yield from (HtmlPlace(offset + start, offset + end, element, name, label) for start, end in spans)
        if element in _RAW_TEXT_ENDS:
            closing = _RAW_TEXT_ENDS[element].search(text, position)
            position = closing.start() if closing else len(text)
            for url in css_occurrences(text[tag.end() : position]) if element == "style" else ():
                yield HtmlPlace(tag.end() + url.start, tag.end() + url.end, element, "")


def _spans_in(attribute: str, value: str) -> list[tuple[int, int]]:
    if attribute == "style":
        return [(url.start, url.end) for url in css_occurrences(value)]
    if attribute in SRCSETS or attribute.endswith("srcset"):
        return list(srcset_spans(value))
    # No standard says what a lazy loader's attribute holds.
    is_other_data = attribute in LAZY_ATTRIBUTES and not (is_address(value) or "{" in value)
    return _span_of(value, value) if attribute in _URL_ATTRIBUTES and not is_other_data else []


def _spans_in_meta(content: str, attrs: dict[str, str]) -> list[tuple[int, int]]:
    if attrs.get("http-equiv", "").lower() == "refresh":
        return _span_of(refresh_url(content) or "", content)
    is_url = content.startswith(("http://", "https://", "/")) or preview_name(attrs)
    return _span_of(content, content) if is_url else []


def _span_of(address: str, value: str) -> list[tuple[int, int]]:
    """The span of an address that ends a value, without the space around it. A blank one has none."""
    address = address.strip()
    start = value.rindex(address)
    return [(start, start + len(address))] if address else []
