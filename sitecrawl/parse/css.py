"""The URLs in CSS."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2
import webencodings
from tinycss2.bytes import decode_stylesheet_bytes

from sitecrawl.core.records import Document
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.collector import Collector, at_line
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.media import charset_label
from sitecrawl.parse.page.markup import name_unless_utf8

_MAY_HOLD_URL = re.compile(r"url\(|@import|image-set\(|\\", re.IGNORECASE).search
# The text up to the next ; { or } that is not in a comment, a string or a url().
_STATEMENT = lazy_regex(
    r"""(?: [^;{}"'/\\u]++
          | /\*.*?(?:\*/|\Z)
          | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
          | url\(\s*+(?!["'])(?:[^)\\]++|\\.)*+
          | \\.? | [/u]
    )++""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_LINE_END = lazy_regex(r"\r\n|[\r\n\f]")
_SURROGATE = lazy_regex("[\ud800-\udfff]")
_URL_FUNCTIONS = ("url", "image-set", "-webkit-image-set")
_RULES_THAT_ONLY_NAME_URLS = ("namespace", "supports", "document", "-moz-document")


def read(source: ParseInput, body: bytes) -> Document:
    """Return the links of a style sheet."""
    if source.is_truncated:
        # CSS takes an unfinished `url(` as whole, which would be a broken link that nobody wrote.
        body = body[: max(body.rfind(b";"), body.rfind(b"}")) + 1]
    inherited = webencodings.lookup(source.referrer_encoding)
    css, encoding = decode_stylesheet_bytes(body, charset_label(source.content_type) or None, inherited)
    collector = Collector(source.url, source.resolver(source.url))
    for href, line in css_urls(css.replace("\r\n", "\n").replace("\r", "\n")):
        collector.add_resource(href, "css", at_line(line))
    return Document(collector.links, encoding=name_unless_utf8(encoding))


def css_urls(css: str) -> Iterator[tuple[str, int]]:
    """Yield each URL that a browser might load, with its line."""
    line, counted_to = 1, 0
    for url, offset in css_urls_at(css):
        line += css.count("\n", counted_to, offset)
        counted_to = offset
        yield url, line


def css_urls_at(css: str) -> Iterator[tuple[str, int]]:
    """Like `css_urls`, with the offset of the `url(` or the quote before each."""
    if not _MAY_HOLD_URL(css):
        return
    # tinycss2 is slow and takes 100 times a sheet's size in memory, so it gets only the parts that matter.
    for part in _STATEMENT.finditer(css):
        if _MAY_HOLD_URL(css, *part.span()):
            line_starts = [0, *(end.end() for end in _LINE_END.finditer(part[0]))]
            for token in _url_tokens(part[0]):
                offset = part.start() + line_starts[token.source_line - 1] + token.source_column - 1
                yield _SURROGATE.sub("\ufffd", token.value), offset


def _url_tokens(part: str) -> Iterator[Any]:
    """`part` is one declaration, selector or at-rule prelude."""
    # A stack, not recursion: nesting is the site's to choose.
    stack: list[tuple[Iterator[Any], bool]] = [(iter(tinycss2.parse_component_value_list(part, True)), False)]
    is_import = False
    while stack:
        tokens, strings_are_urls = stack[-1]
        token = next(tokens, None)
        if token is None:
            stack.pop()
        elif token.type == "at-keyword":
            if token.lower_value in _RULES_THAT_ONLY_NAME_URLS:
                return
            is_import = token.lower_value == "import"
        elif token.type == "url" or (token.type == "string" and (strings_are_urls or is_import)):
            yield token
            if is_import:
                return  # what follows is a condition
        elif token.type == "function":
            stack.append((iter(token.arguments), token.lower_name in _URL_FUNCTIONS))
        elif token.type.endswith("block"):
            stack.append((iter(token.content), False))
