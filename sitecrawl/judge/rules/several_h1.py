"""A page shows more than one main heading."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="several-h1",
    title="Page with several main headings",
    severity="notice",
    advice="Keep one h1 for the page's subject, and make the others h2.",
    query="""
        WITH headings AS (
            SELECT audited.url, value AS heading, count(*) OVER (PARTITION BY value) AS uses,
                json_extract(facts, '$.main_headings') AS shown
            FROM audited CROSS JOIN facts USING (url) CROSS JOIN json_each(facts, '$.h1')
            WHERE shown > 1
        ), commonest AS (
            -- Pages that share a heading, such as the site's name, have it from their template.
            SELECT url, shown, heading, max(uses) FROM headings GROUP BY url
        )
        SELECT url, 'The page has ' || shown || ' h1 headings, such as "' || heading || '"', heading FROM commonest
    """,
)
