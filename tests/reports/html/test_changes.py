"""The tab that compares a run with the last."""

import re
import socket

from tests.support.server import PAGE, anchors, answer


def tone(report):
    return report.view.locator(".outcome").get_attribute("class").removeprefix("outcome ")


def test_one_footer_link_hides_no_other_change(serve, crawl, show):
    pages = {f"/p{n}": anchors("/") for n in range(60)}
    site = serve({"/": anchors(*pages, "/mended", "/still"), **pages})
    crawl(site)
    site.routes |= dict.fromkeys(pages, anchors("/", "/footer")) | {"/mended": anchors("/zebra/1", "/zebra/2")}
    report = show(crawl(site), "changes")
    assert report.title == "62 new, 1 fixed, 1 still broken"
    assert report.rows("new") == [
        ["/footer Shared template", "http-404", "60"],
        ["All 2 linked addresses under /zebra/ are gone Missing folder", "http-404", "2"],
    ]
    assert (report.rows("fixed"), report.column("still")) == ([["/mended", "1"]], ["/still"])
    assert report.text(".trend b") == ["63", "2"]

    report.search("p17").press("/footer").page.reload()
    assert (report.status("new"), report.column("fixed")) == ("1 of 2 causes", ["Nothing matches."])
    ((source, target, first_seen),) = report.rows("new./footer")
    assert (source, target) == ("/p17", "/footer")
    for time in (first_seen, *report.text(".trend li")):
        assert re.match(r"\d+ \w+ \d{4}, \d\d:\d\d [A-Z]{3}", time)


def test_it_is_green_only_when_nothing_is_broken_or_in_doubt(serve, crawl, show):
    site = serve({"/": anchors("/a", "/b", "/c", "/d", "/e"), **dict.fromkeys(("/c", "/d", "/e"), PAGE)})
    report = show(crawl(site), "changes")
    assert "no earlier run" in report.text(".heading p")[0]

    site.routes["/b"] = answer(status=401)
    report = show(crawl(site), "changes")
    assert (report.title, tone(report)) == ("0 new, 0 fixed, 1 still broken, 1 not verified this time", "broken")
    assert (report.column("still"), report.column("unverified")) == (["/a"], ["/b"])
    site.routes["/a"] = PAGE
    assert tone(show(crawl(site), "changes")) == "blocked"
    site.routes["/b"] = PAGE
    assert tone(show(crawl(site), "changes")) == "ok"


def test_links_that_are_not_verified_or_fixed_are_grouped_by_their_earlier_cause(serve, crawl, show):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        folders = {f"/f{n}/p.html": '<a href="contact.html">Contact</a>' for n in range(4)}
        rest = anchors(f"{dead}/a", f"{dead}/b", "/old/a", "/old/b", "/f0/one", "/f0/two")
        site = serve({"/": anchors(*folders, "/rest"), "/rest": rest, **folders})
        whole = show(crawl(site, retries=0), "broken").column(index=-1)
    expected = [
        ["4 addresses that fit the relative link contact.html, such as /f0/contact.html", "4"],
        ["2 addresses under /old/", "2"],
        [f"2 addresses on {dead}", "2"],
        ["/f0/one", "1"],
        ["/f0/two", "1"],
    ]
    report = show(crawl(site, linklimit=1), "changes")
    assert sorted(report.rows("unverified")) == sorted(expected) and report.column("unverified", -1) == whole
    assert report.press("under /old/").column("unverified./old/", 1) == ["/old/a", "/old/b"]
    site.routes |= dict.fromkeys((*folders, "/rest"), PAGE)
    assert sorted(show(crawl(site), "changes").rows("fixed")) == sorted(expected)


def test_what_was_not_checked_before_stands_apart_and_a_repair_keeps_its_cause(serve, crawl, show):
    pages = {f"/p{n}": f'<a href="/login?next=/p{n}">Log in</a>' for n in range(3)}
    site = serve({"/": anchors(*pages, "/old/a", "/old/b", "/gone"), **pages})
    crawl(site, exclude="gone")
    site.routes |= dict.fromkeys([*pages, "/old/a", "/old/b"], PAGE)
    report = show(crawl(site), "changes")
    assert report.title == "0 new, 5 fixed, 0 still broken, 1 broken and not checked before"
    assert report.rows("found") == [["/gone", "http-404", "1"]]
    assert report.rows("fixed") == [
        ["3 addresses that add a query to /login, such as /login?next=/p0", "3"],
        ["2 addresses under /old/", "2"],
    ]
