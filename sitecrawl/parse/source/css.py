"""The addresses in a style sheet's source."""

import re

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.css import css_urls_at
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.parse.source.spans import Lines, last_group

# tinycss2 says only where a token begins.
_WRITTEN = lazy_regex(
    r""" "((?:[^"\\]|\\.)++)" | '((?:[^'\\]|\\.)++)' | url\(\s*+((?:[^\s)\\]|\\[0-9a-f]{1,6}[ ]?|\\.)++)\s*+\) """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def css_occurrences(text: str) -> list[Occurrence]:
    """Return each address that a browser might load."""
    lines = Lines(text)
    tokens = ((href, _WRITTEN.match(text, offset)) for href, offset in css_urls_at(text))
    spans = ((href, *last_group(written)) for href, written in tokens if written)
    return [Occurrence(href, start, end, lines.at(start), Syntax.CSS) for href, start, end in spans]
