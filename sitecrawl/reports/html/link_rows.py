"""The rows of the link graph, which name each address by its id. The broken links have fuller rows in faults.py."""

from collections.abc import Iterator
from itertools import chain

from sitecrawl.core.files import from_working_folder
from sitecrawl.core.records import Role
from sitecrawl.judge import Judgement
from sitecrawl.reports.html.cells import clip_url
from sitecrawl.reports.html.rows import Row, select

_SAMPLES_OF_AN_ADDRESS = 10
# A stored link counts all its occurrences on a page and describes the first, even those that name a missing anchor.
_PARTLY_BROKEN = """
    INSERT OR IGNORE INTO partly_broken
    SELECT source, target, sum(missing.count), max(missing.href = link.href)
    FROM missing_anchors missing CROSS JOIN main.links link USING (source, target)
    GROUP BY source, target HAVING sum(missing.count) < link.count
"""
_WORKING_OCCURRENCES = """
    SELECT source_id, target_id, roles, replaced, kind, text, count - coalesce(broken, 0) AS count,
        CASE WHEN is_first THEN NULL ELSE line END AS line, CASE WHEN is_first THEN NULL ELSE href END AS href
    FROM results.stored_links LEFT JOIN partly_broken USING (source_id, target_id)
"""
# Three facts in one number, since writing numbers is most of the work. data.js takes them apart.
_PACKED = f"count * 4 + replaced * 2 + (roles & {Role.NAVIGATION} != 0)"
LINK_COLUMNS = ["source", "targets", "lines", "packed"]
_LINKS = f"""
    SELECT CAST(printf(
        '[%d,[%s],[%s],[%s]]', ?1, group_concat(target_id), group_concat(coalesce(line, 0)), group_concat({_PACKED})
    ) AS BLOB)
    FROM shown_links WHERE source_id = ?1
"""
# A page also refers to an address if it links to a redirect that leads there, or through there, or to its twin.
# With a join in place of IN, SQLite would read every link into a Bloom filter, anew for each address.
_COUNTS = """
    WITH RECURSIVE leading(id) AS (
        SELECT ?1 UNION SELECT twin FROM twins WHERE id = ?1
        UNION SELECT urls.id FROM leading JOIN main.urls ON location = leading.id
    )
    SELECT ?1 AS id, count(DISTINCT source_id) AS referrers,
        (SELECT count(*) FROM results.stored_links WHERE source_id = ?1 AND NOT replaced) AS links
    FROM results.stored_links WHERE target_id IN leading AND source_id != ?1
"""
_OTHER_SOURCES = """
    SELECT id FROM results.urls WHERE verdict IS NULL
    UNION ALL SELECT id FROM documents WHERE NOT is_page AND EXISTS (SELECT 1 FROM main.links WHERE source = id)
"""
_NOTABLE_TARGETS = """
    SELECT id FROM results.urls WHERE verdict != 'broken' AND (hops OR outgoing IS NOT NULL OR verdict != 'ok')
    ORDER BY NOT hops, id
"""
_SAMPLES = f"""
    SELECT source_id AS source, target_id AS target, line, {_PACKED} AS packed FROM shown_links
    WHERE target_id = ? LIMIT {_SAMPLES_OF_AN_ADDRESS}
"""
_LINKS_TO_REDIRECTS = """
    SELECT source_id, target_id, source.url, target.url, href, text FROM results.urls target
    CROSS JOIN shown_links ON target_id = target.id CROSS JOIN results.urls source ON source.id = source_id
    WHERE target.hops AND target.verdict != 'broken' AND kind != 'list' AND href IS NOT NULL
"""


class LinkRows:
    def __init__(self, judgement: Judgement) -> None:
        self._judgement, self._db = judgement, judgement.db
        self._create_shown_links()

    def _create_shown_links(self) -> None:
        """Make the view of the links without those occurrences that have a row as a missing anchor."""
        db = self._db
        db.execute("""
            CREATE TEMP TABLE IF NOT EXISTS partly_broken (
                source_id INTEGER, target_id INTEGER, broken, is_first, PRIMARY KEY (source_id, target_id)
            ) WITHOUT ROWID
        """)
        db.execute(_PARTLY_BROKEN)
        # Most sites have none, and are spared a look-up for each link.
        has_any = db.execute("SELECT 1 FROM partly_broken").fetchone()
        query = _WORKING_OCCURRENCES if has_any else "SELECT * FROM results.stored_links"
        db.execute(f"CREATE TEMP VIEW IF NOT EXISTS shown_links AS {query}")

    def sources(self, pages: set[int]) -> list[int]:
        """Return what holds links but is no page, such as a style sheet, and then these pages, the nearest first."""
        nearest = self._db.execute("SELECT id FROM paths ORDER BY depth NULLS LAST, id")
        return [source for (source,) in self._db.execute(_OTHER_SOURCES)] + [id_ for (id_,) in nearest if id_ in pages]

    def of_sources(self, sources: list[int]) -> Iterator[bytes]:
        """SQLite writes each source's row, with `LINK_COLUMNS`, so Python never touches a single link."""
        return chain.from_iterable(self._db.execute(_LINKS, (source,)).fetchone() for source in sources)

    def counts(self, addresses: list[int]) -> Iterator[Row]:
        """How many pages and files refer to each address, and how many links it holds, for when not all links fit."""
        return (row for address in addresses for row in select(self._db, _COUNTS, (address,)))

    def samples(self) -> Iterator[Row]:
        """A few links to each redirect, outside address and unchecked one, for when not all links fit."""
        for (target,) in self._db.execute(_NOTABLE_TARGETS):
            yield from select(self._db, _SAMPLES, (target,))

    def places_of_redirects(self) -> Iterator[Row]:
        """Where in the `sources` each link to a working redirect is written, if that is certain."""
        index = self._db.execute(_LINKS_TO_REDIRECTS).fetchone() and self._judgement.sources
        if not index:
            return
        for source_id, target_id, page, target, href, text in self._db.execute(_LINKS_TO_REDIRECTS):
            for place in index.places(page, target, href or "", text or "")[:1]:
                file = clip_url(from_working_folder(place.file.path))
                yield {"source": source_id, "target": target_id, "file": file, "fileLine": place.occurrence.line}
