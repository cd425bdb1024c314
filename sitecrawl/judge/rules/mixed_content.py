"""An https page loads something over http."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="mixed-content",
    title="Insecure file on a secure page",
    severity="error",
    advice="Load it over https, since browsers block or rewrite plain http on a secure page.",
    query="""
        SELECT source, 'Loads ' || target FROM edges
        WHERE (is_resource OR is_frame) AND source GLOB 'https:*' AND target GLOB 'http:*'
            -- The page only names these. Other programs load them.
            AND kind NOT IN ('meta', 'json-ld', 'feed', 'sitemap')
    """,
    is_about_link=True,
    only_if="SELECT 1 FROM urls CROSS JOIN stored_links ON source_id = id WHERE url GLOB 'https:*'",
)
