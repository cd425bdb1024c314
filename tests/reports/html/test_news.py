"""The first screen says what has changed, and "Fix first" marks what is new."""

import subprocess
from pathlib import Path

import sitecrawl
from tests.reports.html.counts import walk
from tests.support.runs import Reports
from tests.support.server import PAGE, anchors

PHONE = {"width": 360, "height": 640}


def marks(report):
    return report.text(".subject:has(.tag.new):visible :is(.tag.new, .url)")


def test_two_repairs_and_a_new_fault_are_on_the_first_screen_of_a_phone(serve, crawl, show):
    old = [f"/old{n}" for n in range(7)]
    site = serve({"/": anchors("/a", "/b", "/one", "/two", *old), "/a": anchors(*old), "/b": PAGE})
    report = show(crawl(site))
    assert report.text("#news, #new-causes, .tag.new") == [], "a first run has nothing to compare with"

    site.routes |= {"/one": PAGE, "/two": PAGE, "/b": anchors("/zebra")}
    report = show(crawl(site))
    report.page.set_viewport_size(PHONE)
    assert report.text("#news") == ["Since the last run: 1 new, 2 fixed, 14 still broken."]
    box = report.view.locator("#news").bounding_box()
    assert box["y"] + box["height"] < PHONE["height"]
    assert marks(report) == ["new", "/zebra"], "it is the least harmful of eight"
    assert report.follow("1 cause").column() == ["new /zebra"]
    assert [row[:2] for row in report.visit("overview").follow("1 new").rows()] == [["/b", "/zebra"]]
    assert report.visit("overview").follow("2 fixed").column(index=1) == ["/one", "/two"]

    report = show(crawl(site))
    assert report.text("#news") == ["Since the last run: 0 new, 0 fixed, 15 still broken."]
    assert report.text("#news a, #new-causes, .tag.new") == ["15 still broken"]


def test_a_cause_may_be_partly_new_and_a_new_link_known(serve, crawl, show):
    site = serve({"/": anchors("/a", "/gone", "/later"), "/a": PAGE})
    known = [{"target": "/later", "source": "/a", "why": "Soon"}, {"target": "/later", "why": "In May"}]
    crawl(site, known=known)
    site.routes["/a"] = anchors("/gone", "/later")
    report = show(crawl(site, known=known))
    assert report.text("#news") == [
        "Since the last run: 2 new, 0 fixed, 2 still broken. That includes 1 new known fault."
    ]
    assert marks(report) == ["1 of 2 new", "/gone"]
    assert report.follow("1 new known fault").column(index=1) == ["/later known Soon"]
    assert walk(report, most_alike=1).wrong == []


def test_what_the_last_run_did_not_reach_is_not_called_new_and_no_mark_is_hidden_in_silence(serve, crawl, show):
    site = serve({"/": anchors("/a"), "/a": anchors(*(f"/gone{n}" for n in range(11)))})
    crawl(site, linklimit=1)
    report = show(crawl(site))
    assert marks(report)[::2] == ["not checked before"] * 10
    assert report.text("#new-causes") == ["New to this report: 11 causes, of which the most harmful are marked below."]
    assert len(report.follow("11 broken and not checked before").rows()) == 11


def test_with_since_what_the_change_broke_is_new_even_in_a_first_run(show):
    Path("README.md").write_text("[a](older.md)\n")
    for command in (["init", "-q"], ["add", "README.md"], ["commit", "-qm", "Begin"]):
        subprocess.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *command], check=True)
    Path("README.md").write_text("[a](older.md)\n[b](zebra.md)\n")
    sitecrawl.crawl("README.md", reports="out", since="HEAD")
    report = show(Reports("out"))
    assert report.text("#news") == ["Since HEAD: 1 link newly broken; 1 older, only warned of."]
    assert marks(report) == ["new", "/zebra.md"]
    report.view.locator("#news a").first.click()
    assert report.column(index=1) == ["/zebra.md"]
    assert report.visit("overview").follow("1 older").column(index=1) == ["/older.md"]
