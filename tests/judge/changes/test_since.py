"""The gate that asks git, and the lines for an editor."""

import json
import re
from pathlib import Path

import pytest

import sitecrawl
from tests.support.repository import change, commit, git
from tests.support.runs import call


def failing(*start, since="main", **options):
    """Return whether each broken link fails the run, by its file or page, and its address."""
    result = sitecrawl.crawl(list(start), reports="r", external="list", formats="sqlite", since=since, **options)
    rows = result.query("SELECT coalesce(file, source) AS place, href, fails FROM broken")
    found = {f"{row['place'].removeprefix('http://localhost')} {row['href']}": bool(row["fails"]) for row in rows}
    assert result.exit_status == any(found.values())
    return found


def check(*words):
    return call("--external", "list", "--reports", "r", *words)


def page(*hrefs):
    return "<!doctype html><title>A page</title>" + "".join(f'<a href="{href}">x</a>' for href in hrefs)


def prose(word):
    return "".join(f"Line {number} is about {word}.\n" for number in range(12))


def test_in_markdown_only_what_the_change_broke_fails():
    commit({
        "a.md": "[x](lost.md) [x](b.md#one) [x](b.md#never) [x](gone.md) [x](c.md#none) [x](pics) [x](/gone.md)\n",
        "b.md": "# One\n\nSome [long\ntext](wrapped.md).\n\n[x](leaves.md) [x](#one)\n\n```\n[x](fenced.md)\n```\n",
        "c.md": prose("c") + "[x](old.md) [x](adjusted.md) [x](a.md)\n",
        "d.md": "[x](twice.md)\n\n[unused]: defined.md\n",
        "gone.md": "# Gone\n",
        "pics/a.png": "png",
    })  # fmt: skip
    git("switch", "-c", "topic")
    commit({
        "a.md": "[x](lost.md) [x](b.md#one) [x](b.md#never) [x](gone.md) [x](sub/c.md#none) [x](pics)\n",
        "b.md": "# Two\n\nSome\nlong [text](wrapped.md).\n\n[x](fenced.md) [x](lost.md)\n",
        "c.md": None,
        "sub/c.md": prose("c") + "[x](old.md) [x](../adjusted.md) [x](a.md)\n",
        "pics/a.png": None,
    })  # fmt: skip
    change({"gone.md": None, "d.md": "[x](twice.md) [x](twice.md) [x][unused]\n\n[unused]: defined.md\n"})
    change({"new.md": "[x](leaves.md) [x](#one) [x](typo.md)\n"})
    found = failing(".")
    assert {link for link, fails in found.items() if not fails} == {
        *("a.md lost.md", "a.md b.md#never", "a.md sub/c.md#none", "b.md wrapped.md", "new.md leaves.md"),
        *("sub/c.md old.md", "sub/c.md ../adjusted.md"),
    }
    assert {link for link, fails in found.items() if fails} == {
        *("a.md b.md#one", "a.md gone.md", "a.md pics", "b.md fenced.md", "b.md lost.md", "sub/c.md a.md"),
        *("d.md twice.md", "d.md defined.md", "new.md #one", "new.md typo.md"),
    }


def test_what_the_main_branch_did_meanwhile_is_not_the_changes_fault():
    commit({"a.md": "[x](lost.md)\n"})
    git("branch", "topic")
    commit({"lost.md": "# Found\n"})
    git("switch", "topic")
    assert failing(".") == {"a.md lost.md": False}


