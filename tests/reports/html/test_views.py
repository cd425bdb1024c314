"""Listed, Redirects and Outgoing, and which rows a view keeps when not all fit."""

import pytest

from sitecrawl.reports.html import data
from sitecrawl.reports.html.size_limit import Cap
from tests.support.server import PAGE, anchors, answer, moved

EXPORT = """\
#,Page,Views,Line,Views,Note,Empty
1,/zzz,987,5%,1,<img src=x onerror=alert(1)>,
2,https://old.example/prising,"1,234",12.5%,30,Prices,
3,/Pricing,n/a,100%,4,Capital,
4,https://old.example/frag,"12,000",,2,Moved,
5,https://old.example/pricing,20,n/a,3,Same,
"""


def refresh(to, seconds=0):
    return f'<title>Moved</title><meta http-equiv="refresh" content="{seconds}; url={to}">'


@pytest.fixture
def moved_site(crawled_once, serve, crawl, tmp_path):
    if "moved" not in crawled_once:
        routes = {
            "/pricing": "<p id=part>" + anchors("http://a.example/1", "http://a.example/2", "/out"),
            "/frag": moved("/pricing#part"),
            "/bad-frag": moved("/pricing#nope"),
            "/invalid": moved("http://["),
            "/to-invalid": moved("/invalid", 302),
            "/out": moved("http://a.example/1", 302),
            "/meta": refresh("/frag"),
            "/header": answer(PAGE, refresh="0; url=/pricing"),
            "/dead": refresh("/gone"),
            "/to-dead": moved("/dead"),
            "/slow": refresh("/pricing", 600),
            "/ping": refresh("/pong"),
            "/pong": refresh("/ping"),
        }
        routes["/"] = anchors(*routes, "/long/0", "/long/14", "http://b.example/")
        site = serve(routes | {f"/long/{n}": moved(f"/long/{n + 1}") for n in range(22)} | {"/long/22": PAGE})
        site.routes |= {f"/far/{n}": moved(f"/far/{n + 1}") for n in range(30)}
        site.routes["/"] += anchors("/far/0")
        (tmp_path / "old.csv").write_text(EXPORT)
        options = {"list": tmp_path / "old.csv", "remap": f"https://old.example/={site.url}/", "external": "list"}
        crawled_once["moved"] = crawl(site, reports=tmp_path / "out", **options)
        crawled_once["moved"].origin = site.url
    return crawled_once["moved"]


@pytest.fixture(scope="module")
def crawled_once():
    return {}


def test_the_dead_address_with_the_most_views_comes_first_with_its_own_columns(moved_site, show):
    report = show(moved_site, "listed")
    assert report.text("th") == ["Address", "Ends at", "Verdict", "#", "Views", "Line", "Views", "Note", "Line"]
    assert report.column(index=4) == ["1,234", "987", "n/a", "12,000", "20"]
    assert report.column()[0].endswith("Did you mean /pricing (a guess)")
    assert report.column()[2].endswith("(evidence: spelling)")
    assert report.column(index=7)[1] == "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize(
    ("index", "cells"),
    [(4, ["12,000", "1,234", "987", "20", "n/a"]), (5, ["100%", "12.5%", "5%"]), (6, ["30", "4", "3", "2", "1"])],
)
def test_each_own_column_sorts_as_numbers_whatever_its_name(moved_site, show, index, cells):
    report = show(moved_site, "listed")
    report.view.locator("th button").nth(index).click()
    assert report.column(index=index)[: len(cells)] == cells


def test_a_remapped_entry_says_what_was_requested_and_is_no_redirect(moved_site, show):
    report = show(moved_site, "listed")
    assert [row[:2] for row in report.rows()[3:]] == [
        [f"https://old.example/frag requested as {moved_site.origin}/frag", "/pricing"],
        [f"https://old.example/pricing requested as {moved_site.origin}/pricing", ""],
    ]
    assert len(report.press("Redirected").rows()) == 1


