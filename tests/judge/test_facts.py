"""The columns of audit.csv."""

import asyncio
import json
import random
import sys
import time
from contextlib import closing

import jsonschema
import networkx
import pytest
from networkx.algorithms.link_analysis.pagerank_alg import _pagerank_python

import sitecrawl
from sitecrawl.core.options.extractions import AUDIT_COLUMNS
from sitecrawl.core.options.resolve import resolve
from sitecrawl.fetch.http.client import Client, HttpRequest
from sitecrawl.parse.facts.headers import canonicals_in
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.readers import read_document
from tests.support.runs import ROOT, SITECRAWL, Reports, run
from tests.support.server import PAGE, HangUp, Server, after, anchors, answer, moved

HOME = """<html lang=" en-GB"><title>Tea</title><meta name=Description content="=Leaves\n &amp; pots">
<nav>Not counted</nav><main><h1>Green<br>tea<script>x</script></h1><h1>Second</h1><p>One - two</main>"""
CHUNKS = b"HTTP/1.1 200 X\r\nContent-Type: image/png\r\nTransfer-Encoding: chunked\r\n\r\n" + (b"2710\r\n" + b"x" * 10_000 + b"\r\n") * 9  # fmt: skip


def facts_of(html, *extract, encoding="utf-8"):
    source = ParseInput("http://a.test/", "html", f"text/html; charset={encoding}", audit=True, extract=extract)
    return json.loads(read_document(source, html.encode(encoding)).facts)


def by_path(found):
    return {found.short(row["url"]): row for row in found.json("audit")}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    pages = {
        "/meta": '<meta name=robots content="noindex">',
        "/header": answer(PAGE, x_robots_tag="googlebot: none"),
        "/for-another": answer(PAGE, x_robots_tag="otherbot: noindex"),
        "/copy": "<link rel=canonical href=/self>",
        "/self": "<link rel=canonical href=/self>",
        "/local": "<link rel=canonical href=file:///local>",
        "/round": "<link rel=canonical href=/back>",
        "/header-copy": answer(PAGE, link='</s.css>; rel=preload, </unlinked>; rel="canonical"'),
        "/header-self": answer(PAGE, link="</header-self>; rel=canonical"),
        "/slow": after(0.3, PAGE),
        "/then": PAGE,
    }
    files = {
        "/back": moved("/round"),
        "/big.png": answer(b"x" * 70_000, content_type="image/png"),
        "/chunked.png": HangUp(CHUNKS, b"0\r\n\r\n"),
    }
    site = Server({"/": HOME + anchors(*pages) + "<img src=big.png><img src=chunked.png>", **pages, **files})
    result = sitecrawl.crawl(site.url, reports=tmp_path_factory.mktemp("facts"), audit=True, concurrency=1)
    site.stop()
    found = Reports(result.reports, site.url)
    found.result, found.site = result, site
    return found


def test_a_page_has_a_row_of_facts(audited):
    home = by_path(audited)["/"]
    assert [home[name] for name in ("description", "h1", "lang", "words")] == [
        "=Leaves & pots",
        "Green tea",
        "en-GB",
        5,
    ]
    assert home["bytes"] == len(f"<!doctype html>{audited.site.routes['/']}")
    assert list(by_path(audited)) == list(audited.pages)
    assert audited.csv("audit")[0]["description"] == "'=Leaves & pots"
    assert list(audited.result.query("SELECT * FROM audit ORDER BY url")) == audited.json("audit")
    jsonschema.validate(audited.json("audit"), json.loads((ROOT / "sitecrawl/schemas/audit.json").read_bytes()))


def test_meta_headers_and_canonicals_decide_what_can_be_indexed(audited):
    rows = by_path(audited)
    assert {path for path, row in rows.items() if not row["indexable"]} == {"/meta", "/header", "/copy", "/header-copy"}
    assert {path: audited.short(row["canonical"]) for path, row in rows.items() if row["canonical"]} == {
        "/copy": "/self",
        "/self": "/self",
        "/local": "file:///local",
        "/round": "/back",
        "/header-copy": "/unlinked",
        "/header-self": "/header-self",
    }


