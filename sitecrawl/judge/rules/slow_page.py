"""A page takes more than 1.8 seconds to arrive, and no hiccup of the whole site explains it."""

from sitecrawl.judge.rule_tables.slow_pages import SLOW_SECONDS
from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="slow-page",
    title="Slow page",
    severity="warning",
    advice="Cache the page, or find what the server waits for.",
    query=f"""
        SELECT url, 'Took ' || seconds || ' s to arrive; the limit is {SLOW_SECONDS} s', 'one slow server'
        FROM slow_pages WHERE url IN audited
    """,
)
