"""Decides what should stand at one place of a faulty link, from the crawl's suggestion and what the sources know."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from sitecrawl.core import urls
from sitecrawl.core.addresses import fragment_of, query_suffix, without_fragment
from sitecrawl.core.forge.dialects import Dialects
from sitecrawl.core.masking import tokens
from sitecrawl.judge.suggestions.anchors import Anchors, with_anchor
from sitecrawl.judge.suggestions.in_sources import GIT, Answer, Meant, SourceEvidence
from sitecrawl.judge.suggestions.records import Past
from sitecrawl.parse.source.occurrence import Syntax
from sitecrawl.repair.candidates import Crawl, Fault, Repair
from sitecrawl.repair.recheck import CheckedFolder, Sources
from sitecrawl.repair.spelling import UnsureError, path_between, respell
from sitecrawl.sources.files import PROSE_SUFFIXES
from sitecrawl.sources.history.links import WrittenLink
from sitecrawl.sources.index import Place, SourceIndex
from sitecrawl.sources.layouts import BuiltLayout, Layout, ServedLayout
from sitecrawl.sources.site_sources import SiteSources


class GuessError(UnsureError):
    """Only `--guess` would edit the place."""


class NewAddress(NamedTuple):
    """Not yet escaped. None for a part that stays."""

    address: str | None
    fragment: str | None
    url: str
    """Where it leads, if that is known."""
    evidence: str | None


class NewAddresses(ExitStack):
    """Use it in a `with` block. `places` are all those of broken links that will be asked about."""

    def __init__(
        self, crawl: Crawl, index: SourceIndex, pages: set[str], places: Sequence[tuple[Repair, Place]], guess: bool
    ) -> None:
        super().__init__()
        self._index, self._guess = index, guess
        self._folder = CheckedFolder(crawl.checked)
        self._takes_files = bool(crawl.checked and crawl.checked.takes_files)
        self._dialects = Dialects()
        self._generators = SiteSources(crawl.checked.folder if crawl.checked else None)
        built = BuiltLayout(index, urls.origin_of(crawl.start))
        self._sources = Sources(index, built, pages, is_build_at_hand=bool(crawl.checked))

        def evidence_in(layout: Layout) -> SourceEvidence:
            links = (_written(repair, place) for repair, place in places)
            return self.enter_context(SourceEvidence(layout, index.roots, index.skip, self._folder.anchors_of, links))

        self._in_sources = evidence_in(built)
        self._in_checked_files = evidence_in(ServedLayout(crawl.checked)) if crawl.checked else self._in_sources

    def at(self, repair: Repair, place: Place) -> NewAddress | None:
        """Return None if nothing tells where the link should lead. Raises UnsureError to leave the place alone."""
        is_served = self._folder.file_of(repair.page) == place.file.path
        if self._takes_files and not is_served and repair.page.lower().endswith(PROSE_SUFFIXES):
            raise UnsureError("this is not the file that was checked")
        if self._takes_files and self._generators.needs_build(place.file.path, place.occurrence.href):
            raise UnsureError("only the generator's build can resolve this address")
        if repair.fault is Fault.REDIRECT:
            self._folder.confirm_redirect(repair.target, repair.new)
            return self._spelled(repair, place, repair.new, None)

        link = _written(repair, place)
        sources = self._in_checked_files if is_served else self._in_sources
        answer = sources.ask(link) if repair.is_own else Answer()
        chosen = self._choose(repair, place, answer)
        if not chosen:
            return None
        new, meant = chosen
        self._folder.confirm_broken(repair.target)
        if not (meant and meant.was_named):
            self._folder.confirm_present(without_fragment(new))
        if not is_served:
            self._sources.confirm(link, new, meant and meant.path)
        return self._spelled(repair, place, self._with_working_anchor(new, link, sources), meant)

    def _choose(self, repair: Repair, place: Place, answer: Answer) -> tuple[str, Meant | None] | None:
        """Return the new URL, and the file if the sources name it. They know more than the crawl did."""
        meant = answer.meant
        if answer.past is Past.DELETED:
            raise UnsureError("git shows that its target was removed, and no new place for it")
        is_usable = meant and (meant.url or meant.was_named)
        if meant and is_usable and (meant.evidence or answer.is_final or not repair.evidence):
            anchor = meant.anchor or unquote(fragment_of(repair.target))
            new = with_anchor(meant.url or "", anchor) if anchor else meant.url or ""
            self._require(meant.evidence, new or meant.path.name)
            return new, meant
        if answer.is_final or not repair.new:
            return None
        # What git said of the page's first link to that target need not hold for one with another anchor.
        if repair.evidence == GIT and place.occurrence.href != repair.href:
            return None
        self._require(repair.evidence, repair.new)
        return repair.new, None

    def _wiki_page(self, url: str, old: str) -> Path | None:
        """Return the file at `url` if it is a wiki's page, and the `old` address has no ending either."""
        file = self._folder.file_of(url) if self._takes_files else None
        is_page = file and self._dialects.wiki_page(file.with_suffix("")) == file
        return file if is_page and not old.lower().endswith(PROSE_SUFFIXES) else None

    def _require(self, evidence: str | None, new: str) -> None:
        if not evidence and not self._guess:
            raise GuessError(f"{new} is only a guess")

    def _with_working_anchor(self, new: str, link: WrittenLink, sources: SourceEvidence) -> str:
        """Return `new`, with another fragment if the link's own needs mending there too."""
        url, mark, fragment = new.partition("#")
        if not self._folder.lacks_anchor(url, fragment if mark else fragment_of(link.href)):
            return new
        if not mark:
            answer = sources.ask(link._replace(target=with_anchor(url, link.anchor)))
            if answer.meant and answer.meant.anchor and answer.meant.url == url:
                return with_anchor(url, answer.meant.anchor)
            likely = Anchors(self._folder.anchors_of(url) or ()).likely(link.anchor, [link.text], answer.past)
            if likely and not answer.is_final and (likely.evidence or self._guess):
                return with_anchor(url, likely.name)
        raise UnsureError(f"{url} seems meant, but lacks the anchor")

    def _spelled(self, repair: Repair, place: Place, new: str, meant: Meant | None) -> NewAddress:
        if tokens.PLACEHOLDER in tokens.masked(new):
            raise UnsureError("the new address holds a secret")
        url, _, fragment = new.partition("#")
        old = without_fragment(place.occurrence.href)
        query, is_value = query_suffix(old), place.occurrence.syntax is Syntax.VALUE
        if url == without_fragment(repair.target):
            address = None
        elif page := self._wiki_page(url, old):
            address = quote(page.stem)  # with its ending, a wiki would show the page's source
        elif meant and meant.path == place.file.path and not is_value and (fragment or "#" in place.occurrence.href):
            address = ""
        elif meant and meant.was_named and (old or place.file.suffix in PROSE_SUFFIXES):
            address = path_between(place, meant.path) + "/" * old.endswith("/") + query
        elif meant:
            # An author who names files also names a folder's index.
            names_files = old.endswith(".html") and without_fragment(repair.target).endswith(".html")
            index = self._folder.file_of(url) if names_files and url.endswith("/") else None
            address = (
                respell(place, repair.page, repair.target, url + (index.name if index else ""), self._index) + query
            )
        else:
            address = respell(place, repair.page, repair.target, url, self._index)
        return NewAddress(address, fragment or None, new if url else "", (meant or repair).evidence)


def _written(repair: Repair, place: Place) -> WrittenLink:
    return WrittenLink(place.file.path, place.occurrence.href, repair.target, place.occurrence.text or repair.text)
