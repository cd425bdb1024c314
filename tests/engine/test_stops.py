"""Whatever stops a crawl, continuing it gives the reports of one that was never stopped."""

import errno
import os
import random
import signal
import sys
import threading
import time
from pathlib import Path

import pytest

from sitecrawl import CrawlError, SiteSpider
from sitecrawl.reports import draft
from sitecrawl.store.ledger import url_table
from tests.support.runs import SCRAPY, SITECRAWL, Reports, arguments, files_under, launch, run
from tests.support.server import PAGE, after, anchors, answer, moved, text
from tests.support.systems import file_size_limit, needs_limits, needs_signals, words_of


def generated(count, seed=1):
    rng, routes = random.Random(seed), {"/s.css": text("a{b:url(bg.png)}", "text/css")}
    for n in range(count):
        # Pages without any link would look like a maintenance page, and the witness would be requested.
        hrefs = [f"/{child}" for child in (2 * n + 1, 2 * n + 2) if child < count] or [f"/{n}"]
        hrefs += [
            rng.choice(["/{}", "/{}#top", "/{}#no", "/r{}", "/gone{}"]).format(rng.randrange(count))
            for _ in range(n % 3)
        ]
        routes[f"/{n}"] = f"<title>{n}</title><link rel=stylesheet href=s.css>" + anchors(*hrefs)
        routes[f"/r{n}"] = moved(f"/{n}")
    return routes


@pytest.mark.parametrize(("stops", "linklimit"), [(7, "infinity"), (3, 150)])
@needs_signals
def test_random_stops(serve, crawl, stops, linklimit):
    rng, site = random.Random(stops), serve(generated(350), latency=0.01)
    whole = crawl(site, "/0", reports="whole", linklimit=linklimit)
    needed = len(site.hits)
    site.hits.clear()
    command = [*SITECRAWL, "--jobdir", "job", "--reports", "out", "--linklimit", linklimit, f"{site.url}/0"]
    for _ in range(stops):
        process = launch(*command)
        if rng.random() < 0.2:
            time.sleep(rng.uniform(0.2, 0.9))  # around boot
        else:
            wanted = len(site.hits) + rng.randrange(1, needed // stops)
            while len(site.hits) < wanted and process.poll() is None:
                time.sleep(0.001)
        for number in rng.choice([[9], [9], [2], [15], [2, 2], [2, 9]]):
            process.send_signal(number)
            time.sleep(rng.uniform(0, 0.05))
        process.communicate()
    assert run(*command).returncode == 1
    assert Reports("out").contents() == whole.contents()
    assert {**Reports("out").summary, "crawled": 0} == {**whole.summary, "crawled": 0}
    assert len(site.hits) <= needed + 24 * stops


KILLED_AT_NTH_RENAME = """
import os, sys
from sitecrawl.cli import main
left, replace = int(sys.argv.pop(1)), os.replace
def dying(*paths):
    global left
    left -= 1
    if not left:
        os.kill(os.getpid(), 9)
    replace(*paths)
os.replace = dying
main()
"""


@pytest.mark.parametrize(
    "nth",
    [1, 2, 3, 4, 5, 6, 9],
    ids=["ledger", "queue", "crawled", "queue again", "crawled again", "first report", "later report"],
)
@needs_signals
def test_a_kill_during_boot_or_while_files_are_written(serve, crawl, nth):
    site = serve(generated(10))
    killed = run(
        sys.executable, "-c", KILLED_AT_NTH_RENAME, nth, "--jobdir", "job", "--reports", "out", f"{site.url}/0"
    )
    assert killed.returncode == -signal.SIGKILL
    found = crawl(site, "/0", jobdir="job")
    working = [target for target in site.targets if target not in found.broken]
    assert len(working) == len(set(working))
    assert found.contents() == crawl(site, "/0", reports="whole").contents()
    assert Path("job/queue.txt").read_text("utf-8") == "" and not Path("out/.draft").exists()


@pytest.mark.parametrize(("way", "number"), [("command", signal.SIGINT), ("scrapy", signal.SIGTERM)])
@needs_signals
def test_a_stop_does_not_wait_for_stalled_requests_and_prints_how_to_continue(serve, way, number):
    released = threading.Event()
    site = serve({"/": anchors("stall"), "/stall": lambda _: released.wait(200) and PAGE})
    if way == "command":
        process = launch(*SITECRAWL, "--timeout", "200", "--reports", "out", site.url)
    else:
        process = launch(*SCRAPY, *arguments(start=site.url, timeout=200, reports="out"))
    while "/stall" not in site.targets:
        site.wait_for(len(site.hits) + 1, process) if not site.hits else time.sleep(0.01)
    process.send_signal(number)
    said = process.communicate(timeout=60)[1]
    released.set()
    found = Reports("out", site.url)
    assert (process.returncode, found.summary["outcome"], found.unverified) == (
        130,
        "interrupted",
        {"/stall": "unchecked interrupted"},
    )
    words = words_of(said.splitlines()[0].removeprefix("Stopped. To continue: "))
    assert run(*([sys.executable, "-m"] if way == "scrapy" else []), *words).returncode == 0
    assert (len(found.pages), site.targets.count("/")) == (2, 1)


def test_a_second_ctrl_c_skips_the_reports_but_not_the_commit(serve, crawl):
    class Impatient(SiteSpider):
        def on_link(self, link):
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)

    site = serve({"/": anchors("a")})
    with pytest.raises(KeyboardInterrupt):
        crawl(site, jobdir="job", spider=Impatient)
    assert list(Path("out").glob("[!.]*")) == []
    assert Path("job/queue.txt").read_text() == f"{site.url}/a\n"


