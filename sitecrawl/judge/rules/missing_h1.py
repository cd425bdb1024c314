"""A page other than a list has no main heading."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="missing-h1",
    title="Page without a main heading",
    severity="notice",
    advice="Put the page's subject in an h1, which screen readers jump to and search results may show.",
    query="""
        SELECT url, 'The page has no h1 with text' FROM audited JOIN facts USING (url) JOIN pages USING (url)
        WHERE json_extract(facts, '$.main_headings') = 0 AND NOT is_listing
    """,
)
