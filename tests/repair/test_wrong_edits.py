"""What looks like a repair and is none, beside the plain cases that must stay repairs."""

from pathlib import Path

import pytest

import sitecrawl
from sitecrawl.cli import main
from sitecrawl.core.address_list.reading import read_list
from sitecrawl.judge.moves import dead_end, doubt_about_redirect
from sitecrawl.judge.suggestions.anchors import Anchors
from sitecrawl.reports.tables import plain_cell
from sitecrawl.sources.files import is_generated
from tests.repair.test_fix import fix, write
from tests.support.server import PAGE, anchors, moved


def test_lookalikes_are_not_suggested_and_plain_slips_are(serve, crawl):
    other = serve({"/wiki/Austria": PAGE, "/bob/x/COPYING": PAGE}, host="127.0.0.2").url
    working = ["/products/beta/pricing", "/docs/v2/install", "/2021/annual-report", "/people/maria", "/cintro.html"]
    working += ["/chart", "/contact/", "/guides/roses/", "/docs/new/setup"]
    links = [
        ("/products/alpha/pricing", "x", None),
        ("/docs/v1/install", "x", None),
        ("/2019/annual-report", "x", None),
        ("/people/mario", "x", None),
        ("/intro.html", "x", None),
        ("/cart", "Your cart", None),
        (f"{other}/wiki/Austrian", "x", None),
        (f"{other}/alice/y/COPYING", "x", None),
        (f"{other}/wiki/austria", "x", f"{other}/wiki/Austria"),
        ("/contcat/", "Contcat", "/contact/"),
        ("/contat/", "/contat/", "/contact/"),
        ("/shart", "The chart", "/chart"),
        ("/docs/old/setup", "Old setup", "/docs/new/setup"),
        ("/x/roses?utm_source=a", "x", "/guides/roses/"),
        ("/legacy", "x", "/guides/roses/"),
        ("jane@example.org", "x", "mailto:jane@example.org"),
        ("logo@2x.png", "x", None),
    ]
    home = anchors(*working, f"{other}/wiki/Austria", f"{other}/bob/x/COPYING")
    home += "".join(f'<a href="{href}">{text}</a>' for href, text, _ in links)
    site = serve({"/": home, "/legacy": moved("/Guides/Roses", 301), **dict.fromkeys(working, PAGE)})
    found = {row["href"]: row["suggestion"] for row in crawl(site).json("broken")}
    assert {href: new and new.removeprefix(site.url) for href, new in found.items()} == {
        href: new for href, _, new in links
    }


@pytest.mark.parametrize(("fragment", "anchor"), [("timeout", "timeout_ms"), ("timeout-ms", "timeout")])
def test_a_qualified_anchor_is_another_one(fragment, anchor):
    assert Anchors([anchor]).likely(fragment) is None


def test_sources_are_not_led_to_lookalikes_and_an_email_gets_its_scheme(capsys):
    links = {"v1/install.md": "Install", "mario.md": "Mario", "jane@example.org": "Jane"}
    text = " ".join(f"[{label}]({href})" for href, label in links.items())
    built = "".join(f'<a href="{href}">{label}</a>' for href, label in links.items())
    write({"docs/index.md": text.encode(), "docs/v2/install.md": b"# Install", "docs/maria.md": b"# Maria"})
    write({"site/index.html": (built + anchors("v2/install/", "maria/")).encode()})
    write({"site/v2/install/index.html": b"<p>Install", "site/maria/index.html": b"<p>Maria"})
    sitecrawl.crawl("site", reports="r", external="list")
    fix(capsys, "docs")
    assert Path("docs/index.md").read_text() == text.replace("(jane", "(mailto:jane")
    assert main(["redirects", "r", "--server", "nginx"]) == 0
    assert "# /jane@example.org  (no suggestion)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "end"),
    [
        ("/proj/guide/setup", "/proj/", "a home page"),
        ("/en/proj/setup", "/en/proj/index.html", "a home page"),
        ("/art/3", "/en-us/home/index.html", "a home page"),
        ("/wiki/Foo", "/index.php?title=Special:UserLogin&returnto=Foo", "a login"),
        ("/art/4", "/session/new", "a login"),
        ("/proj/index.html", "/proj/", None),
        ("/blog/page/1/", "/blog/", None),
        ("/questions/12/roses", "/questions/12", None),
    ],
)
def test_a_projects_home_and_a_login_are_dead_ends(old, new, end):
    assert dead_end(f"https://a.test{old}", f"https://a.test{new}") == end


def test_an_alias_may_stand_in_the_query():
    assert "alias" in doubt_about_redirect("https://a.test/dl?v=latest", "https://a.test/dl/3.2")


def test_only_links_change_with_labels_that_repeat_them_and_a_remapped_redirect_is_listed(serve, capsys):
    routes = {"/old": moved("/new", 301), "/stage/old": moved("/new", 301), "/new": PAGE}
    other = serve(routes, host="127.0.0.2").url
    old, new = f"{other}/old", f"{other}/new"
    text = '[{0}]({0}) <a href="{0}">{0}</a> <code>{1}</code> \\[x\\]({1}) and {1} [r]({2}/live/old)\n'
    write({"docs/index.md": text.format(old, old, other).encode()})
    write({"site/index.html": anchors(old, old, f"{other}/live/old").encode()})
    sitecrawl.crawl("site", reports="r", remap=[f"{other}/live/={other}/stage/"])
    said = fix(capsys, "docs")
    assert Path("docs/index.md").read_text() == text.format(new, old, other)
    assert "shown as code" in said
    assert f"{other}/live/old (docs/index.md:1): --remap" in said


def test_rules_leave_open_what_has_no_target(serve, crawl, capfd):
    write({"old.txt": b"/roses.php\n/roses.php?page=contact\n/blog/tulips\n"})
    site = serve({"/": anchors("/guides/roses"), "/guides/roses": PAGE, "/blog/tulips": moved("/", 301)})
    crawl(site, list="old.txt")
    capfd.readouterr()
    main(["redirects", "out", "--guess", "--server", "nginx"])
    rules = capfd.readouterr().out
    assert 'if ($request_uri = "/roses.php")' in rules
    assert "location" not in rules
    assert "# /blog/tulips  (it redirects to the home page)" in rules
    main(["redirects", "out", "--guess", "--server", "netlify"])
    assert " 301" not in capfd.readouterr().out


def test_a_row_without_its_number_does_not_join_the_columns():
    write({"a.csv": b"/a,10\n/b\n/c,3\n", "b.csv": b"/a,b\n/c\n"})
    assert [entry.address for entry in read_list(Path("a.csv")).entries] == ["/a", "/b", "/c"]
    assert [entry.address for entry in read_list(Path("b.csv")).entries] == ["/a,b", "/c"]


def test_a_signed_number_is_no_formula():
    assert list(map(plain_cell, ["-5%", "-3", "+1,5", "-3+A1"])) == ["-5%", "-3", "+1,5", "'-3+A1"]


def test_any_generators_mark_shows_a_built_folder():
    write({"a/index.html": b'<meta content="Astro" name="generator">', "b/search/search_index.json": b"{}"})
    write({"_site/index.html": b"<p>", "plain/index.html": b"<p>"})
    assert [is_generated(Path(name)) for name in ("a", "b", "_site", "plain")] == [True, True, True, False]
