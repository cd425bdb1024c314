"""An hreflang's address lacks its scheme or host. Google asks for both."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="hreflang-relative",
    title="Translation named by a relative address",
    severity="notice",
    advice="Write the translation's whole address, with https:// and the host.",
    query="""
        SELECT url, 'An hreflang has a relative address' FROM audited JOIN facts USING (url)
        WHERE json_extract(facts, '$.has_relative_hreflang')
    """,
)
