import logging
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from sitecrawl import CrawlError
from sitecrawl.core.errors import OptionError
from sitecrawl.core.records import Truncation
from tests.support import simulation
from tests.support.runs import files_under
from tests.support.server import after, anchors, answer, moved

PASSWORD = "pa55 &:wörd"
FIELDS = "<input type=hidden name=csrf value=7><input name=user><input type=PASSWORD name=word><button name=go value=1>Go</button>"
OTHER_FORMS = "<form action=/find><input name=q></form><form method=post action=/register><input name=mail><input type=password name=new></form>"
FORM = f"<title>Sign in</title>{OTHER_FORMS}<form method=post action=/gate>{FIELDS}</form>"
PAGES = [f"/in/p{number:02}" for number in range(20)]
BROKEN = {f"{page}-gone": "http-404" for page in PAGES}
COOKIE = {"header": "Cookie: id=0"}
WALLS = {
    "redirect": lambda hit: moved(f"/gate?next={hit.target}", 302),
    "outside": lambda hit: moved(f"http://id.invalid/{hit.time}", 302),
    "in place": FORM,
    "401": answer(status=401),
}


class Members:
    """A public start page, and pages of which a session may see `lasts`."""

    def __init__(self, serve, wall=WALLS["redirect"], lasts=10**6, form=FORM):
        self.wall, self.lasts, self.form = wall, lasts, form
        self.left, self.posts = {"id=0": lasts}, []
        routes = {page: self.guarded(f"<title>{page}</title>" + anchors("/", f"{page}-gone")) for page in PAGES}
        self.site = serve({"/": anchors(*PAGES), **routes}, otherwise=self.gate)
        self.login = {"login": f"{self.site.url}/gate", "auth": f"me:{PASSWORD}"}

    def guarded(self, page):
        def route(hit):
            cookie = hit.headers.get("cookie")
            self.left[cookie] = self.left.get(cookie, 0) - 1
            return page if self.left[cookie] >= 0 else self.wall

        return route

    def gate(self, hit):
        if not hit.target.startswith("/gate"):
            return answer(status=404)
        if hit.method == "POST":
            self.posts.append(parse_qs(hit.body.decode()))
            if self.posts[-1] == {"csrf": ["7"], "user": ["me"], "word": [PASSWORD], "go": ["1"]}:
                self.left[f"id={len(self.posts)}"] = self.lasts
                return moved("/", 303, set_cookie=f"id={len(self.posts)}")
        return self.form


def test_the_login_form_is_posted_once_and_the_password_is_written_nowhere(serve, crawl, caplog):
    members = Members(serve)
    with caplog.at_level(logging.DEBUG):
        assert crawl(members.site, verbose=True, **members.login).broken == BROKEN
    assert len(members.posts) == 1
    assert not any("authorization" in hit.headers for hit in members.site.hits)
    assert b"pa55" not in b"".join(files_under(".").values()) + caplog.text.encode()


@pytest.mark.parametrize(
    ("form", "cause", "posts"),
    [
        (FORM.replace("value=7", "value=8"), "did not accept", 1),
        (OTHER_FORMS, "no login form", 0),
        (FORM.replace("/gate", "http://id.invalid/gate"), "another origin", 0),
        (f"<form>{FIELDS}</form>", "needs scripts", 0),
        (lambda hit: "<form><input name=otp></form>" if hit.body else FORM.replace("=7", "=8"), "second factor", 1),
    ],
    ids=range(5),
)
def test_a_login_that_fails_points_to_cookies(serve, crawl, form, cause, posts):
    members = Members(serve, form=form)
    with pytest.raises(CrawlError, match=f"{cause}.*--cookies"):
        crawl(members.site, **members.login)
    assert len(members.posts) == posts


@pytest.mark.parametrize("options", [{}, {"auth": "a:b", "redis": "redis://127.0.0.1:1"}])
def test_login_needs_auth_and_no_cluster(serve, crawl, options):
    site = serve()
    with pytest.raises(OptionError, match="login"):
        crawl(site, login=site.url, **options)


@pytest.mark.parametrize("wall", WALLS)
def test_a_lost_login_is_renewed_and_nothing_is_missed(serve, crawl, wall):
    members = Members(serve, WALLS[wall], lasts=8)
    found = crawl(members.site, external="list", **members.login)
    assert (found.broken, set(found.pages), found.unverified) == (BROKEN, {"/", *PAGES}, {})


