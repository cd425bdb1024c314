"""A crawl that reaches the real caps. It is one test, so that no second worker has to repeat the crawl."""

from pathlib import Path

from sitecrawl.reports.html.data import CAPS
from tests.reports.html.counts import walk
from tests.support.runs import SITECRAWL, Reports, run

PAGES = CAPS["facts"].rows + 100


def write_site():
    """Each page has two outside links and the two broken links of a footer, and leads to ten more pages."""
    Path("site").mkdir()
    for n in range(PAGES):
        onward = [f"p{each}.html" for each in range(10 * n + 1, min(10 * n + 11, PAGES))]
        outside = [f"http://h{n % 2100}.example/{n}/{each}" for each in "ab"]
        links = "".join(f'<a href="{href}">x</a>' for href in ["/", *onward, *outside, "gone", "lost"])
        Path("site", f"p{n}.html" if n else "index.html").write_text(links)


def test_the_page_stays_small_says_what_it_left_out_and_its_counts_hold(show):
    write_site()
    # The command reads a folder without Scrapy's engine, in half the time.
    run(*SITECRAWL, "site", "--external", "list", "--audit", "--formats", "html", "--reports", "out")
    found = Reports("out")
    assert (found.folder / "report.html").stat().st_size < 10_000_000

    report = show(found)
    wholes = {"facts": f"{PAGES:,} pages", "outgoing": "2,100 hosts", "broken?open=/gone": f"{PAGES:,} links"}
    for view, whole in wholes.items():
        assert any(f" of {whole}, to stay small" in note for note in report.visit(view).text(".note")), view
    for view, rows in {"broken": "links", "findings": "pages"}.items():
        assert f"The search misses the {rows} that were left out" in report.visit(f"{view}?q=p5099").text(".note")[0]

    # test_counts.py follows the counts of a search under smaller caps.
    walked = walk(report, most_alike=1, with_searches=False)
    assert walked.wrong == []
    assert {"address", "broken"} <= {count["to"].partition("?")[0][1:] for count in walked.cut}
