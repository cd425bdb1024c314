"""The first screen of report.html and its printout, in Chromium."""

import re
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader

import sitecrawl
from tests.support.runs import Reports
from tests.support.server import PAGE, anchors, answer, moved, text

GREEN, AMBER, RED = "rgb(18, 121, 74)", "rgb(149, 92, 0)", "rgb(198, 42, 54)"
OPTIONAL_CARDS = "#mendable, #accepted, #list, #held-back, #unread, #news, .charts .card, .places"


@pytest.fixture
def overview(show):
    """Opens the report that the test has written."""
    return lambda: show(Reports("out")).page


def said(page, selector):
    """The visible text of each match, on one line."""
    return [" ".join(words.split()) for words in page.locator(f"#overview :is({selector}):visible").all_inner_texts()]


def verdict(page):
    colour = page.locator("#overview .result > div").evaluate("box => getComputedStyle(box).borderLeftColor")
    return colour, *said(page, ".result h1, .result p")


@pytest.mark.parametrize(
    ("member", "robots", "obstacle"),
    [
        (answer(status=401), "", "want a login"),
        (moved("/login", 302), "", "redirect to a login page"),
        (PAGE, "User-agent: *\nDisallow: /members", "are forbidden by robots.txt"),
    ],
    ids=["401", "login page", "robots.txt"],
)
def test_it_is_not_green_when_most_links_went_unverified(serve, crawl, overview, member, robots, obstacle):
    members = {f"/members/{number}": member for number in range(120)}
    crawl(serve({"/": anchors("/a", *members), "/a": PAGE, "/login": PAGE, "/robots.txt": text(robots), **members}))
    colour, headline, lead = verdict(overview())
    assert (colour, headline) == (AMBER, "Most links went unverified")
    assert lead.startswith(f"Only 1 of 121 links could be verified. The main reason: links that {obstacle}")
    assert lead.endswith("(120).")


@pytest.mark.parametrize(
    ("links", "options", "expected"),
    [
        ("ab", {}, (GREEN, "No broken links", "Checked 2 links.")),
        ("ab", {"linklimit": 2}, (AMBER, "No broken links so far", "Checked 1 link. Another 1 link went unchecked.")),
        ("", {}, (AMBER, "No links were checked", "Checked 0 links.")),
        ("0abc", {"linklimit": 3}, (RED, "1 broken link from 1 cause so far", "Found on 1 page.")),
        ("xpqr", {}, (RED, "1 broken link from 1 cause so far", "Only 1 of 4 links could be verified.")),
        ("xa", {"known": {"target": "/x", "why": "Soon"}}, (AMBER, "Only known faults", "Checked 2 links.")),
    ],
)
def test_the_headline_claims_no_more_than_the_run_showed(serve, crawl, overview, links, options, expected):
    private = {f"/{name}": answer(status=401) for name in "pqr"}
    crawl(serve({"/": anchors(*links), "/a": PAGE, "/b": PAGE, "/c": PAGE, **private}), **options)
    colour, headline, lead = verdict(overview())
    assert (colour, headline, lead[: len(expected[2])]) == expected


def test_causes_are_told_as_repairs_with_decoded_addresses(serve, crawl, overview):
    old = ("/old/roses", "/old/tulips", "/old/zzz")
    home = anchors("/offer", "/new/roses", "/new/tulips", "/café", "/p%D0%B0ypal%E2%80%AE", *old)
    routes = {"/offer": moved("/spring"), "/new/roses": PAGE, "/new/tulips": PAGE, "/caf%C3%A9": anchors("/製品")}
    site = serve({"/": home, **routes})
    crawl(site)
    page = overview()
    assert said(page, ".subject .url") == [
        "All 3 linked addresses under /old/ are gone",
        "/製品",
        "/offer redirects to /spring, which is missing",
        "/p%D0%B0ypal%E2%80%AE",
    ]
    assert said(page, ".repair") == ["Probably moved to /new/ (2 of the 3 addresses found there) (a guess)"]
    assert "add a redirect" not in said(page, ".causes > li")[2]
    page.locator(".causes summary").nth(1).click()
    assert said(page, ".causes details[open] li") == ["/café, line 1: to 0"]


def test_a_plain_run_shows_none_of_the_optional_cards(serve, crawl, overview):
    crawl(serve({"/": anchors("/gone")}))
    assert overview().locator(OPTIONAL_CARDS).count() == 0


def test_listed_known_and_skipped_addresses_stand_apart(serve, crawl, overview):
    variants = [f"/a?replytocom={number}" for number in range(9)]
    site = serve({"/": anchors("/a", "/later", "/logout", "/a?action=delete", *variants), "/a": "<p>Untitled"})
    site.routes |= dict.fromkeys(variants, site.routes["/a"])
    Path("old.txt").write_text(f"{site.url}/a\n{site.url}/zzz\n")
    known = [{"target": "/later", "why": "<b>Due in May</b>"}, {"rule": "missing-title", "why": "By design"}]
    crawl(site, list="old.txt", known=known, header="Cookie: member=1", maxvariants=2)
    page = overview()
    assert verdict(page)[1] == "1 broken link from 1 cause" and "Found in the list." in verdict(page)[2]
    assert said(page, ".causes summary") == ["In the list: 1 link"]
    assert said(page, "#list li") == ["Working 1", "Broken 1"]
    fault, finding = said(page, "#accepted li")
    assert fault == "/later <b>Due in May</b> 1 link" and finding.startswith("Page without a title By design")
    assert "missing-title" not in said(page, "#rules")[0]
    assert said(page, "#held-back li")[0] == "/a?action=delete 1 address"
    assert said(page, "#unread li") == ["/a?replytocom 2 read, 7 skipped"]
    assert "Links that look like logging out 1" in said(page, "#coverage li")