def test_in_a_built_site_the_sources_tell_what_was_taken_away():
    hrefs = ["/lost/", "/guide/moved/", "/first/", "/earth/soil/", "/alias/", "/guide/draft/", "/old/setup/"]
    hrefs += ["/guide/care/#summer", "/guide/care/#never", "/guide/care/#shared", "/img/a.png", "/img/never.png"]
    commit({
        "docs/index.md": "".join(f"[x]({href})\n" for href in hrefs),
        "docs/guide/care.md": "---\naliases: [/alias/]\n---\n## Summer\n",
        "docs/guide/moved.md": prose("moving"),
        "docs/guide/setup.md": "---\ntitle: Setup\n---\n",
        "docs/guide/draft.md": "---\ndraft: false\n---\n",
        "docs/slugged.md": "---\nslug: first\n---\n",
        "docs/soil.md": "---\npermalink: /earth/soil/\n---\n",
        "docs/parts/note.md": "## Shared\n",
        "docs/img/a.png": "png",
    })  # fmt: skip
    change({
        "docs/index.md": "New.\n\n" + " ".join(f"[x]({href})" for href in [*hrefs, "/typo/"]),
        "docs/guide/care.md": "## Heat\n",
        "docs/guide/moved.md": None,
        "docs/there.md": prose("moving"),
        "docs/guide/setup.md": None,
        "docs/guide/draft.md": "---\ndraft: true\n---\n",
        "docs/slugged.md": "---\nslug: second\n---\n",
        "docs/soil.md": "---\npermalink: /ground/soil/\n---\n",
        "docs/parts/note.md": "## Common\n",
        "docs/img/a.png": None,
        "site/index.html": page(*hrefs, "/typo/", "/themed.css"),
        **{f"site/{name}/index.html": page() for name in ("guide/care", "there", "second", "ground/soil")},
    })  # fmt: skip
    found = {link.split()[1]: fails for link, fails in failing("site", sources="docs").items()}
    older = {"/lost/", "/old/setup/", "/guide/care/#never", "/img/never.png", "/themed.css"}
    assert found == {href: href not in older for href in [*hrefs, "/typo/", "/themed.css"]}


def test_new_settings_answer_for_a_page_that_is_no_longer_built():
    commit({"docs/index.md": "[x](/a/) [x](/lost/)\n", "docs/a.md": "A\n", "docs/b.md": "B\n", "site.yml": "a: 1\n"})
    change({"site/index.html": page("/a/", "/lost/"), "site/b/index.html": page()})
    assert not any(failing("site", sources="docs").values())
    change({"site.yml": "a: 2\n"})
    assert failing("site", sources="docs") == {"docs/index.md /a/": True, "docs/index.md /lost/": False}


def test_an_anchor_may_have_come_from_what_a_page_no_longer_brings_in():
    commit({"docs/index.md": "[x](/a/#pkg.run) [x](/b/#never)\n", "docs/a.md": "::: pkg.run\n", "docs/b.md": "B\n"})
    change({"docs/a.md": "A\n", "docs/b.md": "More\n", "site/index.html": page("/a/#pkg.run", "/b/#never")})
    change({"site/a/index.html": page(), "site/b/index.html": page()})
    assert list(failing("site", sources="docs").values()) == [True, False]


def test_a_menu_publishes_nothing_but_a_redirect_and_a_prefix_do():
    hrefs = ["/lost/", "/was/", "/docs/a/"]
    sources = {"docs/index.md": "".join(f"[x]({href})\n" for href in hrefs), "docs/a.md": "A\n", "docs/b.md": "B\n"}
    commit({**sources, "menu.yml": "- /lost/: a.md\n", "site.yml": "prefix: docs\nredirects:\n  was.md: b.md\n"})
    change({"site/index.html": page(*hrefs), "site/a/index.html": page(), "site/b/index.html": page()})
    change({"menu.yml": "- b.md\n", "site.yml": "prefix: docs\nredirects:\n"})
    assert list(failing("site", sources="docs").values()) == [False, False, True]  # by target
    change({"site.yml": "redirects:\n"})
    assert list(failing("site", sources="docs").values()) == [True, False, True]


def test_a_page_that_is_made_from_data_or_code_fails_when_that_goes():
    hrefs = ["/api/pkg.Hoe.html", "/api/pkg.Never.html", "/api/rake/", "/plants/never/", "/plants/sweet-pea/"]
    commit({
        "docs/index.md": "".join(f"[x]({href})\n" for href in hrefs),
        "data/plants.csv": "Bean\nSweet Pea\n",
        "pkg/__init__.py": "class Hoe: ...\nclass Spade: ...\n",
        "pkg/rake.py": "pass\n",
    })  # fmt: skip
    change({"site/index.html": page(*hrefs), "site/plants/bean/index.html": page(), "site/api/pkg.Spade.html": page()})
    change({"data/plants.csv": "Bean\n", "pkg/__init__.py": "class Spade: ...\n", "pkg/rake.py": None})
    assert list(failing("site", sources="docs").values()) == [True, False, True, False, True]


