import csv
import io
import json
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawl import CrawlError
from sitecrawl.core.options.formats import FORMATS
from sitecrawl.reports import tables
from tests.support.runs import ROOT, TABLES, call, files_under, run
from tests.support.server import anchors, answer, moved
from tests.support.systems import require

TITLE = '=1+1 <b>"&amp;\\" \x1b[31m'


@pytest.fixture
def site(serve):
    home = f"<title>{TITLE.replace('&', '&amp;')}</title>\n" + anchors(
        "z", "b#no", "b#yes", "c#no", "old", "http://127.0.0.2:9/"
    )
    home += '<a href="./gone#x"> @cmd </a><a href=gone>again</a><a href="\thttp://[">bad</a>'
    return serve({"/": home, "/z": anchors("gone", "/"), "/b": "<p id=yes>", "/c": "<p>c", "/old": moved("/z")})


def test_every_json_file_matches_its_schema_and_its_csv(site, crawl):
    found = crawl(site, external="list")
    for path in found.folder.glob("*.json"):
        schema = json.loads((ROOT / "sitecrawl/schemas" / path.name).read_bytes())
        jsonschema.Draft7Validator.check_schema(schema)
        jsonschema.validate(found.json(path.stem), schema)
    for name in TABLES:
        rows = found.json(name)
        assert [list(row) for row in found.csv(name)] == [list(row) for row in rows] != []
        keys = [list(row.values())[:2] for row in rows]
        assert keys == sorted(keys)


def test_rows(site, crawl):
    found = crawl(site, external="list")
    row = next(row for row in found.json("broken") if row["target"].endswith("/gone"))
    assert [row[key] for key in ("status", "kind", "text", "href", "line", "count")] == [
        404,
        "a",
        "@cmd",
        "./gone#x",
        8,
        2,
    ]
    from_home = {
        found.short(row["target"]): row["verdict"] for row in found.json("links") if row["source"] == f"{site.url}/"
    }
    assert {target: verdict for target, verdict in from_home.items() if target[:2] in ("/b", "/c")} == {
        "/b": "ok",
        "/b#no": "broken",
        "/c#no": "broken",
    }
    assert +Counter(found.summary["counts"]) == Counter(row["verdict"] for row in found.json("links"))


def test_text_from_the_site_stays_text(site, crawl):
    found = crawl(site, external="list")
    assert found.pages["/"]["title"] == TITLE
    cells = [cell for name in TABLES for row in found.csv(name) for cell in row.values()]
    assert "'" + TITLE.replace("\x1b", "%1B") in cells
    assert not any(cell.startswith(("=", "@", "\t")) for cell in cells)
    shown = TITLE.replace("\x1b", "%1B")
    assert shown in [node.text for node in ElementTree.parse(found.folder / "graph.graphml").iter()]
    drawn = subprocess.run([require("dot"), "-Tsvg", found.folder / "graph.dot"], capture_output=True, check=True)
    assert drawn.stdout.count(b'class="node"') == 4


def test_formats(site, crawl):
    found = crawl(site, external="list", formats=["graph"])
    assert {path.name for path in found.folder.glob("[!.]*")} == {
        "graph.dot",
        "graph.graphml",
        "summary.json",
        "history.sqlite",
    }


def test_a_run_imports_only_the_writers_that_it_uses():
    Path("site").mkdir()
    Path("site/index.html").write_text("<title>Home</title>")
    imported = run(sys.executable, "-v", str(ROOT / "crawler.py"), "--formats", "graph", "site").stderr
    writers = [each.writer for each in FORMATS.values() if f"import 'sitecrawl.reports.{each.writer}'" in imported]
    assert writers == ["formats.graphs"]


def test_a_failed_run_keeps_the_reports_but_not_as_its_own_result(site, crawl):
    found = crawl(site, external="list", jobdir="first", formats="csv,ci,html,sarif")
    before, summary, home = files_under("out"), found.summary, site.routes["/"]
    site.routes["/"] = answer(status=410)
    for _ in range(2):
        with pytest.raises(CrawlError) as failure:
            crawl(site, jobdir="second")
    assert found.summary == {**summary, "outcome": "failed", "error": str(failure.value)}
    after = files_under("out")
    changed = {path.name for path, content in before.items() if after.get(path) != content}
    assert changed == {"summary.json", "summary.md", "junit.xml", "results.sarif", "report.html"}
    for name in ("summary.md", "junit.xml", "results.sarif"):
        assert after[Path(f"out/{name}.earlier")] == before[Path("out", name)]
    assert Path("out/summary.md").read_text("utf-8").startswith("## The link check failed")
    assert ElementTree.parse("out/junit.xml").find(".//error").get("message") == str(failure.value)
    assert after[Path("out/report.html")].count(b"The last run failed") == 1
    site.routes["/"] = home
    crawl(site, external="list")
    assert list(Path("out").glob("*.earlier")) == []


@pytest.mark.parametrize(
    "mistake",
    [
        ["./unbuilt"],
        ["a.md", "--strickt"],
        ["a.md", "--cookies", "a.md"],
        ["--reports", "out", "--config", "lost.toml"],
    ],
)
def test_a_refused_command_leaves_ci_no_green_summary(mistake):
    Path("a.md").write_text("[Top](a.md)")
    Path("sitecrawl.toml").write_text('reports = "out"')
    assert call("--formats", "ci", "a.md").returncode == 0
    assert call(*mistake).returncode == 2
    assert Path("out/summary.md").read_text("utf-8").startswith("## The link check failed")


_CELLS = st.text('abcdefghijklm,;"\\ =#\n\té', max_size=2)


@pytest.fixture(scope="module")
def db():
    with closing(sqlite3.connect("")) as db:
        db.executescript("ATTACH '' AS results;" + (ROOT / "sitecrawl/judge/schema.sql").read_text("utf-8"))
        yield db


@given(st.sets(_CELLS, max_size=4))
def test_the_fast_path_for_links_writes_what_the_general_one_does(db, urls):
    db.rollback()  # the last example's rows
    db.executemany("INSERT INTO urls (url, verdict) VALUES (?, 'ok')", zip(urls))
    db.execute("INSERT INTO stored_links (source_id, target_id, kind) SELECT a.id, b.id, 'a' FROM urls a, urls b")
    tables.write_table(tables.LINKS, tables.link_batches(db), Path(), ("csv", "json"))
    rows = db.execute("SELECT * FROM streamed_links").fetchall()
    tables.write_table(tables.LINKS._replace(name="general"), [rows] if rows else [], Path(), ("csv", "json"))
    written = Path("general.csv").read_bytes().decode()
    expected = io.StringIO()
    csv.writer(expected).writerows(map(tables.plain_cell, row) for row in [tables.LINKS.columns, *rows])
    assert written == expected.getvalue()
    assert [Path(f"links.{kind}").read_bytes() for kind in ("csv", "json")] == [
        Path(f"general.{kind}").read_bytes() for kind in ("csv", "json")
    ]
