"""The gaps of a crawl, in words: each reason why it may have missed a broken link.

The account decides what is a gap. One that has no sentence here gets a plain one. A gap that is no link,
page, file or row needs a function in `GAPS`. Every output tells of them all.
"""

from collections.abc import Callable
from functools import partial

from sitecrawl.core.options import Options
from sitecrawl.core.records import Outcome, Reason
from sitecrawl.core.text import counted, shortened
from sitecrawl.judge.account import Account, Why
from sitecrawl.store.ledger import Ledger, State

HIDE_NO_PAGE = {Reason.GENERATOR, Why.FILE_TYPE, Why.MARKDOWN, Why.NO_ADDRESS, "xml"}
"""The gaps despite which a crawl has met every page."""
_NAMED_AS = {Reason.LIMIT.value: "waiting", Reason.INTERRUPTED.value: "waiting"}
_SENTENCES: dict[str, str] = {
    "waiting": "The crawl stopped before its end.",
    "imported": "The job's text files rule out some URLs.",
    "trap": "Skipped {some} as too deep, or as traps; --maxdepth and --maxrepeat lift that ({see}).",
    "generator": "Skipped {some} that only a site's build can resolve (see unverified.csv).",
    Why.ROBOTS_UNREAD: "Skipped {some}, since robots.txt could not be read ({see}).",
    Why.SHELL: (
        "The start page looks like an empty shell that scripts fill; --render auto runs them and finds its links."
    ),
    Why.FILE_TYPE: "Did not read {some} of a type that has no reader, such as {file}; --exclude leaves them out.",
    Why.MARKDOWN: "Did not read the Markdown in {some}, since a folder with an index page is a site; add --markdown.",
    Why.UNOPENED: "Could not open {some}, such as {file}. Check permissions; a symbolic link may need --symlinks.",
    Why.UNREACHED: "The crawl did not reach {some}, such as {file}; with --maxdepth, it reads only linked files.",
    Why.NO_ADDRESS: "Left out {some} of {list} without an address; the first is line {line}.",
}
_PLAIN_SENTENCE = "Could not check {some} ({reason}; {see})."


def find_gaps(ledger: Ledger, options: Options, outcome: Outcome, account: Account) -> dict[str, str]:
    """Return a sentence for each kind of gap, under its name. A crawl without any is complete."""
    gaps = {name: sentence for name, find in GAPS.items() if (sentence := find(ledger, options, outcome))}
    for things, tally in account.tallies.items():
        for reason, count in tally.gaps.items():
            name, example = _NAMED_AS.get(reason, reason), shortened(account.examples.get(reason, ""))
            # What a stopped crawl did not reach needs no second explanation.
            if name not in gaps and not (name == Why.UNREACHED and "waiting" in gaps):
                gaps[name] = _SENTENCES.get(name, _PLAIN_SENTENCE).format(
                    some=counted(count, things.removesuffix("s")),
                    reason=reason,
                    file=example,
                    see=f"such as {example}" if example and things != "links" else "see unverified.csv",
                    list=options.list,
                    line=options.listed and min(options.listed.ignored_lines, default=None),
                )
    if account.is_mostly_unverified and not account.links.gaps:
        gaps["unverified"] = "Most links were off limits, or reached only a login page (see unverified.csv)."
    return gaps


def _waiting(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    waiting = ledger.urls.count_waiting()
    if waiting:
        return f"The crawl stopped with {counted(waiting, 'URL')} left unchecked."
    return _SENTENCES["waiting"] if outcome is Outcome.INTERRUPTED else None


def _imported(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    return _SENTENCES["imported"] if ledger.urls.count(f"state = {State.IMPORTED}") else None


def _network(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    details = ledger.db.execute(
        "SELECT detail, count(*) FROM verdicts WHERE reason = ? AND final = id GROUP BY detail ORDER BY 2 DESC, 1",
        (Reason.NETWORK,),
    ).fetchall()
    if not details:
        return None
    total = sum(count for _, count in details)
    commonest, _ = details[0]
    cause = f": {shortened(commonest).rstrip('.')}" if commonest else ""
    return f"This machine's network could not be used to check {counted(total, 'URL')}{cause}."


def _cut(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    (count,) = ledger.db.execute("SELECT count(cut) FROM documents JOIN urls USING (id) WHERE inside").fetchone()
    return f"Only part of {counted(count, 'document')} on the site could be read." if count else None


def _unreadable(rule: str, noun: str, ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    """Tell of the documents that have the finding `rule`."""
    query = "SELECT count(DISTINCT id), min(url) FROM notes JOIN urls ON id = page WHERE notes.rule = ?"
    count, first = ledger.db.execute(query, (rule,)).fetchone()
    if not count:
        return None
    more = f" and {counted(count - 1, f'more {noun}')}" if count > 1 else ""
    return f"Links in {shortened(first)}{more} were not read; findings.csv says why."


def _sitemap(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    # A crawl that stopped early may not have asked for it yet. One that the site names but lacks hides nothing.
    query = """
        SELECT url, problem FROM main.sitemaps WHERE NOT read AND (problem IS NOT NULL OR ?)
            OR problem != '' AND (url = ? OR nesting OR id IN (SELECT sitemap FROM main.sitemap_entries))
        ORDER BY id
    """
    unread = ledger.db.execute(query, (outcome is Outcome.FINISHED, options.sitemap)).fetchone()
    if not unread or options.sitemap == "off":
        return None
    url, problem = unread
    return f"The sitemap {shortened(url)} {problem or 'could not be read'}, so pages that it lists may be missing."


def _turned_away(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    count = ledger.urls.count("passing AND inside AND status = 429")
    return f"The site answered 429, so {counted(count, 'URL')} on it went unread." if count else None


def _walled(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    count = ledger.urls.count(f"inside AND reason = '{Reason.CHALLENGE}'")
    return f"A bot wall hid {counted(count, 'URL')} on the site." if count else None


def _locked_out(ledger: Ledger, options: Options, outcome: Outcome) -> str | None:
    closed = ledger.meta.closed_pages
    if not closed:
        return None
    return (
        f"The login may have expired: it opened no page, and {counted(len(closed), 'page')} asked for one, "
        f"such as {shortened(closed[0])}; renew it, or --exclude what is closed on purpose."
    )


GAPS: dict[str, Callable[[Ledger, Options, Outcome], str | None]] = {
    "waiting": _waiting,
    "imported": _imported,
    "network": _network,
    "cut": _cut,
    "pdf": partial(_unreadable, "unreadable-pdf", "PDF"),
    "xml": partial(_unreadable, "bad-xml", "XML file"),
    "sitemap": _sitemap,
    "http-429": _turned_away,
    "challenge": _walled,
    "locked-out": _locked_out,
}
"""What finds each gap, by the name that summary.json gives it."""