def test_a_redirect_that_is_still_on_its_way_to_the_form_is_repeated_after_the_new_login(serve, crawl):
    members = Members(serve, lambda hit: moved(f"/via{hit.target}", 302), lasts=8)
    for number, page in enumerate(PAGES):
        members.site.routes[f"/via{page}"] = after(0.3 * (number % 2), moved(f"/gate?next={page}", 302))
    found = crawl(members.site, external="list", **members.login)
    assert (found.broken, set(found.pages)) == (BROKEN, {"/", *PAGES})


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("lasts", [0, 8])
def test_a_lost_cookie_ends_the_run_and_the_job_continues(serve, crawl, wall, lasts):
    members = Members(serve, WALLS[wall])
    options = {"external": "list", "jobdir": "job", "repeat": True, **COOKIE}
    crawl(members.site, **options)
    history = Path("out/history.sqlite").read_bytes()
    members.left["id=0"] = lasts
    with pytest.raises(CrawlError, match="The login"):
        crawl(members.site, **options)
    assert Path("out/history.sqlite").read_bytes() == history
    members.left["id=0"] = 1000
    found = crawl(members.site, **options)
    assert (found.broken, set(found.pages)) == (BROKEN, {"/", *PAGES})


@pytest.mark.parametrize("wall", ["redirect", "in place"])
def test_a_start_that_leads_to_the_form_fails_a_first_run(serve, crawl, wall):
    members = Members(serve, WALLS[wall], lasts=0)
    with pytest.raises(CrawlError, match="asks for a login"):
        crawl(members.site, PAGES[0], jobdir="job", **COOKIE)
    members.left["id=0"] = 1000
    assert crawl(members.site, PAGES[0], jobdir="job", **COOKIE).broken == BROKEN


def test_pages_of_the_last_run_that_are_now_forbidden_show_an_expired_login(serve, crawl):
    members = Members(serve, answer(status=403))
    crawl(members.site, **COOKIE)
    members.left["id=0"] = 0
    with pytest.raises(CrawlError, match="expired"):
        crawl(members.site, **COOKIE)


@pytest.mark.parametrize("wall", WALLS)
def test_a_page_that_needs_higher_rights_is_no_lost_login_and_fixes_nothing(serve, crawl, wall):
    members = Members(serve, WALLS[wall])
    crawl(members.site, external="list", **COOKIE)
    members.site.routes[PAGES[5]] = WALLS[wall]
    assert {row["change"] for row in crawl(members.site, external="list", **COOKIE).json("changes")} == {"still"}


@pytest.mark.parametrize("wall", WALLS)
def test_a_login_form_fixes_nothing_in_a_crawl_without_a_login(serve, crawl, wall):
    members = Members(serve, WALLS[wall])
    members.left[None] = 1000
    crawl(members.site, external="list")
    members.left[None] = 0
    assert {row["change"] for row in crawl(members.site, external="list").json("changes")} == {"still"}


def test_a_login_box_on_every_page_hides_no_repair(serve, crawl):
    box = f"<form method=post>{FIELDS}</form>"
    home = f"<title>Home</title>{box}" + anchors("a", "login")
    site = serve({"/": home, "/a": f"<title>A</title>{box}" + anchors("gone"), "/login": FORM})
    crawl(site, **COOKIE)
    site.routes["/a"] = f"<title>A</title>{box}"
    assert [row["change"] for row in crawl(site, **COOKIE).json("changes")] == ["fixed"]


def test_a_continued_job_logs_in_again(serve, crawl):
    members = Members(serve)
    crawl(members.site, jobdir="job", linklimit=5, **members.login)
    assert crawl(members.site, jobdir="job", **members.login).broken == BROKEN
    assert len(members.posts) == 2


def test_logging_in_again_ends_if_it_gains_nothing(serve, crawl):
    members = Members(serve)
    members.site.routes[PAGES[-1]] = lambda hit: members.left.clear() or members.wall
    with pytest.raises(CrawlError, match="times in a row"):
        crawl(members.site, concurrency=1, **members.login)
    assert len(members.posts) == 4


def test_a_rendered_page_loads_its_data_with_the_login(serve, crawl, chromium):
    members = Members(serve)
    script = "fetch('/data').then(r => r.text()).then(text => document.body.innerHTML = text)"
    members.site.routes["/"] = f"<body><script>{script}</script>"
    members.site.routes["/data"] = members.guarded(anchors("gone"))
    assert crawl(members.site, render="always", **members.login).broken == {"/gone": "http-404"}


def test_a_public_start_that_no_longer_offers_to_log_out_shows_an_expired_login(serve, crawl):
    for_members = anchors("logout", "private")
    site = serve({"/": for_members, "/private": anchors("gone"), "/login": FORM})
    crawl(site, jobdir="job", **COOKIE)
    site.routes["/"] = anchors("login")
    with pytest.raises(CrawlError, match="expired"):
        crawl(site, jobdir="job", repeat=True, **COOKIE)
    site.routes["/"] = for_members
    assert crawl(site, jobdir="job", **COOKIE).broken == {"/gone": "http-404"}


