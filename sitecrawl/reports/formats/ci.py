"""junit.xml and summary.md, for a CI job."""

import re
from collections.abc import Iterator
from html import escape
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core.display import readable, with_readable_urls
from sitecrawl.core.text import counted, how_sure, printable, shortened
from sitecrawl.judge import Judgement
from sitecrawl.judge.causes.ranking import Cause
from sitecrawl.reports.headline import Headline, State, since_revision
from sitecrawl.reports.report import Report

_MOST_ROWS = 30
_LONGEST_HEADLINE = 300


class _Case(NamedTuple):
    """A row of changes.csv, with what this run saw of the link if it found it broken."""

    source: str
    target: str
    change: str
    first_seen: str
    reason: str | None
    text: str | None
    line: int | None
    suggestion: str | None
    evidence: str | None
    final_url: str | None
    detail: str | None
    known: str | None
    warned: bool | None
    fails: bool | None
    is_older: bool | None


def write(report: Report, folder: Path) -> None:
    for name, lines in (("junit.xml", _junit), ("summary.md", _markdown)):
        with open(folder / name, "w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines(report.judgement, report.headline))


def write_failure(error: str, folder: Path) -> None:
    """Write both files for a run that failed."""
    (folder / "summary.md").write_text(f"## The link check failed\n\n{_code(error, _LONGEST_HEADLINE)}\n", "utf-8")
    case = f'<testcase classname="sitecrawl" name="The link check runs"><error message="{_xml(error)}"/></testcase>'
    suite = f'<testsuite name="sitecrawl" tests="1" failures="0" errors="1">{case}</testsuite>'
    (folder / "junit.xml").write_text(f"<testsuites>{suite}</testsuites>\n", "utf-8")


def _junit(judgement: Judgement, headline: Headline) -> Iterator[str]:
    """A case fails exactly if it counts towards `failon`; under `never`, as under `broken`."""
    counts, failures = judgement.changes.counts, judgement.failing_count
    totals = f'tests="{sum(counts.values()) or 1}" failures="{failures}" errors="0"'
    skipped = counts["new"] + counts["still"] - failures
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield f'<testsuites name="sitecrawl" {totals}>'
    yield f'<testsuite name="{_xml(judgement.options.start)}" {totals} skipped="{skipped}">'
    rows = judgement.db.execute("""
        SELECT source, target, change, first_seen, link.reason, text, line, link.suggestion, link.evidence,
            link.final_url, link.detail, link.known, warned, fails, is_older
        FROM changes LEFT JOIN broken_links link USING (source, target)
        ORDER BY source, target
    """)
    for case in map(_Case._make, rows):
        yield f'<testcase classname="{_xml(case.source)}" name="{_xml(case.target)}">{_case_body(case)}</testcase>'
    if not any(counts.values()):
        name = f"No link is broken{headline.so_far}" if headline.state is State.NONE_BROKEN else headline.state.value
        yield f'<testcase classname="sitecrawl" name="{name}"/>'
    yield "</testsuite>\n</testsuites>"


def _case_body(case: _Case) -> str:
    if case.change == "fixed":
        return ""
    if not case.fails:
        return f'<skipped message="{_xml(_why_skipped(case))}"/>'
    notes = (
        f"Link text: {case.text}" if case.text else "",
        f"Line {case.line}" if case.line else "",
        case.final_url and f"Redirects to {case.final_url}" + (f" ({case.detail})" if case.detail else ""),
        case.suggestion and f"Did you mean {case.suggestion} {how_sure(case.evidence)}",
    )
    text = "&#10;".join(map(_xml, filter(None, notes)))
    return f'<failure type="{case.change}" message="{case.reason}">{text}</failure>'


def _why_skipped(case: _Case) -> str:
    if not case.reason:
        return f"Broken since {case.first_seen}, and not verified this time"
    if case.known:
        return f"{case.reason}, known: {case.known}"
    if case.warned:
        return f"{case.reason}, on another site"
    if case.is_older:
        return f"{case.reason}, older than the change"
    return f"{case.reason}, since {case.first_seen}"


def _markdown(judgement: Judgement, headline: Headline) -> Iterator[str]:
    counts = judgement.counts
    site = _address(judgement.options.start)
    if headline.state is State.UNVERIFIED:
        yield f"## Most links on {site} went unverified\n"
    elif headline.state is State.NONE_CHECKED:
        yield f"## No links on {site} were checked\n"
    else:
        known = f" ({judgement.known_count:,} known)" if judgement.known_count else ""
        yield f"## {counted(counts['broken'], 'broken link')}{known}{headline.so_far} on {site}\n"
    if judgement.options.since:
        yield f"**Since {_code(judgement.options.since)}: {since_revision(judgement)}.**\n"
    verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)
    yield f"{counted(len(judgement.graph.pages), 'page')} examined. Links: {verdicts or 'none'}.\n"
    if behind_login := judgement.behind_login:
        yield f"Ok, but only as far as a login page: {counted(behind_login, 'link')}.\n"
    if judgement.warned_count:
        yield f"Only a warning: {counted(judgement.warned_count, 'broken link')} to other sites.\n"
    if not headline.is_complete:
        yield f"**The crawl is not complete** (outcome: {judgement.outcome}).\n"
        yield "".join(f"- {_code(with_readable_urls(gap), _LONGEST_HEADLINE)}\n" for gap in judgement.gaps.values())
    if judgement.causes:
        yield "### Fix first\n\n| Pages | Cause | Did you mean | Links |\n| ---: | --- | --- | ---: |"
        for cause in islice(judgement.causes, _MOST_ROWS):
            yield _cause_row(cause)
        yield _rest(len(judgement.causes), "broken.csv")
    if judgement.known_count:
        yield from _known_faults(judgement)
    if not judgement.options.since:
        yield from _changes(judgement)