def test_a_folder_names_its_source_files_and_what_fix_can_mend(overview):
    Path("site").mkdir()
    Path("site/index.html").write_text(anchors("about.html", "abuot.html"))
    Path("site/about.html").write_text(anchors("index.html", "about.html", "abuot.html"))
    sitecrawl.crawl("site", reports="out", sources="site")
    page = overview()
    assert said(page, "#mendable strong, #mendable code") == [
        "1 fault can be mended.",
        "sitecrawl fix out",
    ]
    assert said(page, ".places") == ["Edit site/about.html:3 site/index.html:2"]
    assert said(page, ".subject .url") == ["/abuot.html"] and "localhost" not in page.inner_text("body")


def test_an_audit_has_charts_and_titles_before_names(serve, crawl, overview):
    lengths = [99, 100, 299, 3000, *[5] * 8]
    pages = {f"/{n}": f"<title>Page {n}</title><p>" + f"w{n} " * words for n, words in enumerate(lengths)}
    crawl(serve({"/": f"<html lang=en><h1>Home</h1>{anchors(*pages)}", **pages}), audit=True)
    page = overview()
    facts, length, size, speed = said(page, ".charts ul")
    assert facts == "Indexable 13 Title 12 Description 0 Main heading 1 Language 1"
    assert length == "Under 100 10 100 to 300 2 300 to 1,000 0 1,000 to 3,000 0 3,000 or more 1"
    assert size.startswith("Under 30 13 ") and speed.startswith("Under 0.2 ")
    bars = page.locator(".charts .card").nth(1).locator("rect")
    widths = bars.evaluate_all("bars => bars.map(bar => bar.getBoundingClientRect().width)")
    assert [round(width / widths[0], 2) for width in widths] == [1, 0.2, 0, 0, 0.1]
    assert "warning Page that does not name its language missing-lang on 12 pages: 1" in said(page, "#rules li")


def test_every_link_leads_to_its_view_and_opens_its_row(shop, show):
    report = show(shop)
    hrefs = report.view.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert len(set(hrefs)) > 20
    arrivals = """hrefs => hrefs.map((href) => {
        location.hash = href;
        const view = document.querySelector(".view:not([hidden])");
        return [href, view.id, view.querySelectorAll(".opened").length, view.querySelectorAll(".list").length];
    })"""
    for href, view, opened, lists in report.page.evaluate(arrivals, sorted(set(hrefs))):
        assert (view, opened) == (href[1:].partition("?")[0], "?open=" in href), href
        assert lists or view != "address", href


def test_a_printout_is_light_and_whole_and_has_no_controls(serve, crawl, browser):
    home = "".join(f'<a href="/lost{number:02}">Label{number:02}</a>' for number in range(42))
    found = crawl(serve({"/": home}))
    with browser.new_page(color_scheme="dark") as page:
        page.goto((found.folder / "report.html").resolve().as_uri())
        assert len(said(page, ".causes > li")) == 5
        sheets = [sheet.extract_text() for sheet in PdfReader(BytesIO(page.pdf(format="A4"))).pages]
        page.emulate_media(media="print")
        colours = page.evaluate(
            "[getComputedStyle(document.body).backgroundColor, getComputedStyle(document.body).color]"
        )
    assert colours == ["rgb(255, 255, 255)", "rgb(22, 27, 38)"]
    assert len(sheets) > 2 and "42 broken links" in sheets[0] and "lost00" in sheets[0]
    for sheet in sheets:
        assert re.findall(r"lost(\d+)", sheet) == re.findall(r"Label(\d+)", sheet), "a cause is open, and on one sheet"
    printed = " ".join(" ".join(sheets).split())
    for words in ("Label39", "40 of 42 causes", "Give the page a title", "The page has no title"):
        assert words in printed
    assert not re.search("theme|Site map|in full", printed)


@pytest.mark.parametrize(("view", "inside"), [("broken", "About us"), ("findings", "/guide/5")])
def test_a_list_of_faults_is_printed_open_and_then_closes_again(shop, show, view, inside):
    report = show(shop, view)
    before = report.page.url, report.view.inner_text()
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(BytesIO(report.page.pdf(format="A4"))).pages)
    assert inside in printed and inside not in before[1]
    assert not re.search("Search|Sort by|theme", printed)
    assert (report.page.url, report.view.inner_text()) == before


def test_links_that_only_reach_a_login_have_their_own_share_and_are_not_checked(serve, crawl, show):
    members = {f"/members/{number}": moved("/login", 302) for number in range(12)}
    site = serve({"/": anchors("/a", *members), "/a": PAGE, "/login": PAGE, **members})
    Path("old.txt").write_text(f"{site.url}/a\n{site.url}/members/0\n")
    found = crawl(site, list="old.txt")
    report = show(found)
    assert report.text("#coverage h2") == ["Coverage 13% of 15 links checked"]
    assert report.text("#coverage li")[:2] == ["Working 2", "Behind a login 13"]
    assert report.text("#list li") == ["Working 1", "Behind a login 1"]
    assert "Links checked 2" in report.text(".figures div")
    report.view.locator("#coverage").get_by_role("link", name="login page").click()
    assert [row[1:] for row in report.rows()] == [["ok ends on a login", "13"]]
    assert {row[0].split()[0] for row in report.rows("login")} == set(members) and len(report.rows("login")) == 13
    assert report.visit("listed?filter=unchecked").column() == ["/members/0"]
    assert {row["verdict"] for row in found.csv("links")} == {"ok"} and found.csv("unverified") == []
