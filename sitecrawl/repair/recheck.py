"""Looks at the files as they are now, since a report may be old, or another folder's. It makes no request."""

import os
from functools import cache
from pathlib import Path

from sitecrawl.core import folders, urls
from sitecrawl.core.options import Options
from sitecrawl.core.records import MAX_REDIRECTS
from sitecrawl.judge.suggestions.on_disk import anchors_on_disk
from sitecrawl.parse.fragments import has_anchor, wanted_anchor
from sitecrawl.parse.markdown import needed_anchor
from sitecrawl.repair.spelling import UnsureError
from sitecrawl.sources.history.links import WrittenLink
from sitecrawl.sources.index import SourceIndex
from sitecrawl.sources.layouts import BuiltLayout
from sitecrawl.sources.sections import section_named, sections_in

_NO_LONGER_BROKEN = "its target is there now; check again"


class CheckedFolder:
    """The folder or files that the run checked. For a live site it knows nothing."""

    def __init__(self, options: Options | None) -> None:
        self._options = options
        self.end_of = cache(self._end_of)
        self.anchors_of = cache(self._anchors_of)

    def holds(self, url: str) -> bool:
        return bool(self._options and folders.is_in_folder(self._options, url))

    def file_of(self, url: str) -> Path | None:
        return folders.file_of(self._options, url) if self._options else None

    def lacks_anchor(self, url: str, fragment: str) -> bool:
        """Return whether the page at `url` is known to have no anchor for this fragment."""
        name = needed_anchor(f"{urls.split(url)[2]}#{fragment}") if self.holds(url) else ""
        name = wanted_anchor(fragment if name is None else name)
        anchors = self.anchors_of(url) if name else None
        return anchors is not None and not has_anchor(anchors, name)

    def confirm_broken(self, target: str) -> None:
        """Raise UnsureError if a link to `target` would work now."""
        url, mark, fragment = target.partition("#")
        end = self.end_of(url) if self.holds(url) else None
        if end and self.holds(end) and not (mark and self.lacks_anchor(end, fragment)):
            raise UnsureError(_NO_LONGER_BROKEN)

    def confirm_redirect(self, old: str, new: str) -> None:
        """Raise UnsureError if the folder's own redirect has changed."""
        if self.holds(old) and self.holds(new) and self.end_of(old) != new:
            raise UnsureError("it no longer redirects there; check again")

    def confirm_present(self, url: str) -> None:
        if self.holds(url) and not self.end_of(url):
            raise UnsureError(f"{url} is no longer there; check again")

    def _end_of(self, url: str) -> str | None:
        """Follow the folder's redirects. Returns None if they end on nothing."""
        assert self._options
        for _ in range(MAX_REDIRECTS):
            if not self.holds(url):
                return url
            served = folders.serve(self._options, url)
            if not served.location:
                return url if served.status < 400 else None
            url = urls.normalize(served.location, url) or ""
        return None

    def _anchors_of(self, url: str) -> set[str] | None:
        end = self.end_of(url) if self.holds(url) else None
        return anchors_on_disk(self._options, end) if self._options and end else None


class Sources:
    """The files that the site is built from, which may have changed since its build."""

    def __init__(self, index: SourceIndex, layout: BuiltLayout, pages: set[str], is_build_at_hand: bool) -> None:
        self._index, self._layout, self._pages = index, layout, pages
        # Most pages of a live site may come from a database.
        self._hold_all_pages = is_build_at_hand or index.explains_most(pages)

    def confirm(self, link: WrittenLink, new: str, new_source: Path | None) -> None:
        """Raise UnsureError unless the link is broken in the sources too, and they have what `new` is built from."""
        address, _, new_anchor = new.partition("#")
        new_source = new_source or (self._layout.source_of(address) if urls.is_web(address) else None)
        needs_source = address in self._pages or (self._is_copy(link.file) and self._layout.is_own(address))
        if needs_source and self._hold_all_pages and not new_source:
            raise UnsureError(f"the sources do not hold {address}")
        if "#" in link.target:
            self._confirm_anchor_missing(link, new_anchor)
        elif any(path != new_source for path in self._files_for(link)):
            raise UnsureError(_NO_LONGER_BROKEN)

    def _files_for(self, link: WrittenLink) -> list[Path]:
        named = link.named_from(link.file)
        beside = [named] if named and named.suffix and os.path.isfile(named) else []
        return beside + self._layout.files_for(link.url)

    def _is_copy(self, file: Path) -> bool:
        """Whether a source is itself a whole page, so that the files which it names are sources too."""
        source = self._index.files[file]
        return source.suffix in (".html", ".htm") and not source.front_matter and bool(self._index.pages_of(source))

    def _confirm_anchor_missing(self, link: WrittenLink, new_anchor: str) -> None:
        source = self._index.source_of(link.url)
        section = source and section_named(sections_in(source.text, source.suffix), link.anchor)
        if section and (link.anchor in section.ids or not section.is_named(new_anchor)):
            raise UnsureError(_NO_LONGER_BROKEN)
