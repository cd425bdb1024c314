"""A page that is no alias of the home page names that as its canonical."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="canonical-to-home",
    title="Canonical that names the home page",
    severity="warning",
    advice="Name the page's own address, or search engines may drop it as a copy of the home page.",
    query="""
        WITH homes AS (
            SELECT target, home.url AS home, home.title, home.digest, json_extract(facts, '$.signature') AS signature
            FROM (SELECT DISTINCT target FROM canonicals) JOIN urls ON urls.url = target
            LEFT JOIN url_names ON url_names.url = coalesce(final_url, target)
            LEFT JOIN pages home ON home.url = final_url
            LEFT JOIN facts ON facts.url = home.url
            WHERE CASE
                WHEN is_home THEN NOT instr(home.url, '?') AND (is_index OR home.url GLOB '*/')
                ELSE inside AND is_root
            END
        )
        SELECT source, 'Names the home page ' || target || ' as its canonical'
        FROM homes CROSS JOIN canonicals USING (target)
        CROSS JOIN pages page ON page.url = source
        CROSS JOIN facts ON facts.url = source
        WHERE is_copy AND NOT is_home AND NOT is_hidden AND NOT soft404
            -- An alias has the home page's body or main text, or else its title and an address that suits it.
            AND page.digest IS NOT homes.digest AND original IS NOT home
            AND NOT coalesce(json_extract(facts, '$.signature') = signature, 0)
            AND NOT (
                page.title = coalesce(homes.title, page.title)
                AND source IN (SELECT url FROM url_names WHERE looks_like_home)
            )
    """,
)
