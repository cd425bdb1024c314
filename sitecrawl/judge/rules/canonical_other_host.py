"""A page names a canonical on another host."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="canonical-other-host",
    title="Canonical on another host",
    severity="warning",
    advice="Name the page's own address, unless search engines should list the other site in its place.",
    query="""
        SELECT source, 'The canonical ' || target || ' is on another host', host FROM (
            SELECT source, target, substr(there, 1, instr(there, '/')) AS host, substr(here, 1, instr(here, '/')) AS own
            FROM (
                SELECT source, target,
                    substr(target, instr(target, '//') + 2) AS there, substr(source, instr(source, '//') + 2) AS here
                FROM canonicals JOIN pages ON url = source
                WHERE is_copy AND NOT is_hidden AND NOT soft404 AND (target GLOB 'http://*' OR target GLOB 'https://*')
            )
        ) WHERE host != own
    """,
)