def test_the_time_is_the_servers_and_not_the_wait_in_the_queue(audited):
    rows = by_path(audited)
    assert rows["/slow"]["seconds"] >= 0.29 > rows["/then"]["seconds"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when the bytes came")
def test_the_time_leaves_out_the_crawlers_own_work(serve):
    async def fetch_while_busy():
        def page(_):
            loop.call_soon_threadsafe(time.sleep, 0.6)
            return after(0.1, PAGE)

        loop, url = asyncio.get_running_loop(), serve({"/": page}).url + "/"
        with closing(Client(resolve({"start": url}))) as client:
            return await client.fetch(HttpRequest(url, [], 5, 1000, measures=True))

    assert 0.08 < asyncio.run(fetch_while_busy()).seconds < 0.4


def test_images_have_a_size_even_without_a_content_length(audited):
    images = audited.result.query("SELECT bytes FROM responses WHERE content_type = 'image/png' ORDER BY url")
    assert [row["bytes"] for row in images] == [70_000, 90_000]


@pytest.mark.parametrize(
    ("header", "canonical"),
    [
        ('<a,b>; title="x, <y>; rel=canonical", <c>; REL="alternate Canonical"', "http://a.test/c"),
        ("<a>; rel=canonical-ish", None),
        ('<a>; rel=canonical; anchor="/other"', None),
        ("<http://[>; rel=canonical", None),
        ("<caf\xc3\xa9>; rel=canonical", "http://a.test/caf%C3%A9"),
    ],
)
def test_a_link_header_is_read_by_its_grammar(header, canonical):
    assert canonicals_in(header, "http://a.test/") == ([canonical] if canonical else [])


@pytest.mark.parametrize(
    ("text", "words"),
    [("", 0), ("<p>(a) - _ 1. *<p>é - (b) …", 5), ("<p>it's <b>w</b>ell-made<p>tea | 2", 4), ("我喜欢茶。", 4), ("お茶とPython 3", 5), ("차를 마셔요", 2), ("ภาษาไทยง่าย", 3)],
)  # fmt: skip
def test_words_are_counted_in_any_script(text, words):
    assert facts_of(text)["words"] == words


def test_a_logo_can_be_the_h1():
    assert facts_of('<h1><a href=/><img alt="Tea room"></a></h1>After')["h1"] == ["Tea room"]


def test_the_h1_is_one_that_is_shown_and_counts_once():
    facts = facts_of("<h1 hidden>Cookies</h1><noscript><h1>Oops</h1></noscript><h1 role=heading aria-level=1>Tea</h1>")
    assert (facts["h1"], facts["main_headings"]) == (["Tea"], 1)


def test_all_main_headings_are_counted_but_only_the_first_are_read():
    facts = facts_of("<h1><div>Tea" * 300)
    assert (len(facts["h1"]), facts["main_headings"]) == (10, 300)


def test_a_style_that_only_ends_like_a_hiding_one_hides_nothing():
    facts = facts_of('<img src=a style="backface-visibility: hidden"><img src=b style="top: 0; visibility: hidden">')
    assert [pattern for _, pattern in facts["images_without_alt"]] == ["http://a.test/a"]


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity"])
def test_json_ld_with_a_number_that_only_javascript_has_does_not_parse(number):
    block = f'{{"price": {number}}}'
    assert facts_of(f"<script type=application/ld+json>{block}</script>")["json_ld_errors"] == [
        ["Expecting value", block]
    ]


def test_translations_in_a_link_header_are_read_by_its_grammar():
    header = '<de>; rel=alternate; hreflang=de, </terms>; rel=license; hreflang=en, </é>; hreflang="fr"; rel=alternate'
    source = ParseInput(
        "http://a.test/", "html", "text/html", link_header=header.encode().decode("latin-1"), audit=True
    )
    facts = json.loads(read_document(source, b"<base href=/other/>").facts)
    assert facts["hreflangs"] == [["de", "http://a.test/de", None], ["fr", "http://a.test/%C3%A9", None]]


def test_an_extraction_may_have_the_name_of_a_column_of_any_other_table(audited, serve, crawl):
    columns = "SELECT DISTINCT own.name FROM sqlite_master, pragma_table_info(sqlite_master.name) own"
    names = {row["name"] for row in sitecrawl.load(audited.folder).query(columns)} - set(AUDIT_COLUMNS)
    assert {"digest", "original"} < names
    found = crawl(serve({"/": "<b>Tea</b>"}), extract=[f"{name}=b" for name in [*sorted(names), "rowid"]])
    assert {by_path(found)["/"][name] for name in names} == {"Tea"}


def test_rank_is_the_pagerank_of_networkx(serve, crawl):
    chance = random.Random(1)
    edges = {
        page: [*range(2 * page + 1, min(2 * page + 3, 40)), *chance.sample(range(40), page % 4)] for page in range(40)
    }
    routes = {f"/{page}": anchors(*(f"to-{each}" if each == 7 else each for each in targets), "gone") for page, targets in edges.items()}  # fmt: skip
    found = crawl(serve({**routes, "/to-7": moved("/7")}), "/0", audit=True)
    graph = networkx.DiGraph((page, each) for page, targets in edges.items() for each in targets if each != page)
    # The public function needs SciPy.
    expected = {f"/{page}": rank for page, rank in _pagerank_python(graph, tol=1e-10, max_iter=500).items()}
    assert {path: row["rank"] for path, row in by_path(found).items()} == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("what", "value"),
    [
        (".price", "4.50 £ | 6"),
        ("p > .none", ""),
        ('a[href^="mailto:x@y"]', "Write"),
        ('a[href^="mailto:x@y"] @ HREF', "mailto:x@y.test"),
        ("svg@viewBox", "0 0 1 1"),
        ("script", "tag('G-1', '<a href=x>'); tag('G-1')"),
        (r"re:G-\d", "G-1"),
        (r"re:<b>(\S+)</b>", "£"),
        ("re:<a href=[^>]*>", "<a href=mailto:x@y.test> | <a href=x>"),
    ],
)
def test_an_extraction_gives_its_different_matches(what, value):
    html = """<p><i class=price>4.50\n<b>£</b></i> each<i class=price>6</i><a href=mailto:x@y.test>Write</a>
        <svg viewBox="0 0 1 1"></svg><script>tag('G-1', '<a href=x>'); tag('G-1')</script>"""
    assert facts_of(html, f"it={what}", encoding="windows-1252")["extracted"] == {"it": value}


