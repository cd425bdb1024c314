"""What the reports say when a run could not see everything, or a fault lies behind a redirect."""

import csv
import io
import re
import sqlite3
from contextlib import closing

import pytest

from sitecrawl.judge.changes import comparison as changes
from sitecrawl.reports.tables import LINKS, plain_cell, write_table
from tests.support.runs import call
from tests.support.server import PAGE, HangUp, anchors, answer, moved

CUT = HangUp(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>")


def changed(found):
    return {found.short(row["target"]): (row["change"], row["verified"]) for row in found.json("changes")}


def test_a_fault_behind_a_redirect_names_where_it_ended(serve, crawl):
    site = serve({"/": anchors("offer", "plain"), "/offer": moved("/spring")})
    found = crawl(site, formats="json,ci,html")
    assert [row["final_url"] for row in found.json("broken")] == [f"{site.url}/spring", None]
    assert [(row["verdict"], row["status"]) for row in found.json("redirects")] == [("broken", 404)]
    for name in ("junit.xml", "summary.md"):
        assert f"edirects to {site.url}/spring" in (found.folder / name).read_text("utf-8")


def test_the_fragment_of_a_redirect_replaces_that_of_the_link(serve, crawl):
    harmless = ["t#here", "t#", "t#top", "t#/route", "t#!route", "t#token=1", "cut#later", "bad#first"]
    routes = {f"/r{number}": moved(f"/{place}") for number, place in enumerate(harmless)}
    home = anchors(*(f"{path}#own" for path in routes), "old")
    pages = {"/": home, "/t": "<p id=here><p id=install>", "/cut": CUT, "/bad": moved("/t#here")}
    site = serve({**pages, **routes, "/old": moved("/t#instal")})
    found = crawl(site, retries=0)
    (row,) = found.json("broken")
    assert (found.short(row["target"]), row["reason"], row["href"]) == ("/old#instal", "missing-fragment", "old")
    assert (row["final_url"], row["suggestion"]) == (f"{site.url}/t", f"{site.url}/t#install")
    assert "redirect" in row["detail"]


def test_the_fragment_of_a_redirect_is_fixed_only_with_proof(serve, crawl):
    routes = {"/": anchors("old"), "/old": moved("/t#a"), "/t": PAGE}
    site = serve(dict(routes))
    crawl(site)
    for now, expected in [
        ({"/t": CUT}, ("still", False)),
        ({"/old": answer(status=401)}, ("still", False)),
        ({}, ("still", True)),
        ({"/t": "<p id=a>"}, ("fixed", True)),
    ]:
        site.routes |= routes | now
        assert changed(crawl(site, retries=0)) == {"/old#a": expected}


def test_changing_addresses_do_not_pile_up_and_are_never_fixed(serve, crawl):
    site = serve({"/more": anchors("beyond"), "/beyond": PAGE})

    def run(version):
        site.routes |= {"/": anchors(f"a?v={version}"), f"/a?v={version}": anchors("gone.png", "more")}
        return crawl(site, linklimit=3).summary

    run(0)
    for version in (1, 2, 3):
        summary = run(version)
        assert (summary["changes"], summary["still_unverified"]) == ({"new": 1, "fixed": 0, "still": 1}, 1)
    assert run(0)["changes"]["new"] == 0


def test_an_unverified_link_is_counted_apart_and_at_last_forgotten(serve, crawl, monkeypatch):
    monkeypatch.setattr(changes, "MOST_UNVERIFIED_RUNS", 2)
    site = serve({"/": anchors("gone")})
    crawl(site)
    site.routes["/gone"] = answer(status=401)
    for _ in range(2):
        found = crawl(site, formats="json,ci,html")
        assert changed(found) == {"/gone": ("still", False)}
    for name in ("summary.md", "report.html"):
        page = re.sub(r"</?a\b[^>]*>", "", (found.folder / name).read_text("utf-8"))
        assert "0 still broken, 1 not verified this time" in page and "went unverified" in page
    assert changed(crawl(site)) == {}


@pytest.mark.parametrize(
    ("routes", "options", "gaps"),
    [
        ({"/a": CUT}, {}, ["cut"]),
        ({"/a": "x" * 5000}, {"maxsize": 2000}, ["cut"]),
        ({"/a": anchors("b")}, {"maxdepth": 1}, ["trap"]),
        ({"/a": answer(status=401)}, {}, ["unverified"]),
        ({"/sitemap.xml": answer("<urlset><url><loc>/a</loc></url><url>", content_type="text/xml")}, {}, ["sitemap"]),
        ({"/a": answer(status=429)}, {}, ["http-429"]),
        ({"/sitemap.xml": answer(status=503)}, {}, ["sitemap"]),
        ({"/sitemap.xml": answer(status=404)}, {}, []),
    ],
)
def test_a_crawl_is_complete_only_without_gaps(serve, crawl, routes, options, gaps):
    found = crawl(serve({"/": anchors("a"), "/a": PAGE, **routes}), retries=0, **options)
    assert (found.summary["complete"], list(found.summary["gaps"])) == (not gaps, gaps)
    assert found.result.exit_status == 0
    assert f'class="result {"blocked" if gaps else "ok"}"' in (found.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "text", ["a;=1+1;b", 'a;"=1', "a; @b", "a\t=1", "a\n=1", "a\r-1", "a\x1b[2J", "a\x9b", "a\x7f"]
)
def test_no_separator_makes_a_formula_and_no_control_character_is_left(text, tmp_path):
    write_table(LINKS, [[("page", text, "a", "ok")]], tmp_path, ["csv"])
    written = (tmp_path / "links.csv").read_bytes().decode()
    assert list(csv.reader(io.StringIO(written)))[1][1] == plain_cell(text)
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]
    assert plain_cell(text).replace("\n", "").isprintable()


def test_links_that_this_machine_could_not_ask_for_get_one_plain_line(serve, crawl):
    site = serve({"/": anchors("a", "b", "c")})
    crawl(site, jobdir="job")
    with closing(sqlite3.connect("job/ledger.sqlite")) as db, db:
        db.execute(
            "UPDATE urls SET status = NULL, reason = 'network',"
            " detail = CASE WHEN url LIKE '%/a' THEN 'no resolver' ELSE 'no route' END WHERE status = 404"
        )
    said = call("--jobdir", "job", "--reports", "out", f"{site.url}/").stderr
    assert said.count("This machine's network could not be used to check 3 URLs: no route.") == 1
    assert "most went unverified" in said
    assert not [words for words in ("none broken", "limit", "interrupt") if words in said]
