import json
import random
import re
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sitecrawl.core.options import resolve
from sitecrawl.core.options.command_line import as_flags, as_spider_arguments
from sitecrawl.core.options.known import Known, read_known
from sitecrawl.judge import Judgement
from sitecrawl.judge.known.entries import KnownEntries
from sitecrawl.judge.known.index import KnownIndex
from tests.support.server import PAGE, anchors, answer, moved
from tests.support.systems import words_of

TAB = {"target": "#tab=", "why": "A script <reads> it"}


def changes(found):
    return {(found.short(row["source"]), found.short(row["target"])): row["change"] for row in found.json("changes")}


def test_a_known_fault_is_reported_but_fails_and_wakes_nothing(serve, crawl):
    site, hook = serve({"/": anchors("app#tab=2"), "/app": PAGE}), serve({"/": PAGE})
    known = [TAB, {"rule": "cant-get-home", "why": "An app"}]
    found = crawl(site, known=known, webhook=hook.url, formats="json,ci,html")
    assert (found.result.exit_status, hook.targets) == (0, [])
    assert [row["known"] for row in found.json("broken")] == [TAB["why"]]
    assert {row["rule"] for row in found.json("findings") if row["known"] == "An app"} == {"cant-get-home"}
    assert TAB["why"] in ElementTree.parse("out/junit.xml").find(".//skipped").get("message")
    assert "Fix first" not in Path("out/summary.md").read_text("utf-8") + Path("out/report.html").read_text("utf-8")
    lapsed = crawl(site, known=[{**TAB, "until": "2020-01-01"}], failon="new")
    assert (lapsed.result.exit_status, changes(lapsed)) == (1, {("/", "/app#tab=2"): "still"})


def test_an_entry_holds_through_its_last_day():
    entries = [read_known({**TAB, "until": date(2030, 1, 1)})]
    assert [KnownEntries(entries, date(2030, 1, day)).accepts("/", "/#tab=1") for day in (1, 2)] == [True, False]


def test_idle_entries_are_named(serve, crawl, monkeypatch):
    judgements, judge = [], Judgement.__init__
    monkeypatch.setattr(Judgement, "__init__", lambda *arguments: judgements.append(arguments[0]) or judge(*arguments))
    site = serve({"/": anchors("a", "http://other.example/"), "/a": PAGE})
    known = [TAB, {"rule": "cant-get-hom", "why": "x"}, {"target": "other", "why": "Only skipped"}]
    crawl(site, known=known, external="list", exclude=["#tab=", "x[^#]"])
    crawl(site, known=[TAB], external="list", linklimit=1)
    idle, rule, exclude = judgements[0].remarks
    assert "matches nothing" in idle and "did you mean cant-get-home" in rule and "[[known]]" in exclude
    assert judgements[1].remarks == []


def test_only_outside_faults_are_warnings(serve, crawl):
    other = serve(host="127.0.0.2")
    site = serve({"/": anchors(other.url + "/gone", "out", "http://[bad"), "/out": moved(other.url + "/lost")})
    summary = crawl(site, external="warn").json("summary")
    assert (summary["warned"], summary["failing"]) == (2, 1)


def test_accepting_a_status_fixes_nothing(serve, crawl):
    site = serve({"/": anchors("gone")})
    crawl(site)
    assert changes(crawl(site, accept=404)) == {("/", "/gone"): "still"}


@pytest.mark.parametrize("left_behind", [None, moved("/b/new"), '<meta http-equiv=refresh content="0;url=/b/new">'])
@pytest.mark.parametrize("baseline", [None, "first/broken.json"])
def test_a_renamed_page_keeps_its_faults(serve, crawl, left_behind, baseline):
    page = anchors("/gone", "beside", "#nope")
    site = serve({"/": anchors("a/old", "other"), "/a/old": page, "/other": PAGE})
    crawl(site, reports="first")
    site.routes |= {"/": anchors("b/new", "other", *["a/old"] * bool(left_behind)), "/b/new": page}
    site.routes |= {"/a/old": left_behind or answer(status=404), "/other": anchors("/gone")}
    found = crawl(site, reports="out" if baseline else "first", baseline=baseline)
    kept = {("/b/new", target): "still" for target in ("/gone", "/b/beside", "/b/new#nope")}
    assert changes(found) == {**kept, ("/other", "/gone"): "new"}


def test_a_dead_link_that_moves_to_an_existing_page_is_new(serve, crawl):
    site = serve({"/": anchors("old", "other"), "/old": anchors("gone"), "/other": PAGE})
    crawl(site)
    site.routes |= {"/": anchors("other"), "/other": anchors("gone")}
    assert changes(crawl(site)) == {("/old", "/gone"): "fixed", ("/other", "/gone"): "new"}


def test_entries_survive_the_command_that_continues_a_crawl():
    entry = {"target": re.compile("it's"), "why": "x", "until": date(2030, 1, 1)}
    start = {"start": "http://site.test/"}
    for given in (entry, (entry,), [json.dumps([TAB]), entry]):
        wanted = resolve({**start, "known": given}).known
        flags = words_of(as_flags([])({"known": given}))[1::2]
        argument = words_of(as_spider_arguments([])({"known": given}))[1].removeprefix("known=")
        assert resolve({**start, "known": flags}).known == resolve({**start, "known": argument}).known == wanted


def test_a_finding_of_many_pages_is_known_only_on_those_that_an_entry_names(serve, crawl):
    pages = {f"/{part}/{n}": anchors("/", "mailto:nobody") + part * n for part in "abc" for n in range(1, 11)}
    known = [{"rule": "bad-mailto", "source": f"/{part}/", "why": part} for part in "ab"]
    found = crawl(serve({"/": anchors(*pages), **pages}), known=known)
    rows = [row for row in found.json("findings") if row["rule"] == "bad-mailto"]
    assert {found.short(row["url"]): row["known"] for row in rows} == {"/a/1": "a", "/b/1": "b", "/c/1": None}
    assert all("on 9 more pages" in row["detail"] for row in rows)


def test_the_index_finds_what_trying_each_entry_would():
    chance = random.Random(1)
    parts = ["abcde", "bcd", "e", "|", ".", r"\.", "e?", "(abcde|b)", "(?:bcdea)*", "[|)e]", "[]a(]", r"\w", r"\x61"]
    parts += ["b{0,2}", "c+?", "$", "(?!abcde)", r"\|", "(?i:ABCDE)", "{", r"\\"]

    def pattern():
        return re.compile("".join(chance.choices(parts, k=chance.randint(1, 4))), chance.choice([0, 0, 0, re.I]))

    def address():
        return "".join(chance.choices(["abcde", "ABCDE", "bcd", "e", ".", "|", "a", "\\"], k=4))

    entries = [Known(str(n), pattern(), source=chance.choice([None, pattern()])) for n in range(300)]
    index = KnownIndex(entries)
    for source, target in ((address(), address()) for _ in range(200)):
        on_page = [entry for entry in entries if not entry.source or entry.source.search(source)]
        assert index.matching(source, target) == [entry for entry in on_page if entry.target.search(target)]
