"""A link has no name that a screen reader could speak, against WCAG 2.4.4 and 4.1.2."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="nameless-link",
    title="Link without a name",
    severity="warning",
    advice="Give the link text or an aria-label, or give its image an alt.",
    query="""
        SELECT audited.url, 'The link to ' || json_extract(value, '$[0]') || ' has no name', json_extract(value, '$[1]')
        FROM audited CROSS JOIN facts USING (url) CROSS JOIN json_each(facts, '$.nameless_links')
    """,
)
