import json
import sqlite3
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scrapy.exceptions import CloseSpider

from sitecrawl import CrawlError, OptionError, SiteSpider
from sitecrawl.judge.changes.blind_spots import LastView
from sitecrawl.store.job import boot
from tests.support.runs import call
from tests.support.server import PAGE, HangUp, after, anchors, answer, moved, text


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    days = [1]
    monkeypatch.setattr(boot, "now", lambda: f"2030-01-{days[0]:02}T00:00:00Z")
    return days


@pytest.fixture
def site(serve):
    return serve(
        {"/": anchors("section", "t"), "/section": anchors("page"), "/page": anchors("gone", "t#a"), "/t": PAGE}
    )


def changes(found):
    return {found.short(row["target"]): row["change"] for row in found.json("changes")}


class Stopper(SiteSpider):
    def on_page(self, page):
        if page["url"].endswith("/stop"):
            raise CloseSpider


def test_new_still_fixed_and_first_seen(site, crawl, clock):
    assert crawl(site, failon="new").result.exit_status == 1
    clock[0] = 2
    assert crawl(site, failon="new").result.exit_status == 0
    clock[0] = 3
    site.routes |= {"/gone": PAGE, "/t": anchors("lost")}
    found = crawl(site, failon="new")
    assert [(found.short(row["target"]), row["change"], row["first_seen"][8:10]) for row in found.json("changes")] == [
        ("/gone", "fixed", "01"),
        ("/t#a", "still", "01"),
        ("/lost", "new", "03"),
    ]
    assert (found.result.exit_status, found.result.changes) == (1, {"new": 1, "fixed": 1, "still": 1})
    assert "/gone" not in changes(crawl(site))


