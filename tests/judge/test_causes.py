"""Causes, as the closing lines and summary.md tell them."""

import re
from pathlib import Path

import pytest

from sitecrawl.judge.causes.rewrites import rewrite_of
from tests.support.runs import SITECRAWL, run
from tests.support.server import PAGE, anchors, free_port, moved


def causes(found):
    """Each row of "Fix first" in summary.md, without the site's origin."""
    table = (found.folder / "summary.md").read_text("utf-8").partition("### Fix first")[2].partition("###")[0]
    rows = re.sub(r"`|http://127\.0\.0\.1:\d+", "", table).strip().splitlines()[2:]
    return [" | ".join(filter(None, map(str.strip, row.split("|")))) for row in rows]


def test_redirects_that_one_repair_mends_are_one_cause(serve, crawl):
    dead = f"http://127.0.0.2:{free_port()}"
    redirects = {
        "/offer": "/spring",
        **{f"/go/{name}": f"{dead}/{number}" for number, name in enumerate("abcde")},
        **{f"/blog/{name}": f"/news/{name}" for name in ("one", "two.html", "2020/three", "four/")},
        **{f"/{name}": "/closed" for name in ("deal", "promo", "sale")},
        **{"/ping": "/pong", "/pong": "/ping"},
    }
    site = serve({"/": anchors(*redirects), **{old: moved(new) for old, new in redirects.items()}})
    assert causes(crawl(site, formats="ci", retries=0)) == [
        f"1 | {dead} is unreachable (connection, 5 addresses, 5 through a redirect) | 5",
        "1 | 4 addresses like /blog/* redirect to /news/*, which is missing (http-404) | 4",
        "1 | /deal and 2 more redirect to /closed, which is missing (http-404) | 3",
        "1 | /ping and 1 more redirect without end (redirect-loop) | 2",
        "1 | /offer redirects to /spring, which is missing (http-404) | 1",
    ]


def test_a_sound_rule_does_not_join_the_pages_that_are_missing_behind_it(serve, crawl):
    redirects = {f"/blog/{name}": f"/news/{name}" for name in ("kept", "lost", "mislaid")}
    redirects |= {"/first": "/first/", "/second": "/second/"}
    site = serve({"/": anchors(*redirects), "/news/kept": PAGE, **{old: moved(new) for old, new in redirects.items()}})
    assert [row.split()[2] for row in causes(crawl(site, formats="ci"))] == [
        "/blog/lost",
        "/blog/mislaid",
        "/first",
        "/second",
    ]


def test_addresses_that_are_missing_behind_a_remap_do_not_redirect(serve, crawl):
    site = serve({"/": anchors("http://old.test/aaa", "http://old.test/bbb")})
    found = crawl(site, formats="ci", remap=f"http://old.test/={site.url}/")
    assert [cause for cause in causes(found) if "redirect" in cause] == []
    assert causes(found)


def test_a_relative_link_and_a_moved_folder_are_one_cause_each(serve, crawl):
    footer = '<a href="imprint.html">Imprint</a>'
    folders = {f"/{name}/": footer for name in ("shop", "blog", "team", "help")}
    folders["/shop/"] += '<a href="photo.jpg">Photo</a>'
    folders["/blog/"] += '<a href="photo.jpg">Photo</a>'
    home = footer + anchors(*folders, "/old/", "/old/roses", "/old/tulips", "/old/zzz")
    moved_folder = {"/old/": moved("/new/"), "/new/": anchors("roses", "tulips")}
    site = serve({"/": home, **folders, **moved_folder, "/imprint.html": PAGE, "/new/roses": PAGE, "/new/tulips": PAGE})
    assert causes(crawl(site, formats="ci")) == [
        "4 | The relative link imprint.html leads to 4 addresses, such as /blog/imprint.html (http-404)"
        " | /imprint.html (fits 4 of 4 addresses) (a guess) | 4",
        "1 | All 3 linked addresses under /old/ are gone | /new/ (fits 2 of 3 addresses) (evidence: redirect) | 3",
        "1 | /blog/photo.jpg (http-404) | 1",
        "1 | /shop/photo.jpg (http-404) | 1",
    ]


def test_the_terminal_ranks_by_harm_and_decodes_what_is_not_data(serve):
    shared = anchors("/#nowhere")
    home = anchors("/b", "/c", "/製品.html", *(f"/matrix/{n}" for n in range(9)))
    site = serve({"/": home + shared, "/b": shared, "/c": PAGE})
    Path("old.txt").write_text(f"{site.url}/café.html\n", "utf-8")
    options = ["--list", "old.txt", "--formats", "ci,csv", "--action", "brokenlinks", "--reports", "r"]
    done = run(*SITECRAWL, site.url, *options)
    assert [line for line in done.stderr.replace(site.url, "").splitlines() if re.match(r"  \d", line)] == [
        "  1. On 1 page: All 9 linked addresses under /matrix/ are gone",
        "  2. On 1 page: /製品.html (http-404)",
        "  3. In the list: /café.html (http-404)",
        "  4. On 2 pages: /#nowhere (missing-fragment)",
    ]
    summary = Path("r/summary.md").read_text("utf-8")
    assert f"| listed | `{site.url}/café.html" in summary and "%C3" not in summary
    assert "/caf%C3%A9.html" in done.stdout and "/caf%C3%A9.html" in Path("r/broken.csv").read_text("utf-8")


