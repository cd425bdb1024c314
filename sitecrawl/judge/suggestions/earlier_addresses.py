"""Which of the site's addresses worked in earlier runs, and where the content of a lost one is now."""

from collections.abc import Iterator
from typing import NamedTuple

from sitecrawl.core.addresses import query_suffix, without_query
from sitecrawl.core.masking.tokens import PLACEHOLDER, masked
from sitecrawl.core.records import Outcome
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.text_digest import TextDigest
from sitecrawl.store.baseline import Baseline
from sitecrawl.store.history import ADDRESS_COLUMNS, Round
from sitecrawl.store.ledger import Ledger
from sitecrawl.store.round_sets import from_spans, to_spans

FEWEST_UNMET_KEPT = 1000
"""Of the addresses that a run did not meet, it keeps twice as many as any round met, and at least this many."""

_PAGE_ENDING = lazy_regex(r"(?:/index\.\w+|\.html?|/)$")

# What worked in this run. `final` is set for a redirect.
_SIGHTINGS = """
    CREATE TEMP TABLE sightings AS
    SELECT seen.url, page_of(seen.url) AS page, nullif(final.url, seen.url) AS final,
        CASE WHEN cut IS NULL AND text_digest != '' THEN content_of(text_digest) END AS digest
    FROM main.urls seen
    CROSS JOIN verdicts USING (id)
    CROSS JOIN main.urls final ON final.id = verdicts.final
    LEFT JOIN documents ON documents.id = final.id
    WHERE seen.inside AND verdict = 'ok' AND verdicts.status BETWEEN 200 AND 299 AND NOT coalesce(soft404, 0)
        AND NOT has_secret(seen.url) AND (final.id = seen.id OR NOT has_secret(final.url))
"""

# For each content, the plainest address that has it, or NULL if several pages do.
# A query makes no other page, if the address without it shows the same.
_CONTENTS = """
    INSERT INTO contents
    SELECT digest, CASE WHEN pages = 1 OR paths = 1 AND NOT instr(url, '?') THEN url END FROM (
        -- min() picks the row that `url` comes from.
        SELECT digest, url, min(length(url) + 1e6 * (instr(url, '?') > 0)), count(DISTINCT page) AS pages,
            count(DISTINCT substr(page, 1, instr(page || '?', '?') - 1)) AS paths
        FROM sightings WHERE digest != '' AND final IS NULL GROUP BY digest
    )
"""

# A redirect to another page has no content of its own. Such an address keeps the digest that it had, as does
# a page that was not read. `has_twin` lasts as long as the content, since this run may have missed the twin.
_ADD_SIGHTINGS = """
    INSERT INTO addresses (url, page, worked_in, last_met, digest, has_twin, redirects_to, works)
    SELECT url, page, with_this_round(''), ?, CASE WHEN final IS NULL OR page_of(final) = page THEN digest END,
        EXISTS (SELECT 1 FROM contents WHERE digest = sightings.digest AND url IS NULL), final, TRUE
    FROM sightings WHERE TRUE
    ON CONFLICT (url) DO UPDATE SET
        worked_in = with_this_round(worked_in), redirects_to = excluded.redirects_to, works = TRUE, moved_to = NULL,
        digest = coalesce(excluded.digest, digest),
        has_twin = CASE WHEN excluded.digest IS NULL THEN has_twin
            ELSE excluded.has_twin OR has_twin AND digest IS excluded.digest END
"""


class _Address(NamedTuple):
    url: str
    page: str
    worked_in: str
    digest: str | None
    redirects_to: str | None
    moved_to: str | None
    works: bool


_SELECT = f"SELECT {', '.join(_Address._fields)} FROM addresses"


