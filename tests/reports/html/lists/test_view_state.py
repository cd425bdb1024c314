"""What is on screen is in the URL, so it survives reload, Back, sharing and the next crawl."""

from playwright.sync_api import expect

from tests.support.report_page import ReportPage
from tests.support.server import anchors


def on_screen(report):
    boxes = report.view.locator("input").evaluate_all("boxes => boxes.map(box => box.value)")
    marked = report.view.locator("[aria-sort], [aria-pressed=true], [aria-expanded=true]").all_inner_texts()
    return report.view.inner_text(), boxes, marked


def test_search_sort_and_filter_survive_reload_back_and_sharing(shop, show):
    report = show(shop, "pages").search(f"{shop.origin}/GUIDE").press("Depth").press("With broken links")
    assert [row.split()[0] for row in report.column()] == ["/guide/5", "/guide/3", "/guide/2", "/guide/1"]
    assert report.status() == "4 of 10 pages"
    before = on_screen(report)
    report.page.reload()
    assert on_screen(report) == before
    report.follow("/guide/2").page.go_back()
    assert on_screen(report) == before
    shared = report.page.url.partition("#")[2]
    assert on_screen(show(shop, shared)) == before
    assert report.press("Depth").column()[0] == "/guide/1 Guide 1"


def test_open_rows_and_the_lists_inside_them_survive_reload(shop, show):
    report = show(shop, "broken").press("/abuot").press("/gone")
    report.list("/abuot").get_by_role("button", name="Where").click()
    before = on_screen(report)
    report.page.reload()
    assert on_screen(report) == before and report.view.locator(".opened").count() == 2
    report.press("/gone").page.reload()
    assert report.view.locator(".opened").count() == 1


def test_what_is_open_in_the_overview_survives_reload(shop, show):
    report = show(shop)
    report.view.locator("summary").nth(1).click()
    report.page.reload()
    assert report.view.locator("details").evaluate_all("all => all.map(each => each.open)")[:3] == [False, True, False]


def test_back_and_reload_restore_page_scroll_and_focus(serve, crawl, show):
    found = crawl(serve({"/": anchors(*(f"/lost{n:03}" for n in range(120)))}))
    report = show(found, "broken").press("Next").press("/lost090")
    page, link = report.page, report.view.get_by_role("link", name="/lost090")
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    link.click()
    assert scrolled > 500 and page.evaluate("scrollY") == 0
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(link).to_be_focused()
        assert page.evaluate("scrollY") == scrolled
    # A link to an open row finds the page that has it.
    assert report.visit("broken?open=/lost110").text(".pager.above:visible span") == ["3 of 3"]
    expect(report.list("/lost110")).to_be_in_viewport()


def test_paging_by_keyboard_goes_on_at_the_top_of_the_new_page(serve, crawl, show):
    report = show(
        crawl(serve({"/": anchors(*(f"http://h{n:03}.example/" for n in range(120)))}), external="list"), "outgoing"
    )
    focused = report.page.locator(":focus")
    report.view.get_by_role("button", name="Next").last.focus()
    for page in ("2 of 3", "3 of 3", "3 of 3"):
        report.page.keyboard.press("Enter")
        assert (report.text(".pager.above:visible span"), focused.inner_text()) == ([page], "Next")
        expect(focused).to_be_in_viewport()
        expect(report.view.locator("tbody tr").first).to_be_in_viewport()
    report.page.keyboard.press("Tab")
    assert focused.inner_text() == "Host"


def test_a_count_goes_to_its_list(shop, show):
    report = show(shop, "pages")
    report.view.locator("td[data-label=Links] a").first.click()
    expect(report.list("links")).to_be_focused()
    expect(report.view.get_by_role("heading", name="Its links")).to_be_in_viewport()


def test_a_link_names_the_same_page_after_the_next_crawl(serve, crawl, show):
    site = serve({"/": anchors("/b"), "/a": "<title>A</title>", "/b": "<title>B</title>"})
    view = show(crawl(site), "pages").follow("/b").page.url.partition("#")[2]
    site.routes["/"] = anchors("/a", "/b")
    assert show(crawl(site), view).title == "B"


def test_a_state_that_makes_no_sense_shows_the_plain_view(shop, show):
    report = show(shop, "pages?page=99&sort=none&filter=constructor&open=%&list=x")
    assert len(report.rows()) == 10
    assert report.visit("map?section=gone/").status() == "10 pages"
    assert report.visit("url/20").view.get_attribute("id") == "overview"


def test_the_theme_follows_the_system_until_a_choice_that_is_remembered(shop, browser):
    with browser.new_page(color_scheme="dark") as page:
        ReportPage(page).load(shop.folder)
        expect(page.locator("html")).to_have_css("color-scheme", "dark")
        page.get_by_role("button", name="Light theme").click()
        page.reload()
        expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_a_link_opens_the_same_cause_in_the_overview_after_the_next_crawl(serve, crawl, show):
    site = serve({"/": anchors("/b", "/c")})
    report = show(crawl(site))
    report.view.locator(".causes > li", has_text="/c").locator("summary").click()
    view = report.page.url.partition("#")[2]
    site.routes["/"] = anchors("/a", "/b", "/c")
    assert show(crawl(site), view).text(".causes > li:has(details[open]) .subject .url") == ["/c"]
