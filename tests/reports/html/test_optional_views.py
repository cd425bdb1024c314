"""The views that a report has only if the run has something for them."""

import re
from pathlib import Path

from sitecrawl.judge.rules import rules_of
from tests.reports.html.shop import MARKUP
from tests.support.runs import SITECRAWL, Reports, run
from tests.support.server import PAGE, anchors, moved


def test_a_plain_run_has_none_of_them(serve, crawl, show):
    tabs = show(crawl(serve({"/": PAGE}))).page.locator("#tabs a").evaluate_all("tabs => tabs.map(tab => tab.hash)")
    assert tabs == ["#overview", "#broken", "#changes", "#findings", "#pages", "#map", "#outgoing", "#redirects"]


def test_source_files_have_their_broken_links_by_line(shop, show):
    report = show(shop, "sources").press("src/about.html")
    assert [(row[0].split()[0], row[-1]) for row in report.rows("src/about.html")] == [
        ("/pricing#nowhere", "6"),
        ("/abuot", "10"),
    ]
    assert ["/about About", "line 9, About us src/about.html:10"] in report.follow("/abuot").rows("from")
    assert ["/about About", "line 6 src/about.html:7"] in report.visit("address?url=/old").rows("from")


def test_what_fix_can_mend_is_listed_and_marked(shop, show):
    report = show(shop, "sources")
    assert report.text(".command") == ["sitecrawl fix out"]
    assert [row[:3] for row in report.rows("mendable")] == [
        ["/abuot", "http-404", "/about"],
        ["/old", "redirect", "/pricing"],
    ]
    assert len(report.visit("broken").press("For sitecrawl fix").rows()) == 1


def test_without_sources_it_lists_the_sure_repairs_with_the_closing_lines_command(serve, show):
    site = serve({"/": anchors("/about", "/abuot", "/zzz"), "/about": PAGE})
    said = run(*SITECRAWL, "--reports", "out", site.url)
    command = re.search(r"can be mended in your sources: (.*)", said.stderr)[1]
    report = show(Reports(Path("out")), "sources")
    assert report.text("h2, .command") == ["What sitecrawl fix may mend", command]
    assert report.column("mendable") == ["/abuot"]


def test_known_faults_stand_apart_with_their_reasons(shop, show):
    report = show(shop, "known")
    assert report.column() == [f"/later known {MARKUP}"]
    ((page, _, detail),) = report.rows("findings")
    assert page == "/guide/4" and detail.endswith("known On purpose")
    assert "/later" not in report.visit("broken").view.inner_text()
    assert report.visit("findings?open=cant-get-home").column("cant-get-home") == ["/guide/5"]
    report.visit("address?url=/")
    assert report.column("known") == ["/later"] and "/later" not in report.column("broken")


def test_skipped_actions_and_variants_are_listed_with_their_pages(serve, crawl, show):
    home = anchors("/logout", *(f"/?sort={n}" for n in range(8)))
    report = show(crawl(serve({"/": home}, otherwise=home), maxvariants=2, auth="ann:secret"), "unchecked")
    assert report.press("look like logging out").rows("logout")[0] == ["/logout", "/", "line 1"]
    assert report.press("led to nothing new").column("variant")[-1] == "/?sort=7 ?sort"


def test_the_listed_addresses_have_the_broken_ones_first(shop, show):
    assert show(shop, "listed").rows() == [
        ["/prising Did you mean /pricing (a guess)", "", "http-404", "3"],
        ["/about", "", "ok", "1"],
        ["/old", "/pricing", "ok", "2"],
    ]


def test_a_finding_about_a_template_leads_to_all_its_pages(shop, show):
    report = show(shop, "findings?open=missing-lang").follow("9")
    assert len(report.rows("missing-lang-1")) == 9
    (finding,) = (row for row in report.follow("/guide/4").rows("findings") if row[0].endswith("missing-lang"))
    assert finding[1].endswith("Counted once for all its pages, at /")


def test_an_audit_has_page_facts_and_rules_by_title(shop, show):
    report = show(shop, "facts").search("/pricing")
    (facts,) = (row for row in shop.csv("audit") if row["url"].endswith("/pricing"))
    assert report.rows()[0][:6] == ["/pricing Pricing", "", "Pricing", "yes", facts["words"], "1 kB"]
    assert {"Indexable yes", "name Pricing"} < set(report.follow("/pricing").text(".page-facts div"))
    rule = rules_of(True)["missing-lang"]
    assert report.visit("findings?q=missing-lang").rows()[0][:3] == [
        f"{rule.title} missing-lang",
        rule.severity,
        rule.advice,
    ]


def test_a_finding_whose_detail_is_cut_still_leads_to_its_other_pages(serve, crawl, show):
    old = "/" + "x" * 700
    pages = {f"/p{n}": anchors("/", old) for n in range(12)}
    report = show(crawl(serve({"/": anchors(*pages), old: moved("/p0"), **pages})), "findings?open=permanent-redirect")
    assert report.column("permanent-redirect", 1)[0].endswith("… (here and on 11 more pages)")
    assert len(report.follow("11").rows("permanent-redirect-1")) == 11
