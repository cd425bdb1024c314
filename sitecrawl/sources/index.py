"""Says where a page's link was written. It gives no place rather than a doubtful one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawl.core import folders
from sitecrawl.core.addresses import fragment_of, names_host, without_fragment, without_query
from sitecrawl.core.files import MARKDOWN, from_working_folder
from sitecrawl.core.options import Options
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.markdown import needed_anchor, rendered_href
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.sources.addresses import Addresses, Style, in_any_form
from sitecrawl.sources.files import Kind, SourceFile, read_sources, upper_folders
from sitecrawl.sources.routes import Route, Routes, decoded_path, letters_of, route_of

_INCLUDE = lazy_regex(
    r"""(?:-8<-+[ \t]+|\.\.[ ]+(?:md)?include::[ \t]+|\{include\}[ \t]+|\{!>?[ \t]*
         |\{(?:%-?|\{[<%])[ \t]*(?:include|readfile)[\w-]*[ \t]+(?:file=)?)["']?([^\s"'!:]+)""",
    re.VERBOSE,
)
_PAGINATION = lazy_regex(r"/page/?\d+/(index\.html)?$")
# Of so many posts with the same link, none is the one that a list repeats.
_MOST_RIVALS = 20
# So many characters from a value, a menu has its label.
_NEAR = 80
_IS_FROM_ROOT = re.compile(r"[a-zA-Z][\w+.-]*:|/").match
_SNIPPET_LIST = lazy_regex(r"-8<-+[ \t]*\r?\n((?:[ \t]*[\w./-]+\.\w+[ \t]*\r?\n)+)")


class Place(NamedTuple):
    file: SourceFile
    occurrence: Occurrence
    style: Style


PlacesByUrl = dict[str, list[Place]]
"""Also by what `in_any_form` leaves of each URL, after a space."""
Written = tuple[SourceFile, Occurrence]


class SourceIndex:
    """The files under `paths`, paired with `pages`, the URLs of all the site's pages and style sheets.

    The folders in `skip`, such as the built site, are left out unless `paths` names them.
    A page of the `checked` folder whose own file is among them has that as its source.
    `titles` are the pages' own, by their URLs.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        pages: Collection[str],
        skip: Iterable[Path] = (),
        checked: Options | None = None,
        titles: Mapping[str, str] | None = None,
    ) -> None:
        roots = [path.resolve() for path in paths]
        self.roots, self.skip = roots, [path.resolve() for path in skip]
        self.files = read_sources(roots, self.skip)
        on_disk = ((url, folders.file_of(checked, url)) for url in sorted(pages)) if checked else ()
        served = {url: self.files[path] for url, path in on_disk if path and path in self.files}
        self.routes = Routes([file for file in self.files.values() if file.kind is Kind.PAGE], roots, pages, served)
        self.routes.pair_by_title(titles or {})
        self._served = served
        self.addresses = Addresses(self.files, self.routes)
        # Links come sorted by page, so a few pages' worth is enough.
        self._in_own_source = lru_cache(maxsize=8)(self._read_own_source)
        self._by_list = cache(self._group_by_list)

    @cached_property
    def top_folders(self) -> list[Path]:
        """The folders whose files a generator may copy to the top of the site, such as `static`."""
        return [folder for root in self.roots for folder in upper_folders(root, self.skip)]

    def source_of(self, page: str) -> SourceFile | None:
        """Return the file that a page is built from, if that is certain."""
        files = self.routes.sources_of(page)
        return files[0] if len(files) == 1 else None

    def explains_most(self, pages: Collection[str]) -> bool:
        return 2 * sum(bool(self.source_of(page)) for page in pages) > len(pages)

    def pages_of(self, file: SourceFile) -> list[str]:
        """Return the URLs of the page that is built from a file, such as `/a/` and `/a/index.html`."""
        return self.routes.pages_of(file)

    def places(self, page: str, target: str, href: str, text: str) -> list[Place]:
        """Return every certain place of a page's link, the one that best fits `href` and `text` first.

        A `target` without a fragment stands for the links to all its fragments too.
        """
        address, mark, fragment = target.partition("#")
        target = address + mark + unquote(fragment)
        by_source = [_fitting(self._in_own_source(page, file), target, text) for file in self.routes.sources_of(page)]
        own = list(filter(None, by_source))
        if len(own) > 1:
            own = [places for places in own if any(has_text(place, text) for place in places)]
            if len(own) != 1:
                return []
        # A code host shows Markdown without any template, so the rest of the repository need not be scanned.
        stands_alone = page in self._served and page.lower().endswith(MARKDOWN)
        shared = [] if own and stands_alone else self._in_other_files(page, target, text, with_content=not own)
        found = own[0] if own else []
        if found:
            shared = [place for place in shared if place.file.kind is not Kind.CONFIG or has_text(place, text)]
        if shared and not any(place.style is not Style.BUILT or has_text(place, text) for place in found):
            found = []
        places = sorted(found + shared, key=lambda place: _misfit(place, href, text))
        # A definition may serve a link in another file only where one includes the other.
        if places and places[0].occurrence.is_unused:
            return places if any(_INCLUDE.search(file.text) for file in self.routes.sources_of(page)) else []
        return places

    def _read_own_source(self, page: str, source: SourceFile) -> PlacesByUrl:
        files = [source]
        for file in files:  # grows as includes are found
            names = _INCLUDE.findall(file.text) + " ".join(_SNIPPET_LIST.findall(file.text)).split()
            for name in names:
                included = self.addresses.named(name, file)
                if included and included not in files:
                    files.append(included)
        return self._by_url(page, ((file, each) for file in files for each in file.occurrences), source)

    def _by_url(self, page: str, written: Iterable[Written], host: SourceFile | None = None) -> PlacesByUrl:
        places: PlacesByUrl = defaultdict(list)
        for file, occurrence in written:
            is_on_github = page.lower().endswith(MARKDOWN)
            is_as_written = is_on_github or page in self._served
            if is_as_written and occurrence.syntax is Syntax.VALUE:
                continue
            styles: dict[str, Style] = {}
            rendered = occurrence._replace(href=rendered_href(occurrence)) if is_on_github else occurrence
            for url, style in self.addresses.readings(page, file, rendered, host or file):
                styles.setdefault(url, style)
                styles.setdefault(without_fragment(url), style)
                if is_on_github and "#" in url:  # GitHub knows no letter case in anchors
                    styles.setdefault(f"{url.partition('#')[0]}#{needed_anchor(occurrence.href)}", style)
            # As a guess, an address on this very page would claim the links to the page itself.
            if file.kind is Kind.PAGE and styles.get(page) is Style.BUILT:
                del styles[page]
            if not is_as_written and not names_host(occurrence.href):
                styles |= {" " + in_any_form(url): Style.BUILT for url in styles if url != page}
            for url, style in styles.items():
                places[url].append(Place(file, occurrence, style))
        return places

    def _in_other_files(self, page: str, target: str, text: str, with_content: bool) -> list[Place]:
        """Return the link's places in the one template, settings file or repeated page that has it."""
        written = list(self._shared.get(_last_name(target), []))
        sources = self.routes.sources_of(page)
        if with_content and all(file.path.stem.startswith("_index") for file in sources):
            # A list of posts repeats their first lines.
            label = letters_of(text) or _last_name(target)
            route = route_of(_PAGINATION.sub("", decoded_path(page)))
            lists: list[Route | str] = [
                route,
                *(spelling for name in route[-1:] for spelling in (name, letters_of(name))),
            ]
            for address, name in product((target, _last_name(target), "#" + fragment_of(target)), lists):
                in_posts = self._by_list(label, address).get(name, [])
                if len(in_posts) > _MOST_RIVALS:
                    return []
                written += in_posts
        written = [(file, each) for file, each in dict.fromkeys(written) if file not in sources]
        places = _leading_to(self._by_url(page, written), target)
        places = [place for place in places if not _has_other_text(place, text)]
        labelled = [place for place in places if has_text(place, text)]
        places = labelled or [place for place in places if place.style is not Style.BUILT] or places
        if len({place.file for place in places}) != 1:
            return []
        # Two entries in the settings may be for different languages or menus.
        return [] if len(places) > 1 and places[0].file.kind is Kind.CONFIG and not labelled else places

    def _group_by_list(self, label: str, address: str) -> dict[Route | str, list[Written]]:
        """Return the posts' links under each page that may list them: one above the post, or named after its tag."""
        by_list = defaultdict(list)
        for post, occurrence in self._in_posts.get((label, address), []):
            routes = [route_of(decoded_path(url)) for url in self.routes.pages_of(post)]
            lists: set[Route | str] = {route[:depth] for route in routes for depth in range(len(route) + 1)}
            lists.update(route_of(from_working_folder(post.path.parent)), map(letters_of, post.terms))
            for name in lists:
                by_list[name].append((post, occurrence))
        return by_list

    @cached_property
    def _shared(self) -> dict[str, list[Written]]:
        """The addresses in templates and settings, by their last names."""
        by_name = defaultdict(list)
        for file in self.files.values():
            is_part = file.suffix == ".html" and not self.pages_of(file) and _is_part_of_a_page(file.text)
            if file.kind is not Kind.PAGE or is_part:
                for occurrence in file.occurrences:
                    by_name[_last_name(occurrence.href)].append((file, occurrence))
        return by_name

    @cached_property
    def _in_posts(self) -> dict[tuple[str, str], list[Written]]:
        """The addresses in published files with front matter, by their text or last name and by where they lead."""
        found = defaultdict(list)
        for file in self.files.values():
            for page in self.pages_of(file)[:1] if file.front_matter else ():
                for occurrence in file.occurrences:
                    href = occurrence.href
                    targets = set(self._by_url(page, [(file, occurrence)]))
                    if not _IS_FROM_ROOT(href):
                        # On a list it leads elsewhere, and only its end stays the same.
                        targets.add(unquote(href) if href.startswith("#") else _last_name(href))
                    for key in product({letters_of(occurrence.text), _last_name(href)}, targets):
                        found[key].append((file, occurrence))
        return found


def _is_part_of_a_page(html: str) -> bool:
    return "{{" in html or "{%" in html or not re.search(r"<(html|title|!doctype)", html, re.IGNORECASE)


def _last_name(address: str) -> str:
    return "".join(route_of(unquote(without_query(without_fragment(address))))[-1:])


def has_text(place: Place, text: str) -> bool:
    """Return whether a link's text is written at this place, or beside it in settings or a tag."""
    file, occurrence, _ = place
    if occurrence.syntax is Syntax.VALUE and not occurrence.text:
        before = file.text[max(0, occurrence.start - _NEAR) : occurrence.start]
        around = f"{before}\n{file.text[occurrence.end : occurrence.end + _NEAR]}"
        return bool(text) and bool(re.search(rf"(?<![\w/-]){re.escape(text)}(?![\w/-])", around))
    return bool(letters_of(text)) and letters_of(place.occurrence.text) == letters_of(text)


def _has_other_text(place: Place, text: str) -> bool:
    return bool(letters_of(text) and letters_of(place.occurrence.text)) and not has_text(place, text)


def _leading_to(by_url: PlacesByUrl, target: str) -> list[Place]:
    """Return the places whose address may become `target`, each in its surest style."""
    places = [*by_url.get(" " + in_any_form(target), []), *by_url.get(target, [])]
    return list({(place.file, place.occurrence): place for place in places}.values())


def _fitting(by_url: PlacesByUrl, target: str, text: str) -> list[Place]:
    """An address that a generator may have rewritten counts only if no other explains the link."""
    places = _leading_to(by_url, target)
    plain = [place for place in places if place.style is not Style.BUILT]
    guessed = [place for place in places if not _has_other_text(place, text)]
    sure = plain or [place for place in guessed if has_text(place, text)] or guessed
    # What is written alike is built alike, whatever its text.
    spellings = {without_fragment(place.occurrence.href) for place in sure}
    return [place for place in places if without_fragment(place.occurrence.href) in spellings]


def _misfit(place: Place, href: str, text: str) -> tuple[bool, ...]:
    is_spelled_otherwise = place.style is Style.URL and unquote(place.occurrence.href) != unquote(href)
    return (
        place.occurrence.is_unused,
        is_spelled_otherwise,
        _has_other_text(place, text),
        not has_text(place, text),
        place.style is Style.BUILT,
    )
