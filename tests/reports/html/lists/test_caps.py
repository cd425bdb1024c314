"""The file stays small, keeps the faults, and says what it left out."""

import pytest

from sitecrawl.reports.html import data
from sitecrawl.reports.html.rows import fair_share
from sitecrawl.reports.html.size_limit import Cap
from tests.support.server import anchors, moved


@pytest.fixture
def cap(monkeypatch):
    def set_rows(**tables):
        for name, rows in tables.items():
            monkeypatch.setitem(data.CAPS, name, Cap(rows, 100_000))

    return set_rows


def test_the_caps_leave_room_for_the_rest_of_the_file():
    assert sum(cap.size for cap in data.CAPS.values()) <= 9_300_000


def test_a_huge_site_stays_under_10_mb_and_says_what_is_left_out(serve, crawl, show):
    invalid = [f"http://[{n}{'<' * 600}" for n in range(700)]
    outside = [f"http://a.example/{'x' * 600}/{n}" for n in range(6000)]
    found = crawl(serve({"/": anchors("/b", *invalid), "/b": anchors(*outside)}), external="list")
    assert (found.folder / "report.html").stat().st_size < 10_000_000
    report = show(found, "broken")
    assert report.text(".note")[0].endswith("of 700 causes, to stay small. All are in broken.csv.")
    assert "of 6,000 addresses" in report.visit("outgoing?open=a.example").text(".note")[0]
    links = report.list("a.example").locator("td:first-child a")
    assert len(set(links.evaluate_all("links => links.map(link => link.href)"))) == 50, "cut alike, but told apart"
    links.first.click()
    assert report.view.locator("a[href^=http]").count() == 0, "a cut address leads to the wrong place"


def test_a_cap_keeps_the_loop_and_the_pages_with_broken_links(serve, crawl, show, cap):
    cap(pages=4, redirects=1)
    routes = {"/": anchors("/a", "/b", "/c", "/d", "/moved", "/zloop"), "/d": anchors("/", "/e")}
    routes |= {"/e": anchors("/", "/gone"), "/moved": moved("/a"), "/zloop": moved("/zloop")}
    report = show(crawl(serve(routes | dict.fromkeys(("/a", "/b", "/c"), anchors("/")))), "redirects")
    assert (report.status(), report.column()) == ("1 of 2 redirects", ["/zloop"])
    assert (report.visit("pages").status(), report.column()) == ("4 of 6 pages", ["/", "/a", "/d", "/e"])
    assert report.follow("/e").text(".path a") == ["/", "/d", "/e"]


def test_a_list_that_is_cut_to_nothing_says_0_of_1(serve, crawl, show, cap):
    cap(links=0)
    found = crawl(serve({"/": anchors("/a"), "/a": anchors("/old", "/gone"), "/old": moved("/")}))
    report = show(found, "address?url=/a")
    assert (report.status("from"), report.column("from")) == ("0 of 1 page", ["Left out of this report."])
    for target in ("/old", "/gone"):
        assert report.visit(f"address?url={target}").column("from") == ["/a"]


@pytest.mark.parametrize(("sizes", "share"), [([1, 2, 500], 7), ([500, 500], 5), ([3, 4], 4), ([], 0)])
def test_a_large_group_takes_only_what_the_small_ones_leave(sizes, share):
    assert fair_share(sizes, 10) == share


def test_a_page_with_too_many_links_to_fit_costs_the_later_pages_none(serve, crawl, show, monkeypatch):
    # No table leaves bytes for the links, but the one after them has enough for the counts.
    for name, (rows, _) in data.CAPS.items():
        monkeypatch.setitem(data.CAPS, name, Cap(rows, {"pages": 1000, "counts": 10_000}.get(name, 20)))
    for name in ("outside", "files"):
        monkeypatch.setitem(data.CAPS, name, Cap(0, 20))
    huge = anchors("/", *(f"http://a.example/{n}" for n in range(500)))
    found = crawl(serve({"/": anchors("/huge"), "/huge": huge + anchors("/z"), "/z": anchors("/")}), external="list")
    report = show(found, "address?url=/z")
    assert (report.status("links"), report.column("links")) == ("1 link", ["/"])
    assert report.status("from") == "0 of 1 page"
    assert report.visit("address?url=/huge").status("links") == "0 of 502 links"


def test_the_work_of_counting_grows_no_faster_than_the_links(serve, crawl, cap, monkeypatch):
    cap(links=0)
    thousands_of_steps = []

    def counting(report):
        ticks = []
        report.judgement.db.set_progress_handler(lambda: ticks.append(None), 1000)
        embedded = data.embedded_data(report)
        thousands_of_steps.append(len(ticks))
        return embedded

    monkeypatch.setattr("sitecrawl.reports.html.page.embedded_data", counting)
    for links in (500, 2000):
        site = serve({"/": anchors(*(f"http://a.example/{n}" for n in range(links)))})
        crawl(site, reports=str(links), external="list")
    assert thousands_of_steps[1] < 5 * thousands_of_steps[0]
