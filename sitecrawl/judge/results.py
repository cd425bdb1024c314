"""Builds the database that the rules read, the tables are written from, and crawl.sqlite copies.

It is attached to the ledger's connection as `results`, and SQLite deletes it when that closes.
Everything is copied by SQL, so no link passes through Python.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sitecrawl.core import folders
from sitecrawl.core.addresses import looks_like_home, path_of, query_suffix, without_index, without_query
from sitecrawl.core.languages import is_language
from sitecrawl.core.options import Options
from sitecrawl.core.records import MAX_REDIRECTS, Reason, Role
from sitecrawl.core.textfiles import packaged_text
from sitecrawl.judge.facts import extracted_columns
from sitecrawl.parse.source.ignores import NOTE
from sitecrawl.store.ledger import Ledger
from sitecrawl.store.report_folder import APPLICATION_ID, BOOLEAN_TYPE, FORMAT_VERSION

Row = tuple[Any, ...]

URLS_AND_LINKS = f"""
    INSERT INTO results.urls
    SELECT verdicts.id, verdicts.url, verdict, verdicts.reason, verdicts.status, verdicts.detail,
        own.status, next.url, final.url, verdicts.hops, permanent, keeps_fragment, outgoing,
        own.inside, is_html, own.passing != 0, documents.cut
    FROM verdicts
    CROSS JOIN main.urls own ON own.id = verdicts.id
    LEFT JOIN main.urls next ON next.id = own.location
    LEFT JOIN main.urls final ON final.id = verdicts.final
    LEFT JOIN documents ON documents.id = verdicts.id;

    -- An address whose anchor is missing is a broken URL of its own.
    INSERT INTO results.urls (url, verdict, reason, status, hops, inside, outgoing)
    SELECT url || '#' || fragment, 'broken', '{Reason.MISSING_FRAGMENT}', status, 0, inside,
        CASE outgoing WHEN url THEN url || '#' || fragment END
    FROM (SELECT DISTINCT target, fragment FROM missing_anchors) JOIN verdicts ON id = target;

    CREATE INDEX results.urls_by_url ON urls (url);

    INSERT INTO results.stored_links (source_id, target_id, roles, kind, count, line, text, href)
    SELECT source, target, roles, kind, count, line, text, href FROM main.links;

    INSERT INTO results.stored_links (source_id, target_id, roles, kind, count, line, text, href)
    SELECT source, anchor.id, 0, kind, count, line, text, href
    FROM missing_anchors
    CROSS JOIN verdicts page ON page.id = target
    CROSS JOIN results.urls anchor ON anchor.url = page.url || '#' || fragment
    WHERE anchor.reason = '{Reason.MISSING_FRAGMENT}';

    UPDATE results.stored_links SET replaced = 1
    WHERE (source_id, target_id) IN (SELECT source, target FROM replaced_links);

    -- With roles in the index, a rule about images and scripts does not read every link's row.
    CREATE INDEX results.stored_links_by_target ON stored_links (target_id, roles);
"""

_CANONICALS = f"""
    INSERT INTO results.canonicals
    SELECT page.url, named.url FROM main.links
    CROSS JOIN main.urls page ON page.id = source
    CROSS JOIN main.urls named ON named.id = target
    WHERE roles & {Role.CANONICAL}
"""
_HEADER_CANONICALS = """
    INSERT INTO results.canonicals
    SELECT url, named.value
    FROM main.facts CROSS JOIN documents USING (id) CROSS JOIN main.urls USING (id)
    CROSS JOIN json_each(facts, '$.header_canonical') named
    WHERE is_page AND named.value NOT IN (SELECT target FROM results.canonicals WHERE source = url)
    ORDER BY url
"""

# A redirect to what is no URL has no end. Nor is the end known for the later steps of a chain that was too long.
REDIRECTS = f"""
    WITH RECURSIVE steps(first, id) AS (
        SELECT id, id FROM results.urls WHERE reason = '{Reason.REDIRECT_LOOP}' AND hops <= {MAX_REDIRECTS}
            AND NOT EXISTS (SELECT 1 FROM results.stored_links WHERE target_id = id)
        UNION SELECT first, location FROM steps CROSS JOIN main.urls USING (id)
    ), given_up AS (SELECT first FROM steps CROSS JOIN main.urls USING (id) WHERE status IS NULL AND location IS NULL)
    INSERT INTO results.redirects
    SELECT url, CASE WHEN NOT is_invalid THEN final_url END, hops + is_invalid,
        permanent AND (NOT is_invalid OR status IN (301, 308)),
        CASE WHEN id IN given_up THEN 'unchecked' ELSE verdict END, status
    FROM (SELECT *, reason IS '{Reason.INVALID_URL}' AND status IS NOT NULL AS is_invalid FROM results.urls)
    WHERE own_status IS NOT NULL AND (location IS NOT NULL OR is_invalid) ORDER BY url;

    CREATE INDEX results.redirects_by_url ON redirects (url);
"""

SITEMAPS = """
    INSERT INTO results.sitemaps SELECT url, read != 0, problem FROM main.sitemaps ORDER BY url;

    INSERT INTO results.sitemap_entries
    SELECT entry.url, sitemaps.url, entry.problem
    FROM main.sitemap_entries entry LEFT JOIN main.sitemaps ON sitemaps.id = sitemap;

    INSERT INTO results.sitemap_links
    SELECT link.url, page, nullif(hreflang, ''), sitemaps.url
    FROM main.sitemap_links link LEFT JOIN main.sitemaps ON sitemaps.id = sitemap;
