"""The command crawls on a loop of its own, and `crawl()` with Scrapy. Both must find the same."""

import os
import shutil
import signal
import sys
from io import FileIO
from pathlib import Path

import pytest

import sitecrawl
from sitecrawl.fetch.folder import tags
from sitecrawl.parse.workers import parser_pool
from tests.fetch.test_folder import build
from tests.support.runs import ROOT, SITECRAWL, Reports, call, launch, run
from tests.support.server import HangUp, after, anchors, answer, moved, text
from tests.support.systems import needs_signals, needs_unix_files

SITE = {
    "index.html": anchors("a.html", "b.html#top-ten", "docs", "gone.html") + "<link rel=stylesheet href=s.css>",
    "a.html": anchors("/", "b.html#lost", "http://[bad", "mailto:a@example.org") + "<img src=no.png>",
    "b.html": "<h1 id=top-ten>B</h1>",
    "docs/index.html": anchors("../a.html", "/old"),
    "orphan.html": anchors("lost.html"),
    "s.css": "p { background: url(bg.png) }",
    "_redirects": "/old /b.html 301",
}


def command(*arguments):
    done = call("--reports", "out", *arguments)
    assert done.returncode in (0, 1), done.stderr
    return Reports("out", "http://localhost")


@pytest.mark.parametrize("limit", ["infinity", "2"])
def test_the_command_and_scrapy_write_the_same_reports(serve, limit):
    outside = serve({"/fine": "fine"})
    build("site", {**SITE, "b.html": SITE["b.html"] + anchors(f"{outside.url}/fine", f"{outside.url}/gone")})
    by_scrapy = Reports(sitecrawl.crawl("site", linklimit=limit).reports)
    assert by_scrapy.broken
    assert command("site", "--linklimit", limit).contents() == by_scrapy.contents()


@pytest.mark.parametrize("options", [{}, {"linklimit": 3}, {"audit": True, "auth": "ann:hunter2"}])
def test_the_command_and_scrapy_ask_a_live_site_alike_and_write_the_same_reports(serve, options):
    outside = serve({"/fine": "<p id=here>"}, host="127.0.0.2")
    links = ["a", "b#lost", "old", "loop", "gone", "error", "drops", "private", "x?", "http://[bad", "app.js"]
    site = serve(
        {
            "/": anchors(*links, f"{outside.url}/fine#here", f"{outside.url}/gone")
            + "<link rel=stylesheet href=s.css>",
            "/robots.txt": text("User-agent: *\nDisallow: /private"),
            "/sitemap.xml": lambda _: text(f"{site.url}/orphan"),
            "/s.css": answer("p { background: url(bg.png) }", content_type="text/css"),
            "/a": answer(anchors("/", "c") + "<img src=no.png>", set_cookie="seen=1"),
            **{path: anchors("a") + f"<title>{path}</title>" for path in ("/b", "/c", "/x?", "/orphan")},
            "/old": moved("/b"),
            "/loop": moved("/loop"),
            "/error": answer(status=500),
            "/drops": HangUp(),
        }
    )

    def requests():
        hits, site.hits[:] = site.hits[:], []
        return {
            (hit.target.partition("-")[0], frozenset(name.lower() for name in hit.headers) - {"cookie"}) for hit in hits
        }

    options = {"retries": 0, "concurrency": 1, "external": "check", **options}
    by_scrapy, asked = Reports(sitecrawl.crawl(site.url, **options).reports), requests()
    assert by_scrapy.broken
    words = [f"--{name}={value}" for name, value in options.items()]
    assert command(site.url, *words).contents() == by_scrapy.contents()
    assert requests() == asked


def test_a_file_is_never_taken_for_a_wall_against_robots():
    build("site", {"index.html": "<script id=anubis_version></script>" + anchors("gone.html")})
    assert list(command("site").broken) == ["/gone.html"]
    assert list(Reports(sitecrawl.crawl("site").reports, "http://localhost").broken) == ["/gone.html"]


def test_scrapy_continues_a_job_that_the_command_began():
    build("site", SITE)
    whole = command("site").contents()
    command("site", "--jobdir", "job", "--linklimit", "2")
    assert Reports(sitecrawl.crawl("site", jobdir="job").reports).contents() == whole


@pytest.mark.parametrize(
    "arguments",
    [
        ["--help"],
        ["--version"],
        [str(ROOT / "demo/site")],
        ["live"],
        ["fix", "out", "--sources", "site"],
        ["search", "out", "B"],
    ],
)
def test_scrapy_is_not_imported(serve, arguments):
    build("site", SITE)
    if arguments == ["live"]:
        arguments = [serve({"/": anchors("gone")}).url]
    if "out" in arguments:
        command("site", "--audit")
    done = run(sys.executable, "-X", "importtime", "-m", "sitecrawl", *arguments)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode in (0, 1) and "sitecrawl.cli" in imported and "scrapy" not in imported


