"""Which of the site's results may be the fault of the site as a whole, and not of their URL."""

import re
from collections import Counter, deque
from collections.abc import Hashable

from sitecrawl.core.addresses import without_index, without_query
from sitecrawl.core.records import Document, FetchResult, Media, Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.frontier.health.check import Observation
from sitecrawl.store.last_run import LastRun

NOT_FOUND = "not found"
_REMEMBERED = 64
# Small sites often have two pages alike. It is odd only on one that has shown some variety.
_VARIETY = 3
_NOT_FOUND_IN_A_ROW = 8
# A fingerprint that the witness has cleared is let pass so many times, which must stay within what is remembered.
_FIRST_PASSES, _MOST_PASSES = 8, 48
_SAYS_CLOSED = lazy_regex(
    r"(under|for|scheduled|site|in|de|en) (maintenance|mantenimiento)|wartungs(arbeiten|modus)"
    r"|^maintenance( mode| page)?\W*$"
    r"|be (right )?back( soon| shortly)?\W*$|(temporarily|service|briefly) unavailable|account (has been )?suspended",
    re.IGNORECASE,
)


def is_refusal(result: FetchResult) -> bool:
    """Return whether the server failed or turned us away, for another reason than "not found" or our pace."""
    if result.status is None:
        return result.transient
    return result.challenge or (result.status >= 400 and result.status not in (404, 410, 429))


def fingerprint_of(result: FetchResult) -> Hashable:
    """Return a value that is the same for all addresses while a site shows one answer for everything."""
    if result.location:
        return without_query(result.location)
    if result.status in (404, 410):
        return NOT_FOUND
    if result.document and result.media is Media.HTML:
        return fingerprint_of_page(result.document)
    return None


def fingerprint_of_page(page: Document) -> Hashable:
    # Its text and title may hold a time, a request id or the address that was asked for, but its links do not.
    return frozenset(link.href for link in page.links.values() if link.roles & Role.NAVIGATION)


def says_closed(title: str) -> bool:
    """Return whether a title is that of a maintenance page."""
    return bool(_SAYS_CLOSED.search(title))


class Symptoms:
    """Watches the site's results, and says when the witness should be asked.

    A healthy site should see few extra requests, so a fingerprint that the witness has cleared is doubted ever less.
    """

    def __init__(self, last_run: LastRun) -> None:
        self._last_run = last_run
        self.recent: deque[Observation] = deque(maxlen=_REMEMBERED)
        self._passes: dict[int, int] = {}
        """By the hash of a fingerprint that was cleared, how many more times it is let pass."""
        self._times_cleared: Counter[int] = Counter()
        self._previous: dict[bool, Observation] = {}
        """The last page, and under True the last redirect, since the two may alternate."""
        self._changes_of_fingerprint = 0
        self._not_found_in_a_row = 0

    def needs_witness(self, seen: Observation, result: FetchResult) -> bool:
        """Take note of a result, and return whether it should not be believed on its own."""
        self.recent.append(seen)
        if seen.is_refusal:
            return True
        if seen.fingerprint == NOT_FOUND:
            self._not_found_in_a_row += 1
            return self._not_found_in_a_row % _NOT_FOUND_IN_A_ROW == 0 or seen.url in self._last_run.pages_needed
        self._not_found_in_a_row = 0
        if seen.fingerprint is None:
            return False
        is_redirect = bool(result.location)
        previous = self._previous.get(is_redirect)
        self._previous[is_redirect] = seen
        if previous and previous.fingerprint == seen.fingerprint and _address(previous.url) != _address(seen.url):
            if self._matters(seen) or self._matters(previous):
                return True
            if self._has_turned(previous, seen, is_redirect):
                return says_closed(seen.title) or not self._lets_pass(seen.fingerprint)
            return False
        self._changes_of_fingerprint += 1
        return says_closed(seen.title) or (self._matters(seen) and (is_redirect or not seen.fingerprint))

    def clear(self, fingerprint: Hashable) -> None:
        self._times_cleared[hash(fingerprint)] += 1
        self._passes[hash(fingerprint)] = min(_FIRST_PASSES * self._times_cleared[hash(fingerprint)] ** 2, _MOST_PASSES)

    def _matters(self, seen: Observation) -> bool:
        """Return whether a known broken link would look fixed if this result were an outage's."""
        return seen.url in self._last_run.urls

    def _has_turned(self, previous: Observation, seen: Observation, is_redirect: bool) -> bool:
        """Return whether two results with one fingerprint suggest that the site has turned into that."""
        # Pages often share all their links. A maintenance page also shares its title, or has no link at all.
        are_alike = is_redirect or not seen.fingerprint or (bool(seen.title) and seen.title == previous.title)
        return says_closed(seen.title) or (are_alike and self._changes_of_fingerprint >= _VARIETY)

    def _lets_pass(self, fingerprint: Hashable) -> bool:
        left = self._passes.get(hash(fingerprint), 0)
        if left:
            self._passes[hash(fingerprint)] = left - 1
        return left > 0


def _address(url: str) -> str:
    """A page is often served under several addresses that differ only in these parts."""
    return without_index(without_query(url)).removesuffix("/")
