"""Structured data that search engines cannot read."""

import json
from functools import partial
from typing import NoReturn

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.urls import without_credentials
from sitecrawl.parse.facts.page import ParsedPage
from sitecrawl.parse.facts.values import one_line
from sitecrawl.parse.page.markup import unmarked

# Generators of XHTML wrap every script in these.
_WRAPPER = lazy_regex(r"(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>) ?(?:\*/)?")
_MOST_LISTED = 20
_SHOWN = 30


def json_ld_errors(page: ParsedPage) -> list[list[str]]:
    """`[message, the text around the error]` for each block that is not JSON. An empty block is no error."""
    errors = []
    for script in page.select('script[type^="application/ld+json" i]'):
        text = _WRAPPER.sub("", unmarked(script.text())).strip().lstrip("\ufeff")
        try:
            json.loads(text or "{}", parse_int=str, parse_constant=partial(_refuse_constant, text))
        except json.JSONDecodeError as error:
            errors.append([error.msg.removesuffix(" at"), _around(text, error.pos)])
        except RecursionError:
            errors.append(["Nested too deeply", ""])
    return errors[:_MOST_LISTED]


def _refuse_constant(text: str, constant: str) -> NoReturn:
    """Python reads NaN and Infinity, which JSON does not have."""
    raise json.JSONDecodeError("Expecting value", text, text.find(constant))


def _around(text: str, position: int) -> str:
    # Passwords go first, since half an address would not be recognised.
    position = len(without_credentials(text[:position], in_prose=True))
    return one_line(without_credentials(text, in_prose=True)[max(0, position - _SHOWN) : position + _SHOWN])
