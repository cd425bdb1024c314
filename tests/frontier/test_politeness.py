import json
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from sitecrawl import CrawlError, SiteSpider
from sitecrawl.fetch.http import connections
from tests.support.runs import call
from tests.support.server import PAGE, HangUp, after, anchors, answer, free_port, in_turn, moved, text


def wide(count):
    return {"/": anchors(*range(count)), **{f"/{n}": PAGE for n in range(count)}}


def links_to(url, count):
    return anchors(*(f"{url}/{n}" for n in range(count)))


def test_the_delay_holds_for_every_request(serve, crawl):
    site = serve({**wide(3), "/0": moved("/9"), "/1": in_turn(answer(status=500), PAGE)})
    crawl(site, delay=0.25)
    # The server notes a request a moment after it is sent, so single gaps vary.
    assert site.hits[-1].time - site.hits[0].time > 0.25 * (len(site.hits) - 1) - 0.15
    assert min(later.time - hit.time for hit, later in pairwise(site.hits)) > 0.1


def test_concurrency_is_used_and_bounded(serve, crawl):
    site = serve(wide(20), latency=0.15)
    crawl(site, concurrency=3)
    assert site.busiest == 3
    assert "sitecrawl/" in site.hits[0].headers["user-agent"]


def test_stalled_hosts_hold_up_no_other(serve, crawl):
    released = threading.Event()
    stalled = [serve(host="127.0.0.2", otherwise=lambda _: released.wait(20) and PAGE) for _ in range(8)]
    healthy = serve(host="127.0.0.3", otherwise=lambda _: (len(healthy.hits) >= 40 and released.set()) or PAGE)
    site = serve({"/": "".join(links_to(server.url, 10) for server in stalled) + links_to(healthy.url, 40)})
    assert crawl(site, timeout=15, retries=0).broken == {}


@pytest.mark.parametrize(
    ("status", "form"),
    [(429, lambda: 1), (503, lambda: formatdate(time.time() + 2, usegmt=True))],
    ids=["seconds", "date"],
)
def test_retry_after_pauses_that_host_alone(serve, crawl, status, form):
    busy = serve(
        {"/0": lambda hit: PAGE if hit.earlier else answer(status=status, retry_after=form())},
        host="127.0.0.2",
        otherwise=PAGE,
    )
    site = serve({"/": anchors(f"{busy.url}/0", "a"), "/a": after(0.3, anchors(f"{busy.url}/1", "b")), "/b": PAGE})
    assert crawl(site).summary["counts"]["ok"] == 4
    assert busy.hits[1].time - busy.hits[0].time >= 0.95
    assert site.hits_on("/b")[0].time < busy.hits[1].time


@pytest.mark.parametrize(("failon", "status"), [("broken", 1), ("new", 1), ("never", 0)])
def test_a_crawl_that_its_site_has_paused_fails_the_gate_and_tells_the_webhook(serve, failon, status):
    site, hook = serve({**wide(3), "/1": answer(status=503, retry_after=3600)}), serve({"/": PAGE})
    assert call(site.url, "--concurrency", "1", "--failon", failon, "--webhook", f"{hook.url}/").returncode == status
    (told,) = (json.loads(hit.body) for hit in hook.hits)
    assert told["outcome"] == "interrupted" and "has asked for no requests until" in told["text"]


def test_a_retry_after_past_the_cap_keeps_this_run_and_the_next_ones_away(serve, crawl):
    site = serve({**wide(3), "/1": answer(status=503, retry_after=86_400)})
    found = crawl(site, concurrency=1)
    assert found.unverified == {"/1": "unchecked interrupted", "/2": "unchecked interrupted"}
    assert not found.broken and not found.summary["complete"]
    site.hits.clear()
    assert crawl(site, jobdir="out/.job", repeat=True).unverified == found.unverified
    for _ in range(2):
        done = call(site.url, "--reports", "out")
        assert done.returncode == 2 and "has asked for no requests until 20" in done.stderr
    assert site.hits == []


def test_a_rate_limit_is_adapted_to(serve, crawl):
    served = []

    def limited(hit):
        if sum(hit.time - then < 1 for then in served) >= 8:
            return answer(status=429)
        served.append(hit.time)
        return PAGE

    found = crawl(serve({"/": anchors(*range(20)), "/robots.txt": text("")}, otherwise=limited))
    assert (len(found.pages), found.unverified) == (21, {})


def test_a_host_that_takes_no_connection_costs_a_few_tries(serve, crawl, monkeypatch):
    port, tries, connect = free_port(), [], connections.start_connection
    monkeypatch.setattr(
        connections, "start_connection", lambda found, **k: tries.append(found[0][4][1]) or connect(found, **k)
    )
    found = crawl(serve({"/": links_to(f"http://127.0.0.2:{port}", 300)}))
    assert found.summary["reasons"] == {"broken": {"connection": 300}}
    assert 3 <= tries.count(port) <= 17


