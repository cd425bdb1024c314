"""Sure repairs stand apart from guesses, each sort with the command that makes it."""

import shlex
from pathlib import Path

import sitecrawl
from tests.support.runs import Reports, call
from tests.support.server import anchors
from tests.support.systems import needs_unix_programs


@needs_unix_programs
def test_each_command_makes_the_edits_that_are_listed_with_it(show):
    Path("site").mkdir()
    Path("site/index.html").write_text(anchors("about.html", "pricing.html", "abuot.html", "prising.html", "zzz.html"))
    for name in ("about", "pricing"):
        Path(f"site/{name}.html").write_text(anchors("index.html"))
    folder = "Ann's $reports"
    sitecrawl.crawl("site", reports=folder, sources="site")
    report = show(Reports(folder))
    sure, guess = report.text("#mendable code")
    assert report.text(".causes :is(.repair, .how)") == [
        "Did you mean /about.html ? (evidence: spelling)",
        f"To see the sure edit: {sure}",
        "Did you mean /pricing.html ? (a guess)",
        f"To see the guess as an edit: {guess}",
    ]
    assert report.text(".causes .guess") == ["Did you mean /pricing.html ? (a guess)"]
    assert report.visit("broken?filter=guesses&open=/prising.html").text(".how code") == [guess]
    assert report.visit("sources").text(".command") == [sure, guess]
    assert report.rows("mendable")[0][:-1] == ["/abuot.html", "http-404", "/about.html", "spelling"]
    assert (report.column("mendable"), report.column("guesses")) == (["/abuot.html"], ["/prising.html"])

    def edited_by(command):
        diff = call(*shlex.split(command)[1:]).stdout
        return [line.split('"')[1] for line in diff.splitlines() if line.startswith("-<")]

    assert edited_by(sure) == ["abuot.html"]
    assert edited_by(guess) == ["abuot.html", "prising.html"]


def test_a_command_says_what_it_is_for_and_what_to_fill_in(serve, crawl, show):
    gone = [f"/old/{name}.html" for name in ("a/glossary", "b/xq", "c/zv", "d/wk", "e/jy")]
    report = show(crawl(serve({"/": anchors("/glossary.html", *gone), "/glossary.html": anchors("/")})))
    hint = ["For PATH, put the folder that the site is built from."]
    assert report.text("#mendable .muted") == hint
    (how,) = report.text(".causes :is(.repair, .how)")
    assert "for single links: sitecrawl fix " in how
    assert report.visit("broken?open=/old/").text(".how") == [how]
    assert report.visit("sources").text(".hint") == hint