class EarlierAddresses:
    """Adds this run to what the history remembers, in the temporary table `addresses`. Needs the table `verdicts`.

    The runs of one round count as one. URLs are as the ledger has them, and one with a secret is never known.
    """

    def __init__(self, ledger: Ledger, baseline: Baseline, outcome: Outcome) -> None:
        self._db = ledger.db
        history = baseline.history if baseline.history.rounds else baseline.own
        round_id = ledger.meta.round_id
        numbers = {each.round: each.number for each in history.rounds}
        self._number = numbers.get(round_id) or max(numbers.values(), default=0) + 1
        self._this_round = 1 << self._number

        self._define_functions()
        self._load(history.addresses(), is_continued=round_id in numbers)
        self._add_this_run()
        # A run that was cut short may have missed another page with the same content.
        if outcome is Outcome.FINISHED:
            self._find_moves()

        (met,) = self._db.execute("SELECT count(*) FROM addresses WHERE last_met = ?", (self._number,)).fetchone()
        others = [each for each in history.rounds if each.round != round_id]
        self.rounds = sorted([*others, Round(self._number, round_id, met)])

    def has_worked(self, url: str) -> bool:
        """Return whether an earlier run saw the address work, if only through a redirect."""
        address = self._find(url)
        return bool(address and from_spans(address.worked_in) & ~self._this_round)

    def worked_last_time(self, url: str) -> bool:
        """Return whether the round before this one saw the address work."""
        address = self._find(url)
        return bool(address and from_spans(address.worked_in) & self._this_round >> 1)

    def moved_to(self, url: str) -> str | None:
        """Return the one working URL that got a lost page's content, and did not live beside it.

        A move that was once found is remembered, so the page may have been edited since.
        """
        address = self._find(url)
        target = self._find(address.moved_to) if address and address.moved_to else None
        return target.url if target and target.works and not target.redirects_to else None

    def lived_together(self, lost: str, other: str) -> bool:
        """Return whether one run saw both work, and not as two ways to reach one page."""
        address = self._find(lost)
        if not address:
            return False
        spellings = map(_Address._make, self._db.execute(f"{_SELECT} WHERE page = ?", (_page_of(other),)))
        overlaps = [each for each in spellings if from_spans(each.worked_in) & from_spans(address.worked_in)]
        if address.page == _page_of(other):
            return any(each.url == other and _differ(each.digest, address.digest) for each in overlaps)
        return any(_final_page(each) != _final_page(address) for each in overlaps)

    def to_remember(self) -> Iterator[tuple[object, ...]]:
        """Stream the rows for the history: all that this round met, and of the rest those that were met last."""
        most = max(FEWEST_UNMET_KEPT, 2 * max(each.addresses for each in self.rounds))
        query = f"""
            SELECT {ADDRESS_COLUMNS} FROM addresses WHERE url NOT IN (
                SELECT url FROM addresses WHERE last_met < ? ORDER BY last_met DESC, url LIMIT -1 OFFSET ?
            )
        """
        return self._db.execute(query, (self._number, most))

    def _find(self, url: str) -> _Address | None:
        row = self._db.execute(f"{_SELECT} WHERE url = ?", (url,)).fetchone()
        return _Address(*row) if row else None

    def _define_functions(self) -> None:
        define, this_round = self._db.create_function, self._this_round
        define("page_of", 1, _page_of)
        define("has_secret", 1, lambda url: PLACEHOLDER in masked(url))
        define("content_of", 1, lambda stored: TextDigest.read(stored).content)
        define("with_this_round", 1, lambda spans: to_spans(from_spans(spans) | this_round), deterministic=True)
        define("without_this_round", 1, lambda spans: to_spans(from_spans(spans) & ~this_round))
        define("lived_together", 2, self.lived_together)
        define("moved_to", 1, self.moved_to)

    def _load(self, remembered: Iterator[tuple[object, ...]], is_continued: bool) -> None:
        db = self._db
        columns = f"{ADDRESS_COLUMNS}, page, works"
        db.execute(f"CREATE TEMP TABLE addresses ({columns}, PRIMARY KEY (url)) WITHOUT ROWID")
        db.executemany("INSERT INTO addresses VALUES (?1, ?, ?, ?, ?, ?, ?, page_of(?1), FALSE)", remembered)
        if is_continued:
            # The ledger holds the whole round, and may have taken back what an earlier part of it found.
            db.execute("UPDATE addresses SET worked_in = without_this_round(worked_in)")
            db.execute("DELETE FROM addresses WHERE worked_in = ''")

    def _add_this_run(self) -> None:
        db = self._db
        db.execute(
            "UPDATE addresses SET last_met = max(last_met, ?)"
            " WHERE EXISTS (SELECT 1 FROM main.urls WHERE url = addresses.url)",
            (self._number,),
        )
        db.execute(_SIGHTINGS)
        db.execute("CREATE TEMP TABLE contents (digest PRIMARY KEY, url) WITHOUT ROWID")
        db.execute(_CONTENTS)
        db.execute(_ADD_SIGHTINGS, (self._number,))
        db.execute("CREATE INDEX temp.addresses_by_page ON addresses (page)")

    def _find_moves(self) -> None:
        """Find where each lost page went: by its content, or else where its last known address has moved on to."""
        has_no_place = "NOT works AND moved_to(url) IS NULL"
        self._db.execute(f"""
            UPDATE addresses SET moved_to = (SELECT url FROM contents WHERE digest = addresses.digest)
            WHERE {has_no_place} AND NOT has_twin AND EXISTS (
                SELECT 1 FROM contents
                WHERE digest = addresses.digest AND url IS NOT NULL AND NOT lived_together(addresses.url, url)
            )
        """)
        self._db.execute(f"""
            UPDATE addresses SET moved_to = moved_to(moved_to)
            WHERE moved_to IS NOT NULL AND {has_no_place}
                AND CASE WHEN moved_to(moved_to) IS NOT NULL THEN NOT lived_together(url, moved_to(moved_to)) END
        """)


def _page_of(url: str) -> str:
    """Return what is common to the usual spellings of one page: `/a`, `/a/`, `/a.html` and `/a/index.html`."""
    return _PAGE_ENDING.sub("", without_query(url).partition("://")[2]) + query_suffix(url)


def _final_page(address: _Address) -> str:
    return _page_of(address.redirects_to) if address.redirects_to else address.page


def _differ(digest: str | None, other: str | None) -> bool:
    return digest is not None and other is not None and digest != other
