"""Where a line may end on a narrow screen."""

from tests.support.server import PAGE, anchors

OPTIONS_THAT_MAY_WRAP = """main => [...main.querySelectorAll("*:not(code)")]
    .filter((each) => each.checkVisibility() && getComputedStyle(each).whiteSpace !== "nowrap")
    .flatMap((each) => [...each.childNodes].map((node) => node.nodeValue))
    .filter((text) => /--[a-z]/.test(text))"""
LINES = "link => [...link.childNodes].filter((node) => node.nodeValue).map((node) => node.nodeValue)"


def test_options_and_counts_stay_whole_and_an_address_wraps_after_a_folder(serve, crawl, show):
    pages = {f"/guide/part/{number}": PAGE for number in range(4)}
    report = show(crawl(serve({"/": anchors("/gone", *pages), **pages}), linklimit=2))
    main = report.page.locator("main")
    assert "--linklimit" in main.inner_text()
    assert report.text("h1 .unbroken") == ["1 broken link", "1 cause"]
    for view in ("overview", "unchecked", "families"):
        report.visit(view)
        assert main.evaluate(OPTIONS_THAT_MAY_WRAP) == []
    assert report.visit("pages").view.locator("a.url").last.evaluate(LINES)[:2] == ["/guide/", "part/"]
