"""Turns sure repairs into the new text of each source file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_fragment
from sitecrawl.core.files import from_working_folder
from sitecrawl.judge.known.comments import reasons_at
from sitecrawl.parse.source.occurrence import Occurrence, Syntax
from sitecrawl.repair.candidates import KNOWN, Crawl, Fault, Repair, find_repairs
from sitecrawl.repair.checks import check_place
from sitecrawl.repair.new_address import GuessError, NewAddress, NewAddresses
from sitecrawl.repair.rst_widths import lines_of_fixed_width
from sitecrawl.repair.spelling import UnsureError, escape, keep_letters
from sitecrawl.sources.files import PROSE_SUFFIXES, SourceFile, is_ignored
from sitecrawl.sources.index import Place, SourceIndex

# The `#` of a character reference begins no fragment.
_FRAGMENT = re.compile(r"(?<!&)#.*|\Z", re.DOTALL)
_NO_PLACE = "its place in the sources was not found"
_REST_OF_TAG = re.compile(r"[^<>]*+>")


class Rewrite(NamedTuple):
    file: SourceFile
    text: str
    links: int


class LeftAlone(NamedTuple):
    target: str
    why: str


@dataclass
class _Wishes:
    """What the pages that use one place want there. More than one of either is a conflict."""

    targets: dict[str, str] = field(default_factory=dict)
    addresses: set[str] = field(default_factory=set)
    fragments: set[str] = field(default_factory=set)


class Plan:
    """`rewrites` holds the files that change, and `mended` each faulty address that this corrects, with its new one.

    `left_alone` has the places of each link that does not change, and `guesses` the addresses that `guess` would add.
    `evidence` says why the new address of each in `mended` is sure.
    """

    def __init__(
        self, crawl: Crawl, sources: Sequence[Path], faults: Collection[Fault] = tuple(Fault), guess: bool = False
    ) -> None:
        self.mended: dict[str, str] = {}
        self.evidence: dict[str, str | None] = {}
        self.guesses: set[str] = set()
        self.left_alone: dict[LeftAlone, list[str]] = defaultdict(list)
        self._wishes: dict[SourceFile, dict[Occurrence, _Wishes]] = defaultdict(lambda: defaultdict(_Wishes))
        self._known: set[tuple[SourceFile, Occurrence]] = set()

        repairs = sorted((each for each in find_repairs(crawl) if each.fault in faults), key=lambda each: each.page)
        pages = {repair.page for repair in repairs} | {url for (url,) in crawl.rows("SELECT url FROM {schema}.pages")}
        self._index = _read_sources(crawl, sources, pages)
        places = {repair: self._places_of(repair) for repair in repairs}
        broken = [(repair, place) for repair in repairs if repair.is_own for place in places[repair]]
        with NewAddresses(crawl, self._index, pages, broken, guess) as new_addresses:
            for repair in repairs:
                self._consider(repair, places[repair], new_addresses)
        rewrites = (self._rewrite(file) for file in sorted(self._wishes, key=lambda file: file.path))
        self.rewrites = [rewrite for rewrite in rewrites if rewrite.links]
        for target in self.mended:  # a page without a source, such as one for printing, repeats those that have one
            self.left_alone.pop(LeftAlone(target, _NO_PLACE), None)

    def _places_of(self, repair: Repair) -> list[Place]:
        places = self._index.places(repair.page, repair.target, repair.href, repair.text)
        # A link that works and is in none of the sources is the theme's, and nothing for the user to do.
        if not places and repair.new and repair.fault is Fault.BROKEN:
            why = repair.doubt or _NO_PLACE
            self.left_alone[LeftAlone(repair.target, why)].append(repair.page)
        return places

    def _consider(self, repair: Repair, places: list[Place], new_addresses: NewAddresses) -> None:
        used = sum(not place.occurrence.is_unused for place in places)
        for place in places:
            if repair.doubt == KNOWN:
                self._known.add((place.file, place.occurrence))
            try:
                if repair.doubt and repair.new:
                    raise UnsureError(repair.doubt)
                if new := new_addresses.at(repair, place):
                    check_place(repair, place, self._index, used)
                    self._wish(repair, place, new)
            except UnsureError as why:
                if isinstance(why, GuessError):
                    self.guesses.add(repair.target)
                self._leave([repair.target], str(why), place.file, place.occurrence)

    def _wish(self, repair: Repair, place: Place, new: NewAddress) -> None:
        old, syntax = place.occurrence.href, place.occurrence.syntax
        addresses = set() if new.address is None else {escape(keep_letters(new.address, old), syntax)}
        fragments = {escape(keep_letters("#" + new.fragment, old), syntax)} if new.fragment else set()
        wishes = self._wishes[place.file][place.occurrence]
        wishes.targets[repair.target] = new.url
        self.evidence[repair.target] = new.evidence
        wishes.addresses |= addresses
        wishes.fragments |= fragments

    def _edits(self, file: SourceFile) -> dict[Occurrence, str]:
        edits = {}
        fixed_width = lines_of_fixed_width(file.text) if file.suffix in (".rst", ".rest", ".inc") else set()
        for occurrence, wishes in self._wishes[file].items():
            written = file.text[occurrence.start : occurrence.end]
            address = _FRAGMENT.sub("", written)
            end_of_tag = address[len(without_fragment(occurrence.href)) :] if occurrence.syntax is Syntax.VALUE else ""
            new = min((each + end_of_tag for each in wishes.addresses), default=address)
            new += min(wishes.fragments, default=written[len(address) :])
            if (file, occurrence) in self._known or any(reasons_at(file, occurrence.start)):
                self._leave(wishes.targets, KNOWN, file, occurrence)
            elif len(wishes.addresses) > 1 or len(wishes.fragments) > 1:
                self._leave(wishes.targets, "it has more than one possible repair", file, occurrence)
            elif occurrence.line in fixed_width and len(new) != len(written):
                self._leave(wishes.targets, f"the table or title would have to be redrawn for {new}", file, occurrence)
            elif new != written:
                edits[occurrence] = new
        return edits

    def _rewrite(self, file: SourceFile) -> Rewrite:
        edits = self._edits(file)
        pieces, position = [], 0
        spans = {span: new for occurrence, new in edits.items() for span in _spans(file.text, occurrence)}
        for (start, end), new in sorted(spans.items()):
            pieces += [file.text[position:start], new]
            position = end
        text = "".join(pieces) + file.text[position:]

        # Read again, the file must have the same links, each whole.
        expected = [edits.get(each, file.text[each.start : each.end]) for each in file.occurrences]
        if [text[each.start : each.end] for each in SourceFile(file.path, text).occurrences] == expected:
            for occurrence in edits:
                self.mended |= self._wishes[file][occurrence].targets
            return Rewrite(file, text, len(edits))
        for occurrence in edits:
            why = "a new address would change how the file is read"
            self._leave(self._wishes[file][occurrence].targets, why, file, occurrence)
        return Rewrite(file, file.text, 0)

    def _leave(self, targets: Collection[str], why: str, file: SourceFile, occurrence: Occurrence) -> None:
        for target in sorted(targets):
            self.left_alone[LeftAlone(target, why)].append(f"{from_working_folder(file.path)}:{occurrence.line}")


def _spans(text: str, occurrence: Occurrence) -> Iterator[tuple[int, int]]:
    """Yield where an address stands, and where its link's label does if that only repeats it."""
    start, end = occurrence.start, occurrence.end
    yield start, end
    written = text[start:end]
    if occurrence.syntax is Syntax.MARKDOWN and text.endswith(f"[{written}](", 0, start):
        label_end = start - len("](")
        yield label_end - len(written), label_end
    elif occurrence.syntax is Syntax.HTML and urls.is_web(written):
        rest = _REST_OF_TAG.match(text, end)
        if rest and text.startswith(f"{written}</a>", rest.end()):
            yield rest.end(), rest.end() + len(written)


def _read_sources(crawl: Crawl, sources: Sequence[Path], pages: set[str]) -> SourceIndex:
    """A built folder that lies among the sources is passed over, unless git keeps it and nothing else explains it."""
    skip, checked = [crawl.reports], crawl.checked
    titles = {url: title for url, title in crawl.rows("SELECT url, title FROM {schema}.pages") if title}
    if not checked or not checked.folder:
        return crawl.sources or SourceIndex(sources, pages, skip, titles=titles)
    if not any(page.lower().endswith(PROSE_SUFFIXES) for page in pages):
        index = crawl.sources or SourceIndex(
            sources, pages, [*skip, *(checked.files or [checked.folder])], titles=titles
        )
        if index.explains_most(pages) or (checked.folder not in index.roots and is_ignored(checked.folder)):
            return index
    return SourceIndex(sources, pages, skip, checked)
