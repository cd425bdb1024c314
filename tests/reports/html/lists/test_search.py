"""Addresses as people write them, and the search."""

from pathlib import Path
from urllib.parse import quote

from tests.reports.html.shop import PRODUCTS
from tests.support.server import anchors, moved


def test_addresses_are_decoded_and_found_either_way(shop, show):
    report = show(shop, "pages")
    for words in ("製品", PRODUCTS, PRODUCTS.lower(), "%E8%A", shop.origin + PRODUCTS):
        assert report.search(words).column() == ["/製品.html Products"], words
    for words in ("CAFÉ", "cafe\u0301", "caf%C3%A9"):
        assert report.visit("broken").search(words).column() == ["/café.html"], words
    for words in ("münchen", "xn--mnchen"):
        assert report.visit("outgoing").search(words).column() == ["münchen.example"], words


def test_a_look_alike_host_and_a_control_character_stay_encoded(serve, crawl, show):
    found = crawl(serve({"/": anchors("http://\u0430pple.example/", "/a%E2%80%AEb")}), external="list")
    assert show(found, "address?url=/").column("links") == ["http://xn--pple-43d.example/", "/a%E2%80%AEb"]


def test_a_search_covers_all_that_a_row_shows(shop, show):
    report = show(shop)
    for view in ("broken", "findings", "pages", "facts", "outgoing", "unchecked", "redirects", "listed"):
        last = report.visit(view).rows()[-1]
        assert report.visit(f"{view}?q={' '.join(last)}").rows() == [last], view


def test_a_search_looks_inside_closed_rows_and_works_by_keyboard(shop, show):
    report = show(shop, "broken")
    keyboard = report.page.keyboard
    keyboard.press("/")
    keyboard.type("guide/2 about")
    report.view.locator(".opener").press("Enter")
    assert report.rows("/abuot") == [
        ["/guide/2", "/abuot fix can mend Did you mean /about (evidence: spelling)", "About us", "line 4"]
    ]
    keyboard.press("Space")
    assert report.view.locator(".opened").count() == 0


def test_a_folder_has_no_links_to_localhost_but_has_them_to_its_base(crawl, show):
    Path("site").mkdir()
    Path("site/index.html").write_text(anchors("about.html", "abuot.html"))
    Path("site/about.html").write_text(anchors("index.html"))
    report = show(crawl("site", path=""))
    for view in ("broken?open=/abuot.html", "pages", "sources", "address?url=/abuot.html", "address?url=/about.html"):
        assert "localhost" not in report.visit(view).view.inner_html(), view
    report = show(crawl("site", path="", base="https://shop.example/"), "address?url=/about.html")
    assert report.view.locator("a[href^=http]").get_attribute("href") == "https://shop.example/about.html"


def test_a_search_ignores_case_and_accents_however_they_are_written(serve, crawl, show):
    resume = "/re\u0301sume\u0301.html"
    report = show(crawl(serve({"/": anchors(resume, "/İstanbul.html")}, otherwise=anchors("/"))), "pages")
    for words in ("résumé", "RESUME", "re%CC%81sume", "r%C3%A9sum"):
        assert report.visit(f"pages?q={quote(words)}").column() == [resume], words
    for words in ("istanbul", "İSTANBUL", "\u0131stanbul"):
        assert report.visit(f"pages?q={words}").column() == ["/İstanbul.html"], words


def test_a_decoded_address_says_that_its_accents_are_separate_characters(serve, crawl, show):
    report = show(crawl(serve({"/": anchors("/café", "/cafe\u0301"), "/caf%C3%A9": anchors("/")})))
    assert report.text(".subject .url") == ["/cafe\u0301"]
    assert "The link has its accents as separate characters (NFD)" in report.text(".repair")[0]
    assert "accents as separate characters (NFD)" in report.follow("/cafe\u0301").text(".summary > span")
    assert "NFD" not in report.visit("address?url=/café").text(".summary")[0]


def test_the_words_of_a_search_may_be_in_a_row_and_in_one_that_it_holds(serve, crawl, show):
    routes = {"/": anchors("/c.html", "/gone", "/other"), "/c.html": anchors("/gone", "/#nope")}
    report = show(crawl(serve(routes)), "broken").search("c.html 404")
    assert report.column() == ["/gone"]
    assert report.press("/gone").column("/gone") == ["/c.html"]
    assert report.search("c.html 410").column() == ["Nothing matches."]


def test_a_pasted_address_is_found_whatever_it_has_too_much(shop, show):
    report = show(shop, "pages")
    host = shop.origin.removeprefix("http://")
    pasted = ["/pricing#plans", "/pricing?utm_source=mail#top", "/pricing/", f"  {shop.origin}/pricing#:~:text=a "]
    for words in (*pasted, f"<{shop.origin}/pricing>", f"https://{host}/pricing", f"{host}/pricing"):
        assert report.search(words).column() == ["/pricing Pricing"], words
    assert report.search(f"{PRODUCTS}#a").text(".note") == [
        f"Nothing here has “{PRODUCTS}#a”, so this shows what has “{PRODUCTS}”."
    ]
    assert report.search("/nothing#top").column() == ["Nothing matches."]
    assert report.visit("outgoing").search("https://a.example/2#top").press("a.example").column("a.example") == [
        "http://a.example/2"
    ]
    assert report.visit(f"address?url={shop.origin}/about?ref=1#team").title == "About"


def test_an_anchor_counts_where_a_row_has_it(shop, show):
    report = show(shop, "broken").search(f"{shop.origin}/pricing#nowhere")
    assert (len(report.rows()), report.text(".note")) == (1, [])


def test_a_count_keeps_the_search_and_counts_what_that_leaves(shop, show):
    report = show(shop, "broken?sort=cause").search("guide/2").follow("1 of 7")
    assert report.view.get_by_role("searchbox").first.input_value() == "guide/2"
    assert report.column("/abuot") == ["/guide/2"] and "sort=cause" in report.page.url


def test_a_search_finds_the_pages_that_a_finding_stands_for(serve, crawl, show):
    names = [f"/p{n}" for n in range(10, 22)]
    footer = '<footer><a href="/old">Old</a></footer>'
    routes = {"/": anchors(*names), "/old": moved("/")} | {name: f"<title>{name}</title>{footer}" for name in names}
    report = show(crawl(serve(routes)), "findings?open=permanent-redirect")
    assert "11 more pages" in report.column("permanent-redirect", 1)[0]
    assert report.search("/p17").column("permanent-redirect", 1)[0].endswith("Among them: /p17")
