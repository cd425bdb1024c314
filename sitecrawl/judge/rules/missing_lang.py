"""A page does not say its language, as WCAG 3.1.1 asks."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="missing-lang",
    title="Page that does not name its language",
    severity="warning",
    advice="Add lang to the html element, so that screen readers pronounce the text rightly.",
    query="""
        SELECT url, 'The html element has no lang' FROM audited JOIN audit USING (url) WHERE coalesce(lang, '') = ''
            AND url IN (SELECT url FROM urls WHERE is_html)
    """,
)