@pytest.mark.parametrize("way", ["refuses", "answers 502"])
def test_a_site_that_goes_down_and_comes_back_has_no_broken_links(serve, crawl, way):
    site = serve(wide(60))
    routes = site.routes

    def come_back():
        site.routes = routes
        if way == "refuses":
            site.start()

    class Saboteur(SiteSpider):
        def on_page(self, page):
            if page["url"].endswith("/12") and not hasattr(self, "done"):
                self.done = site.routes, site.otherwise = {}, answer(status=502)
                if way == "refuses":
                    site.routes = routes
                    site.stop()
                threading.Timer(2.5, come_back).start()

    found = crawl(site, spider=Saboteur)
    assert (found.broken, len(found.pages)) == ({}, 61)


def test_outside_links_that_failed_while_the_network_was_down_are_asked_again(serve, crawl):
    other = serve(host="127.0.0.2", otherwise=PAGE)
    site = serve({"/": anchors("a"), "/a": anchors("b") + links_to(other.url, 30), "/b": PAGE})

    class Saboteur(SiteSpider):
        def on_link(self, link):
            if link["href"] == "b":
                for server in (site, other):
                    server.stop()
                    threading.Timer(3, server.start).start()

    assert crawl(site, spider=Saboteur).broken == {}


def test_many_failing_urls_on_a_site_that_is_up_are_broken(serve, crawl):
    site = serve({"/": anchors(*range(30), "z"), "/z": PAGE, "/robots.txt": text("")}, otherwise=answer(status=502))
    assert crawl(site, retries=1).summary["reasons"] == {"broken": {"http-502": 30}}


def test_a_site_that_stays_behind_a_failing_gateway_fails_the_run(serve, crawl):
    site = serve(
        {"/": in_turn(anchors(*range(30)), answer(status=502)), "/robots.txt": text("")}, otherwise=answer(status=502)
    )
    with pytest.raises(CrawlError, match=r"stopped answering properly \(status 502\)"):
        crawl(site, retries=0)


ROBOTS = {
    "plain": (text("User-agent: *\nDisallow: /no"), ["/no"]),
    "as saved on Windows": (text("\ufeffUSER-AGENT : *\r\n\r\ndisallow:/no \r\n"), ["/no"]),
    "our group wins": (text("User-agent: *\nDisallow: /\n\nUser-agent: SiteCrawl/2\nDisallow: /*o$"), ["/no"]),
    "others' groups": (text("User-agent: site\nUser-agent: Mozilla\nUser-agent: us\nDisallow: /"), []),
    "longest match": (text("User-agent: *\nDisallow: /\nAllow: /$\nAllow: /yes"), ["/no"]),
    "redirected": (moved("/elsewhere.txt"), ["/no"]),
    "500 KB long": (text("User-agent: *\n" + "#\n" * 250_000 + "Disallow: /no\n" + "#\n" * 99_000), ["/no"]),
    "forbidden": (answer(status=403), []),
    "a loop": (moved("/robots.txt"), []),
}


@pytest.mark.parametrize("name", ROBOTS)
def test_robots_txt(serve, crawl, name):
    route, forbidden = ROBOTS[name]
    other = serve({"/robots.txt": text("User-agent: *\nDisallow: /"), "/": PAGE}, host="127.0.0.2")
    site = serve({"/": anchors("yes", "no", other.url), "/robots.txt": route, "/elsewhere.txt": ROBOTS["plain"][0]})
    assert crawl(site).unverified == dict.fromkeys(forbidden, "skipped robots")
    assert ("/no" in site.targets, [hit.target for hit in other.hits]) == (not forbidden, ["/"])


@pytest.mark.parametrize(
    "route", [text("User-agent: *\nDisallow: /"), answer(status=503), HangUp()], ids=["rule", "503", "drop"]
)
def test_a_start_that_robots_txt_forbids(serve, crawl, route):
    site = serve({"/": PAGE, "/robots.txt": route})
    with pytest.raises(CrawlError, match=r"forbidden by robots\.txt.*--robots ignore"):
        crawl(site, retries=0, jobdir="job")
    assert site.targets == []
    assert len(crawl(site, robots="ignore", retries=0, jobdir="job").pages) == 1


def test_crawl_delay_raises_the_default_only(serve, crawl):
    site = serve({**wide(2), "/robots.txt": text("User-agent: *\nCrawl-delay: 0.3")})
    crawl(site)
    assert site.hits_on("/1")[0].time - site.hits[0].time > 0.7
    site.routes["/robots.txt"] = text("User-agent: *\nCrawl-delay: 3600")
    assert len(crawl(site, delay=0).pages) == 3


def test_allowing_an_index_does_not_allow_its_folder(serve, crawl):
    rules = text("User-agent: *\nDisallow: /p/\nAllow: /p/index.html")
    assert crawl(serve({"/": anchors("p/", "p/index.html"), "/robots.txt": rules})).unverified == {
        "/p/": "skipped robots"
    }