def test_new_settings_answer_for_an_anchor_whose_heading_is_still_there():
    hrefs = ["/a/#in_summer", "/a/#never"]
    commit({"docs/index.md": "".join(f"[x]({href})\n" for href in hrefs), "docs/a.md": "## In summer\n"})
    commit({"site.yml": "separator: _\n"})
    change({"site/index.html": page(*hrefs), "site/a/index.html": page() + "<h2 id=in-summer>In summer</h2>"})
    assert list(failing("site", sources="docs").values()) == [False, False]
    change({"site.yml": "separator: '-'\n"})
    assert list(failing("site", sources="docs").values()) == [True, False]


@pytest.mark.parametrize(
    ("settings", "fails"), [("site_name: Beds\n# Note\ntoc: 1\n", []), ("site_name: Bed\ntoc: 2\n", ["/a/#in_summer"])]
)
def test_settings_do_not_answer_for_an_anchor_that_they_cannot_have_given(settings, fails):
    hrefs = ["/a/#in_summer", "/a/#insummer"]
    commit({"docs/index.md": "".join(f"[x]({href})\n" for href in hrefs), "docs/a.md": "## In summer\n"})
    commit({"site.yml": "site_name: Bed\ntoc: 1\n"})
    change({"site/index.html": page(*hrefs), "site/a/index.html": page() + "<h2 id=in-summer>In summer</h2>"})
    change({"site.yml": settings})
    assert failing("site", sources="docs") == {f"docs/index.md {href}": href in fails for href in hrefs}


def test_a_name_that_the_generator_looks_up_fails_when_its_file_or_tag_goes():
    new = ["{filename}a.md", "{static}/img/a.png", "|filename|../docs/a.md", "@/a.md", "{tag}herbs"]
    old = ["{filename}never.md", "{filename}other/a.md", "{tag}never"]
    links = "".join(f"[x]({href})\n" for href in [*new, *old, "c.md"])
    commit({"docs/index.md": links, "docs/a.md": "A\n", "docs/b.md": "Tags: herbs\n", "docs/img/a.png": "\0"})
    commit({"docs/c.md": "C\n"})
    change({"docs/a.md": None, "docs/b.md": "B\n", "docs/c.md": None, "docs/img/a.png": None})
    change({"site/index.html": page(*new, *old, "#c.md"), "site/b.html": page()})
    assert failing("site", sources="docs") == {
        f"docs/index.md {href}": href not in old for href in [*new, *old, "#c.md"]
    }


def test_settings_without_fences_may_move_a_page_or_name_a_link():
    hrefs = ["/a.html", "/first.html", "/lost.html"]
    commit({
        "docs/index.md": "Title: Home\nSee: /lost.html\n\n[x](/a.html) [x](/first.html)\n",
        "docs/a.rst": "A\n=\n",
        "docs/b.md": "Title: B\nSlug: first\n\nText\n",
    })  # fmt: skip
    change({"docs/a.rst": "A\n=\n\n:status: draft\n", "docs/b.md": "Title: B\nSlug: second\n\nText\n"})
    change({"site/index.html": page(*hrefs), "site/second.html": page()})
    assert failing("site", sources="docs") == {f"docs/index.md {href}": href != "/lost.html" for href in hrefs}


def test_a_submodule_that_was_updated_answers_for_its_pages(monkeypatch):
    hrefs = ["/lost/", "/shared/b/", "/shared/c/#gone"]
    Path("docs/shared").mkdir(parents=True)
    with monkeypatch.context() as inside:
        inside.chdir("docs/shared")
        commit({"b.md": "B\n", "c.md": "## Gone\n"})
    commit({"docs/index.md": "".join(f"[x]({href})\n" for href in hrefs)})
    with monkeypatch.context() as inside:
        inside.chdir("docs/shared")
        commit({"b.md": None, "c.md": "C\n"})
    change({"site/index.html": page(*hrefs), "site/shared/c/index.html": page()})
    assert list(failing("site", sources="docs").values()) == [False, True, True]


def test_committed_html_is_its_own_source_and_a_lost_redirect_fails():
    commit({"www/index.html": page("/lost", "/old/a", "/b"), "www/b.html": page(), "www/_redirects": "/old/* / 301\n"})
    change({"www/b.html": None, "www/_redirects": "# none\n"})
    assert failing("www") == {"/ /lost": False, "/ /old/a": True, "/ /b": True}


