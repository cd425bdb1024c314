-- The tables of crawl.sqlite, which the rules also read. docs/queries.md describes them.
-- Removing a column or changing its meaning needs a new FORMAT_VERSION in store/report_folder.py.
-- TRUE_OR_FALSE columns hold 1 or 0, and are read back as booleans.

CREATE TABLE results.run (
    id TEXT,
    start TEXT,
    complete TRUE_OR_FALSE,
    failon TEXT,
    probe_status INTEGER,
    probe_location TEXT,
    base TEXT,
    symlinks TRUE_OR_FALSE,
    markdown TRUE_OR_FALSE,
    sources TEXT,
    reports TEXT,
    working_folder TEXT,
    met_every_page TRUE_OR_FALSE
);

CREATE TABLE results.summary (key TEXT PRIMARY KEY, value TEXT);

CREATE TABLE results.urls (
    id INTEGER PRIMARY KEY,
    url TEXT,
    verdict TEXT,
    reason TEXT,
    status INTEGER,
    detail TEXT,
    own_status INTEGER,
    location TEXT,
    final_url TEXT,
    hops INTEGER,
    permanent TRUE_OR_FALSE,
    keeps_fragment TRUE_OR_FALSE,
    outgoing TEXT,
    inside TRUE_OR_FALSE,
    is_html TRUE_OR_FALSE,
    transient TRUE_OR_FALSE,
    cut TEXT
);

-- Not a documented table: the views links, edges, outgoing and unverified stand for it.
CREATE TABLE results.stored_links (
    source_id INTEGER,
    target_id INTEGER,
    roles INTEGER,                  -- the bits of core.records.Role
    replaced INTEGER DEFAULT 0,     -- every occurrence names a missing anchor, and those have rows
    kind TEXT,
    count INTEGER,
    line INTEGER,
    text TEXT,
    href TEXT,
    PRIMARY KEY (source_id, target_id)
) WITHOUT ROWID;

CREATE TABLE results.pages (
    url TEXT,
    status INTEGER,
    title TEXT,
    depth INTEGER,
    inlinks INTEGER,
    outlinks INTEGER,
    gets_home TRUE_OR_FALSE,
    cut TEXT,
    parent TEXT,
    is_home TRUE_OR_FALSE,
    is_copy TRUE_OR_FALSE,
    soft404 TRUE_OR_FALSE,
    in_sitemap TRUE_OR_FALSE,
    digest TEXT,
    is_hidden TRUE_OR_FALSE,
    is_listing TRUE_OR_FALSE,
    original TEXT,
    family TEXT
);

CREATE TABLE results.broken (
    source TEXT,
    target TEXT,
    reason TEXT,
    status INTEGER,
    kind TEXT,
    text TEXT,
    href TEXT,
    line INTEGER,
    count INTEGER,
    suggestion TEXT,
    detail TEXT,
    final_url TEXT,
    file TEXT,
    file_line INTEGER,
    known TEXT,
    fails TRUE_OR_FALSE,
    evidence TEXT
);

CREATE TABLE results.redirects (
    url TEXT,
    final_url TEXT,
    hops INTEGER,
    permanent TRUE_OR_FALSE,
    verdict TEXT,
    status INTEGER
);

CREATE TABLE results.listed (
    url TEXT,
    verdict TEXT,
    reason TEXT,
    final_url TEXT,
    hops INTEGER,
    suggestion TEXT,
    line INTEGER,
    evidence TEXT
);

CREATE TABLE results.url_names (
    url TEXT PRIMARY KEY,
    is_index TRUE_OR_FALSE,
    is_root TRUE_OR_FALSE,
    looks_like_home TRUE_OR_FALSE,
    names_language TRUE_OR_FALSE
) WITHOUT ROWID;

CREATE TABLE results.views (url TEXT PRIMARY KEY, page TEXT) WITHOUT ROWID;
CREATE TABLE results.dead_ends (url TEXT PRIMARY KEY, ends_on TEXT) WITHOUT ROWID;
CREATE TABLE results.changes (
    source TEXT, target TEXT, change TEXT, first_seen TEXT, verified TRUE_OR_FALSE, comparable TRUE_OR_FALSE
);
CREATE TABLE results.findings (url TEXT, rule TEXT, severity TEXT, detail TEXT, known TEXT);
CREATE TABLE results.repeats (url TEXT, rule TEXT, detail TEXT, told_at TEXT);
CREATE TABLE results.rules (name TEXT, title TEXT, severity TEXT, advice TEXT, query TEXT);
CREATE TABLE results.canonicals (source TEXT, target TEXT);
CREATE TABLE results.sitemaps (url TEXT, read TRUE_OR_FALSE, problem TEXT);
CREATE TABLE results.sitemap_entries (url TEXT PRIMARY KEY, sitemap TEXT, problem TEXT) WITHOUT ROWID;
CREATE TABLE results.sitemap_links (url TEXT, page TEXT, hreflang TEXT, sitemap TEXT);
CREATE TABLE results.browser_notes (url TEXT, rule TEXT, detail TEXT);

