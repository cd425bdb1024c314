"""SQLite's authorizer holds the stages to what they declare. It misses only a table that is joined by USING alone."""

import json
import sqlite3
from collections import Counter, defaultdict
from fnmatch import fnmatch
from pathlib import Path

import pytest

import sitecrawl
from sitecrawl.judge import Judgement
from sitecrawl.judge.stages import STAGES
from tests.support.repository import commit

WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE, sqlite3.SQLITE_CREATE_TEMP_TABLE)


def tables_of(db):
    """Return the name by which a stage declares each table, under SQLite's names for its database and itself."""
    return {
        (schema, name): name if schema == "temp" else f"{schema}.{name}"
        for schema in ("main", "temp", "results")
        for (name,) in db.execute(f"SELECT name FROM {schema}.sqlite_master WHERE type = 'table'")
        if not name.startswith("sqlite_")
    }


@pytest.fixture
def touched(monkeypatch):
    """What each stage reads and writes of the tables that outlast it."""
    reads, writes, run_stage = defaultdict(set), defaultdict(set), Judgement.run_stage

    def watch(judgement, stage):
        calls = []

        def note(action, table, _column, schema, _view):
            calls.append((action, schema, table))
            return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ALTER_TABLE else sqlite3.SQLITE_OK

        judgement.db.set_authorizer(note)
        run_stage(judgement, stage)
        judgement.db.set_authorizer(None)
        tables = tables_of(judgement.db)
        for action, schema, table in calls:
            # A read of no column, as by count(*), names a database only if the statement does.
            if name := tables.get((schema or "temp", table)):
                if action in WRITES:
                    writes[stage].add(name)
                elif action == sqlite3.SQLITE_READ and not name.startswith("main."):
                    reads[stage].add(name)

    monkeypatch.setattr(Judgement, "run_stage", watch)
    return reads, writes


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def page(*links):
    return "<title>A page</title>" + "".join(f'<a href="{link}">{link}</a>' for link in links)


def test_each_stage_touches_the_tables_that_it_declares(touched):
    write(
        {
            "site/index.html": page(
                "a.html", "a.html#none", "old/1", "old/2", "lost/1", "lost/2", "/a.html", "gone.html"
            ),
            "site/a.html": page("./", "abuot.html", "about.html"),
            "site/about.html": page("./", "https://example.org/", "mailto:nobody", "was/x"),
            "site/gone.html": page("dead"),
            "site/_redirects": "/moved https://example.org/\n/docs/was/* /docs/is/:splat\n/was/* /is/:splat",
            "docs/a.md": "[About](abuot.html)",
            "list.txt": "https://site.example/docs/listed",
        }
    )
    write({f"site/{name}.html": page("terms") for name in ("one", "two", "three")})
    options = {"base": "https://site.example/docs/", "sources": "docs", "list": "list.txt", "external": "list"}
    sitecrawl.crawl("site", reports="out", formats="json", audit=True, **options)
    Path("site/gone.html").unlink()
    write({"list.txt": "https://site.example/docs/"})
    write({"site/index.html": page("a.html", "lost/1", "lost/2", "new.html"), "site/new.html": page("dead")})
    write({"site/abuot.html": "", "site/more.html": page("terms")})
    sitecrawl.crawl("site", reports="out", formats="json", audit=True, **options)
    home = options["base"]
    Path("old.json").write_text(json.dumps([{"source": home, "target": home + path} for path in ("lost/1", "x/y")]))
    sitecrawl.crawl("site", reports="out", formats="json", baseline="old.json", **options)
    commit({})
    sitecrawl.crawl("site", reports="out", formats="json", since="HEAD", **options)

    reads, writes = touched
    untrue = []
    for stage in STAGES:
        read, declared = reads[stage] - writes[stage], stage.reads.split()
        wrong = writes[stage] ^ set(stage.writes.split())
        wrong |= {table for table in read if not any(fnmatch(table, each) for each in declared)}
        wrong |= {each for each in declared if not any(fnmatch(table, each) for table in read)}
        untrue += [(stage.writes, table) for table in wrong]
    assert not untrue, str(untrue)


def test_each_table_has_one_writer_that_comes_before_its_readers():
    written = Counter()
    for stage in STAGES:
        for wanted in stage.reads.split():
            assert any(fnmatch(table, wanted) for table in written), wanted
        written.update(stage.writes.split())
    assert set(written.values()) == {1}
