"""An hreflang is outside the head, or neither x-default nor a language with an optional script and country."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="bad-hreflang",
    title="Language code that search engines ignore",
    severity="warning",
    advice="Use a language code with an optional country, such as en or en-GB, and put the link in the head.",
    query="""
        SELECT DISTINCT source, 'hreflang="' || code || '" ' || problem FROM hreflangs
        WHERE problem IS NOT NULL AND source IN audited
    """,
)
