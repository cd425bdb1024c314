"""Reads from a built site the address at which it is published.

The path is the one under which its own assets, or else its own links, lead to its files. Canonical links and the
sitemap add the host, or else links that spell it out. They are only claims, so they count where they fit the files and
do not contradict that path.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from selectolax.lexbor import LexborHTMLParser

from sitecrawl.core import files, urls
from sitecrawl.core.address_list.sitemap import read_sitemap
from sitecrawl.core.addresses import without_query
from sitecrawl.core.folders import FOLDER_START

_SAMPLES = 12
_MOST_BYTES = 200_000
_MOST_ADDRESSES = 60
_LONGEST_PATH = 6
_ASSETS = "link[rel~=stylesheet][href], link[rel~=icon][href], link[rel~=modulepreload][href], script[src]"
_FEEDS = "link[rel~=alternate][type$=xml][href]"
_LINKS = "a[href], img[src]"
_CANONICALS = "link[rel~=canonical][href], meta[property='og:url'][content]"
_SITEMAPS = ("sitemap.xml", "sitemap-0.xml")
_RELATIVE = ""
"""Stands for the path of an address that works under any."""


class Base(NamedTuple):
    url: str
    evidence: str


class _Use(NamedTuple):
    """An address that leads to `file` if the folder is published under `path`."""

    path: str
    file: str


def find_base(folder: Path) -> Base | None:
    """Return the address that a sample of the folder's pages shows, or None if they show none or only `/`."""
    pages = [_Page(folder, file) for file in _sample(folder)]
    uses = Counter(use for page in pages for use in page.uses(f"{_ASSETS}, {_LINKS}"))
    shown = _path_by_assets(pages) or _path_by_links(uses)
    claiming = [page for page in pages if page.canonical]
    if [page.is_home for page in claiming] == [True] and any(use.path == "/" for use in uses):
        shown = shown or "/"  # any folder's address fits a home page, so one link outweighs its claim
    claims = {
        "canonical links": _majority(page.claimed_base() for page in claiming),
        "sitemap": _majority(_base_of(folder, entry) for entry in _sitemap_entries(folder)),
    }
    if not any(claims.values()) and (base := _base_by_full_links(pages, uses, shown)):
        return Base(base, "own links")
    for evidence, base in claims.items():
        if base and shown in (None, urls.split(base)[2]):
            return Base(base, evidence)
    if shown in (None, "/"):
        return None
    doubts = "".join(f", against its {evidence}" for evidence, base in claims.items() if base)
    return Base(f"{FOLDER_START.removesuffix('/')}{shown}", f"own links{doubts}")


class _Page:
    def __init__(self, folder: Path, file: Path) -> None:
        self._folder, self._file = folder, str(file)
        self._tree = LexborHTMLParser(_beginning_of(file).decode(errors="replace"))
        self._url = FOLDER_START + quote(os.fsencode(file.relative_to(folder).as_posix()))
        self.is_home = file == folder / "index.html"
        self._base_href = next(iter(self._addresses("base[href]")), "")
        self.canonical = next(filter(None, map(urls.normalize, self._addresses(_CANONICALS))), None)

    def claimed_base(self) -> str | None:
        """Return the base under which its canonical address is its own."""
        url = self.canonical or ""
        own = (use for use in _uses_of(self._folder, url) if use.file == self._file)
        return next((urls.origin_of(url) + use.path for use in own), None)

    def uses(self, selector: str) -> set[_Use]:
        """Return what the addresses without a host in these elements lead to."""
        found = set()
        base = urls.normalize(self._base_href, self._url)
        for address in self._addresses(selector)[:_MOST_ADDRESSES]:
            url = urls.normalize(address, base)
            use = next(_uses_of(self._folder, url), None) if url and url.startswith(FOLDER_START) else None
            if use and (address.startswith("/") or self._base_href.startswith("/")):
                found.add(use)
            elif use and use.path == "/":
                found.add(use._replace(path=_RELATIVE))
        return found

    def full_uses(self, selector: str) -> set[_Use]:
        """Return what the addresses with a host would lead to, each with its whole base as the path."""
        found = set()
        for url in filter(None, map(urls.normalize, self._addresses(selector)[:_MOST_ADDRESSES])):
            use = next(_uses_of(self._folder, url), None) if urls.is_web(url) else None
            # Any folder's address fits the home page, and a page's twin may be another version or language.
            if use and use.file not in (self._file, str(self._folder / "index.html")):
                found.add(use._replace(path=urls.origin_of(url) + use.path))
        return found

    def _addresses(self, selector: str) -> list[str]:
        attributes = (node.attributes for node in self._tree.css(selector))
        written = ((each.get("href") or each.get("src") or each.get("content") or "").strip() for each in attributes)
        return [address for address in dict.fromkeys(written) if address and not address.startswith("#")]


