"""An image, script or style answers with a web page."""

from sitecrawl.core.records import Role
from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="wrong-type",
    title="Web page in place of a file",
    severity="error",
    advice="Correct the link, or restore the file if it is yours. A browser cannot use a web page in its place.",
    query="""
        SELECT source, target || ' answers with a web page' FROM edges
        WHERE is_resource AND kind NOT IN ('object', 'embed', 'json-ld', 'feed', 'sitemap')
            -- The preview of a video is often a page with a player.
            AND (kind != 'meta' OR text GLOB '*image*')
            -- An index answers this part alone, so the rows of ordinary links are never read.
            AND target IN (
                SELECT target FROM edges
                WHERE is_resource AND is_html AND verdict = 'ok' AND final_url IS NOT NULL
            )
    """,
    is_about_link=True,
    only_if=f"SELECT 1 FROM urls CROSS JOIN stored_links ON target_id = id WHERE is_html AND roles & {Role.RESOURCE}"
    " AND verdict = 'ok'",
)
