"""The other tests use Chromium. This one shows that the scripts need nothing that only Chromium has."""

import shutil

from tests.support.firefox import firefox_tab
from tests.support.systems import require

# Clicks into the view as a reader would, and tells what is then on screen.
SHOWN = """async (state) => {
    await new Promise((shown) => {
        addEventListener("hashchange", shown);
        location.hash = state;
    });
    const view = document.querySelector(".view:not([hidden])");
    for (const control of ["th button", ".tools button", ".opener"]) view.querySelector(control)?.click();
    const cells = [...view.querySelectorAll("tbody tr")].map((row) => [...row.cells].map((cell) => cell.textContent));
    const states = [...document.querySelectorAll("[aria-current], [aria-sort], [aria-pressed=true], [aria-expanded=true]")];
    return { id: view.id, isDrawn: view.offsetHeight > 0, cells, states: states.map((each) => each.textContent) };
}"""


def test_every_view_has_the_rows_that_it_has_in_chromium(shop, show, tmp_path):
    program = shutil.which("firefox") or require("firefox-esr")
    report = show(shop, "pages")
    tabs = report.page.locator("#tabs a").evaluate_all("tabs => tabs.map((tab) => tab.hash.slice(1))")
    views = [*tabs, "address?url=/about", "address?url=/offer", "broken?q=/guide/2%23top"]
    in_chromium = {view: report.page.evaluate(SHOWN, view) for view in views}
    assert all(shown["cells"] for view, shown in in_chromium.items() if view != "overview")

    with firefox_tab(program, tmp_path / "profile") as firefox:
        firefox.load(shop.folder / "report.html")
        assert {view: firefox.evaluate(SHOWN, view) for view in views} == in_chromium
        (tmp_path / "faulty.html").write_text("<script>throw new Error('on purpose')</script>")
        firefox.load(tmp_path / "faulty.html")
        assert firefox.wait_for_trouble() == ["Error: on purpose"]
