"""Works out the URLs that a build may make of an address in a source file.

A build starts the address somewhere, such as at the site's base or the source's folder, and gives it an ending.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from sitecrawl.core import urls
from sitecrawl.core.addresses import (
    fragment_of,
    names_host,
    query_suffix,
    without_fragment,
    without_index,
    without_query,
)
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.sources.files import PROSE_SUFFIXES, Kind, SourceFile
from sitecrawl.sources.routes import PAGE_SUFFIX, Route, Routes, decoded_path, is_folder_page, route_of

_ENDING = lazy_regex(rf"(?:/(?:_?index|README))?(?:{PAGE_SUFFIX.pattern}|/?$)")
_MARKER = lazy_regex(r"\{\w+\}|\|\w+\||(?:^|(?<=/))[@~](?=/)")


class Style(StrEnum):
    """How a source names a link's target."""

    URL = "url"
    """As the page does."""
    FILE = "file"
    """By the path of a source file, such as `setup.md#x`."""
    BUILT = "built"
    """In a way that the generator completes, such as `{{ base_url }}/x` or a menu's entry."""


class Reading(NamedTuple):
    url: str
    style: Style


def split_ending(path: str) -> tuple[str, str]:
    """Split off what a build may change: the `.md`, `.html`, `/` or `/index.html` of a page's path."""
    stem = _ENDING.sub("", path, count=1)
    return stem, path[len(stem) :]


def split_marker(href: str) -> tuple[str, str]:
    """Split after the mark that has a generator look up the rest, as in `{filename}a.md` or `@/a.md`."""
    marker = _MARKER.search(without_query(without_fragment(href)))
    end = marker.end() if marker else 0
    return href[:end], href[end:]


def in_any_form(url: str) -> str:
    """Return what is left of a URL without its path's ending."""
    address = without_fragment(url)
    return split_ending(without_query(address))[0] + query_suffix(address) + url[len(address) :]


class Addresses:
    def __init__(self, files: dict[Path, SourceFile], routes: Routes) -> None:
        self._files, self._routes = files, routes
        self._by_ending = cache(self._group_by_ending)

    def named(self, name: str, beside: SourceFile) -> SourceFile | None:
        """Return the file with this path from another file, or from the nearest folder above it."""
        for folder in beside.path.parents:
            file = self._files.get(Path(os.path.normpath(folder / name.lstrip("/"))))
            if file:
                return file
        route = route_of(name)
        alike = self._by_ending(len(route)).get(route, []) if route else []
        return alike[0] if len(alike) == 1 else None

    def _group_by_ending(self, length: int) -> dict[Route, list[SourceFile]]:
        by_ending = defaultdict(list)
        for file in self._files.values():
            by_ending[route_of(file.path.as_posix())[-length:]].append(file)
        return by_ending

    def readings(self, page: str, file: SourceFile, occurrence: Occurrence, host: SourceFile) -> Iterator[Reading]:
        """Yield what an address may become on a page. `host` is the file that includes `file`, or `file` itself."""
        for href, style in self._hrefs(page, file, occurrence, host):
            parsed = urls.parse(without_fragment(href), page)
            if parsed:
                fragment = unquote(fragment_of(href))
                yield Reading(parsed.url + "#" + fragment if fragment else parsed.url, style)

    def start_of(self, page: str, file: SourceFile, occurrence: Occurrence, target: str) -> str | None:
        """Return the folder of the site from which an address without a host leads to `target`, if one does."""
        href, wanted = without_fragment(occurrence.href), in_any_form(without_fragment(target))
        ends = (
            (start, urls.normalize(start + href.lstrip("/"), page)) for start in self._starts(page, file, occurrence)
        )
        return next((start for start, url in ends if url and in_any_form(url) == wanted), None)

    def _starts(self, page: str, file: SourceFile, occurrence: Occurrence) -> Iterator[str]:
        """Yield the folders of the site where a build may start an address, the likeliest first."""
        href, root = occurrence.href, quote(self._routes.root_path)
        here = without_query(urls.split(page)[2]).rpartition("/")[0] + "/"
        if href.startswith("/"):
            yield from ("/", root)
            # A language or a version may be added too, unless the address works without.
            edition, slash, _ = here.removeprefix(root).partition("/")
            if edition and slash and not self._routes.has_page(unquote(root + without_fragment(href))):
                yield root + edition + slash
            return
        if file.suffix in PROSE_SUFFIXES:
            yield from (quote(_published_folder(url, file)) for url in self._routes.pages_of(file)[:1])
        if occurrence.syntax is Syntax.VALUE:
            yield root
        yield here

    def _hrefs(
        self, page: str, file: SourceFile, occurrence: Occurrence, host: SourceFile
    ) -> Iterator[tuple[str, Style]]:
        href = occurrence.href.encode("utf-8", "replace").decode()
        is_value = occurrence.syntax is Syntax.VALUE
        yield href, Style.BUILT if is_value else Style.URL
        if names_host(href) or href.startswith("#"):
            return
        marker, name = split_marker(href)
        if _MARKER.fullmatch(marker):
            yield from (
                (each, Style.BUILT) for each, _ in self._hrefs(page, file, occurrence._replace(href=name), host)
            )
        if host.suffix in PROSE_SUFFIXES and occurrence.syntax not in (Syntax.HTML, Syntax.CSS):
            yield from self._by_source(href, host, is_value)
        for start in self._starts(page, host, occurrence._replace(href=href)):
            yield start + href.lstrip("/"), Style.BUILT
        if file.kind is Kind.CONFIG:
            yield self._routes.root_path + "_static/" + href, Style.BUILT  # Sphinx's html_css_files

    def _by_source(self, href: str, file: SourceFile, is_value: bool) -> Iterator[tuple[str, Style]]:
        """Yield what generators make of an address in Markdown or reStructuredText that they take for a file's."""
        path = without_query(without_fragment(href))
        name, rest = unquote(path), href[len(path) :]
        beside = Path(os.path.normpath(file.path.parent / name))
        linked = self._files.get(beside) if name else None
        if not linked and is_value:
            linked = self._files.get(Path(f"{beside}.md")) or self.named(name, file)
        elif name.startswith("/") and name.endswith(PROSE_SUFFIXES):
            linked = self.named(name, file)
        for url in self._routes.pages_of(linked) if linked else ():
            yield url + rest, Style.BUILT if is_value else Style.FILE
        if not linked and name.endswith(PROSE_SUFFIXES) and not is_value:
            # A link to a missing file stays as it is, or gets the ending that its page would have had.
            yield from ((path.rpartition(".")[0] + each + rest, Style.FILE) for each in (".html", ""))
        for url in self._routes.pages_of(file)[:1] if beside.suffix and not is_value else ():
            folder = _published_folder(url, file)
            if name.endswith(PROSE_SUFFIXES) and not name.startswith("/"):
                yield folder + href, Style.FILE
            # Sphinx gives an image a folder of its own, and a missing one its path from the top of the sources.
            yield self._routes.root_path + "_images/" + beside.name, Style.BUILT
            yield (
                posixpath.normpath(posixpath.join(folder.removeprefix(self._routes.root_path), href)).lstrip("/"),
                Style.BUILT,
            )
        if not is_value:
            yield "#" + href, Style.BUILT  # what MyST makes of a link that it cannot resolve


def _published_folder(url: str, file: SourceFile) -> str:
    path = without_index(decoded_path(url))
    return (path if is_folder_page(file.path) else path.rstrip("/")).rpartition("/")[0] + "/"
