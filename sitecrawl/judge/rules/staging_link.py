"""A page links to, or loads from, a staging or private host that is not the site's own."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="staging-link",
    title="Link to a staging or private host",
    severity="warning",
    advice="Use the public address, since visitors cannot reach this one or should not see it.",
    query="""
        SELECT source, 'Links to ' || target || ', on a ' || private_urls.kind || ' host',
            -- One setting makes pages load all their files from the wrong host.
            CASE WHEN is_resource THEN substr(target, 1, 8 + instr(substr(target, 9), '/')) END
        FROM private_urls CROSS JOIN edges ON target = url
        WHERE source IN audited
            AND NOT EXISTS (SELECT 1 FROM canonicals WHERE source = edges.source AND target = edges.target)
            -- A manual spells out an address on the reader's own computer on purpose.
            AND NOT (private_urls.kind = 'local' AND is_click AND text LIKE '%:%' AND instr(href, rtrim(text, '/')))
    """,
    is_about_link=True,
)
