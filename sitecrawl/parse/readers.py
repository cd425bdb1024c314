"""The table of readers: which bodies hold links, and the function that reads each kind.

To read another kind, write a module with a `read` function, and add a line to `READERS` under
the name that `Media` gives it.
"""

import logging
import re
import traceback
from importlib import import_module
from typing import NamedTuple

from sitecrawl.core import files
from sitecrawl.core.addresses import without_query
from sitecrawl.core.records import Document, FetchResult, Media, Truncation
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.media import essence

logger = logging.getLogger(__name__)

# The patterns of the WHATWG MIME Sniffing standard.
_HTML_SIGNATURE = lazy_regex(
    rb"\s*<(!--|(!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[\s>])",
    re.IGNORECASE,
)
_XML_ROOT = rb"""(?:\xef\xbb\xbf)?
    (?: \s++ | <\?.*?\?> | <!--.*?--> | <!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?> )*+
    <(?:\w++:)?(?:%s)[\s>]"""
_XML_SIGNATURE = lazy_regex(_XML_ROOT % b"svg|rss|feed|RDF", re.DOTALL | re.VERBOSE)
_SITEMAP_SIGNATURE = lazy_regex(_XML_ROOT % b"urlset|sitemapindex", re.DOTALL | re.VERBOSE)
_ANY_XML = ("application/xml", "text/xml")


class Reader(NamedTuple):
    module: str
    """Its name in this package. It is imported when a body needs it."""
    content_types: tuple[str, ...]
    signature: re.Pattern[bytes] | None = None
    """How a body begins. Used where a response names no type."""
    suffixes: tuple[str, ...] = ()
    """How a URL's path ends. Used where no signature matches either."""


READERS = {
    Media.HTML: Reader("html", ("text/html", "application/xhtml+xml"), signature=_HTML_SIGNATURE),
    Media.CSS: Reader("css", ("text/css",), suffixes=(".css",)),
    Media.XML: Reader(
        "xml",
        ("image/svg+xml", "application/rss+xml", "application/atom+xml", "application/rdf+xml"),
        signature=_XML_SIGNATURE,
    ),
    Media.MARKDOWN: Reader("markdown", ("text/markdown", "text/x-markdown"), suffixes=files.MARKDOWN),
    Media.PDF: Reader("pdf", ("application/pdf", "application/x-pdf"), signature=lazy_regex(rb"%PDF-")),
}
_BY_CONTENT_TYPE = {name: media for media, reader in READERS.items() for name in reader.content_types}


def media_of(content_type: str, url: str, body: bytes) -> Media | None:
    """Return the kind of a response, or None if no reader takes it. The start of `body` is enough."""
    if _SITEMAP_SIGNATURE.match(body):
        return None  # even if a script sends it as text/html
    declared = essence(content_type)
    if declared in _ANY_XML:
        # Only the root element tells a feed from other data, so a body that has yet to come is wanted.
        return Media.XML if not body or _XML_SIGNATURE.match(body) else None
    if declared:
        return _BY_CONTENT_TYPE.get(declared)
    for media, reader in READERS.items():
        if reader.signature and reader.signature.match(body):
            return media
    address = without_query(url)
    return next((media for media, reader in READERS.items() if address.endswith(reader.suffixes)), None)


def read_document(source: ParseInput, body: bytes) -> Document:
    reader = import_module(f"sitecrawl.parse.{READERS[Media(source.media)].module}")
    document: Document = reader.read(source, body)
    return document


def try_to_read(source: ParseInput, body: bytes) -> Document | str:
    """Return the document, or the traceback if its reader failed: one bad page must not cost another."""
    try:
        return read_document(source, body)
    except Exception:
        return traceback.format_exc()


def with_document(result: FetchResult, source: ParseInput, document: Document | str) -> FetchResult:
    """Return `result` with what `try_to_read` gave. A document that could not be read is empty, and marked so."""
    if isinstance(document, str):
        logger.info("Could not read %s: %s", source.url, document)
        return result._replace(document=Document(), truncation=Truncation.UNREADABLE)
    return result._replace(document=document)
