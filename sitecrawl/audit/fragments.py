"""The links whose fragment is not on the page that they lead to, in the temporary table `missing`."""

import sqlite3
from urllib.parse import unquote


def find_missing_fragments(db: sqlite3.Connection, mode: str) -> None:
    db.create_function("unquote", 1, unquote, deterministic=True)
    pages = {"off": "FALSE", "internal": "page.is_page", "all": "(page.is_page OR NOT judged.inside)"}[mode]
    # The anchor may stand in the part of a cut page that was not read.
    db.execute(f"""
        CREATE TEMP TABLE missing AS
        SELECT used.* FROM fragment_links used
        CROSS JOIN judged ON judged.id = used.target
        CROSS JOIN documents page ON page.id = judged.final
        WHERE {pages} AND page.cut IS NULL AND judged.verdict = 'ok' AND judged.keeps_fragment
            AND NOT EXISTS (SELECT 1 FROM anchors WHERE anchors.page = judged.final AND name = used.fragment)
            AND NOT EXISTS (
                SELECT 1 FROM anchors
                WHERE anchors.page = judged.final AND name = unquote(used.fragment)
            )
    """)
    # Where every link from a page to a target lacks its anchor, no sound link is left to report.
    db.execute("CREATE TEMP TABLE wholly_missing (source, target, PRIMARY KEY (source, target)) WITHOUT ROWID")
    db.execute("""
        INSERT INTO wholly_missing SELECT source, target FROM missing JOIN links USING (source, target)
        GROUP BY source, target HAVING sum(missing.count) >= links.count
    """)
