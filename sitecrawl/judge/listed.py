"""Makes links of the kind `list`, whose source is a file: the `list` option's, or a job's queue.txt."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from sitecrawl.core.files import from_working_folder
from sitecrawl.core.options import Options
from sitecrawl.core.records import Reason, Verdict
from sitecrawl.core.system.processes import for_shell
from sitecrawl.store.ledger import Ledger
from sitecrawl.store.ledger.listed import listed_urls


def read_entries(ledger: Ledger, options: Options) -> None:
    """Fill `entries` with the list's addresses, as the ledger has them, in the list's order."""
    db = ledger.db
    db.execute("CREATE TEMP TABLE entries (url TEXT, line INTEGER)")
    if options.list and options.listed:
        addresses = listed_urls(ledger, options)
        lines = (entry.line for entry in options.listed.entries)
        db.executemany("INSERT INTO entries VALUES (?, ?)", zip(addresses, lines, strict=True))
        db.execute("CREATE INDEX temp.entries_by_url ON entries (url)")


def add_links(ledger: Ledger, options: Options) -> None:
    """Add a link to each entry, and to each dead URL that a person queued, unless another link reports that."""
    db = ledger.db
    if options.list and options.listed:
        _add_links(db, options.list, db.execute("SELECT url, min(line), count(*) FROM entries GROUP BY url"))
    query = """
        SELECT 1 FROM results.urls WHERE url = ? AND verdict = 'broken'
            AND NOT EXISTS (SELECT 1 FROM results.stored_links WHERE target_id = id)
    """
    dead = [(url, line, 1) for url, line in ledger.meta.queued_by_hand.items() if db.execute(query, (url,)).fetchone()]
    if dead:
        _add_links(db, options.job_folder / "queue.txt", dead)


def add_verdicts(db: sqlite3.Connection, why_unchecked: Reason) -> None:
    """Fill `results.listed`."""
    query = """
        INSERT INTO results.listed
        SELECT url, coalesce(verdict, 'unchecked'), CASE WHEN verdict IS NULL THEN ? ELSE urls.reason END,
            urls.final_url, coalesce(hops, 0), suggestion, line, evidence
        FROM entries LEFT JOIN results.urls USING (url) LEFT JOIN targets ON target = url ORDER BY entries.rowid
    """
    db.execute(query, (why_unchecked,))
    db.execute("CREATE INDEX results.listed_by_url ON listed (url)")


def remarks(db: sqlite3.Connection, options: Options) -> list[str]:
    """Return the sentences that say what became of the list, and how to redirect its dead entries."""
    if not options.list:
        return []
    counts = dict(db.execute("SELECT verdict, count(*) FROM results.listed GROUP BY 1").fetchall())
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if verdict in counts)
    sentences = [f"Entries of {options.list}: {tally}{' (see listed.csv)' if 'csv' in options.formats else ''}."]
    if Verdict.BROKEN in counts and "sqlite" in options.formats:
        reports = for_shell(from_working_folder(options.reports))
        sentences.append(f"To redirect the dead ones: sitecrawl redirects {reports} --server nginx")
    return sentences


def _add_links(db: sqlite3.Connection, file: Path, entries: Iterable[tuple[str, int, int]]) -> None:
    """Each entry is a URL, its first line, and how often the file has it."""
    source = db.execute("INSERT INTO results.urls (url) VALUES (?)", (from_working_folder(file),)).lastrowid
    db.executemany(
        """
        INSERT INTO results.stored_links (source_id, target_id, roles, kind, count, line, text, href)
        SELECT ?1, id, 0, 'list', ?4, ?3, '', url FROM results.urls WHERE url = ?2
        """,
        ((source, *entry) for entry in entries),
    )
