"""Decides whether one place in the sources is safe to edit."""

import os
import re
from functools import lru_cache
from pathlib import Path

from sitecrawl.core import urls
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.repair.candidates import Fault, Repair
from sitecrawl.repair.spelling import UnsureError, is_relative
from sitecrawl.repair.writing import why_unwritable
from sitecrawl.sources.addresses import Style
from sitecrawl.sources.files import PROSE_SUFFIXES, Kind, SourceFile
from sitecrawl.sources.index import Place, SourceIndex, has_text

_BASE = re.compile(r"<base\s[^>]*href", re.IGNORECASE)
_CODE_TAG = re.compile(r"<(/?)(?:code|pre|kbd|samp|tt)[\s>]", re.IGNORECASE)
_LONGEST_CODE = 2000


def check_place(repair: Repair, place: Place, index: SourceIndex, places: int) -> None:
    """Raise UnsureError, with the reason, if the repair should not be made at this one of the link's `places`."""
    file, occurrence, style = place
    if repair.doubt:
        raise UnsureError(repair.doubt)
    if Path(os.path.realpath(file.path)) != file.path:
        raise UnsureError("the file is a symbolic link")
    if unwritable := why_unwritable(file.path):
        raise UnsureError(unwritable)
    if style is Style.BUILT and "#" in repair.target and "#" not in occurrence.href:
        raise UnsureError("the generator builds this address")
    # An address that still works is also named by the very setting that redirects it.
    if occurrence.syntax is Syntax.VALUE and repair.fault is Fault.REDIRECT and not has_text(place, repair.text):
        raise UnsureError("nothing shows that this setting is the link")
    if _is_in_running_markdown(file, occurrence):
        if _is_shown_as_code(file, occurrence):
            raise UnsureError("the address is shown as code")
        if places > repair.mentions and not repair.page.lower().endswith(PROSE_SUFFIXES):
            raise UnsureError("the generator seems to make no link of an address in running text")
    if not is_relative(occurrence.href):
        return
    if occurrence.syntax is Syntax.VALUE and file.kind is not Kind.PAGE:
        return  # `respell` finds where it starts
    meanings = {urls.normalize(occurrence.href, page) for page in index.pages_of(file)}
    is_shared = index.source_of(repair.page) is not file
    varies = style is Style.URL and len(meanings) > 1 and not occurrence.href.startswith("#")
    if is_shared or varies or _has_base(file):
        raise UnsureError("this relative address may mean something else on another page")


def _is_in_running_markdown(file: SourceFile, occurrence: Occurrence) -> bool:
    is_bare = occurrence.syntax is Syntax.BARE and file.suffix in (".md", ".markdown", ".mdx")
    return is_bare and bool(occurrence.text) and not file.text.endswith("<", 0, occurrence.start)


def _is_shown_as_code(file: SourceFile, occurrence: Occurrence) -> bool:
    """Whether it stands in `<code>` or the like, or in a link whose brackets are escaped."""
    before = file.text[max(0, occurrence.start - _LONGEST_CODE) : occurrence.start]
    paragraph = re.split(r"\n\s*\n", before)[-1]
    return paragraph.endswith(("](", "]\\(")) or _CODE_TAG.findall(paragraph)[-1:] == [""]


@lru_cache(maxsize=1)
def _has_base(file: SourceFile) -> bool:
    return file.suffix not in PROSE_SUFFIXES and bool(_BASE.search(file.text))
