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
from sitecrawl.judge.facts import extracted_columns
from sitecrawl.judge.rules import RULES
from sitecrawl.reports.html.addresses import AddressRows
from sitecrawl.reports.html.advice import KINDS, LOGIN, why_not_checked
from sitecrawl.reports.html.cells import UrlCells, clip, clip_url
from sitecrawl.reports.html.changes import ChangeRows
from sitecrawl.reports.html.faults import FaultRows
from sitecrawl.reports.html.link_rows import LINK_COLUMNS, LinkRows
from sitecrawl.reports.html.rows import Row
from sitecrawl.reports.html.size_limit import Cap, SizeLimit
from sitecrawl.reports.report import Report

# The sizes come to 9.3 MB, which leaves room for the largest overview within 10 MB.
CAPS = {
    "causes": Cap(2_000, 500_000),
    "faults": Cap(10_000, 800_000),
    "sourceFiles": Cap(2_000, 100_000),
    "mendable": Cap(2_000, 100_000),
    "changeGroups": Cap(2_000, 200_000),
    "changes": Cap(5_000, 300_000),
    "findings": Cap(10_000, 500_000),
    "repeats": Cap(5_000, 100_000),
    "listed": Cap(10_000, 300_000),
    "hosts": Cap(2_000, 100_000),
    "pages": Cap(30_000, 2_200_000),
    "broken": Cap(10_000, 400_000),
    "redirects": Cap(5_000, 400_000),
    "outside": Cap(10_000, 500_000),
    "files": Cap(10_000, 300_000),
    "facts": Cap(5_000, 300_000),
    "links": Cap(40_000, 700_000),
    # Room for every address above.
    "counts": Cap(65_000, 1_200_000),
    "sampleLinks": Cap(20_000, 200_000),
    "places": Cap(2_000, 100_000),
}
_LINK_GRAPH = {"pages", "broken", "redirects", "outside", "files", "links"}


def embedded_data(report: Report) -> str:
    judgement = report.judgement
    urls, mendable = UrlCells(judgement), report.mendable
    limit = SizeLimit(CAPS, urls)
    faults, changes, addresses = FaultRows(judgement), ChangeRows(judgement), AddressRows(judgement, urls)

    causes = list(islice(chain(judgement.causes, judgement.causes.known()), CAPS["causes"].rows))
    kept = limit.take("causes", map(faults.cause, causes))
    limit.take("faults", faults.broken_links(causes[:kept], CAPS["faults"].rows))
    limit.take("sourceFiles", faults.source_files())
    limit.take("mendable", ({"@address": old, "@replacement": new.url} for old, new in mendable.targets.items()))
    groups = changes.groups(CAPS["changeGroups"].rows)
    kept = limit.take("changeGroups", map(changes.group_row, groups))
    limit.take("changes", changes.links(groups[:kept], CAPS["changes"].rows))
    limit.take("findings", faults.findings(CAPS["findings"].rows))
    limit.take("repeats", faults.repeats(CAPS["repeats"].rows))
    limit.take("listed", faults.listed())
    limit.take("hosts", addresses.hosts())
    _take_link_graph(limit, addresses, LinkRows(judgement))

    totals = {**faults.totals(), **addresses.totals(), "mendable": len(mendable.targets)}
    mending = {"command": mendable.command, "isExact": mendable.is_exact}
    about = {"totals": totals, "mending": mending, "changes": changes.summary(report.headline)}
    return limit.finish(_about(judgement, urls) | about)


def _take_link_graph(limit: SizeLimit, addresses: AddressRows, links: LinkRows) -> None:
    kept = limit.take("pages", addresses.pages())
    pages = addresses.ids[:kept]
    limit.take("broken", addresses.broken())
    limit.take("redirects", addresses.redirects())
    limit.take("outside", addresses.outside())
    limit.take("files", addresses.files())
    limit.take("facts", addresses.facts(pages))
    limit.columns["links"] = LINK_COLUMNS
    limit.take_json("links", links.of_sources(links.other_sources() + pages), skips_large=True)
    # With the whole graph, the scripts count for themselves.
    is_whole = limit.cut.isdisjoint(_LINK_GRAPH)
    limit.take("counts", [] if is_whole else links.counts(addresses.ids))
    limit.take("sampleLinks", [] if is_whole else links.samples())
    limit.take("places", links.places_of_redirects())


def _about(judgement: Judgement, urls: UrlCells) -> dict[str, object]:
    options = judgement.options
    return {
        "origin": clip_url(urls.origin),
        "readableOrigin": clip_url(readable(urls.origin)),
        "isPublished": folders.has_host(options) or not options.folder,
        "kinds": KINDS,
        "rules": list(_rules(judgement)),
        "unchecked": list(_unchecked(judgement)),
        "extracted": [clip(name) for name in extracted_columns(options)],
    }


def _rules(judgement: Judgement) -> Iterator[Row]:
    query = "SELECT rule, count(*) FROM results.findings WHERE known IS NOT NULL GROUP BY rule"
    known = dict(judgement.db.execute(query))
    for name, count in judgement.finding_counts.items():
        rule = RULES[name]
        words = {"name": name, "title": rule.title, "severity": rule.severity, "advice": rule.advice}
        yield words | {"count": count, "knownCount": known.get(name, 0)}


def _unchecked(judgement: Judgement) -> Iterator[Row]:
    logins = {Verdict.OK.value: {LOGIN: judgement.behind_login}} if judgement.behind_login else {}
    for verdict, reasons in (logins | judgement.reasons).items():
        for reason, links in reasons.items() if verdict != Verdict.BROKEN else ():
            why = why_not_checked(reason, judgement.options.logged_in)
            yield {"verdict": verdict, "reason": reason, "why": why, "linkCount": links}
