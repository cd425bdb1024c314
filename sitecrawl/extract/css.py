"""The URLs in CSS."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from tinycss2.bytes import decode_stylesheet_bytes

from sitecrawl import urls
from sitecrawl.extract.collector import Collector
from sitecrawl.extract.media import charset_label
from sitecrawl.model import Document

_MAY_HOLD_URL = re.compile(r"url\(|@import|image-set\(|\\", re.IGNORECASE).search
_URL_FUNCTIONS = ("url", "image-set", "-webkit-image-set")
_RULES_THAT_ONLY_NAME_URLS = ("namespace", "supports", "document", "-moz-document")


def read_stylesheet(body: bytes, url: str, content_type: str) -> Document:
    css, _ = decode_stylesheet_bytes(body, charset_label(content_type) or None)
    collector = Collector(url, urls.Resolver(url))
    for href, line in css_urls(css):
        collector.add_resource(href, "css", line)
    return Document(collector.links)


def css_urls(css: str) -> Iterator[tuple[str, int]]:
    """Each URL that a browser might load, with its line."""
    if not _MAY_HOLD_URL(css):
        return
    # A stack, not recursion: nesting is the site's to choose.
    stack: list[tuple[Iterator[Any], bool]] = [(iter(tinycss2.parse_component_value_list(css, True)), False)]
    rule = ""
    while stack:
        tokens, strings_are_urls = stack[-1]
        token = next(tokens, None)
        if token is None:
            stack.pop()
        elif token.type == "at-keyword":
            rule = token.lower_value
        elif token.type == "{} block":
            rule = ""
            stack.append((iter(token.content), False))
        elif token == ";":
            rule = ""
        elif rule in _RULES_THAT_ONLY_NAME_URLS:
            continue
        elif token.type == "url" or (token.type == "string" and (strings_are_urls or rule == "import")):
            rule = "namespace" if rule == "import" else rule  # what follows an import's URL is a condition
            yield token.value, token.source_line
        elif token.type == "function":
            stack.append((iter(token.arguments), token.lower_name in _URL_FUNCTIONS))
        elif token.type in ("() block", "[] block"):
            stack.append((iter(token.content), False))
