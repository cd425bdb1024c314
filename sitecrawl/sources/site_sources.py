"""Tells which files are a generator's sources, and which of their addresses only its build can resolve."""

import os
import re
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from sitecrawl.core import files
from sitecrawl.core.addresses import names_host, without_query
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.sources.anchors import PageAnchors, labels_in
from sitecrawl.sources.files import PROSE_SUFFIXES, Kind, SourceFile, read_sources
from sitecrawl.sources.generators import Lookup
from sitecrawl.sources.routes import Route, is_folder_page, route_of
from sitecrawl.sources.sites import Site, sites_in

_FILES_REMEMBERED = 500
_HAS_EXPRESSION = re.compile(r"\{|<%").search
_ALIAS_MARKS = ("@", "~", "$")
_APP_MARKS = ("package.json", "docs.json", "mint.json")
# What a build writes, such as a page or a feed, is not expected among its sources. `1.2` has no ending.
_HAS_SOURCE_ENDING = re.compile(r"\.(?!(html?|xml)$)[a-z][a-z\d]*$", re.IGNORECASE).search
_LEADING_DOTS = lazy_regex(r"^(\.\.?/)+")
_IS_FOR_GITHUB = re.compile(r"(?i:readme|contributing)|CHANGELOG|CODE_OF_CONDUCT|LICEN[CS]E|SECURITY|SUPPORT").fullmatch


class SiteSources:
    """Remembers what it has seen on disk, so make one for each run. It reads nothing until it is asked.

    `root` is the folder that `/` means in a plain file: by default the working folder's repository, or that folder.
    """

    def __init__(self, root: Path | None = None) -> None:
        working = Path.cwd().resolve()
        self._root = root or files.repository_of(working) or working
        self._sites_in = cache(sites_in)
        self._sites_above = cache(self._find_sites_above)
        self._has_app_above = cache(self._find_app_above)
        self._site_of = cache(self._find_site)
        self._labels_of = cache(self._gather_labels)
        self._read = lru_cache(_FILES_REMEMBERED)(_read)
        self._anchors_of = cache(lambda path: PageAnchors(self._read(path).text, _is_mdx(path)))

    def site_of(self, source: Path) -> Site | None:
        """Return the project of a known generator that builds this file, if there is one."""
        return self._site_of(Path(os.path.abspath(source)))

    def needs_build(self, source: Path, href: str) -> bool:
        """Return whether only a build can tell if `href`, as it is written in the file `source`, works."""
        source, href = Path(os.path.abspath(source)), href.strip()
        site = self._site_of(source)
        if not (site or _is_mdx(source) or self._read(source).front_matter):
            return False
        if _HAS_EXPRESSION(href):
            return True
        if names_host(href):
            return False
        address, _, fragment = href.partition("#")
        path = unquote(without_query(address))
        target = self._on_disk(source, path)
        if os.path.exists(target):
            return bool(fragment) and self._may_give_anchor(site, source, target, unquote(fragment).lower())
        if site:
            return self._may_resolve(site, source, path)
        return (_is_route(path) and self._is_in_app(source)) or self._fits_a_route(path)

    def may_define_references(self, source: Path) -> bool:
        """Return whether a build may give this file definitions, as `[label]: address`, that it does not hold."""
        site = self.site_of(source)
        if not (site or self._read(source).front_matter):
            return False
        return bool(site and site.defines_references) or self._anchors_of(source).has_includes

    def _is_in_app(self, source: Path) -> bool:
        """Whether it is MDX that a program of its project builds, whose routes only that program knows."""
        return _is_mdx(source) and self._has_app_above(source.parent)

    def _find_app_above(self, folder: Path) -> bool:
        is_app = any(os.path.isfile(folder / name) for name in _APP_MARKS)
        return is_app or (not _is_top(folder) and self._has_app_above(folder.parent))

    def _on_disk(self, source: Path, path: str) -> Path:
        if path.startswith("/"):
            return _joined(self._root, path.lstrip("/"))
        return _joined(source.parent, path) if path else source

    def _find_site(self, source: Path) -> Site | None:
        return next((site for site in self._sites_above(source.parent) if self._builds(site, source)), None)

    def _find_sites_above(self, folder: Path) -> list[Site]:
        """The nearest first, as far as the repository goes."""
        return [*self._sites_around(folder), *([] if _is_top(folder) else self._sites_above(folder.parent))]

    def _sites_around(self, folder: Path) -> list[Site]:
        """A site in a subfolder, such as website/, may take its pages from beside it."""
        subfolders: list[Path] = []
        if folder.is_relative_to(self._root):
            with suppress(OSError), os.scandir(folder) as entries:
                subfolders = sorted(
                    Path(each) for each in entries if each.is_dir() and not files.is_passed_over(each.name)
                )
        beside = (site for subfolder in subfolders for site in self._sites_in(subfolder))
        reaching_out = [site for site in beside if not all(each.is_relative_to(site.folder) for each in site.pages)]
        return [*self._sites_in(folder), *reaching_out]

    def _builds(self, site: Site, source: Path) -> bool:
        if source.is_relative_to(site.build):
            return False
        pages = site.pages_folder_of(source)
        if not pages:
            is_static = any(map(source.is_relative_to, site.static))
            return is_static or (source.is_relative_to(site.folder) and self._is_template(source))
        if any(map(files.is_passed_over, source.relative_to(pages).parts[:-1])):
            return False
        lies_beside_config = source.parent in (site.folder, *site.folder.parents)
        return not (lies_beside_config and _IS_FOR_GITHUB(source.stem)) or bool(self._read(source).front_matter)

    def _is_template(self, source: Path) -> bool:
        file = self._read(source)
        return bool(file.text) and file.kind is Kind.TEMPLATE

    def _may_resolve(self, site: Site, source: Path, path: str) -> bool:
        """Whether a site's build may have something at a path that is missing on disk."""
        if _is_route(path) or self._is_template(source):
            return True
        return any(map(os.path.isfile, _other_places(site, source, path)))

    def _may_give_anchor(self, site: Site | None, source: Path, target: Path, anchor: str) -> bool:
        if site and self._is_template(source):
            return True  # the anchor is on the pages that use it
        if target.is_dir():
            return bool(site) or any(target.glob("*index.*"))  # its page is then not its README
        if target.suffix.lower() not in files.MARKDOWN:
            return False
        if self._anchors_of(target).only_build_may_give(anchor):
            return True
        if site and target == source and Lookup.LABELS_OF_ALL_PAGES in site.generator.lookup:
            return anchor in self._labels_of(site)
        return False

    def _gather_labels(self, site: Site) -> set[str]:
        pages = (page for folder in site.pages for page in files.files_in(folder, PROSE_SUFFIXES))
        return {label for page in pages for label in labels_in(_read(page).text)}

    def _fits_a_route(self, path: str) -> bool:
        """The evidence for a generator that we do not know: `/care/water/` for `content/care/water.md`."""
        if not path.startswith("/") and _HAS_SOURCE_ENDING(path):
            return False
        route = route_of(_LEADING_DOTS.sub("", path))
        # The first part may be the path that the site is published under.
        return route in self._route_endings or (len(route) > 2 and route[1:] in self._route_endings)

    @cached_property
    def _route_endings(self) -> set[Route]:
        every_file = files.files_in(self._root, ("",), ignored=files.ignored_by_git(self._root))
        routes = (route_of(file.relative_to(self._root).as_posix()) for file in every_file)
        return {route[start:] for route in routes for start in range(len(route))}