def test_words_and_extractions_cover_the_end_of_a_huge_page():
    facts = facts_of(f"<p title='{'x' * 7000}'>word</p>" * 1100 + "<b>last</b>", "it=b")
    assert (facts["words"], facts["extracted"]) == (1101, {"it": "last"})


def test_many_matches_are_cut_visibly():
    value = facts_of("".join(f"<p>{number}" for number in range(5000)), "it=p")["extracted"]["it"]
    assert len(value) == 2000 and value.startswith("0 | 1 | 2") and value.endswith("...")


@pytest.mark.parametrize(
    ("extract", "complaint"),
    [
        ([".price"], "must be NAME=CSS"),
        (["a[href=x]"], "must be NAME=CSS"),
        (["a=p >> ["], "CSS selector"),
        (["a=p::text"], "CSS selector"),
        (["a=//p"], "CSS selector"),
        (["a=@href"], "CSS selector"),
        (["a=img@"], "CSS selector"),
        (["a=re:("], "regular expression"),
        (["a=re:"], "regular expression"),
        (["Rank=p"], "column rank already"),
        (["a=p", "A=b"], "have the name A"),
    ],
)
def test_a_bad_extraction_is_refused_before_any_request(serve, crawl, extract, complaint):
    site = serve({"/": PAGE})
    with pytest.raises(sitecrawl.CrawlError, match=complaint):
        crawl(site, extract=extract)
    assert not site.hits


def test_a_runaway_pattern_is_given_up_and_named(serve):
    # The pattern would match the later pages at once, so their empty cells show that it was not tried.
    headings = ["a" * 60 + "!"] * 5 + ["aa"] * 25
    site = serve({f"/{page}": f"<h1>{text}</h1>" + anchors((page + 1) % 30) for page, text in enumerate(headings)})
    flags = ["--extract", "slow=re:(a|aa)+$", "--extract", "select from=h1", "--reports", "out"]
    done = run(sys.executable, "-m", "sitecrawl", *flags, f"{site.url}/0")
    assert done.returncode == 0
    assert "column slow ran for over 1 s" in done.stderr and "empty for 30 pages" in done.stderr
    assert {(row["slow"], row["select from"]) for row in Reports("out").json("audit")} == {
        (None, text) for text in headings
    }


def test_a_plain_crawl_keeps_no_facts_and_loads_no_workbook_library(serve):
    program = "import sys; from sitecrawl.cli import main; main(); assert 'xlsxwriter' not in sys.modules"
    done = run(sys.executable, "-c", program, "--reports", "out", serve({"/": HOME}).url)
    assert done.returncode == 0, done.stderr
    result = sitecrawl.load("out")
    assert not [row for table in ("audit", "facts", "responses") for row in result.query(f"SELECT * FROM {table}")]
    assert not list(result.reports.glob("audit.*"))
    assert b"Not counted" not in (result.reports / ".job/ledger.sqlite").read_bytes()


def test_the_closing_lines_sum_up_the_audit_and_say_when_it_is_left_out(serve):
    site = serve({"/": "<title>Home</title><img src=/ >"})
    arguments = [*SITECRAWL, "--reports", "out", "--jobdir", "job", site.url]
    audited = run(*arguments, "--audit").stderr
    warnings = sum(row["severity"] == "warning" for row in Reports("out").json("findings"))
    assert warnings > 1 and f"{warnings} warnings" in audited and "sitecrawl search out WORDS" in audited
    assert "read again" not in audited
    plain = run(*arguments).stderr
    assert "read again" in plain and "audit.csv is from an earlier one" in plain