-- These are filled only with the `audit` option.
CREATE TABLE results.facts (url TEXT PRIMARY KEY, facts TEXT);
CREATE TABLE results.responses (url TEXT PRIMARY KEY, content_type TEXT, bytes INTEGER, seconds REAL) WITHOUT ROWID;
CREATE TABLE results.audit (
    url TEXT PRIMARY KEY,
    indexable TRUE_OR_FALSE,
    canonical TEXT,
    description TEXT,
    h1 TEXT,
    lang TEXT,
    words INTEGER,
    bytes INTEGER,
    seconds REAL,
    rank REAL /* extracted */
);

CREATE TABLE results.audited (url TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE results.hreflangs (source TEXT, code TEXT, target TEXT, final_url TEXT, problem TEXT);
CREATE TABLE results.near_duplicates (url TEXT PRIMARY KEY, twin TEXT, first TEXT) WITHOUT ROWID;
CREATE TABLE results.private_urls (url TEXT PRIMARY KEY, kind TEXT) WITHOUT ROWID;
CREATE TABLE results.thin_pages (url TEXT PRIMARY KEY, words INTEGER) WITHOUT ROWID;
CREATE TABLE results.slow_pages (url TEXT PRIMARY KEY, seconds REAL) WITHOUT ROWID;

CREATE VIEW results.links AS
SELECT source.url AS source, target.url AS target, kind, target.verdict, text, href, line, count
FROM urls source
JOIN stored_links ON source_id = source.id
JOIN urls target ON target.id = target_id
WHERE NOT replaced
ORDER BY source.url, target.url;

-- Not documented either: links.csv, for reading all of it. CROSS JOIN makes SQLite walk the sources
-- in order and sort one page's links at a time. In `links` it would slow down look-ups by target.
CREATE VIEW results.streamed_links AS
SELECT source.url AS source, target.url AS target, kind, target.verdict
FROM urls source
CROSS JOIN stored_links ON source_id = source.id
CROSS JOIN urls target ON target.id = target_id
WHERE NOT replaced
ORDER BY source.url, target.url;

CREATE VIEW results.edges AS
SELECT source.url AS source, target.url AS target, kind, text, href, line, count,
    target.verdict, target.reason, target.status, target.final_url, target.hops, target.permanent,
    target.is_html,
    roles & 1 != 0 AS is_click, roles & 2 != 0 AS is_frame, roles & 4 != 0 AS is_resource,
    -- Only a <link> names it, as neither a canonical nor a part of the page, and no visitor is to see it.
    kind = 'link' AND roles & 39 = 0 AND (roles & 256 != 0 OR NOT target.is_html) AS is_machine
FROM stored_links
JOIN urls source ON source.id = source_id
JOIN urls target ON target.id = target_id
WHERE target.reason IS NOT 'missing-fragment' AND kind != 'list';

-- In the next two, CROSS JOIN makes SQLite begin with the few targets and not the many links.
CREATE VIEW results.unverified AS
SELECT source.url AS source, target.url AS target, target.verdict, target.reason, target.detail
FROM urls target
CROSS JOIN stored_links ON target_id = target.id
CROSS JOIN urls source ON source.id = source_id
WHERE target.verdict NOT IN ('ok', 'broken')
ORDER BY source.url, target.url;

-- Where a page has several links that lead to one outside URL, min() picks the row: the direct
-- link, or else the first redirect.
CREATE VIEW results.outgoing AS
SELECT source.url AS source, target.outgoing AS target, target.verdict, target.reason, target.status,
    kind, text,
    nullif(min(CASE target.url WHEN target.outgoing THEN '' ELSE target.url END), '') AS via
FROM urls target
CROSS JOIN stored_links ON target_id = target.id
CROSS JOIN urls source ON source.id = source_id
WHERE target.outgoing IS NOT NULL AND NOT replaced
GROUP BY source.url, target.outgoing
ORDER BY source.url, target.outgoing;
