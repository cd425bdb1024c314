"""The headline, its lead and the banners."""

from collections.abc import Iterator

from sitecrawl.core.display import with_readable_urls
from sitecrawl.core.records import Outcome, Verdict
from sitecrawl.core.text import counted
from sitecrawl.judge import Judgement
from sitecrawl.reports.headline import Headline, State, since_revision, where_found
from sitecrawl.reports.html.advice import LOGIN, why_not_checked
from sitecrawl.reports.html.changes import changed_links
from sitecrawl.reports.html.links import view_link
from sitecrawl.reports.html.overview.wording import Link, Words, count_link, links_of, with_links


def title(judgement: Judgement, headline: Headline) -> Words:
    """Known faults are left out of its count, since they are listed apart."""
    if headline.state is State.BROKEN:
        broken = count_link(judgement.counts[Verdict.BROKEN] - judgement.known_count, "broken link", links_of("faults"))
        return [broken, " from ", count_link(len(judgement.causes), "cause", view_link("broken")), headline.so_far]
    so_far = "" if headline.state is State.UNVERIFIED else headline.so_far
    return [headline.state.value, so_far]


def warnings(judgement: Judgement) -> list[tuple[str, str]]:
    """Return the title and text of each banner that stands above every view."""
    banners = []
    left = f"That left {counted(judgement.waiting, 'URL')} unchecked, so there may be more to fix."
    if judgement.outcome is Outcome.INTERRUPTED:
        banners.append(("The crawl was interrupted.", f"{left} The command that it printed continues it."))
    elif judgement.outcome is Outcome.LIMIT:
        limit = counted(judgement.options.linklimit or 0, "page")
        banners.append((f"The crawl stopped at its limit of {limit}.", f"{left} Raise --linklimit to go on."))
    is_explained = judgement.outcome in (Outcome.INTERRUPTED, Outcome.LIMIT)
    gaps = [sentence for name, sentence in judgement.gaps.items() if not (name == "waiting" and is_explained)]
    if gaps:
        banners.append(("The crawl is not complete.", with_readable_urls(" ".join(gaps))))
    return banners


def news(judgement: Judgement) -> Iterator[Words]:
    """Yield the sentences on what has changed. As in the closing lines, a revision goes before the last run."""
    changes, revision = judgement.changes, judgement.options.since
    if revision:
        failing, older = judgement.failing_count, judgement.older_count
        links = count_link(failing, "link", links_of("failing")), Link(f"{older:,} older", links_of("older"), older)
        yield [f"Since {revision}: ", *with_links(since_revision(judgement), *links), "."]
    elif changes.since:
        parts = (Link(f"{count:,} {words}", changed_links(state), count) for state, count, words in changes.figures)
        yield [f"Since {changes.since}: ", *with_links(changes.sentence, *parts), "."]
        (known,) = judgement.db.execute("SELECT count(known) FROM grouped_changes WHERE state = 'new'").fetchone()
        if known:
            yield ["That includes ", count_link(known, "new known fault", changed_links("new", filter="known")), "."]


def lead(judgement: Judgement, headline: Headline) -> Iterator[Words]:
    """Yield the sentences below the title."""
    links, verified, is_unverified = headline.links, headline.verified, judgement.account.is_mostly_unverified
    if is_unverified:
        checked = Link(f"{verified:,}", links_of("checked"), verified)
        yield ["Only ", checked, " of ", count_link(links, "link", view_link("links")), " could be verified."]
        yield _main_obstacle(judgement)
    if judgement.causes:
        found = "The broken ones were found " if is_unverified else "Found "
        yield [found, *_where_found(judgement), ". Each cause is one repair."]
    elif not is_unverified:
        yield ["Checked ", count_link(verified, "link", links_of("checked")), "."]
    if judgement.warned_count:
        warned = count_link(judgement.warned_count, "broken link", links_of("warned"))
        yield ["Only a warning: ", warned, " to other sites."]
    if judgement.known_count:
        yield ["Listed apart: ", count_link(judgement.known_count, "known fault", links_of("known")), "."]
    if links > verified and not is_unverified:
        yield ["Another ", count_link(links - verified, "link", links_of("unverified")), " went unchecked."]


def _main_obstacle(judgement: Judgement) -> Words:
    obstacles = [(judgement.behind_login, LOGIN)]
    for verdict, reasons in judgement.reasons.items():
        if verdict != Verdict.BROKEN:
            obstacles += [(count, reason) for reason, count in reasons.items()]
    count, reason = max(obstacles)
    href = view_link("unchecked", open=reason, list=reason)
    why = why_not_checked(reason, judgement.options.logged_in)
    return ["The main reason: ", Link(f"links that {why} ({count:,})", href, count), "."]


def _where_found(judgement: Judgement) -> Iterator[str | Link]:
    pages, sources, listed = judgement.db.execute("""
        SELECT count(DISTINCT CASE WHEN kind != 'list' THEN counts_as END),
            count(DISTINCT CASE WHEN kind != 'list' THEN source END), max(kind = 'list')
        FROM broken_links WHERE known IS NULL
    """).fetchone()
    return with_links(
        where_found(pages, bool(listed), sources),
        count_link(pages, "page", view_link("broken-pages")),
        Link(f"{sources:,} with copies and feeds", view_link("broken-pages", copies="yes"), sources),
    )