def test_an_entry_of_a_list_neither_makes_nor_breaks_a_group(serve, crawl):
    footer = '<a href="/abuot">About</a><a href="imprint.html">Imprint</a>'
    folders = {f"/{name}/": footer for name in ("shop", "blog", "team")}
    site = serve({"/": anchors(*folders), **folders})
    Path("old.txt").write_text(f"{site.url}/abuot\n{site.url}/shop/imprint.html\n{site.url}/zzz\n")
    assert causes(crawl(site, formats="ci", list="old.txt")) == [
        "3 | /abuot (http-404, in a shared template) | 4",
        "3 | The relative link imprint.html leads to 3 addresses, such as /blog/imprint.html (http-404) | 4",
        "listed | /zzz (http-404) in old.txt:3 | 1",
    ]


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("/a/x/t.html", "/b/x/t.html", ("/a/*", "/b/*")),
        ("/a/t.html?p=1", "/a/t.php?p=1", ("/*.html", "/*.php")),
        ("/old/t", "/newt", ("/old/*", "/new*")),
        ("/t", "/en/t/", ("/*", "/en/*/")),
        ("/blog/t", "/weblog/t", ("/blog/*", "/weblog/*")),
        ("/t", "/other.html", None),
        ("/", "/x", None),
    ],
)
def test_a_rule_is_inferred_from_what_a_redirect_keeps(old, new, rule):
    origin = "http://a.example"
    assert rewrite_of(origin + old, origin + new) == (rule and (origin + rule[0], origin + rule[1]))


def test_a_link_whose_query_differs_on_each_page_is_one_cause(serve, crawl):
    def page(name):
        footer = f'<a href="/account/login?next=/{name}">Log in</a><a href="/share?n={name}">Share</a>'
        return footer + f'<a href="/buy?id={name}">Buy</a>'

    pages = {f"/{name}": page(name) for name in "abcd"}
    site = serve({"/": anchors(*pages, "/item?id=1", "/item?id=2"), **pages, "/buy?id=a": PAGE})
    assert [row.partition(" (")[0] for row in causes(crawl(site, formats="ci"))] == [
        "4 | /account/login is linked with 4 different queries, such as /account/login?next=/a",
        "4 | /share is linked with 4 different queries, such as /share?n=a",
        *(f"1 | /buy?id={name}" for name in "bcd"),
        *(f"1 | /item?id={number}" for number in (1, 2)),
    ]


NAMES = ("roses.html", "tulips.html", "img/lily.png", "img/iris.png", "trees/birch.html", "trees/maple.html")
OLD, NEW = ([f"/{folder}/{name}" for name in NAMES] for folder in ("old", "new"))
LEFT = [f"/old/{number}" for number in range(9)]
MOVES = {
    "all of it": (NEW, "All 6 linked addresses under /old/ are gone | /new/"),
    "with deletions": (NEW[1:5:3], "All 6 linked addresses under /old/ are gone | /new/"),
    "to nobody knows where, but for its index": (["/old/"], "6 linked addresses under /old/ are gone | 6"),
    "out of a folder that lives on": ([*LEFT[:3], *NEW[:5]], "6 linked addresses under /old/ are gone | /new/"),
}


@pytest.mark.parametrize("case", MOVES)
def test_a_moved_folder_is_one_cause(serve, crawl, case):
    working, expected = MOVES[case]
    site = serve({"/": anchors(*OLD, *working), **{path: f"<title>{path}</title>" for path in working}})
    (cause,) = causes(crawl(site, formats="ci"))
    assert cause.startswith(f"1 | {expected}")


def test_a_lost_folder_takes_in_no_slip_from_the_folder_around_it(serve, crawl):
    site = serve({"/": anchors("/docs/", "/docs/zzz", *(f"/docs{path}" for path in OLD)), "/docs/": PAGE})
    assert causes(crawl(site, formats="ci")) == [
        "1 | All 6 linked addresses under /docs/old/ are gone | 6",
        "1 | /docs/zzz (http-404) | 1",
    ]


@pytest.mark.parametrize("folder", ["/", "/blog/"])
def test_a_few_moved_pages_take_in_no_slip_from_a_folder_that_lives_on(serve, crawl, folder):
    names = ("roses.html", "tulips.html", "lilies.html")
    working = [*(f"/new/{name}" for name in names), *(f"{folder}{number}" for number in range(9))]
    links = anchors(*working, *(folder + name for name in (*names, "zzz")))
    found = crawl(serve({"/": links, **{path: f"<title>{path}</title>" for path in working}}), formats="ci")
    assert f"1 | {folder}zzz (http-404) | 1" in causes(found)


def test_queries_that_name_different_things_are_different_causes(serve, crawl):
    footer = '<a href="/show?doc=terms">Terms</a><a href="/show?doc=privacy">Privacy</a>'
    pages = {f"/?p={number}": footer for number in range(6)}
    for number in range(2):
        pages[f"/?p={number}"] += f'<a href="/file?name=docs/{number}">Source</a>'
    found = causes(crawl(serve({"/": anchors(*pages), **pages}), formats="ci"))
    assert len(found) == 4 and not any("different queries" in cause for cause in found)
