"""The start page forbids indexing, as a whole site does when it goes live with its staging settings."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="noindex-home",
    title="Start page that says noindex",
    severity="warning",
    advice="Remove the noindex, unless search engines should leave the site out.",
    query="""
        WITH homes AS (
            -- The start may be an alias, such as /doku.php, that names the real home page as its canonical.
            SELECT url, indexable, is_hidden, is_copy FROM pages JOIN audit USING (url)
            WHERE is_home OR url IN (SELECT original FROM pages WHERE is_home)
        )
        SELECT url, printf(
            'The start page says noindex; %,d of %,d pages can be indexed',
            (SELECT count(*) FROM audit WHERE indexable), (SELECT count(*) FROM audit)
        )
        FROM homes WHERE (is_hidden OR NOT (indexable OR is_copy))
            -- One view of the start page may say so while the page itself is listed.
            AND NOT EXISTS (SELECT 1 FROM homes WHERE indexable)
        ORDER BY length(url), url LIMIT 1
    """,
)
