"""A page names a canonical that search engines may not index. See bad_canonical.py for one that does not answer."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="canonical-unindexable",
    title="Canonical that cannot be indexed",
    severity="warning",
    advice="Name a page that can be indexed, or neither of the two may be found.",
    query="""
        SELECT source, 'The canonical ' || target || ' ' || problem FROM (
            SELECT source, target, CASE
                WHEN reason = 'robots' AND inside AND detail IS NULL THEN 'is forbidden by robots.txt'
                WHEN named.is_hidden THEN 'says noindex'
                WHEN named.soft404 THEN 'looks like the "not found" page'
            END AS problem
            FROM canonicals CROSS JOIN pages page ON page.url = source
            CROSS JOIN urls ON urls.url = target
            LEFT JOIN pages named ON named.url = final_url
            WHERE page.is_copy AND NOT page.is_hidden AND NOT page.soft404
        ) WHERE problem IS NOT NULL
    """,
)
