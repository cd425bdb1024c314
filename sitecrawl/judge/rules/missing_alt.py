"""An image has no alt attribute and no other name, against WCAG 1.1.1."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="missing-alt",
    title="Image without alternative text",
    severity="warning",
    advice="Say in alt what the image shows, or give it an empty alt if it is decoration.",
    query="""
        SELECT audited.url, 'The image ' || json_extract(value, '$[0]') || ' has no alt', json_extract(value, '$[1]')
        FROM audited CROSS JOIN facts USING (url) CROSS JOIN json_each(facts, '$.images_without_alt')
    """,
)
