"""The link annotations of a PDF file. An address that is only printed in its text is no link."""

import io
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from sitecrawl.core import urls
from sitecrawl.core.records import Document, Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.collector import Collector, at_line
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.page.text import short_digest, tidy

if TYPE_CHECKING:
    from pypdf import PdfReader

_DRIVE = lazy_regex(r"[A-Za-z]:/")


def read(source: ParseInput, body: bytes) -> Document:
    """Return the links that can be read, with a note if some cannot. A link's text is its page number."""
    if source.is_truncated:
        # The index is at the end, and guessing at objects might bring back links that were deleted.
        return Document(notes=[["unreadable-pdf", "It is over maxsize or was cut off, so its links were not checked"]])
    from pypdf import PdfReader

    # It warns of each flaw that it works around, which would reach the terminal.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    document = Document(digest=short_digest(body))
    try:
        reader = PdfReader(io.BytesIO(body))
        if reader.is_encrypted and not reader.decrypt(""):
            problem = "It needs a password, so its links were not checked"
        else:
            problem = _read_pages(reader, source, document)
    except Exception as error:  # a damaged file makes pypdf raise errors of any kind
        problem = f"It is damaged, so its links were not checked: {tidy(str(error)) or type(error).__name__}"
    if problem:
        document.notes.append(["unreadable-pdf", problem])
    return document


def _read_pages(reader: "PdfReader", source: ParseInput, document: Document) -> str:
    """Put the links into `document`, and return what went wrong, if anything."""
    base = urls.parse(_text(_entry(_entry(reader.root_object, "/URI"), "/Base")), source.url)
    collector = Collector(source.url, source.resolver(base.url if base else source.url, "utf-8"))
    damaged_pages = []
    for number, page in enumerate(reader.pages, 1):
        try:
            for href in _addresses(page):
                collector.add(href, "a", Role.CLICK, at_line(None, f"page {number}"))
        except Exception:
            damaged_pages.append(number)
    document.links = collector.links
    document.fragment_links, document.fragment_details = collector.fragments_json()
    if damaged_pages:
        return f"Links on {len(damaged_pages)} of its pages are damaged, first on page {damaged_pages[0]}"
    return "" if reader.pages else "It is damaged: it has no pages"


def _addresses(page: Any) -> Iterator[str]:
    annotations = _entry(page, "/Annots")
    for annotation in annotations if isinstance(annotations, list) else ():
        action = _entry(annotation.get_object(), "/A")
        kind = _entry(action, "/S")
        if kind == "/URI":
            address = _text(_entry(action, "/URI"))
        elif kind in ("/GoToR", "/Launch"):
            address = _file_address(_entry(action, "/F"))
        else:
            continue
        if address and not address.startswith("#"):
            yield address


def _file_address(file: Any) -> str:
    """A file is named by a path, or by a dictionary that holds a path or a URL."""
    path = _text(_entry(file, "/UF") or _entry(file, "/F") or file)
    if _entry(file, "/FS") == "/URL" or "://" in path:
        return path
    path = path.replace("\\", "/")
    if path.startswith("/") or _DRIVE.match(path):
        return f"file:///{quote(path.lstrip('/'), safe='/:')}"
    return quote(path, safe="/#%")


def _entry(dictionary: Any, key: str) -> Any:
    """Unlike `get`, indexing follows a reference to another object."""
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None


def _text(value: Any) -> str:
    if not isinstance(value, str | bytes):
        return ""
    # Addresses should be ASCII. Viewers take any other bytes for UTF-8, and pypdf for the PDF's own encoding.
    try:
        text = getattr(value, "original_bytes", b"\xff").decode()
    except UnicodeError:
        text = value if isinstance(value, str) else value.decode("latin-1")
    return str(text).strip("\0\ufeff \t\r\n")
