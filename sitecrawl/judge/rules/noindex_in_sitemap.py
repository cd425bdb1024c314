"""A sitemap offers search engines a page that forbids indexing."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="noindex-in-sitemap",
    title="Page in the sitemap that says noindex",
    severity="warning",
    advice="Take the page out of the sitemap, or remove its noindex if it should be found.",
    query="""
        SELECT url, 'In the sitemap, but says noindex' FROM pages JOIN audit USING (url)
        -- An entry that only redirects to such a page is a `bad-sitemap-entry`.
        WHERE url IN (SELECT url FROM sitemap_entries) AND (is_hidden OR NOT (indexable OR is_copy))
    """,
)
