"""The site map."""

from pathlib import Path

from tests.support.server import anchors


def test_a_dead_end_with_a_broken_link_is_marked_as_both(shop, show):
    tile = show(shop, "map").view.get_by_title("guide/: 5 pages, 4 with broken links, 2 dead ends")
    marks = {path.get_attribute("class"): path.get_attribute("d") for path in tile.locator("path").all()}
    counts = {mark: path.count("M") for mark, path in marks.items()}
    assert counts == {"broken dead-end": 1, "broken": 3, "dead-end": 1, "plain": 0}
    fills = {mark: tile.locator(f'path[class="{mark}"]').evaluate("p => getComputedStyle(p).fill") for mark in marks}
    assert fills["broken dead-end"] == fills["broken"] != fills["dead-end"]
    assert "a" in marks["broken dead-end"] and "a" not in marks["broken"], "only a dead end is drawn with arcs"


def test_a_section_keeps_the_filter_and_survives_reload_and_back(shop, show):
    report = show(shop, "map").press("With broken links")
    report.view.get_by_role("link", name="guide/:").click()
    report.page.reload()
    assert (report.text(".trail a"), report.status()) == (["Whole site", "guide/"], "4 of 5 pages")
    report.page.go_back()
    assert (report.text(".trail a"), report.status()) == (["Whole site"], "9 of 10 pages")


def test_each_step_into_many_small_families_has_a_name_of_its_own(crawl, show):
    names = [f"f{family}-{n}.html" for family in range(45) for n in range(5)] + ["one.html", "two.html"]
    Path("site").mkdir()
    for name in names:
        Path("site", name).write_text(name)
    Path("site/index.html").write_text(anchors(*names))
    report = show(crawl("site", path=""), "map")
    assert {"f20-* to f39-*", "f40-* to f44-*", "Single pages"} < set(report.text(".tile b"))
    for tile in ("f20-* to f39-*:", "f33-*:"):
        report.view.get_by_role("link", name=tile).click()
    assert (report.text(".trail a"), report.status()) == (["Whole site", "f20-* to f39-*", "f33-*"], "5 pages")
    assert report.visit("map?section=Single pages").view.locator(".tile").count() == 1
    assert report.status() == "3 pages"


def test_the_tiles_count_what_the_search_leaves(shop, show):
    report = show(shop, "map").search("guide/5")
    assert report.view.get_by_title("Single pages: 0 of 5 pages").get_by_role("link").count() == 0
    report.view.get_by_role("link", name="1 dead end in guide/").click()
    assert report.column() == ["/guide/5 dead end Lost"]
