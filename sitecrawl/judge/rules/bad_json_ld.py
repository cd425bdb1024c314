"""A block of JSON-LD is not JSON."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="bad-json-ld",
    title="Structured data that cannot be read",
    severity="warning",
    advice="Repair the JSON, since search engines ignore the whole block.",
    query="""
        SELECT url, 'JSON-LD does not parse: ' || message || coalesce(', near ' || nullif(around, ''), ''), message
        FROM (
            SELECT audited.url, json_extract(value, '$[0]') AS message, json_extract(value, '$[1]') AS around
            FROM audited CROSS JOIN facts USING (url) CROSS JOIN json_each(facts, '$.json_ld_errors')
        )
    """,
)