def test_a_session_that_keeps_ending_among_dead_links_is_renewed_each_time(serve, crawl):
    members = Members(serve, wall=answer(status=403), lasts=16)
    gone = [f"/gone{number}" for number in range(40)]
    members.site.routes["/"] = members.guarded(anchors("logout", *gone))
    members.site.routes |= dict.fromkeys(gone, members.guarded(answer(status=404)))
    assert crawl(members.site, concurrency=2, **members.login).broken == dict.fromkeys(gone, "http-404")


def test_a_page_that_was_cut_before_its_logout_link_is_read_again():
    routes = {path: simulation.page(path, "/logout") for path in PAGES}
    routes["/"] = simulation.page("Home", "/logout", "/in/p00-cut", *PAGES)
    routes["/in/p00-cut"] = simulation.page("Cut", "/logout", "/gone")
    cut = simulation.page("Cut")._replace(truncation=Truncation.TIMEOUT)

    def server(now, path):
        return cut if path == "/in/p00-cut" and now < 3 else routes.get(path, simulation.NOT_FOUND)

    assert simulation.Simulation(server).run(timeout=3, **COOKIE).faults["/gone"] == "broken http-404"


UNNAMED_FORM = f"<form method=post>{FIELDS}</form>"
GATE = f"<title>Puutarha</title>{UNNAMED_FORM}"


@pytest.mark.parametrize(
    ("wall", "form", "links"),
    [
        (WALLS["redirect"], GATE, PAGES),
        (WALLS["redirect"], GATE + "sana " * 200, PAGES[:1]),
        (GATE, GATE, PAGES),
        (WALLS["401"], GATE, PAGES[:1]),
    ],
    ids=["redirect", "one link to a wordy form", "in place", "one 401"],
)
def test_a_cookie_that_had_expired_before_a_first_run_leaves_a_gap_until_it_is_renewed(serve, crawl, wall, form, links):
    members = Members(serve, wall, lasts=0, form=form)
    members.site.routes["/"] = anchors(*links)
    assert "locked-out" in crawl(members.site, jobdir="job", **COOKIE).summary["gaps"]
    members.left["id=0"] = 1000
    found = crawl(members.site, jobdir="job", **COOKIE)
    assert (found.summary["complete"], set(found.broken)) == (True, {f"{link}-gone" for link in links})


def test_a_start_page_that_is_only_a_form_is_no_complete_crawl(serve, crawl):
    assert "locked-out" in crawl(serve({"/": GATE}), **COOKIE).summary["gaps"]


def test_one_closed_area_is_a_gap_if_the_login_opens_nothing_else(serve, crawl):
    site = serve({"/": anchors("club"), "/club": moved("/club/gate", 302), "/club/gate": GATE})
    assert "locked-out" in crawl(site, **COOKIE).summary["gaps"]


CLOSED_AREAS = {"/admin": moved("/gate", 302), "/staff": moved("/gate", 302), "/gate": GATE}


@pytest.mark.parametrize(
    "routes",
    [
        {
            "/": anchors("gate", "word"),
            "/word": "<form><input type=password><input type=password></form>",
            "/gate": GATE,
        },
        {"/": anchors("a", "b") + GATE, "/a": f"<title>A</title>{UNNAMED_FORM}", "/b": moved("/a", 302)},
        {"/": lambda hit: anchors("admin", "staff", *["ulos"] * ("cookie" in hit.headers)), **CLOSED_AREAS},
    ],
    ids=["the form itself, and one to change a password", "a box on every page", "a link that only members get"],
)
def test_a_form_is_no_sign_of_an_expired_login_by_itself(serve, crawl, routes):
    assert crawl(serve(routes), **COOKIE).summary["complete"]


@pytest.mark.parametrize("password", [PASSWORD, "wrong"])
def test_after_a_redirect_to_nowhere_the_forms_page_tells_whether_the_login_worked(serve, crawl, password):
    def gate(hit):
        if hit.method == "GET":
            return moved("/", 302) if hit.headers.get("cookie") == "id=1" else FORM
        is_right = parse_qs(hit.body.decode())["word"] == [PASSWORD]
        return moved("", 302, set_cookie=f"id={is_right:d}")

    site = serve({"/": anchors("gone"), "/gate": gate})
    if password == PASSWORD:
        assert list(crawl(site, login=f"{site.url}/gate", auth=f"me:{password}").broken) == ["/gone"]
    else:
        with pytest.raises(CrawlError, match="did not accept"):
            crawl(site, login=f"{site.url}/gate", auth=f"me:{password}")
