"""A page other than a list is more than 5 clicks from the start."""

from sitecrawl.judge.rules.rule import Rule

_MOST_CLICKS = 5

RULE = Rule(
    name="deep-page",
    title="Page many clicks from the start",
    severity="notice",
    advice="Link to it from a menu, a category or a related page nearer the start.",
    query=f"""
        SELECT url, depth || ' clicks from the start; the limit is {_MOST_CLICKS}' FROM audited JOIN pages USING (url)
        WHERE depth > {_MOST_CLICKS} AND NOT is_listing
    """,
)