def _path_by_assets(pages: list[_Page]) -> str | None:
    """Pages that name most assets relatively say nothing. Then the "not found" page, shown anywhere, may tell."""
    paths_by_page = ([use.path for use in page.uses(_ASSETS)] for page in pages)
    return _majority((path for paths in paths_by_page if _majority(paths) for path in paths), at_least=2)


def _path_by_links(uses: Counter[_Use]) -> str | None:
    """A few links that are wrong in the same way must not pass for the rule, so relative links count against them.

    Most of the targets decide, or else most of the links, as where a menu has the path and the texts do without.
    """
    targets = Counter(use.path for use in uses)
    paths = (_majority(targets.elements()), _majority(use.path for use in uses.elements()))
    return next((path for path in paths if path and targets[path] >= 2), None)


def _base_by_full_links(pages: list[_Page], uses: Counter[_Use], shown: str | None) -> str | None:
    """Another site may have pages of the same names, so it takes several, and one more sign that this is their site."""
    linked = {use for page in pages for use in page.full_uses("a[href]")}
    base = _majority((use.path for use in linked), at_least=2)
    if not base or shown not in (None, path := urls.split(base)[2]) or base.startswith(FOLDER_START):
        return None
    has_assets = any(use.path == base for page in pages for use in page.full_uses(f"{_ASSETS}, {_FEEDS}"))
    is_the_rule = sum(use.path == base for use in linked) > max(len(uses), 2)
    return base if has_assets or is_the_rule or shown == path != "/" else None


def _majority(votes: Iterable[str | None], at_least: int = 1) -> str | None:
    counts = Counter(votes)
    return next((vote for vote, n in counts.items() if vote and n >= at_least and 2 * n > counts.total()), None)


def _base_of(folder: Path, url: str) -> str | None:
    return next((urls.origin_of(url) + use.path for use in _uses_of(folder, url)), None)


def _uses_of(folder: Path, url: str) -> Iterator[_Use]:
    """Yield each way to read a URL as a path and then a file of the folder, the shortest path first."""
    parts = without_query(urls.split(url)[2]).split("/")
    for cut in range(1, min(len(parts), _LONGEST_PATH + 1)):
        name = unquote("/".join(parts[cut:]), errors="surrogateescape").strip("/")
        for ending in ("", ".html", *(f"/{index}" for index in files.INDEXES)):
            file = os.path.normpath(f"{folder}/{name}{ending}")
            if file.startswith(str(folder)) and os.path.isfile(file):
                yield _Use("/".join(parts[:cut]) + "/", file)


def _sample(folder: Path) -> list[Path]:
    """Return the home page, the "not found" page, and others from all over the folder."""
    found = (entry for entry in files.walk(folder, False, ()) if entry.name.lower().endswith(files.HTML))
    others = [entry for entry in found if not files.is_folder(entry)]  # a Path for each would take longer than the rest
    chosen = (folder / "index.html", folder / "404.html", *map(Path, others[:: len(others) // _SAMPLES + 1]))
    return [file for file in dict.fromkeys(chosen) if os.path.isfile(file)]


def _sitemap_entries(folder: Path) -> list[str]:
    sitemaps = (read_sitemap(_beginning_of(folder / name), _MOST_ADDRESSES) for name in _SITEMAPS)
    entries = (entry for sitemap in sitemaps for entry in sitemap.entries)
    return list(filter(None, map(urls.normalize, entries)))


def _beginning_of(file: Path) -> bytes:
    if os.path.isfile(file) and not os.path.islink(file):
        with suppress(OSError), file.open("rb") as opened:
            return opened.read(_MOST_BYTES)
    return b""
