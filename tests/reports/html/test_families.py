"""Families of addresses, and those that a logged-in crawl held back."""

import shlex

from tests.engine.test_held_back import button
from tests.engine.test_unsafe import LOGIN, asked
from tests.reports.html.counts import walk
from tests.support.runs import SITECRAWL, run
from tests.support.server import PAGE, anchors, moved
from tests.support.systems import needs_unix_programs


def test_a_family_says_how_many_were_read_and_how_many_wait(serve, crawl, show):
    posts = [f"/post/{n}" for n in range(1, 10)]
    found = crawl(serve({"/": anchors(*posts), **dict.fromkeys(posts, PAGE)}), linklimit=4)
    assert found.summary["families"] == [{"family": "/post/*", "read": 3, "skipped": 0, "waiting": 6}]
    report = show(found)
    assert report.text("#unread li") == ["/post/* 3 read, 6 waiting"]
    assert report.follow("/post/*: 6 waiting").column("/post/*") == posts[3:]
    assert report.rows() == [["/post/*", "3", "6", ""]]
    assert walk(report, most_alike=1).wrong == []


@needs_unix_programs
def test_the_option_that_is_shown_releases_its_family_and_no_other(serve, crawl, show):
    families = {
        "/e/*/zu": ["/e/1/zu", "/e/2/zu", "/e/3/zu"],
        "/it's/$(ä)/*": ["/it's/$(%C3%A4)/1", "/it's/$(%C3%A4)/2"],
        "/**?do=history": [f"/wiki/{name}?do=history" for name in "abcde"],
        "/a?action=delete&id=*": ["/a?action=delete&id=7"],
    }
    site = serve({"/": "".join(button(path) for paths in families.values() for path in paths)})
    report = show(crawl(site, header=LOGIN))
    on_overview = report.text("#held-back code")
    assert walk(report, most_alike=1).wrong == []
    rows = report.visit("held").rows()
    assert [option for _, option, _ in rows] == on_overview
    assert {family: int(count) for family, _, count in rows} == {name: len(each) for name, each in families.items()}
    for family, option, _ in rows:
        site.hits.clear()
        run(*SITECRAWL, "--reports", "again", "--formats", "csv", "--header", LOGIN, *shlex.split(option), site.url)
        assert asked(site) == {"/", *families[family]}


def test_a_request_that_may_have_acted_is_named(serve, crawl, show):
    actions = [f"/fertig/{n}" for n in range(1, 4)]
    site = serve({"/": anchors(*actions), **dict.fromkeys(actions, moved("/?ok", 302)), "/?ok": "Done"})
    report = show(crawl(site, header=LOGIN))
    assert "/fertig/1 sent the crawl back" in report.text("#held-back")[0]
    assert report.follow("/fertig/*: 2 addresses").column("/fertig/*") == actions[1:]
    (option,) = report.text(".option")
    crawl(site, header=LOGIN, allow=shlex.split(option)[1])
    assert set(actions) <= asked(site)
