"""The one view that any address has."""

from tests.reports.html.shop import PRODUCTS
from tests.support.server import anchors, moved


def test_a_redirect_leads_to_the_pages_that_link_to_it(shop, show):
    report = show(shop, "redirects").follow("2", row="/sale")
    assert report.title == "/sale"
    assert report.text(".path li") == ["/sale 302", "/pricing 200 ok"]
    assert report.rows("from") == [["/ Home", "line 3"], ["/about About", "line 2, 2 times src/about.html:3"]]


def test_redirects_that_end_badly_come_first_with_their_hops(shop, show):
    rows = show(shop, "redirects").rows()
    assert rows[0] == ["/loop", "never ends", "301 → 301 → …", "redirect-loop", "1"]
    assert rows[2] == ["/offer", "/spring", "301 → 302 → 404 temporary", "http-404", "1"]
    assert [row[3] for row in rows[4:]] == ["skipped: external", "ok", "ok"]


def test_a_redirect_to_a_missing_page_is_not_told_to_add_a_redirect(shop, show):
    report = show(shop, "broken").press("/offer redirects to /spring, which is missing")
    assert report.text(".opened p") == ["Point the redirect at a page that exists, or restore that page."]
    report.follow("/offer")
    assert report.text(".path li") == ["/offer 301", "/offers 302", "/spring 404 http-404"]
    assert report.follow("/spring").rows("from") == [["/ Home", "line 4, to 2, through /offer"]]


def test_a_loop_shows_where_it_closes(shop, show):
    assert show(shop, "address?url=/loop").text(".path li") == ["/loop 301", "/loop/again 301", "/loop again: a loop"]


def test_a_redirect_to_a_login_does_not_look_healthy(serve, crawl, show):
    site = serve({"/": anchors("/account"), "/account": moved("/login?next=/account", 302)}, otherwise=anchors("/"))
    assert show(crawl(site), "redirects").column(index=3) == ["ok ends on a login"]


def test_an_outside_address_has_the_pages_that_reach_it_through_a_redirect(shop, show):
    report = show(shop, "outgoing").press("a.example").follow("3", row="a.example/shop")
    assert sorted(report.rows("from")) == [
        ["/ Home", "line 11"],
        ["/about About", "line 4, through /go/shop src/about.html:5"],
        ["/pricing Pricing", "line 2 line 3, through /go/shop"],
    ]


def test_a_style_sheet_is_among_what_refers_to_an_address(shop, show):
    report = show(shop, "outgoing?open=fonts.example").follow("1", row="paper.png")
    assert (report.status("from"), report.rows("from")) == ("1 file", [["/style.css", "line 2"]])
    report.follow("/style.css")
    assert (report.column("from"), report.column("links")) == (["/ Home"], ["http://fonts.example/paper.png"])


def test_a_link_to_a_missing_anchor_is_broken_wherever_it_is_shown(shop, show):
    report = show(shop, "address?url=/about")
    verdicts = {row[0]: row[1] for row in report.rows("links")}
    assert verdicts["/pricing#nowhere"] == "missing-fragment" and "/pricing" not in verdicts
    report.follow("/pricing#nowhere")
    assert report.text(".path li") == ["/pricing 200 has no such anchor"]
    (about,) = (row for row in report.follow("/pricing").rows("from") if row[0] == "/about About")
    assert "line 5, to 3, to /pricing#nowhere missing-fragment" in about[1]


def test_a_missing_anchor_on_another_site_is_broken_in_outgoing(serve, crawl, show):
    other = serve({"/doc": "<title>Doc</title>"}, host="127.0.0.2")
    found = crawl(serve({"/": anchors(f"{other.url}/doc#nowhere")}), fragments="all")
    rows = show(found, f"outgoing?open={other.host}").rows(other.host)
    assert rows == [[f"{other.url}/doc#nowhere", "missing-fragment", "1"]]


