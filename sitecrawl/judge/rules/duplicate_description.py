"""Different pages have the same meta description."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="duplicate-description",
    title="Description that several pages share",
    severity="notice",
    advice="Give each page a description of its own.",
    query="""
        SELECT url, sharing || ' pages have the description ' || description FROM (
            SELECT url, description, count(*) OVER alike AS sharing,
                min(digest) OVER alike != max(digest) OVER alike AS differ
            FROM audited JOIN audit USING (url) JOIN pages USING (url)
            WHERE description != '' AND NOT is_listing AND url NOT IN (SELECT url FROM views)
                AND (NOT is_home OR url = (SELECT min(url) FROM pages WHERE is_home AND url IN audited))
            WINDOW alike AS (PARTITION BY description)
        ) WHERE differ
    """,
)
