"""A title is wider than 70 letters, so that search results cut it off."""

from sitecrawl.judge.rules.rule import Rule
from sitecrawl.parse.facts.values import WIDEST_TITLE

RULE = Rule(
    name="long-title",
    title="Title too long to show",
    severity="notice",
    advice="Shorten the title, and put what matters first.",
    query=f"""
        SELECT url, 'The title is ' || width || ' letters wide; about {WIDEST_TITLE} are shown: ' || title, ending
        FROM (
            SELECT url, title,
                json_extract(facts, '$.long_title.width') AS width,
                json_extract(facts, '$.long_title.ending') AS ending
            FROM audited JOIN facts USING (url) JOIN pages USING (url)
        ) WHERE width IS NOT NULL
    """,
)
