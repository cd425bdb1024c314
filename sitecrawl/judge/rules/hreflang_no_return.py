"""A page names a translation that was read, and that does not name the page in turn."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="hreflang-no-return",
    title="Translation that does not link back",
    severity="warning",
    advice="Have both pages name each other with hreflang, or search engines ignore the pair.",
    query="""
        SELECT source, 'The translation ' || final_url || ' has no hreflang that leads back here', min(code)
        FROM hreflangs forth
        WHERE final_url != source AND source IN audited AND final_url IN audited
            AND NOT EXISTS (SELECT 1 FROM hreflangs WHERE source = forth.final_url AND final_url = forth.source)
            -- The way back may be in a sitemap that could not be read.
            AND NOT (
                EXISTS (SELECT 1 FROM sitemap_links WHERE hreflang IS NOT NULL)
                AND EXISTS (SELECT 1 FROM sitemaps WHERE problem != '')
            )
        GROUP BY source, final_url
    """,
)
