"""The last lines on standard error: what was left out, how to go on, and where the reports are."""

import os
from collections.abc import Iterator
from typing import get_args

from sitecrawl.core import urls
from sitecrawl.core.display import readable, with_readable_urls
from sitecrawl.core.masking.tokens import PLACEHOLDER
from sitecrawl.core.options import DECLARED, Options
from sitecrawl.core.options.command_line import CommandFormatter
from sitecrawl.core.options.resolve import occurrences
from sitecrawl.core.records import Outcome, Reason, Truncation, Verdict
from sitecrawl.core.system.processes import for_shell
from sitecrawl.core.text import counted, shortened
from sitecrawl.judge import Judgement
from sitecrawl.judge.account import Why
from sitecrawl.judge.patterns import dominant_pattern, real_pages
from sitecrawl.judge.rules.rule import Severity
from sitecrawl.reports.headline import Headline, State, since_revision, where_found
from sitecrawl.reports.new_marks import NewMarks
from sitecrawl.reports.report import Report

_LONGEST_PATTERN = 120
_MOST_NAMED = 5
_LONGEST_HEADLINE = 300
_STYLES = {"broken": "bold red", "blocked": "bold yellow", "ok": "bold green"}
_UNVERIFIED = (Verdict.BLOCKED, Verdict.SKIPPED, Verdict.UNCHECKED)
_TRUNCATED_BECAUSE = {
    Truncation.SIZE: "it is larger than --maxsize",
    Truncation.TIMEOUT: "it took longer than --timeout",
    Truncation.CONNECTION: "the server broke off",
    Truncation.ENCODING: "its compression is damaged",
    Truncation.RENDER: "the browser could not finish it; see findings.csv",
    Truncation.UNREADABLE: "the parser failed on it (--verbose shows how)",
}
_LIFTED_BY = {
    Reason.PRIVATE_ADDRESS: "to private addresses; --allowprivate lifts that",
    Reason.ROBOTS: "because of robots.txt; --robots ignore lifts that",
    Reason.LOGOUT: "for logging out",
}


def continuation(options: Options, format_command: CommandFormatter, **changes: object) -> str:
    """The command that continues this crawl, without secrets."""
    kept = {name: value for name, value in options.typed.items() if not DECLARED[name].secret}
    is_sitemap_file = bool(options.more_sitemaps or options.list) and os.path.isfile(str(kept.get("start")))
    if not (options.folder or options.checks_only_list or is_sitemap_file):
        kept["start"] = urls.normalize(str(kept.get("start"))) or options.start
        if options.secrets.is_private and "start" not in options.typed:
            del kept["start"]  # sitecrawl.toml has it
    for name in {"searchprefix", "remap", "sitemap", "login", "base"} & set(kept):
        cleaned = [urls.without_credentials(f"//{value}")[2:] for value in occurrences(name, kept[name])]
        kept[name] = cleaned if DECLARED[name].repeatable else cleaned[0]
    for name in {"start", "sitemap", "login"} & set(kept) if not options.folder else ():
        kept[name] = options.secrets.masked_url(str(kept[name]), every_token=True)
    if "redis" in options.typed:
        kept["redis"] = urls.without_secrets(options.redis or "")
    if changes:
        kept.pop("repeat", None)  # it would begin a new round
    command = options.secrets.hide(format_command({**kept, "jobdir": options.job_folder, **changes}))
    left_out = [name for name in options.typed if DECLARED[name].secret and kept.get(name) != options.typed[name]]
    if options.auth and "@" in str(options.typed.get("start")) and "auth" not in left_out:
        left_out.append("auth")
    if PLACEHOLDER in command:
        left_out.append(f"what {PLACEHOLDER} stands for")
    return f"{command}  # and {' and '.join(left_out)}, as before" if left_out else command


def final_message(report: Report, format_command: CommandFormatter, seconds: float) -> Iterator[tuple[str, str]]:
    """Each line with its style."""
    judgement = report.judgement
    yield from ((line, "yellow") for line in _warnings(judgement, format_command))
    yield _tally(judgement, report.headline, seconds), _STYLES[report.headline.tone]
    if judgement.options.since:
        yield f"Since {judgement.options.since}: {since_revision(judgement)}.", ""
    elif judgement.changes.since:
        yield f"Since {judgement.changes.since}: {judgement.changes.sentence}.", ""
    yield from _top_causes(judgement)
    if offer := report.mending_offer:
        yield f"{offer}: {report.mendable.command}", ""
    if judgement.options.audit:
        yield _audit_tally(judgement), ""
    partial = "Partial reports" if judgement.outcome is Outcome.INTERRUPTED else "Reports"
    reports = judgement.options.reports
    yield (
        f"{partial} are in {reports}"
        + (f"; open {reports / 'report.html'}" if "html" in judgement.options.formats else ""),
        "",
    )


