"""The command reads a folder's files in bulk, and `crawl()` one by one with Scrapy. Both must find the same."""

import os
import signal
from pathlib import Path

import psutil
import pytest

import sitecrawl
from sitecrawl.core.clock import REAL_CLOCK
from sitecrawl.core.options import resolve
from sitecrawl.fetch.folder import bulk
from sitecrawl.frontier.driver import Driver
from sitecrawl.parse.workers import job
from tests.fetch.test_folder import build
from tests.support.runs import SITECRAWL, Reports, call, launch, run
from tests.support.server import after, anchors
from tests.support.systems import needs_signals, needs_symlinks


def posts(count):
    """A tree of pages that share a menu. Every seventh has a dead link, and every ninth a dead anchor."""

    def post(n):
        below = [f"{each}.html#text" for each in (2 * n + 1, 2 * n + 2) if each < count]
        faults = [f"gone-{n}.html"] * (n % 7 == 0) + ["0.html#lost"] * (n % 9 == 0)
        return anchors("/", "/about", *below, *faults) + f"<p id=text>Post {n}"

    return {f"posts/{n}.html": post(n) for n in range(count)}


ODD = {
    "index.html": anchors(
        *("posts/0.html", "about", "guide", "guide/index.html", "a%20b.html", "a%2520b.html", "caf%C3%A9.html"),
        *("about.html?x=1", "large.html#end", "linked.html", "out.html", ".hidden/page.html", "plain", "empty.html"),
    )
    + "<link rel=stylesheet href=s.css><img src=dot.png><iframe src=frame.html></iframe>",
    "about.html": anchors("", "#nowhere", "?y=2"),
    "guide/index.html": anchors("", "#nowhere", "../guide/"),
    "a b.html": anchors("spaced-gone.html"),
    "café.html": anchors("accented-gone.html"),
    "large.html": "<p>text" * 30_000 + anchors("large-gone.html") + "<p id=end>",
    ".hidden/page.html": anchors("hidden-gone.html"),
    "plain": "<html>" + anchors("plain-gone.html"),
    "empty.html": "",
    "frame.html": anchors("frame-gone.html"),
    "s.css": "@import 'more.css'; p { background: url(bg.png) }",
    "dot.png": "not quite",
    "orphans/index.html": anchors("orphan-gone.html"),
}


def command(*arguments):
    """In a process of its own, where the first child reads ahead."""
    done = run(*SITECRAWL, "--reports", "out", *arguments)
    assert done.returncode in (0, 1), done.stderr
    return Reports("out", "http://localhost")


@needs_symlinks
@pytest.mark.parametrize("rules", [{}, {"_redirects": "/posts/3.html /about 301!\n/guide /about.html 200"}])
def test_the_reports_are_those_of_scrapy_also_in_a_second_check(rules):
    build("site", ODD | posts(220) | rules)
    build(".", {"outside.html": anchors("never-read.html")})
    os.symlink("about.html", "site/linked.html")
    os.symlink("../outside.html", "site/out.html")
    by_scrapy = Reports(sitecrawl.crawl("site").reports, "http://localhost")
    assert {"/large-gone.html", "/orphans/orphan-gone.html", "/out.html"} <= by_scrapy.broken.keys()
    assert command("site").contents() == by_scrapy.contents()

    build("site", {"posts/200.html": anchors("new-gone.html")})
    assert command("site").contents() == Reports(sitecrawl.crawl("site").reports).contents()


def test_a_file_that_is_given_has_its_links_read_and_one_that_is_only_linked_its_anchors():
    build(".", {"README.md": "[a](other.md#a) [b](other.md#b)", "other.md": "# A\n[gone](gone.md)"})
    assert list(command("README.md").broken) == ["/other.md#b"]


def test_only_what_is_no_file_goes_one_by_one(monkeypatch):
    build("site", {"index.html": anchors("posts/0.html"), "about.html": "", **posts(7)})
    singles, download = [], Driver.download
    monkeypatch.setattr(Driver, "download", lambda driver, spec: singles.append(spec.url) or download(driver, spec))
    call("site", "--sitemap", "off")
    assert singles == ["http://localhost/", "http://localhost/posts/gone-0.html"]


def test_the_progress_line_blames_no_host_for_files_that_are_being_read(monkeypatch):
    build("site", {"index.html": anchors("a.html", "b.html"), "a.html": "", "b.html": ""})
    reasons, record = [], Driver.record

    def noting(driver, task, result):
        reasons.append(driver.frontier.waiting_for(task.started + 1))
        assert task.started > began
        record(driver, task, result)

    monkeypatch.setattr(Driver, "record", noting)
    began = REAL_CLOCK.now()
    assert call("site").returncode == 0
    assert reasons == ["", "", ""]


def test_reading_ahead_begins_at_the_start_and_ends_when_the_crawl_asks():
    build("site", {"about.html": "", "index.html": anchors("gone.html"), **posts(3)})
    bulk.read_ahead(resolve({"start": "site"}), iter([False, True]).__next__)
    (home, result), (second, _) = bulk.hand_over()
    assert (home.url, second.url) == ("http://localhost/", "http://localhost/about.html")
    assert list(result.document.links) == ["http://localhost/gone.html"]
    assert bulk.hand_over() == []


def test_a_file_that_hangs_the_parser_costs_no_other_of_its_batch(monkeypatch):
    monkeypatch.setattr(job, "_LEAST_SECONDS", 0.5)
    monkeypatch.setattr(job, "_SECONDS_PER_MB", 0)
    endless_attributes = "<a " + " ".join(f"a{n}" for n in range(150_000)) + ">"
    build("site", {"index.html": anchors("a.html", "b.html"), "a.html": anchors("gone"), "b.html": endless_attributes})
    call("site", "--reports", "out")
    found = Reports("out", "http://localhost")
    assert (found.pages["/b.html"]["cut"], list(found.broken)) == ("unreadable", ["/gone"])


@needs_signals
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_a_check_that_is_stopped_midway_leaves_no_process_and_is_continued_whole(serve, how):
    outside = serve({"/": after(0.1, "fine")})
    build("site", {"index.html": anchors("posts/0.html"), "about.html": anchors(outside.url), **posts(1500)})
    with launch(*SITECRAWL, "--reports", "out", "--jobdir", "job", "site") as process:
        outside.wait_for(1, process)
        children = psutil.Process(process.pid).children()
        process.send_signal(signal.Signals[how])
        process.communicate()
    psutil.wait_procs(children, timeout=5)
    assert children and not any(child.is_running() and child.status() != "zombie" for child in children)

    continued = command("site", "--jobdir", "job").contents()
    call("site", "--reports", "whole")
    assert continued == Reports("whole").contents()
    assert len(Path("out/pages.csv").read_text("utf-8").splitlines()) == 1503
