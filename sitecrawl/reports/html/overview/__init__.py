"""What the first screen shows, and a printout with it. It is rendered here, so that it reads without scripts."""

from typing import Any

from sitecrawl.core.text import spoken_time
from sitecrawl.reports.html.links import address_link, view_link
from sitecrawl.reports.html.overview.causes import fix_first, known_faults
from sitecrawl.reports.html.overview.charts import audit_charts, depth_chart
from sitecrawl.reports.html.overview.coverage import coverage, listed
from sitecrawl.reports.html.overview.families import held_back, unread_families
from sitecrawl.reports.html.overview.findings import findings, known_findings
from sitecrawl.reports.html.overview.result import lead, news, title, warnings
from sitecrawl.reports.html.overview.wording import Link, Wording, links_of, site_name
from sitecrawl.reports.html.repairs import RepairRows
from sitecrawl.reports.report import Report

_DEAD_END = "cant-get-home"


def overview(report: Report) -> dict[str, Any]:
    """Return the variables of the page's frame, and under `overview` those of templates/overview.html."""
    judgement, headline = report.judgement, report.headline
    wording, repairs = Wording(judgement), RepairRows(report)
    words = title(judgement, headline)
    rules = findings(judgement, wording)
    dead_ends = sum(found.pages.rows or found.total for found in rules if found.rule.name == _DEAD_END)
    figures = [
        Link("Pages", view_link("pages"), len(judgement.graph.pages)),
        Link("Links checked", links_of("checked"), headline.verified),
        Link("Findings", view_link("all-findings", filter="open"), sum(rule.total for rule in rules)),
        Link("Dead ends", view_link("rule-pages", rule=_DEAD_END), dead_ends),
    ]
    return {
        "site": site_name(judgement),
        "crawled": spoken_time(judgement.ledger.meta.crawled),
        "headline": "".join(each if isinstance(each, str) else each.text for each in words),
        "warnings": warnings(judgement),
        "overview": {
            "tone": headline.tone,
            "title": words,
            "news": list(news(judgement)),
            "lead": list(lead(judgement, headline)),
            "mending_offer": report.mending_offer,
            "is_offer_exact": report.mendable.is_exact,
            "repairs": repairs,
            "figures": figures,
            "fix_first": fix_first(judgement, wording, repairs),
            "findings": rules,
            "known_faults": known_faults(judgement, wording),
            "known_findings": known_findings(judgement),
            "coverage": coverage(judgement, headline, wording),
            "families": unread_families(judgement),
            "family_count": len(judgement.families),
            "held_back": held_back(judgement, wording),
            "held_count": len(judgement.held_back),
            "listed": listed(judgement),
            "start": address_link(judgement.options.start),
            "depths": depth_chart(judgement),
            "charts": audit_charts(judgement),
        },
    }
