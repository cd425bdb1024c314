"""What axe-core finds in every view of report.html, in both themes."""

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.support.report_page import ReportPage

ADDRESS_VIEWS = ("#address?url=/about", "#address?url=/offer", "#address?url=/never-seen")
VIEWS_WITHOUT_A_TAB = ("#links?filter=faults", "#changes?only=fixed", "#families")
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
OPEN_FIRST_ROWS = "all => all.slice(0, 2).forEach((each) => each.click())"
GRAVE_FAULTS = """async (options) => {
    // The header is the same in every view.
    const scope = location.hash === "#overview" ? document : "main";
    const { violations } = await axe.run(scope, { ...options, resultTypes: ["violations"], selectors: false });
    return violations
        .filter((rule) => ["serious", "critical"].includes(rule.impact))
        .flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html} ${node.failureSummary}`));
}"""


# The themes differ in nothing but colour, so the other rules run once.
@pytest.mark.parametrize(
    ("theme", "options"), [("light", {}), ("dark", {"runOnly": COLOUR_RULES})], ids=["light", "dark"]
)
def test_no_view_has_a_serious_or_critical_fault(shop, browser, theme, options):
    faults = []
    with browser.new_page(color_scheme=theme) as page:
        report = ReportPage(page).load(shop.folder)
        page.evaluate(AXE_SCRIPT)
        tabs = page.locator("#tabs a").evaluate_all("tabs => tabs.map((tab) => tab.hash)")
        assert {"#overview", "#known", "#listed", "#sources", "#facts", "#unchecked"} < set(tabs)
        for view in (*tabs, *ADDRESS_VIEWS, *VIEWS_WITHOUT_A_TAB):
            report.visit(view).view.locator("summary, .opener").evaluate_all(OPEN_FIRST_ROWS)
            faults += [f"{view}: {fault}" for fault in page.evaluate(GRAVE_FAULTS, options)]
    assert not faults, "\n".join(faults)
