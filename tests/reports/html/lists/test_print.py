"""A printed list has all its rows, or says what it leaves out."""

import re
import unicodedata
from io import BytesIO

from pypdf import PdfReader

from tests.support.server import anchors


def printed(report):
    sheets = PdfReader(BytesIO(report.page.pdf(format="A4"))).pages
    # The font joins "fi" into one character.
    return unicodedata.normalize("NFKC", " ".join(" ".join(sheet.extract_text() for sheet in sheets).split()))


def test_all_rows_are_printed_whichever_page_is_on_screen(serve, crawl, show):
    pages = {f"/p{n:03}": anchors("/", "/gone") for n in range(55)}
    report = show(crawl(serve({"/": anchors(*pages), **pages})))
    for view in ("broken", "broken?open=/gone", "pages?page=2", "map", "address?url=/gone"):
        before = report.visit(view).page.url, report.view.inner_text()
        paper = printed(report)
        assert set(re.findall(r"/p\d{3}", paper)) == set(pages), view
        assert not re.search(r"\d of 2\b|This printout", paper), view
        assert (report.page.url, report.view.inner_text()) == before


def test_a_printout_says_how_many_rows_it_leaves_out(serve, crawl, show):
    outside = [f"http://a.example/n{n:04}" for n in range(2010)]
    report = show(crawl(serve({"/": anchors(*outside)}), external="list"), "outgoing?open=a.example")
    # What is drawn for paper, without the seconds that so many sheets take.
    paper = report.view.evaluate("""view => {
        dispatchEvent(new Event("beforeprint"));
        const text = view.textContent;
        dispatchEvent(new Event("afterprint"));
        return text;
    }""")
    assert "This printout has the first 2,000 of 2,010 addresses. The rest are in outgoing.csv." in paper
    assert len(set(re.findall(r"/n\d{4}", paper))) == 2000


def test_a_printout_names_its_search_and_filter(shop, show):
    report = show(shop, "pages").search("guide").press("Dead ends")
    assert "Only what matches the search “guide” and the" in printed(report)
    assert "“Dead ends” is printed." in printed(report)
    assert "the search “mended”" in printed(report.visit("changes").search("mended"))


def test_a_printout_has_the_rows_inside_all_rows_or_says_which_it_leaves_out(shop, show):
    report = show(shop, "outgoing")
    paper = printed(report)
    assert "a.example/2" in paper and "paper.png" in paper and "leaves out" not in paper
    paper = printed(report.press("a.example"))
    assert "paper.png" not in paper and "leaves out the rows inside 2 closed hosts" in paper
