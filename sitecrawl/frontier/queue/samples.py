"""What the samples of a family of addresses have shown."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.families import family_key, names_in, parameters_as_written
from sitecrawl.core.records import Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.frontier.state import CrawlState
from sitecrawl.parse.page.text_digest import TextDigest
from sitecrawl.parse.page.vocabulary import adds_nothing, read_vocabulary
from sitecrawl.store.ledger.families import PageFacts, UrlRow

_NUMBER = lazy_regex(r"(?<=[=/])\d+(?=[&;/]|$)")
_MOST_COMPARED = 300


class Assessment(NamedTuple):
    samples: int
    pages: int
    redundant: int
    """The samples that are copies, or hidden from search engines."""
    is_real: bool
    """Whether the family holds real pages, so that all of it must be followed."""

    @property
    def is_redundant(self) -> bool:
        """Whether each page among the samples is. Up to half may be files, since a view's export has its query."""
        return 0 < self.redundant == self.pages >= self.samples / 2


class SampleJudge:
    def __init__(self, state: CrawlState) -> None:
        self._state, self._ledger, self._table = state, state.ledger, state.ledger.families
        self.words_on = cache(self._words_on)

    def assess(self, key: str) -> Assessment:
        samples = self._table.samples(key)
        pages = {sample.id: page for sample in samples if (page := self._table.page(sample.id))}
        shown = {url_id: TextDigest.read(page.text_digest).shown for url_id, page in pages.items()}
        texts = Counter(shown.values())
        # Paths that show one text may be placeholders or shells, which says nothing of the next path.
        is_repeated = {url_id for url_id, text in shown.items() if text and texts[text] > 1 and names_in(key)}
        different = {url_id: page for url_id, page in pages.items() if url_id not in is_repeated}
        real = self._real_among(different)
        # A real page that says noindex is known only by its links, which is weaker evidence.
        is_real = any(not pages[url_id].noindex for url_id in real) or 2 * len(real) > len(pages)
        return Assessment(len(samples), len(pages), len(pages) - len(real), is_real)

    def hides_all(self) -> bool:
        """Return whether the start page says noindex, as every page of a staging site does."""
        home = self._table.page(self._state.home_id)
        return bool(home and home.noindex)

    def count_new_pages(self, keys: Sequence[str]) -> dict[str, int]:
        """Return, for each family, how many real pages its samples lead to that might otherwise be missed.

        Those are the pages that nothing else links to, and the entries of a list whose next page was skipped.
        """
        targets = {key: {each: self._table.targets(each.id) for each in self._table.samples(key)} for key in keys}
        linked = {target for by_sample in targets.values() for some in by_sample.values() for target in some}
        sample_ids = {sample.id for by_sample in targets.values() for sample in by_sample}
        pages = {
            url_id: page for url_id in linked - sample_ids - {self._state.home_id} if (page := self._table.page(url_id))
        }
        real = self._real_among(pages)
        skipped = {key: {row.id: row.url for row in self._table.skipped(key) if row.id in linked} for key in keys}
        linked_elsewhere = self._table.linked_from_pages(real.union(*skipped.values()))

        new_pages = {}
        for key, by_sample in targets.items():
            # A facet has no entry of its own. What it alone links to is made for it, as its export is.
            of_no_facet = (some for sample, some in by_sample.items() if not self._is_facet(sample.id))
            only_through_family = real.intersection(set().union(*of_no_facet)) - linked_elsewhere
            next_pages = {url_id: url for url_id, url in skipped[key].items() if url_id not in linked_elsewhere}
            new_pages[key] = len(only_through_family | (real & _entries_of_list(by_sample, next_pages)))
        return new_pages

    def _real_among(self, pages: dict[int, PageFacts]) -> set[int]:
        originals = {url_id for url_id, page in pages.items() if self._is_original(url_id, page)}
        hidden = {url_id for url_id in originals if pages[url_id].noindex}
        if hidden and self.hides_all():
            # Where every page says noindex, it sets none apart. Only a long query that pages link as `nofollow`.
            # A <link> to the same address, as to a wiki's index, hides whether the click is `nofollow`.
            hidden = {url_id for url_id in hidden if len(parameters_as_written(pages[url_id].url)) > 1}
            hidden -= self._table.linked_from_pages(hidden, Role.NOFOLLOW | Role.RELATED)
        return originals - hidden

    def _is_original(self, url_id: int, page: PageFacts) -> bool:
        return not page.soft404 and not self._is_copy(url_id, page)

    def _is_copy(self, url_id: int, page: PageFacts) -> bool:
        if "?" not in page.url:
            return self._repeats_another_path(url_id, page)
        bare = self._ledger.urls.find(without_query(page.url))
        bare_page = self._table.page(bare.id) if bare else None
        if (bare_page and bare_page.digest == page.digest) or self._is_facet(url_id):
            return True
        for canonical in self._table.targets(url_id, Role.CANONICAL):
            final = self._ledger.urls.chain(canonical)[-1]
            if urls.split(final.url)[2] == urls.split(page.url)[2]:
                continue
            # Some sites name their home page as the canonical of every page.
            original = self._table.page(final.id)
            if not original or original.title == page.title or without_query(final.url) == without_query(page.url):
                return True
        return False

    def _is_facet(self, url_id: int) -> bool:
        """Whether it narrows a query on its path, and shows nothing that the queries with fewer names there do not."""
        page = self._table.page(url_id)
        if not page or len(names := names_in(family_key(page.url))) < 2:
            return False
        on_path = self.words_on(without_query(page.url))
        # An entry of a list, as ?list=3&id=7, may have a few words only. So each of two names must stand alone too.
        if sum(names_in(key) < names for key in on_path) < (2 if len(names) == 2 else 1):
            return False
        shorter = (words for key, words in on_path.items() if len(names_in(key)) < len(names))
        return adds_nothing(page.vocabulary, set().union(*shorter))

    def _words_on(self, path: str) -> dict[str, set[int]]:
        """Return what the pages of each family on a path have shown."""
        words: defaultdict[str, set[int]] = defaultdict(set)
        for url, vocabulary in self._table.vocabularies(path, _MOST_COMPARED):
            words[family_key(url)] |= read_vocabulary(vocabulary)
        return words

    def _repeats_another_path(self, url_id: int, page: PageFacts) -> bool:
        """A path is more often a page of its own. Its original must have been read, and have its title."""
        targets, content = self._table.targets(url_id, ~0), TextDigest.read(page.text_digest).content
        canonicals = {self._ledger.urls.chain(each)[-1].id for each in self._table.targets(url_id, Role.CANONICAL)}
        for other_id in (targets | canonicals) - {url_id}:
            other = self._table.page(other_id)
            if not other or other.title != page.title or family_key(other.url) == family_key(page.url):
                continue
            if other_id in canonicals and other_id != self._state.home_id:
                return True
            has_its_text = content and content == TextDigest.read(other.text_digest).content
            if has_its_text and targets <= {url_id, other_id, *self._table.targets(other_id, ~0)}:
                return True
        return False


def _entries_of_list(targets_by_sample: dict[UrlRow, set[int]], next_pages: dict[int, str]) -> set[int]:
    """Return what the pages of a paged list link to besides their menus, if a further page of it was skipped."""
    series = {
        _NUMBER.sub("", sample.url)
        for sample, targets in targets_by_sample.items()
        if any(_NUMBER.sub("", next_pages[each]) == _NUMBER.sub("", sample.url) for each in targets & next_pages.keys())
    }
    pages = [targets for sample, targets in targets_by_sample.items() if _NUMBER.sub("", sample.url) in series]
    times_linked = Counter(target for targets in pages for target in targets)
    return {target for target, times in times_linked.items() if times == 1}