def test_an_absolute_link_into_the_repository_fails_when_its_file_or_heading_goes():
    home = "https://forge.test/ann/rake/blob/main/"
    links = "".join(f"[x]({home}{name})\n" for name in ("b.md#one", "b.md#two", "gone.py", "lost.py"))
    commit({"a.md": links, "b.md": "# One\n", "gone.py": "pass\n"})
    git("remote", "add", "origin", "https://forge.test/ann/rake.git")
    change({"b.md": "# Three\n", "gone.py": None})
    assert list(failing("a.md").values()) == [True, False, True, False]


def test_a_wikis_link_fails_when_its_page_goes_from_any_folder():
    commit({"Home.md": "[x](clay-soil) [x](Lost)\n", "_Sidebar.md": "Menu\n", "more/Clay Soil.md": "Heavy.\n"})
    change({"more/Clay Soil.md": None})
    assert failing(".") == {"Home.md clay-soil": True, "Home.md Lost": False}


def test_an_outside_link_fails_only_if_the_change_wrote_it(serve):
    other = serve({})
    commit({"a.md": f"[x]({other.url}/old)\n"})
    change({"a.md": f"[x]({other.url}/new)\n\n[x]({other.url}/old)\n"})
    done = call("--reports", "r", "--since", "HEAD", "a.md")
    assert re.findall(r"^a\.md:(\d): (\w+): ", done.stdout, re.M) == [("1", "error"), ("3", "warning")]


def test_all_outputs_agree_on_what_fails():
    commit({"a.md": "[x](lost.md)\n", "b.md": "[x](lost.md)\n"})
    change({"c.md": "[x](typo.md)\n"})
    done = check("--since", "HEAD", "--action", "annotations", ".")
    assert re.findall(r"^::(\w+) file=(\w)", done.stdout, re.M) == [("error", "c"), ("warning", "a"), ("warning", "b")]
    summary, junit, report = (Path("r", name).read_text("utf-8") for name in ("summary.md", "junit.xml", "report.html"))
    for text in (done.stderr, summary, re.sub("</?a[^>]*>", "", report)):
        assert "1 link newly broken; 2 older" in text
    for text in (done.stderr, summary):
        assert re.search(r"typo\.md.*lost\.md[^\n]*\(older\)", text, re.S)
    assert (junit.count("<failure"), junit.count("older than the change")) == (1, 2)
    assert (done.returncode, json.loads(Path("r/summary.json").read_text("utf-8"))["failing"]) == (1, 1)


@pytest.mark.parametrize("revision", ["mian", "--output=written", "-h"])
def test_an_unknown_revision_is_refused_and_stays_text(revision):
    commit({"a.md": "Sound.\n"})
    done = check(f"--since={revision}", "a.md")
    assert (done.returncode, "no such revision" in done.stderr, list(Path().glob("written*"))) == (2, True, [])


def test_the_cure_for_a_shallow_clone_works(monkeypatch):
    commit({"a.md": "[x](lost.md)\n"})
    git("switch", "-c", "topic")
    commit({"b.md": "Sound.\n"})
    git("clone", "--depth", "1", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    done = check("--since", "origin/main", ".")
    assert done.returncode == 2
    git(*re.search(r"Run git (.*?), or", done.stderr)[1].replace("'", "").split())
    assert check("--since", "origin/main", ".").returncode == 0


def test_since_needs_a_repository():
    change({"a.md": "Sound.\n"})
    assert "needs a git repository" in check("--since", "HEAD", "a.md").stderr


def test_faults_name_a_templates_line_once_and_else_the_page():
    change({
        "src/layouts/base.html": '{{ content }}\n<a href="/lost/">x</a>\n',
        "site/index.html": page("/lost/", "/a.html"),
        "site/a.html": page("/lost/", "/unplaced/"),
    })  # fmt: skip
    lines = check("--action", "faults", "--sources", "src", "site").stdout.splitlines()
    assert [line.partition(": error: ")[0] for line in lines] == ["src/layouts/base.html:2", "http://localhost/a.html"]
    assert check("site").stdout.startswith("FilesFound")
