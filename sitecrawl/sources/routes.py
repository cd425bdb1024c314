"""Pairs pages with their source files, without reading any generator's settings.

A route is a path without its suffix and `index`: both `guide/setup.md` and `/guide/setup/` end in
("guide", "setup"). A page and a file that alone share an ending vote for a mount: "this folder is
published under that path". The mounts with the most votes then decide. What is left is paired by its title.
"""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from sitecrawl.core.addresses import path_of
from sitecrawl.core.system.lazy_regex import lazy_regex

if TYPE_CHECKING:
    from sitecrawl.sources.files import SourceFile

Route = tuple[str, ...]

PAGE_SUFFIX = lazy_regex(r"\.(?:html?|md|markdown|mdx|qmd|mdoc|rst|rest)$")
_TITLE_PARTS = lazy_regex(r"\s[^\w\s&+]{1,2}\s|:\s")
_LANGUAGE_SUFFIX = lazy_regex(r"(.+)\.([a-z]{2}(?:[-_][a-z]{2,4})?)")
_ORDERING_PREFIX = lazy_regex(r"^\d[\d-]*[-_]")
_INDEX_NAMES = ("index", "_index")
# Keeps the work linear where each post has a path of its own, such as its date.
_MOUNTS_OF_A_FOLDER = 3


class Mount(NamedTuple):
    folder: Route
    prefix: Route


def route_of(path: str) -> Route:
    parts = [part for part in PAGE_SUFFIX.sub("", path.lower()).replace(" ", "-").split("/") if part]
    return tuple(parts[:-1] if parts and parts[-1] in _INDEX_NAMES else parts)


def is_folder_page(file: Path) -> bool:
    """Return whether a generator may publish a source at its folder's own address."""
    return file.stem.lower() in (*_INDEX_NAMES, "readme")


def routes_of(path: str) -> set[Route]:
    """Return the routes that a file may be published at, whatever it holds: `01-intro.md` may be `intro`."""
    route = route_of(path)
    as_index = [route[:-1]] if route[-1:] == ("readme",) else []
    return {route, tuple(_ORDERING_PREFIX.sub("", name) for name in route), *as_index}


def letters_of(text: str) -> str:
    """Markup and typography change the rest, and reports cut long texts."""
    return "".join(filter(str.isalnum, text)).lower()[:40]


def decoded_path(url: str) -> str:
    return unquote(path_of(url)) or "/"