@needs_limits
def test_a_full_disk_during_the_crawl(serve, crawl):
    site = serve(generated(300))
    command = [*SITECRAWL, "--jobdir", "job", "--reports", "out", f"{site.url}/0"]
    full = run(*command, preexec_fn=file_size_limit(300_000))
    assert (
        full.returncode == 2 and "Cannot read or write the job in job" in full.stderr and "Traceback" not in full.stderr
    )
    assert run(*command).returncode == 1 and site.targets.count("/0") == 1
    assert Reports("out").contents() == crawl(site, "/0", reports="whole").contents()


def test_a_full_disk_during_the_reports_leaves_the_earlier_ones(serve, crawl, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    site = serve(generated(10))
    found = crawl(site, "/0", jobdir="job", linklimit=3)
    before = found.contents()
    with monkeypatch.context() as patch:
        patch.setattr(draft, "write_summary", no_room)
        with pytest.raises(CrawlError, match="No space left"):
            crawl(site, "/0", jobdir="job")
    assert (found.contents(), found.summary["outcome"]) == (before, "failed")
    assert len(crawl(site, "/0", jobdir="job").pages) == 10


def test_a_second_process_is_refused_and_a_dead_ones_lock_is_not(serve, crawl):
    site = serve(generated(10))
    first = launch(*SITECRAWL, "--jobdir", "job", "--reports", "out", "--delay", "100", f"{site.url}/0")
    site.wait_for(1, first)
    before = files_under("out")
    for folders in ({"jobdir": "job", "reports": "other"}, {"reports": "out"}):
        with pytest.raises(CrawlError, match="Another sitecrawl process"):
            crawl(site, "/0", **folders)
    assert files_under("out") == before and not Path("other").exists()
    first.kill()
    first.communicate()
    assert len(crawl(site, "/0", jobdir="job").pages) == 10


def test_a_site_that_stays_down_fails_the_run_and_breaks_no_link(serve, crawl):
    site = serve(generated(100))
    whole = crawl(site, "/0", reports="whole")

    class Saboteur(SiteSpider):
        def on_page(self, page):
            if page["url"].endswith("/40"):
                site.stop()

    for _ in range(2):
        with pytest.raises(CrawlError, match="stopped answering"):
            crawl(site, "/0", jobdir="job", spider=Saboteur, retries=0)
    site.start()
    assert crawl(site, "/0", jobdir="job").contents() == whole.contents()


def test_a_run_that_cannot_start_keeps_the_interrupted_crawl_before_it(serve, crawl):
    site = serve(generated(10))
    crawl(site, "/0", linklimit=3)
    with pytest.raises(CrawlError, match="404"):
        crawl(site, "/mistyped")
    assert len(crawl(site, "/0", jobdir="out/.job").pages) == 10 and site.targets.count("/0") == 1


def test_reports_do_not_depend_on_what_the_cache_of_urls_holds(serve, crawl, monkeypatch):
    site = serve(generated(60))
    whole = crawl(site, "/0", reports="whole", maxdepth=4)
    needed = len(site.targets)
    site.hits.clear()
    monkeypatch.setattr(url_table, "_MOST_CACHED", 7)
    assert crawl(site, "/0", maxdepth=4).contents() == whole.contents()
    # The witness is asked if the last two answers are 404s, which depends on their order.
    assert abs(len(site.targets) - needed) <= 1


def test_a_pause_outlasts_a_kill(serve):
    site = serve({"/": anchors("busy"), "/busy": answer(status=429, retry_after=3600)})
    outside = serve({"/slow": after(60, "late")}, host="127.0.0.2")
    site.routes["/"] += anchors(f"{outside.url}/slow")
    command = [*SITECRAWL, "--jobdir", "job", "--external", "check", site.url]
    with launch(*command) as killed:
        said = killed.stderr.readline()
        killed.kill()
    assert "has asked for no requests until" in said
    site.hits.clear()
    outside.routes["/slow"] = "soon"
    assert said in run(*command).stderr and site.hits == []
