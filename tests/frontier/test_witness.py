"""The site fails as a whole."""

from itertools import pairwise

import pytest

from sitecrawl import CrawlError
from sitecrawl.core.records import Document, FetchResult, NetworkError, Reason, Truncation
from sitecrawl.store.last_run import LastRun
from tests.support.server import anchors, answer, moved, text
from tests.support.simulation import NOT_FOUND, REFUSED, SITE, Simulation, page

PATHS = [f"/p{n:02}" for n in range(60)]
ROUTES = {"/": page("Home", *PATHS), **{path: page(path, "/", f"{path}/leaf") for path in PATHS}}
ROUTES |= {f"{path}/leaf": page(f"Leaf of {path}", "/", "/gone") for path in PATHS}
TRUTH = {"/gone": "broken http-404"}
CLOSED = page("Sorry", "/status", "http://hoster.test/")
NO_NETWORK = FetchResult(network_error=NetworkError(Reason.NETWORK, "no route", connected=False, network_lost=True))
OUTAGES = {
    "500": FetchResult(status=500),
    "503": FetchResult(status=503),
    "403": FetchResult(status=403),
    "401": FetchResult(status=401),
    "404": NOT_FOUND,
    "bot wall": FetchResult(status=403, challenge=True),
    "refused": REFUSED,
    "one page": CLOSED,
    "one redirect": FetchResult(status=302, location=f"{SITE}/closed"),
}


def down_between(begin, end, result, routes=ROUTES):
    return lambda now, path: result if begin <= now < end else routes.get(path, NOT_FOUND)


@pytest.mark.parametrize("kind", OUTAGES)
def test_an_outage_is_waited_out_and_leaves_no_trace(kind):
    run = Simulation(down_between(10, 27, OUTAGES[kind])).run()
    assert (run.errors, run.faults, run.frontier.state.pages) == ([], TRUTH, 121)
    assert len(run.rows) == 122


@pytest.mark.parametrize("kind", OUTAGES)
def test_an_outage_that_lasts_fails_the_run_and_the_job_continues_later(kind):
    run = Simulation(down_between(10, 200, OUTAGES[kind])).run()
    assert SITE in str(run.errors[0]) and not any("broken" in fault for fault in run.faults.values())
    run.clock.advance(200)
    assert (run.run().faults, len(run.rows)) == (TRUTH, 122)


@pytest.mark.parametrize(
    ("kind", "cause"), [("403", "status 403"), ("one page", '"Sorry"'), ("one redirect", "/closed")]
)
def test_the_error_names_the_cause(kind, cause):
    assert cause in str(Simulation(down_between(10, 200, OUTAGES[kind])).run().errors[0])


@pytest.mark.parametrize("end", [2.6, 5])
def test_a_short_outage_with_one_url_waiting(end):
    routes = {"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B")}
    run = Simulation(down_between(1, end, FetchResult(status=503), routes)).run()
    assert (run.faults, run.frontier.state.pages) == ({}, 3)


def test_a_site_that_is_down_gets_only_its_start_page_and_ever_less_often():
    run = Simulation(down_between(10, 28, REFUSED)).run()
    first, *others = [(time, path) for time, path in run.requests if 10 <= time < 28]
    gaps = [round(later[0] - earlier[0], 6) for earlier, later in pairwise(others)]
    assert first[1] != "/" and {path for _, path in others} == {"/"} and gaps == sorted(gaps)


def test_a_lost_network_is_waited_for_longer_than_a_site():
    assert Simulation(down_between(10, 55, NO_NETWORK)).run().faults == TRUTH


def test_a_healthy_site_is_not_asked_for_its_start_page_again():
    assert Simulation(down_between(0, 0, None)).run().times_of("/") == [0.5]


def test_many_real_faults_cost_few_requests_and_stay_faults():
    routes = {"/": page("Home", *PATHS), **dict.fromkeys(PATHS, FetchResult(status=403))}
    run = Simulation(down_between(0, 0, None, routes)).run()
    assert run.faults == dict.fromkeys(PATHS, "broken http-403") and len(run.times_of("/")) <= len(PATHS) / 2
    assert sum(len(run.times_of(path)) for path in PATHS) <= len(PATHS) + 35
    before = len(run.requests)
    assert len(run.run().requests) == before


def test_a_start_page_that_fails_alone_is_no_outage():
    def server(now, path):
        return FetchResult(status=500) if now > 5 and path in ("/", "/p30") else ROUTES.get(path, NOT_FOUND)

    run = Simulation(server).run()
    assert (run.errors, run.faults) == ([], {**TRUTH, "/p30": "broken http-500"})


def test_a_url_that_brings_the_site_down_is_given_up():
    crashed = [-10]

    def server(now, path):
        crashed[0] = now if path == "/p30" else crashed[0]
        return FetchResult(status=403) if now < crashed[0] + 4 else ROUTES.get(path, NOT_FOUND)

    assert Simulation(server).run().faults == {**TRUTH, "/p30": "broken http-403"}


