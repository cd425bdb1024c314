"""Listed, Redirects and Outgoing, and which rows a view keeps when not all fit."""

from pathlib import Path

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


REDIRECTS = [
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
]


def test_a_list_has_its_own_columns_and_says_what_was_requested(serve, crawl, show):
    site = serve({"/": anchors("/pricing"), "/pricing": "<p id=part>", "/frag": moved("/pricing#part")})
    Path("old.csv").write_text(EXPORT)
    report = show(crawl(site, list="old.csv", remap=f"https://old.example/={site.url}/"), "listed")
    assert report.text("th") == ["Address", "Ends at", "Verdict", "#", "Views", "Line", "Views", "Note", "Line"]
    assert report.column(index=4) == ["1,234", "987", "n/a", "12,000", "20"], "the dead one with most views is first"
    assert report.column()[0].endswith("Did you mean /pricing (a guess)")
    assert report.column()[2].endswith("(evidence: spelling)")
    assert report.column(index=7)[1] == "<img src=x onerror=alert(1)>"
    assert [row[:2] for row in report.rows()[3:]] == [
        [f"https://old.example/frag requested as {site.url}/frag", "/pricing"],
        [f"https://old.example/pricing requested as {site.url}/pricing", ""],
    ]
    as_numbers = {4: ["12,000", "1,234", "987", "20", "n/a"], 5: ["100%", "12.5%", "5%"], 6: ["30", "4", "3", "2", "1"]}
    for index, cells in as_numbers.items():
        report.view.locator("th button").nth(index).click()
        assert report.column(index=index)[: len(cells)] == cells
    assert len(report.press("Redirected").rows()) == 1, "a remapped entry is no redirect"


def test_redirects_and_hosts_say_where_a_visitor_ends(serve, crawl, show):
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
    found = crawl(site, external="list")
    table = {found.short(row.pop("url")): list(row.values()) for row in found.csv("redirects")}
    assert table["/invalid"] == ["", "1", "true", "broken", "301"]
    assert table["/to-invalid"] == ["", "2", "false", "broken", "301"]
    assert (table["/far/0"][3], table["/far/15"][3]) == ("broken", "unchecked")

    report = show(found, "redirects?filter=refreshes")
    assert sorted(report.column()) == ["/dead", "/header", "/meta", "/ping", "/pong"], "/slow stays for minutes"
    for row in REDIRECTS:
        assert row in [[cells[0].split()[0], *cells[1:4]] for cells in report.visit(f"redirects?q={row[0]}").rows()]

    assert [row[:3] for row in report.visit("outgoing").rows()] == [["a.example", "2", "2"], ["b.example", "1", "1"]]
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


def test_tables_of_addresses_that_are_cut_keep_the_most_linked_and_the_longest_chain(serve, crawl, show, monkeypatch):
    for name, rows in {"redirects": 100, "outside": 100, "files": 100}.items():
        monkeypatch.setitem(data.CAPS, name, Cap(rows, 100_000))
    kinds = ("/r{}", "http://a.example/{}", "mailto:{}@a.example")
    popular = [kind.format("z") for kind in kinds]
    routes = {f"/r{n}": moved("/a") for n in (*range(110), "z")} | {"/ry": moved("/r0")}
    routes |= {"/": anchors(*(kind.format(n) for kind in kinds for n in range(110)), "/ry", "/b")}
    report = show(crawl(serve(routes | dict.fromkeys(("/a", "/b"), anchors(*popular))), external="list"))
    assert report.visit("redirects?q=/ry").column()[0].split()[0] == "/ry"
    for url in popular:
        assert report.visit(f"address?url={url}").status("from").endswith("2 pages"), url
