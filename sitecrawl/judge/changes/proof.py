"""What a run proves about a link that was broken before. What it could not verify is not fixed."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from sitecrawl.core import folders, urls
from sitecrawl.core.files import from_working_folder
from sitecrawl.core.options import Options
from sitecrawl.core.records import GONE, Verdict
from sitecrawl.judge.changes.blind_spots import ignores_sitemaps
from sitecrawl.parse.fragments import wanted_anchor
from sitecrawl.store.ledger import Ledger
from sitecrawl.store.ledger.logins import Logins

_STATE_OF_PAGE = """
    SELECT verdict, verdicts.reason, verdicts.status, verdicts.inside, is_html,
        final IN (SELECT id FROM documents WHERE cut IS NULL)
    FROM urls JOIN verdicts USING (id) WHERE urls.url = ?
"""


class _Target(NamedTuple):
    id: int
    url: str
    verdict: str
    reason: str | None
    status: int | None
    final: int
    keeps_fragment: bool
    location_fragment: str | None


def _is_only_accepted(verdict: str, status: int | None) -> bool:
    """Whether a URL is `ok` by the `accept` option, which repairs nothing."""
    return verdict == Verdict.OK and not 200 <= (status or 0) < 300


class Evidence:
    """Needs the temporary tables `verdicts`, `lost` and `parents`."""

    def __init__(self, ledger: Ledger, options: Options, complete: bool) -> None:
        self._db, self._options, self._complete = ledger.db, options, complete
        self._scope = ledger.scope
        self._fragment_links = lru_cache(maxsize=1)(ledger.documents.fragment_links)
        self._urls, self._logins = ledger.urls, Logins(ledger)
        self._is_behind_login = lru_cache(maxsize=1000)(self._leads_to_login)
        self._way_is_gone = lru_cache(maxsize=1000)(self._follow_old_path)

    def is_fixed(self, source: str, target: str) -> bool:
        """Whether a link that this run did not find broken surely works, or is gone."""
        if self._options.list and source == from_working_folder(self._options.list):
            query = "SELECT 1 FROM entries LEFT JOIN results.urls USING (url) WHERE url = ? AND verdict IS NOT 'ok'"
            return not self._one(query, target)
        if not urls.is_web(source):  # queue.txt, or a list that this run was not given
            return bool(self._one("SELECT 1 FROM results.urls WHERE url = ? AND verdict = 'ok'", target))
        if self._is_left_out(source):
            return False
        page = self._one("SELECT id, cut FROM urls JOIN documents USING (id) WHERE url = ?", source)
        if not page:
            return self._page_is_gone(source)
        page_id, truncation = page
        was_read_whole = truncation is None and not self._is_behind_login(source)
        url, mark, fragment = target.rpartition("#")
        if not mark or fragment.startswith(("/", "!")):  # an app's route is part of its address
            url, fragment = target, ""
        row = self._one(
            f"SELECT {', '.join(_Target._fields)} FROM links JOIN verdicts ON verdicts.id = target"
            " WHERE source = ? AND target IN (SELECT id FROM urls WHERE url IN (?, ?))",
            *(page_id, url, target),
        )
        if not row:
            return was_read_whole
        link = _Target(*row)
        if self._is_behind_login(link.url):
            return False
        if _is_only_accepted(link.verdict, link.status):
            return False
        if not fragment:
            return link.verdict == Verdict.OK and not self._one("SELECT 1 FROM lost WHERE id = ?", link.id)
        is_on_page = link.url == target or fragment in self._fragment_links(page_id).get(url, ())
        if link.verdict != Verdict.OK:
            # Though the page does not name the fragment, a redirect that was not seen now may set it.
            return was_read_whole and not is_on_page and link.reason in GONE
        if not link.keeps_fragment:
            if link.location_fragment is None:
                return False
            return wanted_anchor(link.location_fragment) != fragment or self._anchors_were_checked(link.final)
        return self._anchors_were_checked(link.final) if is_on_page else was_read_whole

    def is_out_of_sight(self, url: str) -> bool:
        """Whether this run met no link to a page, and nothing unread lies on the way that once led there."""
        if not urls.is_web(url):  # a list
            return not self._one("SELECT 1 FROM results.urls WHERE url = ?", url)
        return not self._was_met(url) and self._way_is_gone(url) is not False

    def _is_left_out(self, url: str) -> bool:
        """Whether a file may still be there, but is not among those that this run was given, or could list."""
        options = self._options
        file = folders.file_of(options, url)
        if file and any(map(file.is_relative_to, options.listing.closed_folders)):
            return True
        return options.takes_files and bool(file) and not folders.is_given(options, url)

    def _anchors_were_checked(self, page: int) -> bool:
        found = self._one("SELECT is_page FROM documents WHERE id = ? AND cut IS NULL", page)
        if not found or self._options.fragments == "off":
            return False
        (is_page,) = found
        return bool(is_page) or self._options.fragments == "all"

    def _page_is_gone(self, url: str) -> bool:
        # Only a complete run proves that nothing else links to the page.
        if not (self._complete or self._was_met(url)):
            return False
        is_gone = self._way_is_gone(url)
        return not self._anything_hidden if is_gone is None else is_gone

    def _follow_old_path(self, url: str) -> bool | None:
        """Walk a page's last known click path backwards, to the first URL that this run met.

        Returns whether that one is gone, or was read whole and so no longer leads on. None if the path
        ends first.
        """
        walked: set[str] = set()
        row = self._one(_STATE_OF_PAGE, url)
        while not row:
            if url not in self._scope:
                return False
            walked.add(url)
            parent = self._one("SELECT parent FROM parents WHERE page = ?", url)
            if not parent or parent[0] in walked:
                return None
            (url,) = parent
            row = self._one(_STATE_OF_PAGE, url)
        if self._is_behind_login(url):
            return False
        verdict, reason, status, inside, is_html, was_read = row
        if _is_only_accepted(verdict, status):
            return False
        return reason in GONE or (verdict == Verdict.OK and bool(was_read or not (inside and is_html)))

    def _leads_to_login(self, url: str) -> bool:
        """Whether the site showed a login in place of this URL, which then was not seen."""
        known = self._urls.find(url) if url in self._scope else None
        return known is not None and self._logins.may_hide(self._urls.chain(known.id))

    def _was_met(self, url: str) -> bool:
        return bool(self._one("SELECT 1 FROM urls WHERE url = ?", url))

    @cached_property
    def _anything_hidden(self) -> bool:
        unread = f"SELECT 1 FROM verdicts WHERE inside AND verdict != 'ok' AND reason NOT IN {GONE}"
        truncated = "SELECT 1 FROM documents WHERE cut IS NOT NULL"
        unlisted = "SELECT 1 FROM sitemaps WHERE NOT read OR problem IS NOT NULL"
        if ignores_sitemaps(self._options) or any(map(self._one, (unread, truncated, unlisted))):
            return True
        suspects = "SELECT url FROM urls LEFT JOIN documents USING (id) WHERE location OR login_form"
        return any(self._leads_to_login(url) for (url,) in self._db.execute(suspects))

    def _one(self, query: str, *parameters: object) -> Any:
        return self._db.execute(query, parameters).fetchone()