def test_a_page_has_its_click_path_faults_and_findings(shop, show):
    report = show(shop, "pages").follow("/guide/5")
    assert report.text(".path a") == ["/", "/guide/1", "/guide/2", "/guide/3", "/guide/5"]
    assert [row[1:] for row in report.rows("broken")] == [["http-404", "to 0", "line 1"]]
    assert any(finding.endswith("cant-get-home") for finding in report.column("findings"))
    assert report.view.get_by_role("link", name="Open this address").get_attribute("href") == f"{shop.origin}/guide/5"


def test_an_address_is_named_by_its_url_or_path_in_either_spelling(shop, show):
    report = show(shop)
    for url in (f"{shop.origin}/製品.html", "/製品.html", shop.origin + PRODUCTS.replace("%", "%25")):
        assert report.visit(f"address?url={url}").title == "Products"
    assert "did not meet it" in report.visit("address?url=/never").text(".heading p")[0]


def test_an_address_in_a_finding_leads_to_its_view(shop, show):
    assert show(shop, "findings?open=permanent-redirect").follow("/old").text(".path li")[0] == "/old 301"


def test_a_working_link_neither_counts_nor_points_at_those_to_a_missing_anchor(serve, crawl, show):
    routes = {"/": anchors("/b#nope", "/b#nope", "/b#ok", "/b", "/a"), "/a": anchors("/b", "/b#nope")}
    report = show(crawl(serve({**routes, "/b": "<p id=ok>"})), "address?url=/")
    places = {row[0].split()[0]: row[-1] for row in report.rows("links")}
    assert places == {"/b#nope": "line 1, 2 times", "/a": "line 5", "/b": "2 times"}
    assert report.visit("address?url=/a").column("links", -1) == ["line 1", "line 2"]
    assert "4 times" not in report.visit("address?url=/b").view.inner_text()


def test_the_heading_of_a_redirect_says_where_each_status_is(shop, show):
    report = show(shop)
    for url, words in {
        "/sale": "Status 302, then 200 at /pricing",
        "/offer": "Status 301, then 404 at /spring",
        "/loop": "Status 301",
        "/pricing": "Status 200",
    }.items():
        assert words in report.visit(f"address?url={url}").text(".summary > span"), url


def test_an_address_that_is_typed_by_hand_needs_no_escapes(serve, crawl, show):
    names = ("/c++.html", "/my%20page.html", "/q?x=a", "/q?x=a&y=1", "/q?x=a+b", "/100%25.html")
    report = show(crawl(serve({"/": anchors(*names, "/cafe\u0301")}, otherwise=anchors("/"))))
    for name in names:
        assert report.visit(f"address?url={name}").title == name
    assert report.visit("address?url=/my page.html").title == "/my%20page.html"
    assert report.visit("address?url=/café").title == "/cafe\u0301"
    assert report.visit("address?url=/c++.html&list=from").title == "/c++.html"
    assert report.visit("address?url=/d++.html").title == "/d++.html"


def test_the_origin_stays_inside_another_address(serve, crawl, show):
    site = serve()
    login = f"/login?next={site.url}/acct"
    site.routes["/"] = anchors(login)
    report = show(crawl(site), "broken")
    assert report.column() == [login]
    assert report.search(site.url + login).column() == [login]


def test_links_to_an_index_file_also_lead_to_its_folder(serve, crawl, show):
    home, docs = anchors("/a", "/docs/"), "<title>Docs</title>" + anchors("/index.html")
    routes = {"/": home, "/index.html": home, "/docs/": docs, "/docs/index.html": docs + "served at noon"}
    found = crawl(
        serve(
            routes
            | {
                "/a": anchors("/index.html", "/docs/index.html", "/a/", "/a/index.html"),
                "/a/": "one",
                "/a/index.html": "two",
            }
        )
    )
    inlinks = {path: page["inlinks"] for path, page in found.pages.items()}
    assert inlinks == {
        "/": 3,
        "/index.html": 3,
        "/docs/": 3,
        "/docs/index.html": 3,
        "/a": 2,
        "/a/": 1,
        "/a/index.html": 1,
    }
    assert sorted(show(found, "address?url=/").column("from")) == ["/a", "/docs/ Docs", "/docs/index.html Docs"]
