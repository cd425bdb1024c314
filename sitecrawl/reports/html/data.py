"""The JSON that the report's scripts read. A row's cells are named where they are made.

Each table is a stream with the rows that matter most first, so a cap cuts off the right end. Every list comes with its
whole length, so that the scripts can say how much of it they have.
"""

from collections.abc import Iterator
from itertools import chain, islice

from sitecrawl.core import folders
from sitecrawl.core.display import readable
from sitecrawl.core.records import Verdict
from sitecrawl.judge import Judgement
from sitecrawl.judge.rules import rules_of
from sitecrawl.reports.html import families
from sitecrawl.reports.html.addresses import AddressRows
from sitecrawl.reports.html.advice import KINDS, LOGIN, why_not_checked
from sitecrawl.reports.html.cells import UrlCells, clip_url
from sitecrawl.reports.html.changes import ChangeRows
from sitecrawl.reports.html.faults import FaultRows
from sitecrawl.reports.html.hosts import HostRows
from sitecrawl.reports.html.link_rows import LINK_COLUMNS, LinkRows
from sitecrawl.reports.html.listed import ListedRows
from sitecrawl.reports.html.page_facts import FactRows
from sitecrawl.reports.html.repairs import RepairRows
from sitecrawl.reports.html.rows import Row
from sitecrawl.reports.html.size_limit import Cap, SizeLimit
from sitecrawl.reports.new_marks import NewMarks
from sitecrawl.reports.report import Report

# The sizes come to 9.3 MB, which leaves room for the largest overview within 10 MB.
CAPS = {
    "causes": Cap(2_000, 500_000),
    "faults": Cap(10_000, 800_000),
    "sourceFiles": Cap(2_000, 100_000),
    "mendable": Cap(2_000, 100_000),
    "guesses": Cap(2_000, 50_000),
    "changeGroups": Cap(2_000, 200_000),
    "changes": Cap(5_000, 300_000),
    "findings": Cap(10_000, 500_000),
    "repeats": Cap(5_000, 100_000),
    "listed": Cap(10_000, 300_000),
    "hosts": Cap(2_000, 100_000),
    "pages": Cap(30_000, 2_000_000),
    "hostPages": Cap(2_000, 400_000),
    "broken": Cap(10_000, 400_000),
    "redirects": Cap(5_000, 400_000),
    "refreshes": Cap(5_000, 100_000),
    "outside": Cap(10_000, 400_000),
    "files": Cap(10_000, 300_000),
    "facts": Cap(5_000, 300_000),
    "links": Cap(40_000, 350_000),
    # Room for every address above.
    "counts": Cap(65_000, 1_100_000),
    "sampleLinks": Cap(20_000, 200_000),
    "places": Cap(2_000, 100_000),
    "heldFamilies": Cap(1_000, 50_000),
    "heldMembers": Cap(5_000, 50_000),
    "families": Cap(1_000, 30_000),
    "familyMembers": Cap(10_000, 70_000),
}
_LINK_GRAPH = {"pages", "broken", "redirects", "outside", "files", "links"}


def embedded_data(report: Report) -> str:
    judgement = report.judgement
    urls, repairs, marks = UrlCells(judgement), RepairRows(report), NewMarks(judgement)
    limit = SizeLimit(CAPS, urls)
    faults, changes = FaultRows(judgement), ChangeRows(judgement)
    listed, facts = ListedRows(judgement), FactRows(judgement)

    causes = list(islice(chain(judgement.causes, judgement.causes.known()), CAPS["causes"].rows))
    rows = (faults.cause(cause) | {"mark": marks.of(cause), "sorts": repairs.sorts_of(cause)} for cause in causes)
    kept = limit.take("causes", rows)
    limit.take("faults", faults.broken_links(causes[:kept], CAPS["faults"].rows))
    limit.take("sourceFiles", faults.source_files())
    for sort in repairs.sorts:
        limit.take(sort, repairs.rows(sort))
    groups = changes.groups(CAPS["changeGroups"].rows)
    kept = limit.take("changeGroups", map(changes.group_row, groups))
    limit.take("changes", changes.links(groups[:kept], CAPS["changes"].rows))
    limit.take("findings", faults.findings(CAPS["findings"].rows))
    limit.take("repeats", faults.repeats(CAPS["repeats"].rows))
    limit.take("listed", listed.rows(CAPS["listed"].rows))
    totals = _take_addresses(limit, judgement, facts, HostRows(judgement, urls))

    totals |= {**faults.totals(), "listed": len(listed), **_take_families(limit, judgement)}
    totals |= {sort: len(targets) for sort, targets in repairs.sorts.items()}
    mending = {"commands": repairs.commands, "isExact": report.mendable.is_exact}
    about: dict[str, object] = {"totals": totals, "mending": mending, "changes": changes.summary(report.headline)}
    about |= {"listed": listed.about(), "extracted": facts.headings()}
    return limit.finish(_about(judgement, urls) | about)


