"""What `failon new` compares a folder with, and what it lets through."""

import json
from pathlib import Path

import pytest

import sitecrawl
from tests.fetch.test_folder import build
from tests.support.runs import call
from tests.support.server import anchors


def gate(start, **options):
    """Return the exit status, and how many links are new, fixed and still broken."""
    result = sitecrawl.crawl(start, failon="new", external="list", **options)
    changes = json.loads((result.reports / "summary.json").read_text())["changes"]
    return result.exit_status, changes["new"], changes["fixed"], changes["still"]


def test_a_live_site_and_its_folder_keep_a_history_each(serve):
    site = serve({"/": anchors("live")})
    build("dist", {"index.html": anchors("built")})
    turns = [(gate(site.url), gate("dist", base=site.url)) for _ in range(2)]
    assert turns == [((1, 1, 0, 0),) * 2, ((0, 0, 0, 1),) * 2]


def test_overlapping_files_are_compared_and_one_left_out_is_not_fixed():
    build(".", {"a.md": "[x](a0)", "b.md": "[x](b0)"})
    gate(["a.md", "b.md"])
    Path("b.md").rename("c.md")
    assert [gate(paths) for paths in (["a.md", "c.md"], ["a.md"], ["a.md", "c.md"])] == [(0, 0, 0, 2)] * 3


def test_a_missing_anchor_follows_its_renamed_page_but_is_new_on_an_old_one():
    build("dist", {"index.html": anchors("b.html#no", "a.html"), "a.html": anchors("b.html#no"), "b.html": ""})
    gate("dist")
    Path("dist/b.html").rename("dist/c.html")
    build("dist", {"index.html": anchors("c.html#no", "a.html"), "a.html": anchors("c.html#no")})
    assert gate("dist") == (0, 0, 0, 2)
    Path("dist/c.html").unlink()
    build("dist", {"index.html": anchors("a.html#no"), "a.html": ""})
    assert gate("dist") == (1, 1, 2, 0)


@pytest.mark.parametrize(("pages", "options"), [(["index"], {"sources": ["src"]}), (["index", "a", "b"], {})])
def test_a_new_page_does_not_answer_for_its_template(pages, options):
    footer = '<a href="/dead">Terms</a>'
    build(".", {"src/layouts/base.html": footer, **{f"dist/{page}.html": footer for page in pages}})
    gate("dist", **options)
    build("dist", {"new.html": footer})
    assert gate("dist", **options) == (0, 1, 0, len(pages))
    build(".", {"dist/own.html": '<a href="/dead">Mine</a>', "src/own.md": "[Mine](/dead)"})
    assert gate("dist", sources=["src"])[0] == 1


def test_a_dead_link_that_only_some_pages_had_is_new_on_another():
    build("dist", {f"{page}.html": anchors("/", *["dead"] * (page in "abc")) for page in ("index", *"abcxyz")})
    gate("dist")
    build("dist", {"d.html": anchors("/", "dead")})
    assert gate("dist") == (1, 1, 0, 3)


MENU = anchors("/", "/feed.txt")
FOOTER = '<a href="/dead">Terms</a><a href="#top-of-page">Up</a>'


@pytest.mark.parametrize("sources", [[], ["src"]])
def test_the_gate_tells_a_template_that_few_pages_have_from_an_authors_link(sources):
    others = {f"dist/{page}.html": anchors("/") for page in ("index", *"uvwxyz")}
    build(".", {**others, "dist/feed.txt": "", "dist/proof.html": "1234", "src/layouts/post.html": MENU + FOOTER})
    build("dist", {f"{page}.html": MENU + FOOTER + page for page in "abc"})
    gate("dist", sources=sources, reports="main")
    own = '<a href="/dead">Mine</a>'
    pages = {"new": MENU + FOOTER, "before": own + MENU + FOOTER, "after": MENU + FOOTER + own, "u": own}
    build("dist", {f"{name}.html": page for name, page in pages.items()})
    gate("dist", sources=sources, reports="out", baseline="main")
    failing = call("query", "out", "SELECT source FROM broken WHERE fails").stdout
    assert {name for name in pages if f"/{name}.html" in failing} == {"before", "after", "u"}


def test_a_baseline_from_another_address_is_named():
    build("dist", {"index.html": anchors("dead")})
    gate("dist", base="https://docs.invalid/p/", reports="old")
    said = call("--baseline", "old/broken.json", "dist").stderr
    assert "made at another address, with https://docs.invalid/p/" in said
