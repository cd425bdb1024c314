"""A page other than a list has no meta description, or an empty one."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="missing-description",
    title="Page without a description",
    severity="notice",
    advice="Sum the page up in a meta description, which search results may show under its title.",
    query="""
        SELECT url, 'The page has no meta description' FROM audited JOIN audit USING (url) JOIN pages USING (url)
        WHERE coalesce(description, '') = '' AND NOT is_listing AND url IN (SELECT url FROM urls WHERE is_html)
    """,
)