def _changes(judgement: Judgement) -> Iterator[str]:
    changes = judgement.changes
    yield f"### Changes\n\n{changes.sentence}.\n"
    changed = changes.first(_MOST_ROWS)
    if changed:
        yield "| Change | Page | Target |\n| --- | --- | --- |"
        for row in changed:
            yield f"| {row.label} | {_address(row.source)} | {_address(row.target)} |"
        yield _rest(changes.counts["new"] + changes.found + changes.counts["fixed"], "changes.csv")


def _cause_row(cause: Cause) -> str:
    pages = "listed" if cause.listed and not cause.pages else f"{cause.pages:,}"
    place = f" in {_code(cause.place)}" if cause.place else ""
    suggestion = _address(cause.suggestion or "")
    if suggestion and cause.targets > 1:
        suggestion += f" (fits {cause.backing:,} of {cause.targets:,} addresses)"
    suggestion += f" {how_sure(cause.evidence)}" if suggestion else ""
    return (
        f"| {pages} | {_code(cause.headline, _LONGEST_HEADLINE)}{place}{cause.age} | {suggestion} | {cause.links:,} |"
    )


def _known_faults(judgement: Judgement) -> Iterator[str]:
    query = "SELECT count(*), known FROM broken_links WHERE known IS NOT NULL GROUP BY known ORDER BY 1 DESC, 2"
    reasons = judgement.db.execute(query).fetchall()
    yield "### Known\n\n| Links | Why |\n| ---: | --- |"
    for links, why in reasons[:_MOST_ROWS]:
        yield f"| {links:,} | {_code(why)} |"
    yield _rest(len(reasons), "broken.csv")


def _rest(total: int, name: str) -> str:
    return f"\nAnd {total - _MOST_ROWS:,} more; see {name}.\n" if total > _MOST_ROWS else ""


def _xml(text: str) -> str:
    return escape(printable(text))


def _address(url: str) -> str:
    return _code(readable(url))


def _code(text: str, most: int = 200) -> str:
    """In a code span nothing is markup, once it can end neither the span nor the cell."""
    shown = printable(shortened(text, most))
    return text and "`" + re.sub(r"[`|\\<>]", lambda mark: f"%{ord(mark[0]):02X}", shown) + "`"
