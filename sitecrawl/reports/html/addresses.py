"""The rows of the addresses: pages, redirects, broken ones, outside ones and files.

No address is in two of these tables, and the rows of all five have the same first columns. A table that may not fit
begins with its extremes: the rows that come first when a reader sorts by a column.
"""

from collections.abc import Iterable, Iterator

from sitecrawl.core.addresses import without_fragment
from sitecrawl.core.records import MAX_REDIRECTS, Reason, Role
from sitecrawl.judge import Judgement
from sitecrawl.judge.moves import IS_BEHIND_LOGIN
from sitecrawl.parse.fragments import wanted_anchor
from sitecrawl.reports.html.cells import clip
from sitecrawl.reports.html.hosts import OUTGOING_IDS
from sitecrawl.reports.html.rows import Row, both_ends, in_turns, ranked, select

_COLUMNS = f"""
    id, url AS "@address", urls.verdict, urls.reason, urls.status, urls.detail, id IN {OUTGOING_IDS} AS isOutgoing
"""
_EXTREMES_FIRST = "ORDER BY place IS NULL, place"
_URLS = "results.urls LEFT JOIN extremes USING (id)"
_IS_REDIRECT = f"(location IS NOT NULL OR reason IS '{Reason.INVALID_URL}' AND coalesce(own_status, 0) / 100 = 3)"
_WORKS_OR_MAY = f"NOT {_IS_REDIRECT} AND verdict IS NOT 'broken' AND id NOT IN (SELECT id FROM paths)"
_IS_BROKEN = f"NOT {_IS_REDIRECT} AND verdict = 'broken' AND id NOT IN (SELECT id FROM paths)"
_MOST_LINKED = "(SELECT count(*) FROM results.stored_links WHERE target_id = id) DESC"
_FAULTY = """
    SELECT id, sum(known IS NULL) AS broken, sum(known IS NOT NULL) AS known
    FROM broken_links CROSS JOIN main.urls ON url = source GROUP BY id
"""
# The pages with broken links come first, with those on the way to them. Then the dead ends, then the nearest.
_PAGES = f"""
    WITH RECURSIVE faulty AS ({_FAULTY}), on_the_way(id) AS (
        SELECT id FROM faulty WHERE broken
        UNION SELECT parent FROM on_the_way CROSS JOIN paths USING (id) WHERE parent IS NOT NULL
    )
    SELECT {_COLUMNS}, title, depth, parent, inlinks, gets_home AS getsHome,
        (SELECT min(twin) FROM twins WHERE twins.id = paths.id) AS twinId,
        coalesce(broken, 0) AS broken, coalesce(known, 0) AS known
    FROM paths CROSS JOIN results.urls USING (id) CROSS JOIN documents USING (id) LEFT JOIN faulty USING (id)
    LEFT JOIN extremes USING (id)
    {_EXTREMES_FIRST}, id NOT IN on_the_way, gets_home IS NOT 0, depth IS NULL, depth, id
"""
_PAGE_ORDERS = (
    *both_ends("depth", "inlinks", "(SELECT count(*) FROM main.links WHERE source = id)"),
    *("gets_home IS NOT 0", "depth IS NOT NULL"),
)
# One without a row in `redirects` is the `remap` option's.
_REDIRECTS = f"""
    SELECT {_COLUMNS}, redirects.verdict AS ownVerdict, location AS "@next", own_status AS ownStatus,
        CASE WHEN own_status THEN redirects.final_url ELSE urls.final_url END AS "@final",
        coalesce(redirects.hops, urls.hops) AS hopCount, redirects.permanent AS isPermanent, ends_on AS endsOn,
        {IS_BEHIND_LOGIN} AS isBehindLogin, (SELECT location_fragment FROM verdicts WHERE id = urls.id) AS anchor
    FROM {_URLS} LEFT JOIN results.redirects USING (url) LEFT JOIN results.dead_ends USING (url) WHERE {_IS_REDIRECT}
    {_EXTREMES_FIRST}, redirects.final_url IS NOT NULL, urls.verdict != 'broken', ends_on IS NULL, url
"""
# A link is replaced if it names only missing anchors. A page is lost if its refreshes end on nothing.
_REFRESHES = f"""
    SELECT page.url AS "@address", target.url AS "@next", target.status, target.hops + 1 AS hopCount,
        CASE WHEN lost.reason IS NOT '{Reason.REDIRECT_LOOP}' THEN target.final_url END AS "@final",
        CASE WHEN replaced OR lost.id THEN 'broken' ELSE target.verdict END AS verdict,
        CASE WHEN replaced THEN '{Reason.MISSING_FRAGMENT}' ELSE coalesce(lost.reason, target.reason) END AS reason,
        CASE WHEN instr(href, '#') THEN substr(href, instr(href, '#') + 1) END AS anchor
    FROM results.stored_links CROSS JOIN results.urls page ON page.id = source_id
    CROSS JOIN results.urls target ON target.id = target_id LEFT JOIN lost ON lost.id = source_id
    WHERE (source_id, target_id) IN (SELECT source, target FROM main.links WHERE roles & {Role.FORWARD})
        AND source_id != target_id AND target.final_url IS NOT page.url
    ORDER BY NOT replaced AND lost.id IS NULL, page.url
"""