def _tally(judgement: Judgement, headline: Headline, seconds: float) -> str:
    counts = judgement.counts
    others = [f"{counts[verdict]:,} {verdict}" for verdict in _UNVERIFIED if counts[verdict]]
    examined = f"{counted(len(judgement.graph.pages), 'page')} and {counted(headline.links, 'link')}"
    return f"{examined} in {seconds:.1f} s: {', '.join([*_results(judgement, headline), *others])}."


def _results(judgement: Judgement, headline: Headline) -> Iterator[str]:
    if broken := judgement.counts[Verdict.BROKEN]:
        excused = {"known": judgement.known_count, "outside, only warned of": judgement.warned_count}
        parts = ", ".join(f"{count:,} {name}" for name, count in excused.items() if count)
        yield f"{broken:,} broken ({parts})" if parts else f"{broken:,} broken"
    if headline.state is State.UNVERIFIED:
        logins = f" ({judgement.behind_login:,} only reach a login page)" if judgement.behind_login else ""
        yield f"most went unverified, with {judgement.counts[Verdict.OK]:,} ok{logins}"
    elif headline.state is State.NONE_CHECKED:
        yield "none checked"
    elif headline.state is State.NONE_BROKEN:
        yield f"none broken{headline.so_far}"


def _audit_tally(judgement: Judgement) -> str:
    by_severity = dict(
        judgement.db.execute("SELECT severity, count(*) FROM results.findings WHERE known IS NULL GROUP BY 1")
    )
    found = [counted(by_severity[severity], severity) for severity in get_args(Severity) if severity in by_severity]
    tally = f"The audit found {', '.join(found)} (see findings.csv)." if found else "The audit found nothing."
    if "sqlite" not in judgement.options.formats:
        return tally
    return f"{tally} To search the pages: {for_shell('sitecrawl', 'search', str(judgement.options.reports), 'WORDS')}"


def _top_causes(judgement: Judgement) -> Iterator[tuple[str, str]]:
    if judgement.causes:
        yield "Fix first:", "bold"
    # With `since`, the older causes are marked instead.
    marks = None if judgement.options.since else NewMarks(judgement)
    for number, cause in enumerate(judgement.causes.top(_MOST_NAMED), 1):
        reach = where_found(cause.pages, bool(cause.listed)).capitalize()
        age = f" ({mark})" if marks and (mark := marks.of(cause)) else cause.age
        yield f"  {number}. {reach}: {shortened(cause.headline, _LONGEST_HEADLINE)}{age}", ""
        if cause.place:
            yield f"     {cause.place}", ""
        if cause.repair:
            yield f"     {cause.repair}", "green"
    if len(judgement.causes) > _MOST_NAMED:
        yield f"  and {counted(len(judgement.causes) - _MOST_NAMED, 'more cause')}", ""


def _by_family(counts: dict[str, int]) -> str:
    """Return the largest families with their counts."""
    largest = sorted(filter(counts.__getitem__, counts), key=lambda family: -counts[family])
    named = ", ".join(f"{shortened(readable(each))} ({counted(counts[each], 'URL')})" for each in largest[:_MOST_NAMED])
    return named + (f" and {len(largest) - _MOST_NAMED:,} more" if len(largest) > _MOST_NAMED else "")


def _skipped(judgement: Judgement) -> Iterator[str]:
    skipped = judgement.reasons.get(Verdict.SKIPPED, {})
    explanations = dict(_LIFTED_BY)
    if judgement.options.logged_in:
        # What robots.txt forbids is often the admin area, where a visit can change things.
        explanations[Reason.ROBOTS] = "because of robots.txt"
    if Reason.VARIANT in skipped:
        named = _by_family({each.family: each.skipped for each in judgement.families})
        explanations[Reason.VARIANT] = f"as views of pages that were read: {named}; --maxvariants infinity lifts that"
    for reason, explanation in explanations.items():
        if reason in skipped:
            yield f"Skipped {counted(skipped[reason], 'link')} {explanation} (see unverified.csv)."
    on_own_host = judgement.count_unchecked_on_own_host() if judgement.scope.path != "/" else 0
    if on_own_host:
        yield (
            f"Did not check {counted(on_own_host, 'URL')} on {judgement.scope.host} outside the searchprefix, "
            "where the site's own uploads may be; --external check lifts that."
        )


