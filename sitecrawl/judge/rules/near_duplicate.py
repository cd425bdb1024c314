"""The main texts of two pages have about 80% of their runs of three words in common."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="near-duplicate",
    title="Nearly the same text as another page",
    severity="notice",
    advice="Merge the pages, name one as the canonical, or write what sets each apart.",
    query="""
        SELECT url, 'The main text is nearly that of ' || twin, first FROM near_duplicates
        -- Versions for two regions are rightly alike.
        WHERE NOT EXISTS (SELECT 1 FROM hreflangs WHERE source = url AND final_url = twin)
            AND NOT EXISTS (SELECT 1 FROM hreflangs WHERE source = twin AND final_url = url)
    """,
)
