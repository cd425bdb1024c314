"""A link in a paragraph has an empty href, and so only loads the page again."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="empty-link",
    title="Link without an address",
    severity="warning",
    advice="Give the link its address, or remove it.",
    query="""
        SELECT audited.url, 'The link "' || value || '" has an empty href'
        FROM audited CROSS JOIN facts USING (url) CROSS JOIN json_each(facts, '$.empty_links')
    """,
)
