"""What was checked and what was not: all links, and the entries of a list."""

from typing import Any

from sitecrawl.core.records import Verdict
from sitecrawl.judge import Judgement
from sitecrawl.judge.moves import IS_BEHIND_LOGIN
from sitecrawl.reports.headline import Headline
from sitecrawl.reports.html.advice import LOGIN, why_not_checked
from sitecrawl.reports.html.cells import clip
from sitecrawl.reports.html.links import view_link
from sitecrawl.reports.html.overview.wording import Link, Wording, count_link, links_of

_LISTED_BEHIND_LOGIN = f"""
    SELECT count(*) FROM results.listed CROSS JOIN results.dead_ends USING (url) CROSS JOIN results.urls USING (url)
    WHERE listed.verdict = 'ok' AND {IS_BEHIND_LOGIN}
"""
# Each is also the name of its colour in base.css.
_SHARES: dict[str, str] = {
    Verdict.OK: "Working",
    LOGIN: "Behind a login",
    Verdict.BROKEN: "Broken",
    Verdict.BLOCKED: "Blocked",
    Verdict.SKIPPED: "Skipped",
    Verdict.UNCHECKED: "Not reached",
}


def coverage(judgement: Judgement, headline: Headline, wording: Wording) -> dict[str, Any]:
    """Return a part of the meter for each verdict, with the reasons behind it."""
    links = headline.links
    parts, before = [], 0
    for verdict, label, count in _shares(judgement.counts, judgement.behind_login):
        parts.append(
            {
                "verdict": verdict,
                "label": label,
                "total": count,
                "href": links_of(verdict),
                "x": f"{before / (links or 1):.2%}",
                "width": f"{count / (links or 1):.2%}",
                "reasons": [why for why in _reasons(judgement, verdict, count, wording) if why.rows],
            }
        )
        before += count
    # Rounded down, so that 100% means all.
    share = [
        f"{headline.verified * 100 // (links or 1)}% of ",
        count_link(links, "link", view_link("links")),
        " checked",
    ]
    return {"share": share if links else ["No links found"], "parts": parts}


def listed(judgement: Judgement) -> dict[str, Any] | None:
    """Return how many entries of the list have each verdict, if the run has a list."""
    if not judgement.options.list:
        return None
    counts = dict(judgement.db.execute("SELECT verdict, count(*) FROM results.listed GROUP BY 1").fetchall())
    return {
        "file": clip(judgement.options.list.name),
        "total": sum(counts.values()),
        "parts": _shares(counts, judgement.db.execute(_LISTED_BEHIND_LOGIN).fetchone()[0]),
    }


def _shares(by_verdict: dict[str, int], behind_login: int) -> list[tuple[str, str, int]]:
    """Return the name, label and size of each share. Those behind a login are taken out of the working ones."""
    counts = dict(by_verdict)
    if behind_login:
        counts[Verdict.OK] -= behind_login
        counts[LOGIN] = behind_login
    return [(name, label, counts[name]) for name, label in _SHARES.items() if name in counts]


def _reasons(judgement: Judgement, verdict: str, total: int, wording: Wording) -> list[Link]:
    if verdict == Verdict.BROKEN:
        return [Link("Known faults", links_of("known"), judgement.known_count)]
    logged_in = judgement.options.logged_in
    reasons = {LOGIN: total} if verdict == LOGIN else judgement.reasons.get(verdict, {})
    return [
        Link(f"Links that {why_not_checked(reason, logged_in)}", wording.open_row("unchecked", reason), count)
        for reason, count in reasons.items()
    ]
