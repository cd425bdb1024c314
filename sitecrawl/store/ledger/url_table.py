"""The queue and the duplicate filter: one row for each URL."""

import sqlite3
from collections.abc import Iterable
from enum import IntEnum
from itertools import filterfalse
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.records import MAX_REDIRECTS, FetchResult, Queue, Reason, Role

_MOST_CACHED = 100_000
_UNSETTLED = 0
"""Stands in the cache for the id of a URL that is in the state SEEN, which a later link may change."""


class State(IntEnum):
    SEEN = 0  # linked, but no rule has followed it; a later link still may
    WAITING = 1
    TAKEN = 2  # in flight
    DONE = 3
    SKIPPED = 4
    IMPORTED = 5  # marked as crawled by an edit to the text files


class QueuedUrl(NamedTuple):
    """A URL's place in the queue."""

    url: str
    queue: int
    depth: int
    hops: int = 0
    rule: int | None = None
    link_text: str = ""
    referrer: int | None = None
    """The id of the document whose link was followed."""
    referrer_encoding: str = ""


class KnownUrl(NamedTuple):
    id: int
    state: int


class WaitingUrl(NamedTuple):
    id: int
    queued: QueuedUrl


class Hop(NamedTuple):
    """One URL of a redirect chain. The fields are columns of `urls`; see schema.sql."""

    id: int
    url: str
    host: str | None
    inside: bool
    state: int
    status: int | None
    reason: str | None
    detail: str | None
    media: str | None
    location: int | None
    location_has_fragment: bool
    location_fragment: str | None
    sets_cookie: bool
    asks: int


_PLACE = "url, lane, depth, hops, rule, link_text, referrer, referrer_encoding"
"""The columns of a QueuedUrl."""
_STATE_AND_PLACE = f"host, inside, state, reason, {_PLACE}"
_VALUES = ", ".join("?" * (4 + len(QueuedUrl._fields)))
_HOP = f"SELECT {', '.join(Hop._fields)} FROM urls"
_REQUEUE = f"""
    UPDATE urls SET state = {State.WAITING}, reason = NULL, detail = NULL, passing = 0, location = NULL,
        status = CASE WHEN status BETWEEN 200 AND 299 THEN status END
    WHERE host IS NOT NULL AND
"""


class UrlTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._cached_ids: dict[str, int] = {}
        # While the cache names every row, a new URL takes no query.
        self._all_are_cached = not db.execute("SELECT 1 FROM urls").fetchone()

    def forget_cache(self) -> None:
        self._cached_ids.clear()
        self._all_are_cached = False

    def find(self, url: str) -> KnownUrl | None:
        row = self._db.execute("SELECT id, state FROM urls WHERE url = ?", (url,)).fetchone()
        return KnownUrl(*row) if row else None

    def url_of(self, url_id: int) -> str | None:
        row = self._db.execute("SELECT url FROM urls WHERE id = ?", (url_id,)).fetchone()
        return row[0] if row else None

    def decided_id(self, url: str) -> int | None:
        """Return the id of a URL that is queued or decided, or None if a link to it still has to be judged."""
        # This runs for every link of a site, so most calls end at the cache.
        cached = self._cached_ids.get(url, None if self._all_are_cached else _UNSETTLED)
        if cached != _UNSETTLED:
            return cached
        found = self.find(url)
        if not found or found.state == State.SEEN:
            return None
        self._remember(url, found.id)
        return found.id

    def undecided_among(self, targets: Iterable[str]) -> list[str]:
        """Return those that may have no `decided_id`. Most of a page's links are a template's, and have one."""
        return list(filterfalse(self._cached_ids.get, targets))

    def cached_ids(self, targets: Iterable[str]) -> list[int | None]:
        """Return the `decided_id` of each, where that takes no query."""
        return list(map(self._cached_ids.get, targets))

    def put(self, queued: QueuedUrl, inside: bool, state: State, reason: Reason | None = None) -> int:
        """Add a URL, or update one in the state SEEN, and return its id. Any other is left as it is."""
        url = queued.url
        host = urls.host_of(url) if reason is not Reason.INVALID_URL and urls.is_web(url) else None
        values = (host, inside, state, reason, *queued)
        added = self._db.execute(f"INSERT OR IGNORE INTO urls ({_STATE_AND_PLACE}) VALUES ({_VALUES})", values)
        if added.rowcount and added.lastrowid:
            url_id = added.lastrowid
        else:
            update = f"UPDATE urls SET ({_STATE_AND_PLACE}) = ({_VALUES}) WHERE url = ? AND state = {State.SEEN}"
            self._db.execute(update, (*values, url))
            (url_id,) = self._db.execute("SELECT id FROM urls WHERE url = ?", (url,)).fetchone()
        self._remember(url, _UNSETTLED if state == State.SEEN else url_id)
        return url_id

    def prioritize(self, url_id: int, queued: QueuedUrl) -> None:
        """Give the waiting target of a redirect the priority, depth and queue of the URL that led to it."""
        self._db.execute(
            "UPDATE urls SET patient = 0, depth = min(depth, ?), hops = min(hops, ?),"
            " lane = CASE WHEN status IS NULL THEN min(lane, ?) ELSE lane END,"
            f" family = CASE WHEN lane < {Queue.UNDECIDED} THEN family END"
            f" WHERE id = ? AND state = {State.WAITING}",
            (queued.depth, queued.hops, int(queued.queue), url_id),
        )

    def first_waiting(self, host: str, from_queue: Queue = Queue.CHECK) -> WaitingUrl | None:
        """Return a host's next URL in this queue or a later one: by depth, then redirect targets, then by name."""
        row = self._db.execute(
            f"SELECT id, {_PLACE} FROM urls WHERE state = {State.WAITING} AND host = ? AND lane >= ?"
            " ORDER BY lane, depth, patient, url LIMIT 1",
            (host, int(from_queue)),
        ).fetchone()
        if not row:
            return None
        url_id, *place = row
        return WaitingUrl(url_id, QueuedUrl(*place))

    def waiting_after(self, url_id: int, host: str, most: int) -> list[WaitingUrl]:
        """Return a host's waiting URLs that were added after this one, in that order."""
        query = f"SELECT id, {_PLACE} FROM urls WHERE id > ? AND +state = {State.WAITING} AND host = ?"
        rows = self._db.execute(f"{query} ORDER BY id LIMIT ?", (url_id, host, most))
        return [WaitingUrl(row[0], QueuedUrl._make(row[1:])) for row in rows]

    def waiting_hosts(self) -> list[str]:
        return [host for (host,) in self._db.execute(f"SELECT DISTINCT host FROM urls WHERE state = {State.WAITING}")]

    def added_to_queue(self) -> list[str]:
        """Return the waiting URLs that were not in queue.txt when it was last written."""
        rows = self._db.execute(f"SELECT url FROM urls WHERE state = {State.WAITING} AND listed != 1")
        return [url for (url,) in rows]

    def waiting(self) -> Iterable[tuple[int, str]]:
        return self._db.execute(f"SELECT id, url FROM urls WHERE state = {State.WAITING}")

    def first_cookie_setters(self, most: int) -> list[str]:
        query = f"SELECT url FROM urls WHERE sets_cookie AND inside AND state = {State.DONE} ORDER BY id LIMIT ?"
        return [url for (url,) in self._db.execute(query, (most,))]

    def count(self, condition: str) -> int:
        number: int = self._db.execute(f"SELECT count(*) FROM urls WHERE {condition}").fetchone()[0]
        return number

    def count_waiting(self) -> int:
        return self.count(f"state = {State.WAITING}") + self.count(f"state = {State.TAKEN}")

    def take(self, *url_ids: int) -> None:
        self._db.executemany(f"UPDATE urls SET state = {State.TAKEN} WHERE id = ?", zip(url_ids))

    def skip(
        self, url_id: int, state: State, reason: Reason, detail: str | None = None, transient: bool = False
    ) -> None:
        self._db.execute(
            "UPDATE urls SET state = ?, reason = ?, detail = ?, passing = ? WHERE id = ?",
            (int(state), reason, detail, transient, url_id),
        )
        if state == State.SEEN:
            self.forget_cache()

    def record(self, url_id: int, result: FetchResult, location: int | None = None, transient: bool = False) -> None:
        """Store a result and mark the URL as done. `location` is the id of its redirect's target."""
        self._db.execute(
            f"UPDATE urls SET state = {State.DONE}, asks = asks + 1, status = ?, reason = ?, detail = ?, passing = ?,"
            " content_type = ?, condition = ?, media = ?, bytes = ?, seconds = ?, answered_at = ?,"
            " location = ?, location_has_fragment = ?, location_fragment = ?, sets_cookie = ? WHERE id = ?",
            (
                result.status,
                result.reason,
                result.network_error and result.network_error.detail,
                transient,
                result.content_type,
                result.condition,
                result.media,
                result.size,
                result.seconds,
                result.answered_at,
                location,
                result.location_fragment is not None,
                result.location_fragment,
                result.sets_cookie,
                url_id,
            ),
        )

    def move_to_page_queue(self, url_id: int) -> None:
        self._db.execute(f"UPDATE urls SET state = {State.WAITING}, lane = {Queue.PAGE} WHERE id = ?", (url_id,))

    def mark_inside(self, url_id: int, inside: bool) -> None:
        self._db.execute("UPDATE urls SET inside = ? WHERE id = ?", (inside, url_id))

    def requeue(self, url_ids: Iterable[int]) -> None:
        self._db.executemany(f"{_REQUEUE} id = ?", ((url_id,) for url_id in url_ids))

    def requeue_pages(self) -> None:
        self._db.execute(f"{_REQUEUE} (id IN (SELECT id FROM documents WHERE is_page) OR reason = '{Reason.SOFT_404}')")

    def requeue_unweighed_images(self) -> None:
        self._db.execute(f"{_REQUEUE} inside AND status = 200 AND bytes IS NULL AND content_type LIKE 'image/%'")

    def requeue_taken(self) -> None:
        self._db.execute(f"UPDATE urls SET state = {State.WAITING} WHERE state = {State.TAKEN}")

    def requeue_failed(self, only_first_failures: bool = False) -> None:
        """Queue again the URLs whose failure may have been transient."""
        self._db.execute(f"{_REQUEUE} passing {'AND asks = 1' if only_first_failures else ''}")

    def requeue_failed_among(self, url_ids: Iterable[int]) -> None:
        self._db.executemany(f"{_REQUEUE} passing AND id = ?", ((url_id,) for url_id in url_ids))

    def mark_transient(self, url_ids: Iterable[int], is_transient: bool) -> None:
        """Say whether the next run of the job is to request these URLs again."""
        self._db.executemany("UPDATE urls SET passing = ? WHERE id = ?", ((is_transient, each) for each in url_ids))

    def requeue_for_new_options(self, outside_anchors: bool) -> None:
        """Queue again whatever other options may have skipped, truncated or had refused."""
        reasons = (Reason.TRAP, Reason.PRIVATE_ADDRESS, Reason.TLS, Reason.TLS_CHAIN)
        self._db.execute(
            f"{_REQUEUE} (state = {State.SKIPPED} OR reason IN (?, ?, ?, ?) OR status IN (401, 403)"
            " OR location IS NOT NULL AND status IS NULL"
            " OR id IN (SELECT id FROM documents WHERE cut = 'maxsize')"
            " OR ? AND media = 'html' AND NOT inside AND id NOT IN (SELECT id FROM documents))",
            (*reasons, outside_anchors),
        )

    def check_beyond_limit(self) -> bool:
        """Move resources and earlier failures out of the page queue, and return whether any moved."""
        moved = self._db.execute(
            f"UPDATE urls SET lane = {Queue.CHECK} WHERE state = {State.WAITING} AND lane >= {Queue.PAGE}"
            f" AND status IS NULL AND (asks > 0 OR id IN (SELECT target FROM links WHERE roles & {Role.RESOURCE}))"
        )
        return moved.rowcount > 0

    def extend_overlong_chains(self) -> bool:
        """Queue the ends of overlong redirect chains that can now be followed, and return whether any were.

        A chain that was too long from its first URL may be short enough from a later one that is linked too.
        """
        ends = f"state = {State.SEEN} AND reason = '{Reason.REDIRECT_LOOP}'"
        if not self.count(ends):
            return False
        linked = self._db.execute(
            "SELECT id FROM urls WHERE location IS NOT NULL AND hops > 0 AND id IN (SELECT target FROM links)"
        ).fetchall()
        extended = 0
        for (url_id,) in linked:
            chain = self.chain(url_id)
            if len(chain) <= MAX_REDIRECTS + 1:
                extended += self._db.execute(
                    f"UPDATE urls SET state = {State.WAITING}, reason = NULL, hops = ? WHERE id = ? AND {ends}",
                    (len(chain) - 1, chain[-1].id),
                ).rowcount
        return extended > 0

    def chain(self, url_id: int) -> list[Hop]:
        """Return a URL and those it redirects to. In a loop or an overlong chain the last still has a location."""
        hops: dict[int, Hop] = {}
        following: int | None = url_id
        while following is not None and following not in hops and len(hops) <= 2 * MAX_REDIRECTS:
            hop = hops[following] = Hop(*self._db.execute(f"{_HOP} WHERE id = ?", (following,)).fetchone())
            following = hop.location
        return list(hops.values())

    def upstream(self, url_id: int) -> list[Hop]:
        """Return the URLs whose redirects lead to this one."""
        rows = self._db.execute(
            "WITH RECURSIVE up(id) AS (SELECT ? UNION SELECT urls.id FROM urls JOIN up ON urls.location = up.id)"
            f" {_HOP} WHERE id IN up AND id != ?",
            (url_id, url_id),
        )
        return [Hop(*row) for row in rows]

    def _remember(self, url: str, url_id: int) -> None:
        if len(self._cached_ids) >= _MOST_CACHED:
            self.forget_cache()
        self._cached_ids[url] = url_id
