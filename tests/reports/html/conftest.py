import pytest

from tests.reports.html import shop as the_shop
from tests.support.browser import launched
from tests.support.report_page import ReportPage


@pytest.fixture(scope="package")
def browser(light_chromium):
    """One for all these tests, since starting it takes longer than most of them."""
    with launched(light_chromium) as browser:
        yield browser


@pytest.fixture(scope="package")
def tab(browser):
    with browser.new_page() as page:
        yield ReportPage(page)


@pytest.fixture
def show(tab):
    """Opens a report at a view. Any console message, error, dialog or request besides the file fails the test."""
    tab.trouble.clear()
    size = tab.page.viewport_size
    yield lambda found, view="overview": tab.load(found.folder, view)
    if tab.page.viewport_size != size:
        tab.page.set_viewport_size(size)
    assert tab.trouble == []


@pytest.fixture(scope="session")
def crawled():
    return {}


@pytest.fixture
def shop(crawled, serve, crawl, tmp_path):
    """The reports of the shop's second run, which the tests share and must not change."""
    if not crawled:
        site = serve(the_shop.routes())
        options = {"reports": tmp_path / "out", **the_shop.options(site, tmp_path)}
        site.routes["/guide/4"] += '<img src="/mended.png" alt="">'
        crawl(site, **options)
        site.routes = the_shop.routes()
        crawled["shop"] = crawl(site, **options)
        crawled["shop"].origin = site.url
    return crawled["shop"]