CUT = HangUp(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>")
ROBOTS = {"/robots.txt": text("User-agent: *\nDisallow: /page")}
FIXED, STILL = ("fixed", "fixed"), ("still", "still")
CASES = {
    "the targets work": ({"/gone": PAGE, "/t": "<p id=a>"}, {}, FIXED),
    "the links are gone": ({"/page": anchors("t")}, {}, FIXED),
    "the page is gone": ({"/page": answer(status=410)}, {}, FIXED),
    "the page has moved": ({"/page": moved("/t")}, {}, FIXED),
    "nothing links to the page": ({"/": anchors("excluded")}, {"exclude": "excluded"}, FIXED),
    "the page fails": ({"/page": answer(status=500)}, {}, STILL),
    "the page is cut": ({"/page": CUT}, {}, STILL),
    "the way to the page fails": ({"/section": answer(status=503)}, {}, STILL),
    "the way to the page is excluded": ({}, {"exclude": "section"}, STILL),
    "the limit comes first": ({"/gone": PAGE}, {"linklimit": 1}, STILL),
    "the page is too deep": ({"/gone": PAGE}, {"maxdepth": 1}, STILL),
    "the page is too large": ({"/page": "<p>" + "word " * 500}, {"maxsize": "1KB"}, STILL),
    "the page has moved beyond the limit": ({"/page": moved("/far"), "/far": PAGE}, {"linklimit": 2}, STILL),
    "robots.txt forbids the page": (ROBOTS, {}, STILL),
    "the targets are blocked": ({"/gone": answer(status=401), "/t": answer(status=401)}, {}, STILL),
    "fragments are not checked": ({"/gone": PAGE}, {"fragments": "off"}, ("fixed", "still")),
}


@pytest.mark.parametrize("case", CASES)
def test_fixed_needs_proof(site, crawl, case):
    routes, options, expected = CASES[case]
    crawl(site)
    site.routes |= routes
    found = changes(crawl(site, retries=0, **options))
    assert (found["/gone"], found["/t#a"]) == expected


def test_failed_and_interrupted_runs_lose_nothing_and_a_resume_is_one_run(site, crawl, clock):
    crawl(site)
    clock[0] = 2
    site.routes["/"] = answer(status=500)
    with pytest.raises(CrawlError):
        crawl(site, retries=0)
    site.routes |= {"/": anchors("lost", "stop"), "/stop": anchors("section")}
    expected = {"/lost": "new", "/gone": "still", "/t#a": "still"}
    for jobdir in (None, "job"):
        assert changes(crawl(site, jobdir=jobdir, spider=Stopper, concurrency=1)) == expected
    clock[0] = 3
    for _ in range(2):
        found = crawl(site, jobdir="job")
        assert changes(found) == expected
    assert [row["first_seen"][8:10] for row in found.json("changes")] == ["02", "01", "01"]


@pytest.mark.parametrize("baseline", ["first", "first/broken.json", "edited.json"])
def test_a_named_baseline(site, crawl, baseline):
    rows = crawl(site, reports="first").json("broken")
    Path("edited.json").write_text(json.dumps(rows, indent=1), "utf-8-sig", newline="\r\n")
    site.routes["/t"] = "<p id=a>" + anchors("lost")
    for _ in range(2):
        assert changes(crawl(site, baseline=baseline)) == {"/gone": "still", "/t#a": "fixed", "/lost": "new"}


@pytest.mark.parametrize(
    ("content", "message"), [(None, "exists"), ("[", "not valid JSON"), ("{}", "not a broken.json")]
)
def test_a_bad_baseline_is_refused_before_any_request(site, crawl, content, message):
    if content:
        Path("b.json").write_text(content)
    with pytest.raises(OptionError, match=message):
        crawl(site, baseline="b.json")
    assert site.hits == []


def test_a_newer_history_is_refused_and_kept(site, crawl):
    crawl(site)
    with closing(sqlite3.connect("out/history.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    before = Path("out/history.sqlite").read_bytes()
    with pytest.raises(CrawlError, match="format version 99"):
        crawl(site)
    assert Path("out/history.sqlite").read_bytes() == before


def test_repeat_begins_a_new_round_unless_the_last_was_interrupted(site, crawl):
    def requests(**options):
        site.hits.clear()
        crawl(site, jobdir="job", repeat=True, **options)
        return site.targets

    site.routes |= {"/t": anchors("stop"), "/stop": anchors("beyond"), "/beyond": after(0.3, PAGE), "/extra": PAGE}
    assert "/" in requests(linklimit=2)
    assert "/" in requests(spider=Stopper)
    assert "/" not in requests()
    Path("job/queue.txt").write_text(f"{site.url}/extra\n")
    assert {"/", "/extra"} <= set(requests())


def test_junit_and_markdown(site, crawl):
    crawl(site)
    site.routes |= {"/gone": PAGE, "/t": '<a href="http://[`|<b>\x01">&lt;x></a>'}
    found = crawl(site, failon="new")
    suite = ElementTree.parse(found.folder / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["skipped"], ["failure"]]
    page = (found.folder / "summary.md").read_text("utf-8")
    assert "1 new, 1 fixed, 1 still" in page and f"| new | `{site.url}/t` | `http://[%60%7C%3Cb%3E%01` |" in page


HIDDEN = {"/gone": "found", "/t#a": "found", "/lost": "new"}
LAST_RUNS = {
    "linklimit": ({}, {"linklimit": 1}, HIDDEN),
    "maxdepth": ({}, {"maxdepth": 1}, HIDDEN),
    "the way was excluded": ({}, {"exclude": "section"}, HIDDEN),
    "the target was excluded": ({}, {"exclude": "gone"}, {"/gone": "found", "/t#a": "still", "/lost": "new"}),
    "robots": (ROBOTS, {}, HIDDEN),
    "the page was cut": ({"/page": CUT}, {}, HIDDEN),
    "the way failed": ({"/section": answer(status=500)}, {}, HIDDEN | {"/section": "fixed"}),
    "a login stood in the way": ({"/section": moved("/login", 302), "/login": PAGE}, {}, HIDDEN),
    "fragments were off": ({}, {"fragments": "off"}, {"/gone": "still", "/t#a": "found", "/lost": "new"}),
    "the page was not there": ({"/section": PAGE}, {"exclude": "other"}, dict.fromkeys(HIDDEN, "new")),
}


def states(found):
    rows = found.json("changes")
    assert all(row["change"] == "still" for row in rows if not row["comparable"])
    return {found.short(row["target"]): row["change"] if row["comparable"] else "found" for row in rows}


@pytest.mark.parametrize("case", LAST_RUNS)
def test_new_needs_a_last_run_that_could_have_seen_it(site, crawl, case):
    routes, options, expected = LAST_RUNS[case]
    usual = dict(site.routes)
    site.routes |= routes
    crawl(site, retries=0, **options)
    site.routes.clear()
    site.routes |= usual | {"/": anchors("section", "t", "lost")}
    assert states(crawl(site)) == expected


def test_a_first_list_finds_old_faults_and_the_terminal_marks_only_new_ones(site, crawl):
    crawl(site)
    site.routes["/t"] = answer(status=404)
    Path("old.txt").write_text(f"{site.url}/long-gone\n{site.url}/t\n")
    found = crawl(site, list="old.txt")
    assert (states(found)["/long-gone"], states(found)["/t"]) == ("found", "new")

    site.routes["/"] = anchors("section", "t", "lost")
    told = call(site.url, "--reports", found.folder, "--list", "old.txt").stderr.splitlines()
    assert [line.split()[-3] for line in told if line.endswith("(new)")] == [f"{site.url}/lost"]


def test_what_nobody_had_checked_fails_the_gate_once_though_it_is_not_new(serve, crawl):
    other = serve({})
    site = serve({"/": anchors(f"{other.url}/gone", "stop"), "/stop": PAGE})
    crawl(site, external="list")
    crawl(site, spider=Stopper)
    found = crawl(site, failon="new", formats="json,ci")
    assert (list(states(found).values()), found.result.exit_status) == (["found"], 1)
    assert found.result.changes == {"new": 0, "fixed": 0, "still": 1}
    assert found.summary["still_not_checked_before"] == 1
    assert "0 still broken, 1 broken and not checked before" in (found.folder / "summary.md").read_text("utf-8")
    found = crawl(site, failon="new")
    assert (list(states(found).values()), found.result.exit_status) == (["still"], 0)


def test_a_fault_stays_the_same_when_its_folder_is_linked_by_the_index_file(serve, crawl):
    site = serve(dict.fromkeys(("/docs/", "/docs/index.html"), anchors("gone")))
    for links in (["/docs/"], ["/docs/", "/docs/index.html"], ["/docs/index.html"]):
        site.routes["/"] = anchors(*links)
        found = crawl(site)
        if links != ["/docs/"]:
            assert found.result.changes == {"new": 0, "fixed": 0, "still": len(links)}


def test_a_page_that_only_the_sitemap_names_is_not_seen_without_it(serve, crawl):
    site = serve({"/": PAGE, "/alone": anchors("gone")})
    site.routes["/sitemap.xml"] = answer(
        f"<urlset><url><loc>{site.url}/alone</loc></url></urlset>", content_type="text/xml"
    )
    runs = [states(crawl(site, sitemap=sitemap)) for sitemap in ("off", None, "off")]
    assert runs == [{}, {"/gone": "found"}, {"/gone": "still"}]


def test_behind_a_blind_spot_only_a_target_that_worked_is_newly_broken(serve, crawl):
    routes = {
        "/": anchors("t", "old"),
        "/t": PAGE,
        "/old": moved("/page"),
        "/a.css": answer("@import 'b.css';", content_type="text/css"),
    }
    site = serve(routes | {"/page": anchors("t", "gone") + "<link rel=stylesheet href=a.css>"})
    crawl(site, exclude="old")
    del site.routes["/t"]
    assert states(crawl(site)) == {"/t": "new", "/gone": "found", "/b.css": "found"}


def test_what_waited_in_a_family_or_was_held_back_was_not_checked_before(serve, crawl):
    posts = {f"/post/{number}": '<img src="/gone.png">' if number == 9 else PAGE for number in range(1, 10)}
    button = '<div><a class="btn" href="/e/1/zu">Zu</a></div>'
    site = serve({"/": anchors(*posts) + button, **posts, "/e/1/zu": anchors("/lost")})
    summary = crawl(site, linklimit=4, header="Cookie: session=1").summary
    assert summary["families"][0]["waiting"] and summary["held_back"]
    found = crawl(site, header="Cookie: session=1", allow="/zu", failon="new")
    assert (states(found), found.result.exit_status) == ({"/gone.png": "found", "/lost": "found"}, 1)


def test_a_chain_of_unseen_pages_is_walked_once(serve, crawl, monkeypatch):
    chain = {f"/{number}": anchors(f"/{number + 1}", "/gone") for number in range(40)}
    site = serve({"/": anchors("/0"), **chain})
    crawl(site, linklimit=1)
    asked, missed = [], LastView._missed
    monkeypatch.setattr(LastView, "_missed", lambda view, *spots: asked.append(spots) or missed(view, *spots))
    assert set(states(crawl(site)).values()) == {"found"}
    assert len(asked) < 5 * len(chain)


def test_a_token_that_has_become_a_secret_leaves_the_remembered_causes_too(serve, crawl):
    token = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    start = f"/?token={token}"
    site = serve({"/": anchors("/page"), start: anchors("/page"), "/page": anchors(f"/gone?token={token}")})
    history = crawl(site).folder / "history.sqlite"
    assert token.encode() in history.read_bytes()
    crawl(site, path=start, linklimit=1)
    assert token.encode() not in history.read_bytes()
