"""A page's main text has fewer than 30 words, and no image, player or form stands in for it."""

from sitecrawl.judge.rules.rule import Rule

FEWEST_WORDS = 30

RULE = Rule(
    name="thin-page",
    title="Page with hardly any text",
    severity="notice",
    advice="Give the page something to say, merge it with another, or mark it noindex.",
    query=f"""
        SELECT url, 'The main text has fewer than {FEWEST_WORDS} words'
        FROM thin_pages JOIN pages USING (url) JOIN facts USING (url)
        WHERE NOT is_home AND NOT is_listing AND url NOT GLOB '*/category/*'
            AND json_extract(facts, '$.has_more_than_text') IS NULL
    """,
)