"""

PAGES = """
    INSERT INTO results.pages
    SELECT page.url, page.status, copies.title, paths.depth, inlinks, outlinks, gets_home, cut, parent.url,
        is_home, is_copy, soft404 != 0,
        page.url IN (
            SELECT final_url FROM results.sitemap_entries entry JOIN results.urls ON urls.url = entry.url
            WHERE final_url IS NOT NULL
        ),
        copies.digest, is_hidden, is_listing, original, family_members.family
    FROM main.urls page
    CROSS JOIN paths ON paths.id = page.id
    CROSS JOIN copies ON copies.id = page.id
    CROSS JOIN family_members ON family_members.id = page.id
    CROSS JOIN documents ON documents.id = page.id
    LEFT JOIN main.urls parent ON parent.id = paths.parent
    ORDER BY page.url;

    CREATE UNIQUE INDEX results.pages_by_url ON pages (url);
"""

BROKEN_LINKS = """
    INSERT INTO results.broken
    SELECT source, target, reason, status, kind, text, href, line, count, suggestion,
        detail, final_url, file, file_line, known, fails, evidence
    FROM broken_links ORDER BY rowid;

    CREATE INDEX results.broken_by_source ON broken (source);
    CREATE INDEX results.broken_by_target ON broken (target);

    INSERT INTO results.changes
    SELECT source, target, replace(change, 'found', 'still'), first_seen, unverified_runs = 0, change != 'found'
    FROM temp.changes ORDER BY source, target;

    CREATE INDEX results.changes_by_link ON changes (source, target);
"""


def attach(db: sqlite3.Connection, options: Options) -> None:
    """Attach `results`, with all its tables empty. Commits."""
    # A name holds no quotation mark.
    extracted = "".join(f', "{name}" TEXT' for name in extracted_columns(options))
    schema = packaged_text("judge/schema.sql").replace("/* extracted */", extracted)
    db.executescript(f"""
        ATTACH '' AS results;
        PRAGMA results.application_id = {APPLICATION_ID};
        PRAGMA results.user_version = {FORMAT_VERSION};
        PRAGMA results.cache_size = -16000;
        PRAGMA temp.cache_size = -8000;
        -- After a failure, all that these two hold is thrown away.
        PRAGMA results.journal_mode = OFF;
        PRAGMA temp.journal_mode = OFF;
        BEGIN; {schema} COMMIT;
    """)


def add_canonicals(db: sqlite3.Connection, options: Options) -> None:
    """Fill `canonicals`. Only the `audit` option reads those that a Link header names."""
    db.execute(_CANONICALS)
    db.execute("CREATE INDEX results.canonicals_by_source ON canonicals (source)")
    if options.audit:
        db.execute(_HEADER_CANONICALS)


def add_url_names(db: sqlite3.Connection) -> None:
    """Fill `url_names`, so that no rule need spell out what a home or index page is called."""

    rows = []
    for (url,) in db.execute("SELECT url FROM results.urls WHERE url GLOB 'http*://*'"):
        bare = without_query(url)
        folder, is_home = without_index(bare), looks_like_home(bare)
        if is_home or folder != bare:
            is_root = path_of(folder) == "/" and not query_suffix(url)
            names_language = is_home and is_language(path_of(bare).lstrip("/").partition("/")[0])
            rows.append((url, folder != bare, is_root, is_home, names_language))
    db.executemany("INSERT OR IGNORE INTO results.url_names VALUES (?, ?, ?, ?, ?)", rows)


def add_notes(db: sqlite3.Connection, more: Iterable[Row]) -> None:
    """Fill `browser_notes` with the ledger's notes, and with `more`."""
    db.execute(
        "INSERT INTO results.browser_notes SELECT url, notes.rule, notes.detail FROM notes JOIN main.urls ON id = page"
        f" WHERE notes.rule != '{NOTE}'"
    )
    db.executemany("INSERT INTO results.browser_notes VALUES (?, ?, ?)", more)


def add_run(ledger: Ledger, options: Options, run_id: str, is_whole: bool, met_every_page: bool) -> None:
    probe = ledger.meta.probe
    status, location = (probe and probe["redirect"]) or (None, None)
    row = (run_id, ledger.meta.start, is_whole, options.failon, status, location, options.base, options.symlinks)
    sources = json.dumps([folders.shown_path(path.resolve()) for path in options.sources])
    places = (sources, folders.shown_path(options.reports.resolve()), os.getcwdb().decode(errors="replace"))
    insert = "INSERT INTO results.run VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    ledger.db.execute(insert, (*row, options.markdown, *places, met_every_page))


def read_rows(db: sqlite3.Connection, table: str, columns: Sequence[str]) -> Iterator[Row]:
    """Stream columns of a table or view of `results` in its own order, with true booleans."""
    quoted = ", ".join(f"[{column}]" for column in columns)
    rows = db.execute(f"SELECT {quoted} FROM results.{table}")
    described = db.execute(f"PRAGMA results.table_info({table})")
    booleans = {name for _, name, declared_type, *_ in described if declared_type == BOOLEAN_TYPE}
    places = [place for place, column in enumerate(columns) if column in booleans]
    return (_with_booleans(row, places) for row in rows) if places else rows


def _with_booleans(row: Row, places: list[int]) -> Row:
    cells = list(row)
    for place in places:
        if cells[place] is not None:
            cells[place] = bool(cells[place])
    return tuple(cells)
