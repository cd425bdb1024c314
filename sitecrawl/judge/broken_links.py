"""The broken links, with a row for each page and target.

`dead_links` has what the crawl saw. `broken_links` has the same rows with all that is concluded about them.
"""

import sqlite3

from sitecrawl.core.options import Options
from sitecrawl.core.records import Reason
from sitecrawl.judge.known.entries import KnownEntries

DEAD_LINKS = f"""
    CREATE TEMP TABLE dead_links AS
    SELECT urls.url AS source, verdicts.url AS target, verdicts.id AS target_id, '' AS fragment,
        verdicts.reason, verdicts.status, kind, text, href, line, count, verdicts.detail, final.url AS final_url
    FROM verdicts
    CROSS JOIN results.stored_links link ON link.target_id = verdicts.id
    CROSS JOIN (SELECT id, url FROM results.urls) urls ON urls.id = link.source_id
    LEFT JOIN urls final ON final.id = verdicts.final AND verdicts.hops
    WHERE verdict = 'broken'
    UNION ALL
    SELECT urls.url, verdicts.url || '#' || fragment, verdicts.id, fragment,
        '{Reason.MISSING_FRAGMENT}', verdicts.status, kind, text, href, line, count,
        CASE WHEN NOT keeps_fragment THEN 'the redirect sets #' || fragment || ', so correct the redirect' END,
        final.url
    FROM missing_anchors link
    JOIN verdicts ON verdicts.id = link.target
    JOIN urls ON urls.id = link.source
    LEFT JOIN urls final ON final.id = verdicts.final AND verdicts.hops
    -- Unless it was skipped, since only a build can make the anchor.
    WHERE EXISTS (
        SELECT 1 FROM results.urls anchor
        CROSS JOIN results.stored_links ON source_id = link.source AND target_id = anchor.id
        WHERE anchor.url = verdicts.url || '#' || fragment AND anchor.reason = '{Reason.MISSING_FRAGMENT}'
    )
    ORDER BY 1, 2;

    CREATE INDEX temp.dead_links_by_target ON dead_links (target, source)
"""
_BROKEN_LINKS = """
    CREATE TEMP TABLE broken_links AS
    SELECT dead_links.*, file, file_line, suggestion, evidence, coalesce(original, source) AS counts_as,
        CASE WHEN ? THEN why_link_is_known(source, target) END AS known, NULL AS warned, NULL AS fails,
        dead_links.rowid IN older AS is_older
    FROM dead_links
    LEFT JOIN places ON places.link = dead_links.rowid
    LEFT JOIN suggestions ON suggestions.link = dead_links.rowid
    LEFT JOIN copies ON url = source
    ORDER BY dead_links.rowid
"""
_DISCOUNT_ECHOES = """
    UPDATE broken_links SET counts_as = NULL
    WHERE counts_as IN echoes AND target IN (SELECT target FROM broken_links WHERE counts_as NOT IN echoes)
"""
# A malformed address leads to no host, so it has no `outgoing` and is the site's own fault.
_WARN = """
    UPDATE broken_links
    SET warned = ? AND known IS NULL AND (SELECT NOT inside AND outgoing IS NOT NULL FROM verdicts WHERE id = target_id)
        AND NOT is_in_repository(target)
"""
# What was accepted only for a time has never been through the gate, however long it has been broken.
_FAIL = """
    UPDATE broken_links SET fails = known IS NULL AND NOT warned AND NOT is_older AND CASE WHEN ? THEN 1 ELSE
        has_lapsed(source, target) OR rowid NOT IN inherited
            AND (source, target) IN (SELECT source, target FROM changes WHERE change IN ('new', 'found'))
    END
"""


def weigh_links(db: sqlite3.Connection, options: Options, known: KnownEntries) -> None:
    """Fill `broken_links`.

    `counts_as` is the page where the link is to be repaired, or NULL if it only echoes a page's link.
    `warned` says that only `external warn` excuses it, `is_older` that it was broken before `since`,
    and `fails` that it counts towards `failon`.
    """
    db.create_function("why_link_is_known", 2, known.why_link)
    db.create_function("is_in_repository", 1, lambda url: bool(options.path_in_repository(url)))
    db.create_function("has_lapsed", 2, known.has_lapsed)
    db.execute(_BROKEN_LINKS, (bool(options.known or known.ignored),))
    db.execute("CREATE INDEX temp.broken_links_by_target ON broken_links (target, source)")
    db.execute(_DISCOUNT_ECHOES)
    db.execute(_WARN, (options.external == "warn",))
    db.execute(_FAIL, (options.failon != "new",))
