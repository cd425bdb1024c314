"""What a list holds, and which text counts as an address."""

import re
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.system.lazy_regex import lazy_regex

_FILE_NAME = r"[^\s/?:]+\.(?:html?|php|aspx?|jsp|pdf)"
_URL_OR_PATH = lazy_regex(r"https?://|/", re.IGNORECASE)
_WITHOUT_SCHEME = lazy_regex(rf"(?!{_FILE_NAME}/)(?:[\w-]+\.)+[a-z]{{2,}}(?::\d+)?/|www\.[\w.-]+$", re.IGNORECASE)
# Dates and media types hold a slash too, so without one in front only the end shows that this is a path.
# Spaces are ruled out first, or each name that might end the path would search for them again.
_WITHOUT_FIRST_SLASH = lazy_regex(rf"(?=\S*+\Z)(?:[^\s/?:]+/)*(?:{_FILE_NAME}(?:[/?#]\S*)?|(?<=/))", re.IGNORECASE)
_DOUBLED_FIRST_SLASH = lazy_regex(r"//[^./:]*(/|$)")
_SECOND_ADDRESS = lazy_regex(r"\s(?:https?://|/\S)", re.IGNORECASE)


class ListEntry(NamedTuple):
    line: int
    address: str
    """A URL, or a path that belongs to the start."""
    cells: tuple[str, ...] = ()


class AddressList(NamedTuple):
    columns: tuple[str, ...]
    """The names of each entry's `cells`."""
    entries: list[ListEntry]
    ignored_lines: list[int]
    """The lines that stand for something, but hold no address."""
    headings: list[int]
    """The lines of titles, the header and totals. Every other row is an entry or an ignored line."""
    address_columns: tuple[str, ...] = ()
    """The names of the columns that hold addresses. The first is the one that was read."""


def address_in(cell: str) -> str | None:
    """Return the one address that a cell holds, as a URL or as a path from the root."""
    if _DOUBLED_FIRST_SLASH.match(cell):
        address = f"/.{cell}"  # or its first folder would be taken for a host
    elif _URL_OR_PATH.match(cell):
        address = cell
    elif _WITHOUT_SCHEME.match(cell):
        address = f"https://{cell}"
    elif _WITHOUT_FIRST_SLASH.fullmatch(cell):
        address = f"/{cell}"
    else:
        return None
    return address if urls.normalize(address, "https://host/") and not _SECOND_ADDRESS.search(cell) else None
