"""A page loads an image of more than 500 kB."""

from sitecrawl.judge.rules.rule import Rule

_MOST_KB = 500

RULE = Rule(
    name="heavy-image",
    title="Heavy image",
    severity="notice",
    advice="Scale the image to the size at which it is shown, and save it as WebP, AVIF or JPEG.",
    query=f"""
        WITH heavy AS (
            SELECT urls.url, bytes FROM urls CROSS JOIN responses ON responses.url = final_url
            WHERE content_type LIKE 'image/%' AND bytes > {_MOST_KB * 1000}
        )
        SELECT source, 'Loads ' || target || ', of ' || (bytes / 1000) || ' kB; the limit is {_MOST_KB} kB'
        FROM heavy CROSS JOIN edges ON target = url
        -- The page only names previews. Other programs load them.
        WHERE is_resource AND kind NOT IN ('meta', 'json-ld', 'feed') AND (source IN audited OR kind = 'css'
            AND source NOT IN (SELECT url FROM pages))
    """,
    is_about_link=True,
)
