"""The language that an address names."""

import re

from sitecrawl.core.system.lazy_regex import lazy_regex

# Languages that sites are often translated into. A full list would take in folders such as /my/ and /to/.
_CODES = (
    "af|am|ar|az|be|bg|bn|br|bs|ca|cn|cs|cy|cz|da|de|dk|el|en|eo|es|et|eu|fa|fi|fil|fr|ga|gl|gu|he|hi|hr|hu|"
    "hy|id|is|it|ja|jp|ka|kk|km|kn|ko|kr|lt|lv|mk|ml|mn|mr|ms|nb|ne|nl|nn|no|pa|pl|pt|ro|ru|se|si|sk|sl|sq|sr|"
    "sv|sw|ta|te|th|tl|tr|tw|ua|uk|ur|uz|vi|zh"
)
_TAG = rf"((?:{_CODES})(?:[-_](?:[a-z]{{2}}|han[st]|latn|cyrl|419))?)"
_IN_QUERY = lazy_regex(rf"[?&](?:lang|language|locale|hl)={_TAG}(?:&|$)")
_IN_PATH = lazy_regex(rf"[/.]{_TAG}(?:/|$)")


def is_language(name: str) -> bool:
    """Return whether a folder or a host label is named like a language, such as `de` or `en-US`."""
    return bool(re.fullmatch(_TAG, name.lower()))


def language_of(address: str) -> str:
    """Return the language in `host/de/page`, `host/page.de` or `host/page?lang=de`, or "" without one.

    `address` is in lower case, without a scheme and without a page's extension.
    """
    path = "/" + address.partition("?")[0].partition("/")[2]
    found = _IN_QUERY.search(address) or _IN_PATH.search(path)
    return found[1].replace("_", "-") if found else ""