@pytest.mark.parametrize(
    "row",
    [
        ["/frag", "/pricing#part", "301 → 200 permanent", "ok"],
        ["/bad-frag", "/pricing#nope", "301 → 200 permanent", "missing-fragment"],
        ["/invalid", "something that is not a URL", "301 → ?", "invalid-url"],
        ["/to-invalid", "something that is not a URL", "302 → 301 → ?", "invalid-url"],
        ["/meta", "/pricing", "refresh → 301 → 200 by the page", "ok"],
        ["/header", "/pricing", "refresh → 200 by the page", "ok"],
        ["/dead", "/gone", "refresh → 404 by the page", "http-404"],
        ["/to-dead", "/dead which refreshes to /gone http-404", "301 → 200 permanent", "ok"],
        ["/ping", "never ends", "refresh → …", "redirect-loop"],
        ["/far/0", "no end within 20 redirects", "301 → 301 → …", "redirect-loop"],
        ["/far/15", "not followed to its end", "301 → 301 → …", "unchecked"],
        ["/long/14", "/long/22", "301 → 301 → … → 200 8 hops, permanent", "ok"],
    ],
    ids=lambda row: row[0],
)
def test_a_redirect_says_where_a_visitor_ends(moved_site, show, row):
    found = show(moved_site, f"redirects?q={row[0]}").rows()
    assert row in [[cells[0].split()[0], *cells[1:4]] for cells in found]


def test_a_page_that_stays_for_minutes_is_no_redirect(moved_site, show):
    refreshes = show(moved_site, "redirects?filter=refreshes").column()
    assert sorted(refreshes) == ["/dead", "/header", "/meta", "/ping", "/pong"]


def test_the_table_of_redirects_claims_no_end_that_was_not_seen(moved_site):
    rows = {row.pop("url").removeprefix(moved_site.origin): list(row.values()) for row in moved_site.csv("redirects")}
    assert rows["/invalid"] == ["", "1", "true", "broken", "301"]
    assert rows["/to-invalid"] == ["", "2", "false", "broken", "301"]
    assert (rows["/far/0"][3], rows["/far/15"][3]) == ("broken", "unchecked")


def test_a_host_counts_each_page_once_and_leads_to_those_pages(moved_site, show):
    report = show(moved_site, "outgoing")
    assert [row[:3] for row in report.rows()] == [["a.example", "2", "2"], ["b.example", "1", "1"]]
    assert report.follow("2", row="a.example").rows() == [
        ["/", "/out"],
        ["/pricing dead end", "/out http://a.example/1 http://a.example/2"],
    ]


def test_views_that_are_cut_keep_what_a_reader_sorts_for(serve, crawl, show, monkeypatch, tmp_path):
    for name, rows in {"pages": 100, "facts": 30, "listed": 20, "hosts": 10}.items():
        monkeypatch.setitem(data.CAPS, name, Cap(rows, 100_000))
    pages = {f"/p{n}": f"<title>P</title><p>a few words <b>{n + 5} €</b>{anchors('/', '/gone')}" for n in range(120)}
    for n in range(15):
        pages[f"/p{n}"] += anchors(f"http://h{n}.example/1", f"http://h{n}.example/2")
    pages["/p110"] += anchors("/deep")
    pages["/p111"] += "<p>" + "word " * 3000
    pages["/p112"] = pages["/p112"].replace(">P<", f">{'T' * 300}<")
    pages["/p113"] = pages["/p113"].replace("118 €", "1.200,50 €")
    for n in range(114, 117):
        pages[f"/p{n}"] += anchors("http://z.example/")
    site = serve({"/": anchors(*pages), "/deep": "", **pages})
    dead = "".join(f"/old{n},{n}\n" for n in range(30))
    (tmp_path / "old.csv").write_text(f"url,views\n/p1,3\n{dead}/p2,9000\n")
    report = show(crawl(site, external="list", extract="title=b", list=tmp_path / "old.csv"))
    for view, first in {
        "facts?sort=-words": "/p111",
        "facts?sort=words": "/deep",
        "facts?sort=-title-length": "/p112",
        "facts?sort=-title": "/p113",
        "pages?sort=-depth": "/deep",
        "pages?filter=dead-ends": "/deep",
        "outgoing?sort=-pages": "z.example",
        "listed": "/old29",
        "listed?sort=-views": "/p2",
    }.items():
        assert report.visit(view).column()[0].split()[0] == first, view
        assert "It keeps" in report.text(".note")[0]
