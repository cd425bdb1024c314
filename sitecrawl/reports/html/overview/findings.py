"""The rules that found something, under the titles that a site's owner understands."""

from typing import NamedTuple

from sitecrawl.judge import Judgement
from sitecrawl.judge.rules import rules_of
from sitecrawl.judge.rules.rule import Rule
from sitecrawl.reports.html.cells import clip
from sitecrawl.reports.html.links import view_link
from sitecrawl.reports.html.overview.wording import Link, Wording, count_link

_EXAMPLES = 3
_KNOWN_REASONS = 5
_PAGES_BEHIND_TEMPLATES = """
    SELECT rule, count(DISTINCT url) FROM (
        SELECT rule, url FROM results.repeats
        WHERE (told_at, rule) IN (SELECT url, rule FROM results.findings WHERE known IS NULL)
        UNION ALL
        SELECT rule, url FROM results.findings WHERE known IS NULL AND rule IN (SELECT rule FROM results.repeats)
    ) GROUP BY rule
"""


class Found(NamedTuple):
    rule: Rule
    total: int
    pages: Link
    """How many pages have the fault, if one finding stands for all that share a template."""
    href: str
    examples: list[tuple[str, str]]
    """Address and detail of the first few, for paper."""


def findings(judgement: Judgement, wording: Wording) -> list[Found]:
    """Return the gravest rule first. Known findings do not count."""
    totals = dict.fromkeys(judgement.finding_counts, 0)
    examples: dict[str, list[tuple[str, str]]] = {name: [] for name in totals}
    for name, url, detail in judgement.db.execute("SELECT rule, url, detail FROM results.findings WHERE known IS NULL"):
        totals[name] += 1
        if totals[name] <= _EXAMPLES:
            examples[name].append((wording.address(url).text, wording.sentence(str(detail or ""))))
    pages = dict(judgement.db.execute(_PAGES_BEHIND_TEMPLATES).fetchall())
    return [
        Found(
            rules_of(judgement.options.audit)[name],
            total,
            count_link(pages.get(name, 0), "page", view_link("rule-pages", rule=name)),
            wording.open_row("findings", name),
            examples[name],
        )
        for name, total in totals.items()
        if total
    ]


def known_findings(judgement: Judgement) -> list[tuple[str, str, Link]]:
    """Return the rule's title, the reason and the count of the commonest accepted findings."""
    if not judgement.options.known:
        return []
    query = "SELECT rule, known, count(*) FROM results.findings WHERE known IS NOT NULL GROUP BY 1, 2 ORDER BY 3 DESC"
    return [
        (
            rules_of(judgement.options.audit)[name].title,
            clip(why),
            count_link(count, "finding", view_link("all-findings", filter=f"{name}:{clip(why)}")),
        )
        for name, why, count in judgement.db.execute(query).fetchall()[:_KNOWN_REASONS]
    ]