class AddressRows:
    """`ids` gathers those of the rows that are read, in order. Each `room` is the most rows that the table may have."""

    def __init__(self, judgement: Judgement) -> None:
        self._judgement, self._db = judgement, judgement.db
        self.ids: list[int] = []
        self._db.execute("CREATE TEMP TABLE IF NOT EXISTS extremes (place INTEGER PRIMARY KEY, id INTEGER UNIQUE)")

    def pages(self, room: int, wanted: list[int]) -> Iterator[Row]:
        """The pages that another view has `wanted` count among the extremes."""
        most_broken = self._rankings(f"({_FAULTY})", ["broken DESC"], room)
        self._put_first([wanted, in_turns(most_broken + self._rankings("paths", _PAGE_ORDERS, room))])
        return (row | {"title": clip(row["title"])} for row in self._rows(_PAGES))

    def redirects(self, room: int) -> Iterator[Row]:
        """Those without an end first, then the others that end badly."""
        orders = ["hops DESC", _MOST_LINKED, "permanent"]
        self._put_first(self._rankings(f"results.urls WHERE {_IS_REDIRECT}", orders, room))
        for row in self._rows(_REDIRECTS):
            if row.pop("ownVerdict") == "unchecked" and row["verdict"] == "broken":
                row |= {"verdict": "unchecked", "reason": None}
            anchor = row["anchor"] and f"{row['@address']}#{wanted_anchor(row['anchor'])}"
            is_missing = anchor and self._db.execute("SELECT 1 FROM results.urls WHERE url = ?", (anchor,)).fetchone()
            yield row | _ending(row) | {"missesAnchor": bool(is_missing)}

    def refreshes(self) -> list[Row]:
        """The pages that send a visitor on, by a meta element or a header. Those that end badly come first."""
        return [row | _ending(row) for row in select(self._db, _REFRESHES)]

    def broken(self, room: int) -> Iterator[Row]:
        """Each has the page that lacks its anchor, if that is the fault."""
        for row in self._most_linked_first(_IS_BROKEN, "id", room):
            lacks_anchor = row["reason"] == Reason.MISSING_FRAGMENT
            yield row | {"@lacksAnchor": without_fragment(row["@address"]) if lacks_anchor else None}

    def outside(self, room: int) -> Iterator[Row]:
        """Those that may not work, then as the crawl met them."""
        return self._most_linked_first(f"outgoing IS NOT NULL AND {_WORKS_OR_MAY}", "verdict = 'ok', id", room)

    def files(self, room: int) -> Iterator[Row]:
        """All the rest. A list of addresses has no verdict, and comes first."""
        return self._most_linked_first(f"outgoing IS NULL AND {_WORKS_OR_MAY}", "verdict = 'ok', id", room)

    def _most_linked_first(self, condition: str, order: str, room: int) -> Iterator[Row]:
        self._put_first(self._rankings(f"results.urls WHERE {condition}", [_MOST_LINKED], room))
        return self._rows(f"SELECT {_COLUMNS} FROM {_URLS} WHERE {condition} {_EXTREMES_FIRST}, {order}")

    def _rankings(self, rows: str, orders: Iterable[str], room: int) -> list[list[int]]:
        """Each order gets a hundredth of the room. A table that is sure to fit is spared the work."""
        is_large = self._db.execute(f"SELECT 1 FROM {rows} LIMIT 1 OFFSET {room // 5}").fetchone()
        return ranked(self._db, rows, orders, room // 100) if is_large else []

    def _put_first(self, rankings: Iterable[Iterable[int]]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO extremes (id) VALUES (?)", zip(in_turns(rankings)))

    def _rows(self, query: str) -> Iterator[Row]:
        for row in select(self._db, query):
            self.ids.append(row["id"])
            row["detail"] = row["detail"] and clip(row["detail"])
            yield row


def _ending(redirect: Row) -> Row:
    """Return the anchor that a redirect ends at, and the words for one that has no end."""
    if redirect["@final"]:
        words = None
    elif redirect["reason"] == Reason.INVALID_URL:
        words = "something that is not a URL"
    elif redirect["verdict"] == "unchecked":
        words = "not followed to its end"
    else:
        words = f"no end within {MAX_REDIRECTS} redirects" if redirect["hopCount"] > MAX_REDIRECTS else "never ends"
    return {"anchor": clip(redirect["anchor"]), "noEnd": words}
