"""Which broken links git shows to be older than the change, for the `since` option."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawl.core import urls
from sitecrawl.core.addresses import fragment_of
from sitecrawl.core.errors import OptionError
from sitecrawl.core.files import MARKDOWN, repository_of
from sitecrawl.core.forge.dialects import Dialect
from sitecrawl.core.options import Options
from sitecrawl.core.redirect_rules import REDIRECTS_FILE, RedirectRules
from sitecrawl.sources.history.git import GitError, Repository
from sitecrawl.sources.history.links import WrittenLink
from sitecrawl.sources.history.old_links import OldLinks, addresses_in
from sitecrawl.sources.history.old_targets import BuiltTargets, file_has_worked
from sitecrawl.sources.history.revision import Revision
from sitecrawl.sources.index import SourceIndex
from sitecrawl.sources.layouts import BuiltLayout, ServedLayout
from sitecrawl.sources.routes import Route, decoded_path, route_of

_LINKS = """
    SELECT dead_links.rowid, source, target, coalesce(href, ''), coalesce(text, ''), file, urls.url
    FROM dead_links
    LEFT JOIN places ON link = dead_links.rowid
    JOIN verdicts ON verdicts.id = target_id
    LEFT JOIN main.urls ON urls.id = verdicts.final
    ORDER BY source
"""


@contextmanager
def opened_revision(options: Options) -> Iterator[Revision]:
    """Yield the revision that `since` means. Raises OptionError, with the cure, if git cannot give it."""
    paths = [*options.sources, *sorted(options.files), *filter(None, [options.folder])]
    if not paths:
        raise OptionError("The since option needs the files that the site is built from; add --sources.")
    root = repository_of(paths[0].resolve())
    if not root:
        raise OptionError(f"The since option needs a git repository, and {paths[0]} is in none.")
    is_built = options.folder and options.sources and not options.takes_files
    skip = [options.reports.resolve(), *([options.folder] if options.folder and is_built else [])]
    with ExitStack() as stack:
        try:
            repository = Repository(root, skip, stack, options.since)
        except (GitError, OSError) as error:
            raise OptionError(f"Cannot compare with {options.since!r}: {error}") from None
        yield Revision(repository)


class _DeadLink(NamedTuple):
    rowid: int
    page: str
    target: str
    href: str
    text: str
    file: str | None
    """Where it was written, if that is known."""
    final: str | None
    """Where its redirects end."""


def find_older(db: sqlite3.Connection, options: Options, index: SourceIndex | None) -> None:
    """Add to `older` each of `dead_links` that was written before the change, and did not work then."""
    with opened_revision(options) as revision:
        older = list(_Change(revision, options, index).older_among(map(_DeadLink._make, db.execute(_LINKS))))
    db.executemany("INSERT INTO older VALUES (?)", ((link.rowid,) for link in older))


class _Change:
    """All that has happened since the revision."""

    def __init__(self, revision: Revision, options: Options, index: SourceIndex | None) -> None:
        self._revision, self._options, self._links = revision, options, OldLinks(revision)
        self._index = None if options.takes_files else index
        self._built = self._index and BuiltTargets(revision, BuiltLayout(self._index, options.origin), self._index)
        self._served = ServedLayout(options) if options.folder else None

    def older_among(self, links: Iterable[_DeadLink]) -> Iterator[_DeadLink]:
        unplaced: dict[str, list[_DeadLink]] = defaultdict(list)
        all_older: dict[str, bool] = {}
        for link in links:
            if places := self._where_written(link):
                is_older = all(self._was_broken(self._links.versions_of(place), place, link) for place in places)
                all_older[link.target] = all_older.get(link.target, True) and is_older
                yield from [link] * is_older
            elif self._built:
                unplaced[link.target].append(link)
        for target, alike in unplaced.items():
            # A page such as a book's print view repeats the links of others.
            is_repeat = all_older.get(target) and not self._may_have_written(target)
            anywhere = WrittenLink(Path(), target, target)
            if is_repeat or (self._is_old_without_a_place(alike) and self._was_broken([anywhere], anywhere, alike[0])):
                yield from alike

    def _was_broken(self, versions: list[WrittenLink], place: WrittenLink, link: _DeadLink) -> bool:
        """Whether there are earlier versions of the link at `place`, and none may have worked."""
        anchor = f"#{fragment_of(link.target)}" if "#" in link.target else ""
        ends = [place._replace(target=end) for end in {link.target, link.final + anchor if link.final else link.target}]
        return bool(versions) and not any(self._may_have_worked(old, end) for old in versions for end in ends)

    def _where_written(self, link: _DeadLink) -> list[WrittenLink]:
        _, page, target, href, text, file, _ = link
        places = self._index.places(page, target, href, text) if self._index and urls.is_web(page) else []
        written = [(place.file.path, place.occurrence.href) for place in places]
        if not written and file:
            written = [(Path(file).resolve(), href)]
        elif not self._index and self._served and (source := self._served.source_of(page)):
            written = [(source, href)]
        tracked = (each for each in dict.fromkeys(written) if self._revision.is_tracked(each[0]))
        return [WrittenLink(path, spelled.strip(), target) for path, spelled in tracked]

    def _is_old_without_a_place(self, links: list[_DeadLink]) -> bool:
        """No file has gained their address. If no source has it, a theme made it, as the settings say."""
        target = links[0].target
        if self._may_have_written(target) or not any(self._is_old_page(link.page) for link in links):
            return False
        name = unquote(fragment_of(target)).lower() or route_of(decoded_path(target))[-1:]
        return not (self._built and self._built.has_new_settings) or name in self._names_in_sources

    def _may_have_written(self, target: str) -> bool:
        if not urls.is_web(target):
            return any(target in self._revision.now(path).text for path in self._revision.changed)
        route = route_of(f"{urls.host_of(target)}{decoded_path(target)}")
        return self._links.may_have_written(route, unquote(fragment_of(target)).lower())

    def _is_old_page(self, url: str) -> bool:
        """A relative link may have worked where its page was before."""
        source = self._index and self._index.source_of(url)
        return not source or source.path not in self._revision.changed or self._revision.existed(source.path)

    def _may_have_worked(self, old: WrittenLink, link: WrittenLink) -> bool:
        if not urls.is_web(link.url):
            return False
        if any(before.first_match(link.url) and not now.first_match(link.url) for before, now in self._redirect_files):
            return True
        path = self._options.path_in_repository(link.url)
        if self._built and not path:
            return self._built.may_have_worked(old, link)
        path = path or (next(self._served.paths_for(link.url), None) if self._served else None)
        if path and route_of(path.name) in self._removed_wiki_pages and path.suffix.lower() not in MARKDOWN:
            return True
        return bool(path and file_has_worked(self._revision, old, link, path))

    @cached_property
    def _removed_wiki_pages(self) -> set[Route]:
        """A wiki finds a page by its name, in whichever folder."""
        pages = (path for path in self._revision.removed if path.suffix.lower() in MARKDOWN)
        return {route_of(page.name) for page in pages if self._options.dialects.of(page.parent) is Dialect.WIKI}

    @cached_property
    def _redirect_files(self) -> list[tuple[RedirectRules, RedirectRules]]:
        revision = self._revision
        paths = (path for path in revision.changed if path.name == REDIRECTS_FILE)
        return [(RedirectRules(revision.before(path).text), RedirectRules(revision.now(path).text)) for path in paths]

    @cached_property
    def _names_in_sources(self) -> set[Route | str]:
        files = self._index.files.values() if self._index else ()
        return {name for file in files for route, anchor in addresses_in(file) for name in (route[-1:], anchor)}
