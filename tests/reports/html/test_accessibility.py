"""What axe-core finds in every view of report.html, in both themes."""

from axe_playwright_python.base import AXE_SCRIPT

from tests.support.report_page import ReportPage

ADDRESS_VIEWS = ("#address?url=/about", "#address?url=/offer", "#address?url=/never-seen")
VIEWS_WITHOUT_A_TAB = ("#links?filter=faults", "#changes?only=fixed", "#families")
# Contrast is most of axe's work, so it is measured once for each look that text has, in whichever view has it first.
GRAVE_FAULTS = """async ([views, onlyColours]) => {
    const colourRules = ["color-contrast", "link-in-text-block"];
    const otherRules = { rules: Object.fromEntries(colourRules.map((id) => [id, { enabled: false }])) };
    const looks = new Set(), faults = [];

    // axe gives no verdict on a single character.
    const hasText = (element) => element.matches("input") || [...element.childNodes].some((node) => node.data?.trim()[1]);
    function hasNewLook(element) {
        const { color, fontSize, fontWeight, textDecorationLine, display } = getComputedStyle(element);
        const around = [element.parentElement.tagName, getComputedStyle(element.parentElement).color];
        const look = new Set([[element.tagName, color, fontSize, fontWeight, textDecorationLine, display, around].join()]);
        for (let each = element; each; each = each.parentElement) {
            const { backgroundColor, backgroundImage, opacity } = getComputedStyle(each);
            look.add([backgroundColor, backgroundImage, opacity].join());
        }
        return looks.size < looks.add([...look].join()).size;
    }

    async function check(scope, options) {
        const { violations } = await axe.run(scope, { ...options, resultTypes: ["violations"], selectors: false });
        for (const { id, nodes } of violations.filter((rule) => ["serious", "critical"].includes(rule.impact))) {
            faults.push(...nodes.map((node) => `${location.hash}: ${id}: ${node.html} ${node.failureSummary}`));
        }
    }

    for (const view of views) {
        location.hash = view;
        const closed = document.querySelectorAll(".view:not([hidden]) :is(summary, .opener)");
        [...closed].slice(0, 2).forEach((each) => each.click());
        // The header is the same in every view.
        if (!onlyColours) await check(view === "#overview" ? document : "main", otherRules);
        const texts = [...document.querySelectorAll("body *")].filter((each) => each.checkVisibility() && hasText(each));
        const unmeasured = texts.filter(hasNewLook);
        if (unmeasured.length) await check(unmeasured, { runOnly: colourRules });
    }
    return faults;
}"""


def test_no_view_has_a_serious_or_critical_fault(shop, browser):
    with browser.new_page(color_scheme="light") as page:
        ReportPage(page).load(shop.folder)
        page.evaluate(AXE_SCRIPT)
        tabs = page.locator("#tabs a").evaluate_all("tabs => tabs.map((tab) => tab.hash)")
        assert {"#overview", "#known", "#listed", "#sources", "#facts", "#unchecked"} < set(tabs)
        views = [*tabs, *ADDRESS_VIEWS, *VIEWS_WITHOUT_A_TAB]
        assert page.evaluate(GRAVE_FAULTS, [views, False]) == []
        # The themes differ in nothing but colour.
        page.emulate_media(color_scheme="dark")
        assert page.evaluate(GRAVE_FAULTS, [views, True]) == []
        page.evaluate("document.styleSheets[0].insertRule('td, td * { color: #333 !important }')")
        assert "color-contrast" in page.evaluate(GRAVE_FAULTS, [["#pages"], True])[0], "the check can fail"
