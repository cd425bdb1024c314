"""Answers "are these two pages one?", so that one fault is told once.

The temporary table `copies` has the answers, and `twins` pairs each folder with its index file, both ways round.
"""

from sitecrawl.core.addresses import without_index, without_query
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.store.ledger import Ledger

# A later page of a list, an archive by date, or the posts of a tag or an author.
_LISTING = lazy_regex(
    r"/page[/-]?\d+/(\?|$)|/page/\d+(\?|$)|[?&](page|paged|offset)=\d+(&|$)"
    r"|/(19|20)\d\d(/\d\d?){0,2}/(index\.\w+)?$|/(19|20)\d\d(/\d\d){1,2}$|/(tags?|author)/[^/?]+/?$"
)
_TABLE = """
    CREATE TEMP TABLE copies (
        id INTEGER PRIMARY KEY, url TEXT UNIQUE, path TEXT, title TEXT, digest,
        is_start,
        is_home,        -- it is the start page, with or without the name of its index file
        shows_home,     -- it is that, or has the same body
        is_copy,        -- it names another page as its canonical
        is_hidden,
        is_listing,
        is_view,        -- a page with fewer parameters has its path and title, which hints at a copy
        original TEXT   -- the page that it surely is a copy of, or else itself
    )
"""
_PAGES = """
    WITH pages AS (
        SELECT id, url, without_query(url) AS path, title, digest, noindex, variant_kind,
            length(url) - length(replace(url, '=', '')) AS parameters,
            without_index(url) IS without_index(:url) AS is_home
        FROM documents CROSS JOIN main.urls USING (id) WHERE is_page
    )
    INSERT INTO copies
    SELECT id, url, path, title, digest, url IS :url, is_home, is_home OR coalesce(digest = :digest, 0),
        url IN (
            -- An address that only a header names was not requested, so it has no row in `urls`.
            SELECT source FROM results.canonicals LEFT JOIN results.urls ON url = target
            -- Search engines ignore canonicals that disagree.
            GROUP BY source HAVING count(DISTINCT coalesce(final_url, target)) = 1
                AND min(coalesce(final_url, target)) != source
        ),
        noindex AND (NOT :is_staging OR coalesce(variant_kind, '') GLOB '[?]*'),
        NOT is_home AND is_listing(url),
        parameters > min(parameters) OVER (PARTITION BY path, title),
        url
    FROM pages
"""
# A canonical alone proves nothing, since some sites name their home page on every page.
_BY_CANONICAL = """
    SELECT min(named.url), page.url FROM copies page
    CROSS JOIN results.canonicals ON source = page.url
    CROSS JOIN results.urls canonical ON canonical.url = target
    CROSS JOIN copies named ON named.url = canonical.final_url
    WHERE page.is_copy AND NOT named.is_copy AND instr(page.url, '#') = 0
        AND CASE
            WHEN named.digest = page.digest THEN 1
            WHEN named.path = page.path THEN page.is_hidden OR named.title = page.title
            ELSE named.title = page.title AND NOT named.is_home
        END
    GROUP BY page.url
"""
# Other views of a page have its path and title, and a longer query.
_BY_ADDRESS = """
    SELECT simplest, url FROM (
        SELECT url, is_hidden, digest, first_value(url) OVER views AS simplest,
            first_value(digest) OVER views AS its_digest
        FROM copies WHERE NOT is_copy
        WINDOW views AS (PARTITION BY path, title ORDER BY is_hidden, length(url), url)
    )
    WHERE url != simplest AND (is_hidden OR digest = its_digest)
"""
# A folder and its index file are one page under two names, unless both what they show and their titles differ.
_TWINS = """
    INSERT INTO twins
    WITH pairs AS (
        SELECT page.id, folder.id AS folder FROM copies page
        CROSS JOIN copies folder ON folder.url = without_index(page.url) AND folder.id != page.id
        WHERE page.url LIKE '%/index.%' AND (folder.digest = page.digest OR folder.title = nullif(page.title, ''))
    )
    SELECT id, folder AS twin FROM pairs UNION ALL SELECT folder, id FROM pairs
"""
_START = """
    SELECT urls.url, digest, noindex FROM verdicts CROSS JOIN main.urls ON urls.id = final
    CROSS JOIN documents ON documents.id = final WHERE verdicts.id = ? AND is_page AND ?
"""

# An echo repeats what pages say without naming one original: a feed, or a hidden sample of a family of queries.
ECHOES = """
    CREATE TEMP TABLE echoes (url TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO echoes SELECT url FROM documents CROSS JOIN main.urls USING (id)
    WHERE EXISTS (SELECT 1 FROM main.links WHERE source = id AND kind = 'feed' AND NOT is_page)
        OR noindex AND variant_kind GLOB '[?]*'
"""


def find_copies(ledger: Ledger) -> None:
    db = ledger.db
    db.create_function("without_query", 1, without_query)
    db.create_function("without_index", 1, without_index, deterministic=True)
    db.create_function("is_listing", 1, lambda url: bool(_LISTING.search(url, url.index("//") + 2)))
    start = db.execute(_START, (ledger.meta.start_id, ledger.meta.has_start_page)).fetchone()
    url, digest, noindex = start or ("", None, False)
    # On a staging site every page says noindex, so that says nothing about any one of them.
    (is_staging,) = db.execute("SELECT ? AND avg(noindex) > 0.5 FROM documents WHERE is_page", (noindex,)).fetchone()
    db.execute(_TABLE)
    db.execute(_PAGES, {"url": url, "digest": digest, "is_staging": is_staging})
    db.execute("CREATE TEMP TABLE twins (id INTEGER, twin INTEGER, PRIMARY KEY (id, twin)) WITHOUT ROWID")
    db.execute(_TWINS)
    originals = [*db.execute(_BY_CANONICAL), *db.execute(_BY_ADDRESS)]
    db.executemany("UPDATE copies SET original = ? WHERE url = ?", originals)
