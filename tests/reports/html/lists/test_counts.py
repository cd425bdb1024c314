"""Every count on screen agrees with the list behind it."""

import re

from sitecrawl.reports.html import data
from sitecrawl.reports.html.size_limit import Cap
from tests.reports.html.counts import walk
from tests.reports.html.shop import routes

# Numbers that count no rows of the report.
MEASURES = {"Depth", "Line", "Words", "Size", "Time", "Rank", "Title length"}
EARLIER_RUNS = "changes: Broken links"


def test_each_count_leads_to_exactly_its_rows_with_and_without_a_search(shop, show):
    walked = walk(show(shop))
    assert walked.wrong == []
    assert walked.cut == []
    assert {"address", "broken", "changes", "findings", "known", "map", "outgoing", "pages"} <= walked.views
    assert any(count["search"] and " of " in count["text"] for count in walked.counts), "a search narrows a count"
    assert {place for place in walked.unmarked if place.partition(": ")[2] not in MEASURES} == {EARLIER_RUNS}


def test_a_cause_has_as_many_pages_as_its_list(shop, show):
    report = show(shop, "broken?open=/abuot")
    (pages,) = (row[2] for row in report.rows() if row[0].startswith("/abuot"))
    assert int(pages) == len(set(report.column("/abuot"))) == 7


def test_the_tabs_count_what_their_views_list_and_the_csv_files_hold(shop, show):
    report = show(shop)
    tabs = dict(
        re.findall(r"([A-Z][a-z ]+)(\d+)", " ".join(report.page.locator("#tabs a:has(small)").all_text_contents()))
    )
    on_tabs = {name: int(count) for name, count in tabs.items()}

    def last_column(view):
        return sum(map(int, report.visit(view).column(index=-1)))

    def unknown(table):
        return sum(not row["known"] for row in shop.csv(table))

    assert on_tabs["Broken links"] == last_column("broken") == unknown("broken")
    assert on_tabs["Findings"] == last_column("findings") == unknown("findings")
    assert on_tabs["Known"] == last_column("known") + len(report.rows("findings")) == 2
    assert on_tabs["Not checked"] == last_column("unchecked") == len(shop.csv("unverified"))
    for name in ("Pages", "Redirects", "Listed"):
        assert on_tabs[name] == len(report.visit(name.lower()).rows()) == len(shop.csv(name.lower()))
    addresses = sum(map(int, report.visit("outgoing").column(index=2)))
    assert addresses == len({row["target"] for row in shop.csv("outgoing")})


def test_under_caps_each_list_says_how_much_of_its_count_it_has(serve, crawl, show, monkeypatch):
    for name, rows in {"pages": 6, "links": 3, "faults": 9, "outside": 2, "findings": 2, "sampleLinks": 2}.items():
        monkeypatch.setitem(data.CAPS, name, Cap(rows, 100_000))
    walked = walk(show(crawl(serve(routes()), external="list")), most_alike=2)
    assert walked.wrong == []
    assert len(walked.cut) > 10