def _take_addresses(limit: SizeLimit, judgement: Judgement, facts: FactRows, hosts: HostRows) -> dict[str, int]:
    """Add the tables of addresses and of their links. Return how many rows the crawl has for each view."""
    addresses = AddressRows(judgement)
    hosts_kept = limit.take("hosts", hosts.rows(CAPS["hosts"].rows))
    extremes = facts.extremes(CAPS["facts"].rows)
    kept = limit.take("pages", addresses.pages(CAPS["pages"].rows, extremes))
    pages = addresses.ids[:kept]
    held = set(pages)
    limit.take("hostPages", hosts.pages(hosts_kept, held))
    limit.take("broken", addresses.broken(CAPS["broken"].rows))
    limit.take("redirects", addresses.redirects(CAPS["redirects"].rows))
    refreshes = addresses.refreshes()
    limit.take("refreshes", refreshes)
    limit.take("outside", addresses.outside(CAPS["outside"].rows))
    limit.take("files", addresses.files(CAPS["files"].rows))
    limit.take("facts", facts.rows([page for page in dict.fromkeys(extremes + pages) if page in held]))
    _take_links(limit, LinkRows(judgement), held, addresses.ids)

    (redirects,) = judgement.db.execute("SELECT count(*) FROM results.redirects").fetchone()
    redirects += len(refreshes)
    return {"pages": len(judgement.graph.pages), "facts": facts.count, "redirects": redirects, "hosts": len(hosts)}


def _take_links(limit: SizeLimit, links: LinkRows, pages: set[int], addresses: list[int]) -> None:
    limit.columns["links"] = LINK_COLUMNS
    limit.take_json("links", links.of_sources(links.sources(pages)), skips_large=True)
    # With the whole graph, the scripts count for themselves.
    is_whole = limit.cut.isdisjoint(_LINK_GRAPH)
    limit.take("counts", [] if is_whole else links.counts(addresses))
    limit.take("sampleLinks", [] if is_whole else links.samples())
    limit.take("places", links.places_of_redirects())


def _take_families(limit: SizeLimit, judgement: Judgement) -> dict[str, int]:
    kept = limit.take("heldFamilies", families.held_families(judgement))
    limit.take("heldMembers", families.held_members(judgement, kept))
    kept = limit.take("families", families.families(judgement))
    limit.take("familyMembers", families.members(judgement, kept))
    return {"families": len(judgement.families), "heldFamilies": len(judgement.held_back)}


def _about(judgement: Judgement, urls: UrlCells) -> dict[str, object]:
    options = judgement.options
    return {
        "origin": clip_url(urls.origin),
        "readableOrigin": clip_url(readable(urls.origin)),
        "isPublished": folders.has_host(options) or not options.folder,
        "kinds": KINDS,
        "rules": list(_rules(judgement)),
        "unchecked": list(_unchecked(judgement)),
    }


def _rules(judgement: Judgement) -> Iterator[Row]:
    query = "SELECT rule, count(*) FROM results.findings WHERE known IS NOT NULL GROUP BY rule"
    known = dict(judgement.db.execute(query))
    for name, count in judgement.finding_counts.items():
        rule = rules_of(judgement.options.audit)[name]
        words = {"name": name, "title": rule.title, "severity": rule.severity, "advice": rule.advice}
        yield words | {"count": count, "knownCount": known.get(name, 0)}


def _unchecked(judgement: Judgement) -> Iterator[Row]:
    logins = {Verdict.OK.value: {LOGIN: judgement.behind_login}} if judgement.behind_login else {}
    for verdict, reasons in (logins | judgement.reasons).items():
        for reason, links in reasons.items() if verdict != Verdict.BROKEN else ():
            why = why_not_checked(reason, judgement.options.logged_in)
            yield {"verdict": verdict, "reason": reason, "why": why, "linkCount": links}