def test_one_page_that_held_a_known_fault_and_is_now_bare_is_doubted():
    routes = {"/": page("Home", "/a"), "/a": page("A", "/gone")}
    last_run = LastRun(2, urls=frozenset({f"{SITE}/a"}))
    assert Simulation(down_between(1, 5, page("Hello"), routes), last_run=last_run).run().faults == TRUTH


VARYING = {
    "untitled": lambda now, path: page("")._replace(document=Document(digest=str(now))),
    "title with the address": lambda now, path: page(f"Under maintenance - {path}", "/"),
    "login": lambda now, path: (
        page("Sign in", "/") if "login" in path else FetchResult(status=302, location=f"{SITE}/login?next={path}")
    ),
}


@pytest.mark.parametrize("kind", VARYING)
def test_an_outage_whose_answers_vary(kind):
    run = Simulation(
        lambda now, path: VARYING[kind](now, path) if 10 <= now < 27 else ROUTES.get(path, NOT_FOUND)
    ).run()
    assert (run.errors, run.faults, run.frontier.state.pages) == ([], TRUTH, 121)


def test_a_page_that_only_links_home_is_doubted_where_faults_are_known():
    last_run = LastRun(121, urls=frozenset(SITE + path for path in ROUTES if "leaf" in path))
    run = Simulation(down_between(40, 200, page("", "/")), last_run=last_run).run()
    assert "same page for every address." in str(run.errors[0])


def test_a_blip_does_not_blind_the_witness():
    def server(now, path):
        return CLOSED if 10 <= now < 10.6 or now > 20 else ROUTES.get(path, NOT_FOUND)

    assert "same page" in str(Simulation(server).run().errors[0])


@pytest.mark.parametrize(("start", "cause"), [(ROUTES["/"], "status 403"), (FetchResult(status=429), "status 429")])
def test_a_start_page_that_is_cached_or_throttled_does_not_vouch_for_a_closed_site(start, cause):
    def server(now, path):
        return ROUTES.get(path, NOT_FOUND) if now < 10 else start if path == "/" else FetchResult(status=403)

    run = Simulation(server).run()
    assert cause in str(run.errors[0]) and not any("broken" in fault for fault in run.faults.values())


@pytest.mark.parametrize(
    ("result", "seconds", "pages_before"), [(FetchResult(status=500), 5, 0), (REFUSED, 15, 121), (NO_NETWORK, 3, 0)]
)
def test_an_outage_at_the_very_beginning_is_waited_out(result, seconds, pages_before):
    run = Simulation(down_between(0, seconds, result), last_run=LastRun(pages_before)).run()
    assert (run.errors, run.faults) == ([], TRUTH)


def test_a_sitemap_is_read_again_after_an_outage(serve, crawl):
    site = serve({"/alone": anchors("gone")})
    site.routes["/sitemap.xml"] = lambda hit: text(f"{site.url}/alone") if hit.earlier else answer(status=403)
    site.routes["/"] = lambda hit: answer(status=403) if hit.earlier == 1 else "<title>Home</title>"
    assert list(crawl(site).broken) == ["/gone"]


@pytest.mark.parametrize("way", ["in place", "by redirect"])
@pytest.mark.parametrize("options", [{}, {"jobdir": "job", "repeat": True}, {"soft404": "off"}])
def test_a_site_that_is_one_page_from_the_beginning_fixes_nothing(serve, crawl, way, options):
    routes = {"/": anchors("a"), "/a": anchors("/", "gone")}
    site = serve(routes)
    crawl(site, **options)

    def closed(hit):
        return f"<title>Un momento</title><p>Request {len(site.hits)}" + anchors("/")

    site.routes, site.otherwise = {"/closed": closed}, closed if way == "in place" else moved("/closed", 302)
    with pytest.raises(CrawlError, match=r'shows the same page \("Un momento"\), where the last run found 2 pages'):
        crawl(site, **options)
    site.routes, site.otherwise = routes, answer(status=404)
    found = crawl(site, **options)
    assert (found.summary["changes"]["still"], found.summary["changes"]["new"], list(found.pages)) == (
        1,
        0,
        ["/", "/a"],
    )


def test_a_maintenance_page_is_no_clean_first_run(serve, crawl):
    with pytest.raises(CrawlError, match="maintenance"):
        crawl(serve(otherwise="<title>Down for maintenance</title>"))


def test_a_site_that_has_shrunk_to_one_page_is_believed(serve, crawl):
    site = serve({"/": anchors("a"), "/a": anchors("gone")})
    crawl(site)
    site.routes = {"/": "<title>Under maintenance</title>"}
    assert crawl(site).summary["changes"]["fixed"] == 1


@pytest.mark.parametrize("fault", ["always cut", "answers only once"])
def test_a_witness_with_a_fault_of_its_own_is_no_outage(fault):
    gone = [f"/gone{n}" for n in range(20)]
    odd, asked = page("Odd", *gone), []

    def site(_, path):
        if path != "/odd":
            return page("Home", "/odd") if path == "/" else NOT_FOUND
        asked.append(path)
        if fault == "always cut":
            return odd._replace(truncation=Truncation.CONNECTION)
        return odd if len(asked) == 1 else REFUSED

    run = Simulation(site).run()
    assert (run.errors, {run.faults[path] for path in gone}) == ([], {"broken http-404"})