def _other_places(site: Site, source: Path, path: str) -> list[Path]:
    """Return the files that a generator may take a relative path with an ending to mean."""
    lookup, beside = site.generator.lookup, _joined(source.parent, path)
    places = [Path(f"{beside}.md")]  # the address of node.js.md only seems to have an ending
    if Lookup.FROM_PAGES_FOLDER in lookup and not _LEADING_DOTS.match(path):
        places += [_joined(folder, path) for folder in (site.pages_folder_of(source), site.folder) if folder]
    if Lookup.README_AS_INDEX in lookup and beside.name == "index.md":
        places.append(beside.with_name("README.md"))
    if not path.lower().endswith(PROSE_SUFFIXES):
        places += [_joined(folder, _LEADING_DOTS.sub("", path)) for folder in site.static]
        if Lookup.FROM_OWN_FOLDER in lookup and not is_folder_page(source):
            places.append(_joined(source.with_suffix(""), path))
    return places


def _is_route(path: str) -> bool:
    return path.startswith(("/", *_ALIAS_MARKS)) or not _HAS_SOURCE_ENDING(path)


def _is_mdx(path: Path) -> bool:
    return path.suffix.lower() == files.MDX


def _is_top(folder: Path) -> bool:
    return folder == folder.parent or os.path.exists(folder / ".git")


def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path))


def _read(path: Path) -> SourceFile:
    return read_sources([path], skip=()).get(path) or SourceFile(path, "")
