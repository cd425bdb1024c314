"""An hreflang leads to a redirect, a copy or a page that says noindex."""

from sitecrawl.judge.rules.rule import Rule

RULE = Rule(
    name="hreflang-not-canonical",
    title="Translation at an address that is not canonical",
    severity="warning",
    advice="Name the translation's canonical address, which must answer by itself and be indexable.",
    query="""
        SELECT source, 'The translation ' || target || ' ' || fault, min(code) || fault FROM (
            SELECT source, target, code, CASE
                -- The address for all other languages may send each visitor on.
                WHEN hops AND verdict = 'ok' AND lower(code) != 'x-default' THEN 'redirects'
                WHEN is_hidden THEN 'says noindex'
                WHEN is_copy AND pages.url NOT IN audited THEN 'names another page as its canonical'
            END AS fault
            FROM hreflangs CROSS JOIN urls ON urls.url = target LEFT JOIN pages ON pages.url = urls.final_url
            WHERE source IN audited
        ) WHERE fault IS NOT NULL GROUP BY source, target
    """,
)
