"""A link takes two or more redirects."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="redirect-chain",
    title="Link through several redirects",
    severity="warning",
    advice="Link to the final address, and if the first redirect is yours, have it lead straight there.",
    query="""
        SELECT source, target || ' takes ' || hops || ' redirects to ' || final_url FROM edges
        WHERE verdict = 'ok' AND NOT is_machine
            AND target IN (SELECT url FROM urls WHERE hops > 1 AND final_url IS NOT NULL)
    """,
    is_about_link=True,
)