class Routes:
    """`served` has the pages that are known to be one of the files, as it is."""

    def __init__(
        self, files: list[SourceFile], roots: list[Path], pages: Iterable[str], served: Mapping[str, SourceFile]
    ) -> None:
        self._served = served
        self._served_at: dict[SourceFile, list[str]] = defaultdict(list)
        for url, file in served.items():
            self._served_at[file].append(url)
        self._urls: dict[Route, list[str]] = defaultdict(list)
        pages = sorted(set(pages))
        segments = {segment for url in pages for segment in route_of(decoded_path(url))}
        named = (_LANGUAGE_SUFFIX.fullmatch(file.path.stem.lower()) for file in files)
        self._languages = {name[2] for name in named if name} & segments
        for url in pages:
            self._urls[self._route_of_page(url)].append(url)
        folders = [posixpath.dirname(decoded_path(url)) for url in pages]
        self.root_path = posixpath.commonpath(folders or ["/"]).rstrip("/") + "/"
        """The path that all pages share, such as `/project/`."""

        with_index = {file.path.parent for file in files if file.path.stem.lower() in _INDEX_NAMES}
        self._files: dict[Route, list[SourceFile]] = defaultdict(list)
        for file in files:
            for route in self._routes_of_file(file, file.path.parent in with_index):
                self._files[route].append(file)

        self._sources: dict[Route, list[SourceFile]] = defaultdict(list)
        self._pages: dict[SourceFile, list[Route]] = defaultdict(list)
        self._mounts_at: dict[Route, list[Mount]] = defaultdict(list)
        self._assign(roots)

    def pair_by_title(self, titles: Mapping[str, str]) -> None:
        """Pair the pages and files that their paths did not, where just one of each has a title."""
        files: dict[str, set[SourceFile]] = defaultdict(set)
        for file in {file for alike in self._files.values() for file in alike if file not in self._pages}:
            files[letters_of(file.title)].add(file)
        pages: dict[str, set[Route]] = defaultdict(set)
        for url, title in titles.items():
            if not self.sources_of(url):
                # The site's name stands before or after the page's own.
                parts = _TITLE_PARTS.split(title)
                fitting = {
                    letters_of(" ".join(each)) for each in (parts, parts[:1], parts[:-1], parts[1:])
                } & files.keys()
                for name in fitting - {""}:
                    pages[name].add(self._route_of_page(url))
        for name, (page, *rivals) in pages.items():
            if not rivals and len(files[name]) == 1:
                (file,) = files[name]
                self._sources[page].append(file)
                self._pages[file].append(page)

    @cached_property
    def generated_folders(self) -> set[Route]:
        """The folders with a page that has no source. The top one is left out, since any theme adds pages there."""
        folders = {route[:-1] for route, urls in self._urls.items() if not self.sources_of(urls[0])}
        return {folder for folder in folders if len(folder) > len(route_of(self.root_path))}

    def has_page(self, path: str) -> bool:
        return self._route_of_page("/" + path.lstrip("/")) in self._urls

    def sources_of(self, url: str) -> list[SourceFile]:
        """Return the files that a page may be built from: one, unless that cannot be told."""
        if url in self._served:
            return [self._served[url]]
        files = self._sources.get(self._route_of_page(url), [])
        # Sphinx builds both guide.html and guide/index.html.
        is_index = decoded_path(url).endswith(("/", "/index.html"))
        alike = [file for file in files if (file.path.stem.lower() in _INDEX_NAMES) == is_index]
        return alike if len({route_of(file.path.as_posix()) for file in files}) == 1 and alike else files

    def pages_of(self, file: SourceFile) -> list[str]:
        """Return the addresses of the page that is built from a file."""
        found = (url for route in self._pages.get(file, []) for url in self._urls[route])
        return self._served_at.get(file) or [url for url in found if file in self.sources_of(url)]

    def paths_for(self, url: str) -> Iterator[Path]:
        """Yield the routes, as paths, that a source of this address would have, the likeliest first."""
        route = self._route_of_page(url)
        fitting = (mount for depth in range(len(route), -1, -1) for mount in self._mounts_at.get(route[:depth], ()))
        for mount in islice(fitting, _MOUNTS_OF_A_FOLDER):
            path = Path("/".join((*mount.folder, *route[len(mount.prefix) :])))
            yield path if path.drive else "/" / path

    def files_at(self, path: Path) -> list[SourceFile]:
        """Return the files with the route of a path from `paths_for`."""
        return self._files.get(route_of(path.as_posix()), [])

    def _route_of_page(self, url: str) -> Route:
        """A language that files name as a suffix, as in setup.fr.md, goes last."""
        route = route_of(decoded_path(url))
        for position, segment in enumerate(route):
            if segment in self._languages:
                return (*route[:position], *route[position + 1 :], "." + segment)
        return route

    def _routes_of_file(self, file: SourceFile, has_index_beside: bool) -> set[Route]:
        settings = file.front_matter
        path = file.path if file.suffix in (".css", ".inc") else file.path.with_suffix(".md")
        language: Route = ()
        routes = set()
        named = _LANGUAGE_SUFFIX.fullmatch(path.stem.lower())
        if named:
            routes.add(route_of(path.as_posix()))  # node.js.md names no language
            path = path.with_stem(named[1])
            language = ("." + named[2],) if named[2] in self._languages else ()
        if file.own_address.startswith("/") and not settings.get("slug", "").startswith("/"):
            return {self._route_of_page(file.own_address)}
        route = route_of(path.as_posix())
        if settings.get("slug") and path.stem != "_index":
            return {route[:-1] + route_of(settings["slug"]) + language}
        routes.add(route + language)
        routes.add((*route[:-1], *(_ORDERING_PREFIX.sub("", name) for name in route[-1:]), *language))
        if path.stem.lower() == "readme" and not has_index_beside:
            routes.add(route[:-1] + language)
        return routes

    def _unique_pairs(self) -> Iterator[tuple[Route, Route, Mount]]:
        """Yield a file's route, a page's route and their mount. Longer shared endings go first."""
        files, pages = set(self._files), set(self._urls)
        for length in range(max(map(len, pages), default=0), 0, -1):
            files_by_ending = _by_ending(files, length)
            for ending, alike in _by_ending(pages, length).items():
                candidates = files_by_ending.get(ending, [])
                # /tags/setup/ is no rival of /setup/.
                shortest = min(map(len, alike))
                nearest = [page for page in alike if len(page) == shortest]
                if len(candidates) == 1 and len(nearest) == 1:
                    file, page = candidates[0], nearest[0]
                    files.remove(file)
                    pages.remove(page)
                    yield file, page, Mount(file[:-length], page[:-length])

    def _assign(self, roots: list[Path]) -> None:
        pairs = sorted(self._unique_pairs())
        votes = Counter(mount for _, _, mount in pairs)
        site = route_of(self.root_path)
        votes[Mount((), site)] += 1  # for addresses that front matter sets
        for root in roots:
            folder = route_of((root if root.is_dir() else root.parent).as_posix())
            for usual in ((), ("docs",), ("content",), ("source",)):
                votes[Mount(folder + usual, site)] += 1
        mounts: dict[Route, list[Mount]] = defaultdict(list)
        for mount, _ in votes.most_common():
            mounts[mount.folder].append(mount)

        proposals: dict[int, set[tuple[Route, Route]]] = defaultdict(set)
        for file, page, mount in pairs:
            proposals[votes[mount]].add((file, page))
        depths = set(map(len, mounts))
        for file in self._files:
            for depth in depths.intersection(range(len(file) + 1)):
                for mount in mounts.get(file[:depth], [])[:_MOUNTS_OF_A_FOLDER]:
                    page = mount.prefix + file[depth:]
                    if page in self._urls:
                        proposals[votes[mount]].add((file, page))

        for count in sorted(proposals, reverse=True):
            free = [
                (source, page)
                for file, page in sorted(proposals[count])
                for source in self._files[file]
                if page not in self._sources and source not in self._pages
            ]
            for source, page in dict.fromkeys(free):
                self._sources[page].append(source)
                self._pages[source].append(page)
        used = Counter(mount for _, page, mount in pairs if page in self._sources)
        used.update(mount for mount in votes if mount.folder in self._files and mount.prefix in self._sources)
        for mount, _ in used.most_common():
            self._mounts_at[mount.prefix].append(mount)


def _by_ending(routes: set[Route], length: int) -> dict[Route, list[Route]]:
    groups = defaultdict(list)
    for route in routes:
        if len(route) >= length:
            groups[route[-length:]].append(route)
    return groups