LIBRARIES_NOT_FOR_A_README = """
    aiohappyeyeballs brotli difflib email filelock gzip http.client importlib.metadata protego pypdf rapidfuzz rich
    scrapy spylls statistics tomllib twisted urllib.request uvloop xlsxwriter
"""
OUR_PARTS_NOT_FOR_A_README = """
    core.address_list.reading core.base_address fetch.cookies fetch.http.client frontier.pace.auto_pacer judge.places
    judge.rules.thin_page judge.suggestions.in_reports parse.facts.basics parse.html repair.plan reports.result reports.webhook search
    sources.files sources.history sources.index sources.project
"""


def test_a_sound_readme_loads_only_what_it_uses():
    build(".", {"README.md": "# A\n[a](#a) [b](b.md#b) <https://example.com/>", "b.md": "# B"})
    done = run(sys.executable, "-X", "importtime", "-m", "sitecrawl", "README.md", "--external", "list")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    unwanted = {
        *LIBRARIES_NOT_FOR_A_README.split(),
        *(f"sitecrawl.{name}" for name in OUR_PARTS_NOT_FOR_A_README.split()),
    }
    assert "none broken" in done.stderr and "sitecrawl.judge.stages" in imported and not imported & unwanted


@needs_signals
def test_ctrl_c_saves_the_job_while_an_outside_host_stalls(serve):
    outside = serve({"/slow": after(20, "late")})
    build("site", {**SITE, "b.html": anchors(f"{outside.url}/slow")})
    arguments = [*SITECRAWL, "--reports", "out", "site"]
    with launch(*arguments) as process:
        outside.wait_for(1, process)
        process.send_signal(signal.SIGINT)
        assert "To continue" in process.communicate(timeout=15)[1]
    assert process.returncode == 130
    assert Reports("out").unverified[f"{outside.url}/slow"] == "unchecked interrupted"


class TestSecondCheck:
    @pytest.fixture
    def parsed(self, monkeypatch):
        """The names of the documents that are parsed."""
        names = []
        parse_into = parser_pool.ParserPool.parse_into

        def noting(pool, result, parse_input, body):
            names.append(parse_input.url.removeprefix("http://localhost"))
            return parse_into(pool, result, parse_input, body)

        monkeypatch.setattr(parser_pool.ParserPool, "parse_into", noting)
        return names

    def check(self, *starts, **options):
        return Reports(sitecrawl.crawl(list(starts), reports="out", **options).reports, "http://localhost")

    def test_parses_only_the_changed_file_after_a_fresh_build(self, parsed):
        build("site", SITE)
        self.check("site")
        shutil.rmtree("site")
        build("site", {**SITE, "b.html": "<h1 id=lost>B</h1>"})
        parsed.clear()
        second = self.check("site")
        assert parsed == ["/b.html"]
        assert "/b.html#top-ten" in second.broken and "/b.html#lost" not in second.broken
        reused = second.contents()
        assert self.check("site", fresh=True).contents() == reused

    @pytest.mark.parametrize("builds", [1, 2])
    @needs_unix_files
    def test_does_not_open_an_untouched_file(self, monkeypatch, builds):
        monkeypatch.setattr(tags, "_SETTLED_SECONDS", 0)
        for _ in range(builds):
            build("site", SITE)
            self.check("site")
        build("site", {"b.html": "changed"})
        opened = []

        def noting(path):
            opened.append(path)
            return FileIO(path)

        monkeypatch.setattr("sitecrawl.fetch.folder.responses.FileIO", noting)
        self.check("site")
        assert [Path(path).name for path in opened] == ["b.html"]

    def test_sees_an_edit_that_keeps_the_size_and_the_date(self, monkeypatch):
        monkeypatch.setattr(tags, "_SETTLED_SECONDS", 0)
        build("site", SITE)
        before = os.stat("site/orphan.html")
        self.check("site")
        build("site", {"orphan.html": anchors("last.html")})
        os.utime("site/orphan.html", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert "/last.html" in self.check("site").broken

    def test_reads_the_links_of_a_file_that_was_read_only_for_its_anchors(self):
        build(".", {"a.html": anchors("b.html#b"), "b.html": "<p id=b>" + anchors("gone.html")})
        assert not self.check("a.html").broken
        assert "/gone.html" in self.check("a.html", "b.html").broken

    def test_notices_that_a_linked_file_is_gone(self):
        build("site", SITE)
        self.check("site")
        os.remove("site/a.html")
        assert "/a.html" in self.check("site").broken
