"""Reads the file of the `list` option: text, a sitemap, or a CSV as other tools export it."""

import csv
import gzip
import zlib
from pathlib import Path

from sitecrawl.core.address_list.entries import AddressList, ListEntry, address_in
from sitecrawl.core.address_list.sitemap import Sitemap, read_sitemap
from sitecrawl.core.address_list.table import read_table
from sitecrawl.core.errors import OptionError
from sitecrawl.core.textfiles import decode_text

LARGEST_LIST = 200 << 20
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"


def read_list(path: Path) -> AddressList:
    """Return the file's entries. Raises OptionError if there is none, or their column is ambiguous."""
    try:
        text = decode_text(_unpacked(path), path, OptionError)
        listed = _from_sitemap(text, path) if text.lstrip().startswith("<") else read_table(text, path)
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise OptionError(f"The list {path} cannot be read ({error}).") from None
    if not listed.entries:
        raise OptionError(f"The list {path} holds no address; give each as one URL, or as a path that begins with /.")
    return listed


def read_sitemap_file(path: Path) -> Sitemap:
    """Return what a file lists if it is a sitemap, and an empty one if it is not."""
    try:
        sitemap = read_sitemap(_unpacked(path), most_entries=None)
    except (OSError, EOFError, zlib.error, OptionError):
        return Sitemap()
    return sitemap if sitemap.lists_urls else Sitemap()


def _from_sitemap(text: str, path: Path) -> AddressList:
    sitemap = read_sitemap(text.encode(), most_entries=None)
    if sitemap.is_index:
        raise OptionError(f"The list {path} is an index of sitemaps; give one of the sitemaps that it names.")
    if sitemap.problem:
        raise OptionError(f"The list {path} {sitemap.problem}.")
    addresses = list(zip(sitemap.lines, map(address_in, sitemap.entries), strict=True))
    entries = [ListEntry(line, address) for line, address in addresses if address]
    return AddressList((), entries, [line for line, address in addresses if not address], [])


def _unpacked(path: Path) -> bytes:
    with open(path, "rb") as file:
        head = file.peek(len(_ZIP))
        if head.startswith(_ZIP):
            raise OptionError(f"The list {path} is a workbook or a zip archive; give its table of pages as CSV.")
        data = (gzip.GzipFile(fileobj=file) if head.startswith(_GZIP) else file).read(LARGEST_LIST + 1)
    if len(data) > LARGEST_LIST:
        raise OptionError(f"The list {path} holds more than {LARGEST_LIST >> 20} MB; split it.")
    return data
