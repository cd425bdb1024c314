"""What the history remembers of the addresses that worked, over several runs on a changing site."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sitecrawl
from sitecrawl.core.records import Outcome
from sitecrawl.judge.judgement import Judgement
from sitecrawl.judge.suggestions import earlier_addresses
from sitecrawl.judge.suggestions.earlier_addresses import EarlierAddresses
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.page.text_digest import TextDigest
from sitecrawl.parse.readers import read_document
from sitecrawl.store.round_sets import MOST_SPANS, from_spans, to_spans
from tests.support.runs import ROOT
from tests.support.server import anchors, answer, moved, text

PROSE = "Cut each stem just above a bud that faces outward, and burn whatever shows black spots or canker on %s."


def article(subject, around=""):
    return f"<title>Pruning</title>{around}<h1>Pruning</h1><p>{PROSE % subject}</p>"


ROSES, VINES = article("roses"), article("vines")


class Site:
    """Each `run` crawls the site as it is given, and returns what the judgement knew then, by path."""

    def __init__(self, server, monkeypatch):
        self.server, self.url = server, server.url
        make_judgement = Judgement.__init__

        def make_and_ask(judgement, *arguments):
            make_judgement(judgement, *arguments)
            self.known = Known(judgement, self.url)

        # The answers need the open ledger, which closes with the run.
        monkeypatch.setattr(Judgement, "__init__", make_and_ask)

    def run(self, routes, also_linked=("/old",), **options):
        self.server.routes = {"/": anchors(*routes, *also_linked), **routes}
        sitecrawl.crawl(self.url + "/", **{"reports": "out", "delay": 0, "formats": "json", **options})
        return self.known


class Known:
    def __init__(self, judgement, site):
        known = judgement.earlier_addresses
        urls = {url.removeprefix(site): url for (url,) in judgement.db.execute("SELECT url FROM main.urls")}
        self.worked = {path for path, url in urls.items() if known.has_worked(url)}
        self.moves = {path: new.removeprefix(site) for path, url in urls.items() if (new := known.moved_to(url))}
        self.beside = {
            path: {other for other in urls if known.lived_together(url, urls[other])} for path, url in urls.items()
        }


@pytest.fixture
def site(serve, monkeypatch):
    return Site(serve(), monkeypatch)


def remembered(reports="out"):
    with closing(sqlite3.connect(f"{reports}/history.sqlite")) as db:
        return [url for (url,) in db.execute("SELECT url FROM addresses")]


def content(markup, url="http://localhost/a"):
    return TextDigest.read(
        read_document(ParseInput(url, "html", "text/html; charset=utf-8"), markup.encode()).text_digest
    ).content


@pytest.mark.parametrize(
    "around",
    [
        '<link rel="canonical" href="/b/c"><script>page = "/b/c"</script><img src="../rose.png">',
        "<nav><b>Guides</b></nav><header>Guides</header><aside>Related</aside><footer>Built today</footer>",
        '<div><a href="/">Home</a> &raquo; <a href="/b">Guides</a> | <a href="/b/d">Next</a></div>',
    ],
)
def test_content_is_the_same_whatever_surrounds_it(around):
    assert content(article("roses", around), "http://localhost/b/c?x=1") == content(ROSES) != content(VINES)


def test_only_the_main_part_of_a_page_is_content():
    marked = "<title>Pruning</title><div>%s</div><main><header>%s</header>" + PROSE % "roses"
    assert content(marked % ("Blog", "June")) == content(marked % ("Guides", "June"))
    assert content(marked % ("Blog", "June")) != content(marked % ("Blog", "July"))


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<nav role=main><a>Up</a></nav>",
        "<h1>Pruning</h1><p>Coming soon.",
        anchors(*range(99)),
        "<frameset></frameset>",
    ],
)
def test_a_nearly_empty_page_has_no_content(body):
    assert content(f"<title>{PROSE}</title>{body}") == ""


def test_a_move_and_a_deletion_are_known_alike_on_every_later_run(site):
    first = site.run({"/old": ROSES, "/june": VINES, "/july": article("figs"), "/a.zip": text("x", "application/zip")})
    assert (first.worked, first.moves) == (set(), {})
    for _ in range(9):
        known = site.run({"/new": ROSES, "/july": article("figs")}, ["/old", "/june", "/a.zip", "/never"])
        assert known.moves == {"/old": "/new"}
        assert known.worked - {"/new"} == {"/", "/old", "/june", "/july", "/a.zip"}
        assert known.beside["/june"] == {"/", "/old", "/july", "/a.zip"}
        assert known.beside["/never"] == set()


def test_a_page_is_followed_through_an_edit_and_a_second_move(site):
    site.run({"/old": ROSES})
    site.run({"/new": ROSES})
    assert site.run({"/new": VINES}).moves == {"/old": "/new"}
    assert site.run({"/newer": VINES}).moves == {"/old": "/newer"}
    assert site.run({}).moves == {}


def test_a_page_that_moves_back_never_lived_beside_itself(site):
    site.run({"/new": ROSES})
    site.run({"/old": ROSES})
    assert site.run({"/new": ROSES}).moves == {"/old": "/new"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param({"/old": ROSES}, {"/new": VINES}, id="only the title is equal"),
        pytest.param({"/old": "<title>A</title>Soon"}, {"/new": "<title>A</title>Soon"}, id="nearly empty"),
        pytest.param({"/old": ROSES}, {"/new": ROSES, "/copy": ROSES}, id="two have it now"),
        pytest.param({"/old": ROSES}, {"/new?a=1": ROSES, "/new?a=2": ROSES}, id="two queries have it now"),
        pytest.param({"/old": ROSES, "/copy": ROSES}, {"/new": ROSES}, id="two had it"),
        pytest.param({"/old": ROSES, "/new": VINES}, {"/new": ROSES}, id="it lived beside"),
        pytest.param({"/old": ROSES, "/b/": VINES}, {"/b/index.html": ROSES}, id="beside, in another spelling"),
    ],
)
def test_no_move_is_claimed_in_doubt(site, before, after):
    site.run(before)
    assert site.run(after).moves == site.run(after).moves == {}


def test_the_spellings_of_a_page_are_no_rivals(site):
    site.run({"/old": moved("/old/"), "/old/": ROSES, "/old/index.html": ROSES})
    lost = ["/old", "/old/", "/old/index.html"]
    known = site.run({"/new/index.html": ROSES, "/new/": ROSES, "/new/?from=menu": ROSES}, lost)
    assert known.moves == dict.fromkeys(lost, "/new/")
    assert known.beside["/old/"] == {"/"}


def test_a_move_is_known_after_its_redirect_is_dropped(site):
    site.run({"/old": ROSES})
    assert site.run({"/old": moved("/new"), "/new": ROSES}).moves == {}
    assert site.run({"/new": ROSES}).moves == {"/old": "/new"}


def test_a_redirect_to_another_page_does_not_take_on_its_content(site):
    site.run({"/old": moved("/start", 302), "/start": ROSES})
    known = site.run({"/start": ROSES})
    assert "/old" in known.worked
    assert known.moves == {}


def test_a_redirect_to_one_of_two_copies_may_become_a_page(site):
    site.run({"/old": moved("/a"), "/a": VINES, "/b": VINES})
    site.run({"/old": ROSES})
    assert site.run({"/new": ROSES}).moves == {"/old": "/new"}


def test_an_address_that_is_only_accepted_has_not_worked(site):
    site.run({"/old": answer(ROSES, 403)}, accept=["403"])
    assert site.run({"/new": ROSES}).worked == {"/"}


def test_runs_that_are_cut_short_neither_forget_nor_guess(site, monkeypatch):
    monkeypatch.setattr(earlier_addresses, "FEWEST_UNMET_KEPT", 0)
    site.run({"/old": ROSES, "/june": VINES})
    for _ in range(3):
        site.server.routes = {"/": anchors("/a", "/b"), "/a": ROSES, "/b": ROSES}
        sitecrawl.crawl(site.url + "/", reports="out", delay=0, linklimit=2)
    known = site.run({"/a": ROSES, "/b": ROSES}, ["/old", "/june"])
    assert known.moves == {}
    assert known.beside["/old"] == {"/", "/june"}
    assert site.run({"/b": ROSES}).moves == {"/old": "/b"}


def test_an_interrupted_run_keeps_the_moves_that_were_known_and_adds_none(site, monkeypatch):
    site.run({"/old": ROSES, "/june": VINES})
    site.run({"/new": ROSES, "/june": VINES})
    with monkeypatch.context() as patch:
        patch.setattr(
            "sitecrawl.judge.stages.EarlierAddresses",
            lambda ledger, baseline, _: EarlierAddresses(ledger, baseline, Outcome.INTERRUPTED),
        )
        assert site.run({"/new": ROSES, "/july": VINES}, ["/old", "/june"]).moves == {"/old": "/new"}
    assert site.run({"/new": ROSES, "/july": VINES}, ["/old", "/june"]).moves == {"/old": "/new", "/june": "/july"}


def test_the_runs_of_one_round_count_as_one(site):
    site.run({"/old": ROSES})
    routes = {"/new": ROSES, "/other": VINES, "/third": article("figs")}
    site.run(routes, jobdir="job", linklimit=2)
    for _ in range(2):
        known = site.run(routes, jobdir="job")
        assert (known.worked, known.moves) == ({"/", "/old"}, {"/old": "/new"})


def test_a_baseline_folder_lends_its_history_and_stays_as_it_is(site):
    site.run({"/old": ROSES}, reports="main")
    before = Path("main/history.sqlite").read_bytes()
    assert site.run({"/new": ROSES}, reports="branch", baseline="main").moves == {"/old": "/new"}
    assert Path("main/history.sqlite").read_bytes() == before
    assert site.run({"/new": ROSES}, reports="next", baseline="branch").moves == {"/old": "/new"}


def test_an_older_history_knows_nothing_and_erases_nothing(site):
    shutil.copytree(ROOT / "tests/fixtures/version-2/reports", "older")
    assert site.run({"/old": ROSES}, baseline="older").worked == set()
    assert site.run({"/new": ROSES}, baseline="older").moves == {"/old": "/new"}


def test_addresses_that_change_with_each_run_do_not_pile_up_or_push_out_a_linked_one(site, monkeypatch):
    monkeypatch.setattr(earlier_addresses, "FEWEST_UNMET_KEPT", 0)
    site.run({"/old": ROSES})
    sizes = []
    for number in range(6):
        known = site.run({"/new": ROSES} | {f"/{number}-{each}.txt": text("x") for each in range(9)})
        sizes.append(len(remembered()))
    assert sizes[-3:] == [36] * 3
    assert known.moves == {"/old": "/new"}


@pytest.mark.parametrize("login", [{}, {"header": ["Cookie: session=abcdefghijk"]}], ids=["public", "logged in"])
def test_an_address_with_a_secret_is_not_remembered(site, login):
    signed = "/rose.txt?sig=a1b2c3d4e5f6a7b8"
    site.run({"/": '<img src="/rose">', "/rose": moved(signed), signed: text("x")}, **login)
    assert signed in site.server.targets
    assert remembered() == [site.url + "/"]


@pytest.mark.parametrize(
    ("home", "old", "new", "page"),
    [
        ("README.md", "old.md", "guides/new.md", f"# Pruning\n\n{PROSE % 'roses'}\n\n[Up](%s)"),
        ("index.html", "old.html", "guides/new.html", ROSES + anchors("%s")),
    ],
    ids=["markdown", "html"],
)
def test_a_file_that_moves_in_a_folder_is_found(site, home, old, new, page):
    site.url = "http://localhost"
    Path("guides").mkdir()
    Path(home).write_text(anchors(old))
    Path(old).write_text(page % home)
    sitecrawl.crawl(".", reports="out")
    Path(old).unlink()
    Path(new).write_text(page % f"../{home}")
    sitecrawl.crawl(".", reports="out")
    assert site.known.moves == {f"/{old}": f"/{new}"}


@given(st.sets(st.integers(1, 2 * MOST_SPANS)))
def test_a_set_of_rounds_is_stored_exactly(numbers):
    rounds = sum(1 << number for number in numbers)
    assert from_spans(to_spans(rounds)) == rounds


def test_a_page_that_comes_and_goes_takes_bounded_room_and_loses_no_round():
    every_other = sum(1 << number for number in range(1, 500, 2))
    spans = to_spans(every_other)
    assert len(spans.split()) == MOST_SPANS
    assert from_spans(spans) & every_other == every_other
    assert spans.endswith(" 497-497 499-499")
