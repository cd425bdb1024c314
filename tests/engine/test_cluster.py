import json
import os
import signal
import threading
import time
from contextlib import closing
from itertools import pairwise
from multiprocessing.pool import ThreadPool
from pathlib import Path

import pytest
import redis

from sitecrawl import CrawlError
from tests.engine.test_stops import generated
from tests.fetch.test_tls_and_proxies import CA, issued
from tests.frontier.test_politeness import wide
from tests.store.test_recrawl import unchanged, versioned
from tests.support.app import SHELL, app_routes
from tests.support.cluster import PASSWORD, Cluster
from tests.support.runs import SCRAPY, SITECRAWL, Reports, files_under, launch, run
from tests.support.server import PAGE, anchors, answer, free_port, text
from tests.support.systems import require


@pytest.fixture
def cluster():
    cluster = Cluster(require("redis-server"))
    yield cluster
    cluster.close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A cluster with two workers, for the tests that stop neither them nor Redis."""
    outside = [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SITECRAWL_")]
    with closing(Cluster(require("redis-server"))) as cluster:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path_factory.mktemp("workers"))
            for name in outside:
                patch.delenv(name)
            cluster.add_workers(2)
        cluster.keep()
        yield cluster


def coordinator(cluster, site, *flags, path="/0"):
    return launch(*SITECRAWL, "--redis", cluster.url, "--reports", "out", "--jobdir", "job", *flags, site.url + path)


@pytest.mark.parametrize("fault", ["worker", "redis", "coordinator", "none"])
def test_reports_equal_a_single_processs(request, serve, crawl, fault):
    needed_workers = {"worker": 3, "redis": 2}.get(fault, 0)
    cluster = request.getfixturevalue("cluster" if needed_workers else "shared")
    other = serve({"/": PAGE}, host="127.0.0.2")
    routes = generated(130) | {"/robots.txt": text("User-agent: *\nDisallow: /gone1")}
    routes["/0"] += anchors(other.url, f"{other.url}/gone", f"http://127.0.0.2:{free_port()}/")
    site = serve(routes, latency=0.03)
    single = crawl(site, "/0", reports="single")
    needed = len(site.hits)
    site.hits.clear()
    workers = cluster.add_workers(needed_workers)
    process = coordinator(cluster, site, "--timeout", "3")
    site.wait_for(50, process)
    if fault == "worker":
        workers[0].kill()
        workers[1].send_signal(signal.SIGINT)
        assert workers[1].wait(20) == 0
    elif fault == "coordinator":
        process.kill()
        process.communicate()
        process = coordinator(cluster, site, "--timeout", "3")
    elif fault == "redis":
        cluster.stop_redis()
        time.sleep(1)
        cluster.start_redis()
    said = process.communicate(timeout=120)[1]
    assert (process.returncode, Reports("out").contents()) == (1, single.contents()), said
    # How often the witness is asked depends on the order in which the 404s arrive.
    assert len(site.hits) <= needed + (3 if fault == "none" else 64)
    assert all(cluster.client.ttl(key) != -1 for key in cluster.client.keys("*"))
    assert cluster.client.keys("*settings") == []


def test_the_pace_holds_after_workers_were_absent(cluster, serve):
    site = serve({**wide(8), "/7": anchors(*range(8, 12))})
    (first,) = cluster.add_workers(1)
    process = coordinator(cluster, site, "--delay", "0.3", path="/")
    site.wait_for(4, process)
    first.send_signal(signal.SIGINT)
    said = next(line for line in process.stderr if "Waiting for a worker" in line)
    assert said.endswith(f"scrapy crawl worker -a redis={cluster.address}\n")
    cluster.add_workers(2)
    assert process.wait(60) == 1
    assert min(later.time - hit.time for hit, later in pairwise(site.hits)) > 0.15


def test_workers_serve_several_coordinators_within_the_concurrency_of_each(shared, serve, crawl):
    sites = [serve(wide(20), latency=0.1) for _ in range(2)]
    with ThreadPool(2) as pool:
        crawls = pool.map_async(
            lambda site: crawl(site, reports=str(site.port), redis=shared.url, concurrency=4), sites
        ).get(120)
    assert [(len(found.pages), site.busiest) for found, site in zip(crawls, sites, strict=True)] == [(21, 4)] * 2


def test_cookies_reach_every_worker_and_a_second_crawl_is_cheap(shared, serve, crawl):
    page = versioned(PAGE, '"1"')
    site = serve({"/": answer(anchors(*range(12)), set_cookie="pass=1")}, latency=0.02)
    site.routes |= {
        f"/{n}": lambda hit: page if hit.headers.get("cookie") == "pass=1" else answer(status=403) for n in range(12)
    }
    for _ in range(2):
        assert len(crawl(site, redis=shared.url).pages) == 13
    assert len(unchanged(site)) == 12


def test_no_secret_passes_through_redis(cluster, serve):
    site = serve({"/": answer(anchors("a", "logout"), set_cookie="session=hunter3"), "/a": anchors("b")})
    commands = []

    def watch(monitor):
        with pytest.raises(redis.RedisError):  # noqa: PT012
            for entry in monitor.listen():
                commands.append(entry["command"])

    # Without a timeout, since Redis is silent for as long as the first worker takes to start.
    monitor = redis.Redis.from_url(cluster.url, retry=None, socket_timeout=None).monitor().__enter__()
    threading.Thread(target=watch, args=(monitor,), daemon=True).start()
    (stranger,) = cluster.add_workers(1, SITECRAWL_ORIGIN="http://127.0.0.2", SITECRAWL_HEADER="X-Key: hunter4")
    process = coordinator(cluster, site, "--verbose", "--header", "X-Key: hunter2", "--linklimit", "2", path="/")
    # The other worker comes later, or it could finish the crawl before this one has looked at it.
    assert "needs a login" in stranger.stderr.readline()
    cluster.add_workers(1, SITECRAWL_ORIGIN=site.url, SITECRAWL_HEADER="X-Key: hunter2")
    said = process.communicate(timeout=60)[1]
    assert "leaves this crawl alone" in said
    assert {hit.headers["x-key"] for hit in site.hits} == {"hunter2"} and site.hits_on("/a")[0].headers[
        "cookie"
    ] == "session=hunter3"
    assert "/logout" not in site.targets and f"--redis {cluster.address} " in said
    pushed = [
        json.loads(command.split(" ", 2)[2])
        for command in commands
        if command.startswith("LPUSH") and "\\" not in command
    ]
    assert pushed and {message["version"] for message in pushed} == {1}
    assert "hunter" not in "".join(commands) + said and b"hunter" not in b"".join(files_under(".").values())


def test_workers_render(cluster, serve, crawl, chromium):
    cluster.add_workers(1)
    site = serve(app_routes(), otherwise=SHELL)
    with pytest.raises(CrawlError, match="CSS selector"):
        crawl(site, redis=cluster.url, render="auto", waitfor="a[")
    found = crawl(site, redis=cluster.url, render="auto", exclude="/late", waitfor="#app a")
    assert (found.broken["/abuot"], "/teas/green" in found.pages) == ("soft-404", True)


def test_tls_to_redis_and_to_the_site(cluster, serve, crawl):
    port, site = free_port(), serve({"/": anchors("gone")}, tls=issued("127.0.0.1"))
    CA.cert_pem.write_to_path("ca.pem")
    cluster.stop_redis()
    cluster.start_redis(
        "--tls-port",
        str(port),
        "--tls-cert-file",
        "server.pem",
        "--tls-key-file",
        "server.pem",
        "--tls-auth-clients",
        "no",
    )
    url = f"rediss://:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={Path('ca.pem').resolve()}"
    cluster.add_workers(1, url)
    assert list(crawl(site, redis=url, cacert="ca.pem").broken) == ["/gone"]


def test_a_redis_that_cannot_be_used(cluster, serve, crawl):
    site, closed = serve(), f"redis://:{PASSWORD}@127.0.0.1:{free_port()}"
    with pytest.raises(CrawlError, match="refuses the password"):
        crawl(site, redis=cluster.url.replace(PASSWORD, "wrong"))
    for command in ([*SITECRAWL, "--redis", closed, site.url], [*SCRAPY[:-1], "worker", "-a", f"redis={closed}"]):
        done = run(*command)
        assert (done.returncode, done.stderr.count("\n"), site.hits) == (2, 1, [])
        assert "Cannot reach Redis" in done.stderr and PASSWORD not in done.stderr


def test_a_coordinator_always_ends(shared, serve, crawl):
    site = serve({"/": PAGE})
    assert [len(crawl(site, redis=shared.url, formats="json").pages) for _ in range(15)] == [1] * 15