def _held_back(judgement: Judgement) -> Iterator[str]:
    held = [each for each in judgement.held_back if each.urls]
    if held:
        total = counted(sum(each.urls for each in held), "URL")
        yield f"Held back {total} that may change the site while logged in (see unverified.csv). To request them:"
    for each in held[:_MOST_NAMED]:
        pattern = for_shell(each.allow) if len(each.allow) <= _LONGEST_PATTERN else "with its pattern in summary.json"
        yield f"  {each.urls:,} like {shortened(readable(each.family))}: --allow {pattern}"
    if len(held) > _MOST_NAMED:
        yield f"  and {counted(len(held) - _MOST_NAMED, 'more kind')}; see held_back in summary.json"
    for url in sorted(each.sent_back for each in judgement.held_back if each.sent_back):
        yield (
            f"{readable(url)} sent the crawl back, as an action does, so no more like it were requested. "
            "See whether it changed anything."
        )


def _left_out(judgement: Judgement) -> Iterator[str]:
    """Yield what was left out and is no gap, where the user might expect otherwise."""
    options, account = judgement.options, judgement.account
    yield from _skipped(judgement)
    yield from _held_back(judgement)
    if shells := account.pages.left_out.get(Why.SCRIPTS):
        yield f"Found {counted(shells, 'page')} that scripts may fill with links; --render auto runs them."
    if downloads := account.files.left_out.get(Why.DOWNLOAD):
        example = shortened(account.examples[Why.DOWNLOAD])
        yield f"Did not read {counted(downloads, 'document')}, such as {example}; see --pdf and --markdown."
    if options.listed and (headings := options.listed.headings):
        more = f" and {len(headings) - 1:,} more" if len(headings) > 1 else ""
        yield f"Took line {headings[0]}{more} of {options.list} for a heading{' or totals' if more else ''}."


def _gaps(judgement: Judgement, format_command: CommandFormatter) -> Iterator[str]:
    """Yield each gap, with its details and the command that closes it where there are such."""
    options = judgement.options
    for name, sentence in judgement.gaps.items():
        if name == "cut":
            yield from _cut_documents(judgement)
        elif name == "http-429" and judgement.outcome is Outcome.FINISHED:
            slower = continuation(options, format_command, delay=max(1, 2 * (options.fixed_delay or 0)))
            yield f"{sentence} To try again: {slower}"
        elif name != "waiting" or judgement.outcome is not Outcome.LIMIT:
            yield with_readable_urls(sentence)


def _cut_documents(judgement: Judgement) -> Iterator[str]:
    truncation = judgement.truncated_documents()
    for url, why in truncation[:_MOST_NAMED]:
        yield f"Only part of {readable(url)} was read: {_TRUNCATED_BECAUSE[why]}."
    if len(truncation) > _MOST_NAMED:
        yield f"So were {len(truncation) - _MOST_NAMED:,} more; see the column `cut` of pages.csv."


def _warnings(judgement: Judgement, format_command: CommandFormatter) -> Iterator[str]:
    options = judgement.options
    yield from _left_out(judgement)
    yield from _gaps(judgement, format_command)
    yield from judgement.remarks
    for url, why_broken in judgement.broken_unlinked(_MOST_NAMED):
        yield f"{readable(url)}, which no page links to, is broken ({why_broken})."
    if judgement.outcome is Outcome.LIMIT:
        left = counted(judgement.waiting, "URL")
        yield f"Reached the limit of {counted(options.linklimit or 0, 'page')}, with {left} left unchecked."
        if waiting := _by_family({each.family: each.waiting for each in judgement.families}):
            yield f"Left by family: {waiting}."
        dominant = dominant_pattern((url for (url,) in judgement.rows("pages", "url")), real_pages(judgement.db))
        if dominant:
            pattern, count = dominant
            yield f"{count:,} of those pages match one pattern; --exclude {for_shell(pattern)} leaves them out."
        yield f"To go on: {continuation(options, format_command, linklimit='infinity')}"
