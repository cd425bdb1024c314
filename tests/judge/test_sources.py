import csv
from pathlib import Path
from urllib.parse import urljoin

import pytest

import sitecrawl
from sitecrawl.core.files import from_working_folder
from sitecrawl.sources.addresses import Style
from sitecrawl.sources.index import SourceIndex
from tests.parse.test_pdf import pdf

SITE = "https://docs.test/project/"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def project(files, *pages):
    """Return a function that lists a link's places as `file:line`."""
    write(files)
    index = SourceIndex([Path()], [SITE + page for page in pages])

    def places(page, href, text=""):
        found = index.places(SITE + page, urljoin(SITE + page, href), href, text)
        return [f"{from_working_folder(place.file.path)}:{place.occurrence.line}" for place in found]

    places.index = index
    return places


def test_every_spelling_of_a_link_is_found_but_not_code():
    guide = "`[a](setup.md#x)`\n\n[a](setup.md#x)\n[b](../setup/#x)\n[c](setup.md#y)\n"
    files = {"docs/README.md": "[a](setup.md#x)", "docs/guide.md": guide, "docs/setup.md": "#", "README.md": "#"}
    places = project(files, "", "guide/", "setup/")
    assert places("guide/", "../setup/#x", "a") == ["docs/guide.md:3", "docs/guide.md:4"]
    assert places("", "setup/#x") == ["docs/README.md:1"]
    found = places.index.places(SITE + "guide/", SITE + "setup/#x", "../setup/#x", "a")
    assert [place.style for place in found] == [Style.FILE, Style.URL]
    assert places.index.pages_of(places.index.source_of(SITE + "guide/")) == [SITE + "guide/"]


@pytest.mark.parametrize(
    ("english", "french"), [("docs/en/a.md", "docs/fr/a.md"), ("content/a.en.md", "content/a.fr.md")]
)
def test_languages_are_told_apart(english, french):
    places = project({english: "[x](/gone)", french: "\n[x](/gone)"}, "", "a/", "fr/a/", "tags/a/")
    assert [places(page, "/gone") for page in ("a/", "fr/a/", "tags/a/")] == [[english + ":1"], [french + ":2"], []]


def test_a_doubtful_place_is_left_out():
    files = {"v1/a.md": "[x](/gone)", "v2/a.md": "[x](/gone)", "docs/b.md": "#", "NOTES.md": "[y](/lost)"}
    places = project(files, "", "a/", "b/")
    assert places("a/", "/gone", "x") == places("b/", "/lost", "y") == []


def test_a_build_left_among_the_sources_is_not_read():
    files = {"public/index.html": '<a href="/gone">x</a>', "public/sitemap.xml": "<urlset/>"}
    assert project(files, "")("", "/gone", "x") == []


def test_templates_and_menus_stand_for_every_page():
    files = {
        "docs/a.md": "#",
        "overrides/main.html": '<a href="{{ base_url }}/legal/">Legal</a>\n<a href="{{ page.url }}/x/">X</a>',
        "mkdocs.yml": "nav:\n  - Lost: lost.md\n",
    }
    places = project(files, "", "a/")
    assert places("", "./legal/", "Legal") == places("a/", "../legal/", "Legal") == ["overrides/main.html:1"]
    assert places("a/", "../lost.md", "Lost") == ["mkdocs.yml:2"]
    assert places("a/", "../x/", "X") == []


def test_includes_and_images_in_sphinx():
    files = {"docs/a/b.rst": ".. include:: ../part.inc\n.. image:: x.png\n", "docs/part.inc": "\nhttp://a.test/\n"}
    places = project(files, "index.html", "a/b.html")
    assert places("a/b.html", "http://a.test/") == ["docs/part.inc:2"]
    assert places("a/b.html", "../_images/x.png") == places("a/b.html", "a/x.png") == ["docs/a/b.rst:2"]


def test_slugs_refs_and_summaries_in_hugo():
    files = {
        "content/posts/one.md": '---\nslug: first\n---\n[two]({{< ref "two#x" >}})\n',
        "content/posts/two/index.md": '+++\nurl = "/second/"\n+++\n[gone](/gone)\n',
    }
    places = project(files, "", "posts/", "posts/first/", "second/")
    assert places("posts/first/", "/project/second/#x", "two") == ["content/posts/one.md:4"]
    assert places("second/", "/gone", "gone") == places("posts/", "/gone", "gone") == ["content/posts/two/index.md:4"]


def reported(start, **options):
    sitecrawl.crawl(start, reports="out", external="list", **options)
    with open("out/broken.csv", encoding="utf-8-sig", newline="") as rows:
        return [(row["file"], row["file_line"]) for row in csv.DictReader(rows)]


def test_reports_name_the_source_and_never_the_built_file():
    write({"site/index.html": '<a href="gone/">x</a>', "docs/index.md": "\ufeff# A\r\n\r\n[x](gone/)\r\n"})
    assert reported("site", sources=["."]) == [("docs/index.md", "3")]
    assert reported("site", sources=["."], base=SITE) == [("docs/index.md", "3")]
    assert reported("site", sources=["site"]) == [("site/index.html", "1")]
    assert reported("site") == [("", "")]


def test_a_file_that_is_checked_is_its_own_source():
    write({"README.md": "# A\n\n[x](gone.md)\n"})
    assert reported("README.md") == [("README.md", "3")]


def test_a_definition_that_no_link_uses_is_not_the_place():
    places = project({"docs/index.md": "[old]: /gone/\n[idle]: /idle/\n[r]: /r/\n\n[here](/gone/) [x][r]"}, "")
    assert places("", "/gone/", "here")[0] == "docs/index.md:5"
    assert (places("", "/idle/", "theme"), places("", "/r/", "x")) == ([], ["docs/index.md:3"])


def test_only_a_page_that_may_list_a_post_repeats_its_links():
    post = "---\ntags: [Big Data]\n---\n[spec](/spec/) [near](near/)"
    lists = ["", "page/2/", "posts/", "tags/big-data/"]
    places = project({"content/posts/a.md": post}, "posts/a/", "api/", *lists)
    for page in lists:
        assert places(page, "/spec/", "spec") == places(page, "near/", "near") == ["content/posts/a.md:4"]
    assert places("api/", "/spec/", "spec") == []


def test_a_copied_file_leads_to_its_original():
    write({"site/index.html": "", "static/m.pdf": "", "other/m.pdf": "%PDF-"})
    for folder in ("site", "static"):
        Path(folder, "m.pdf").write_bytes(pdf(("/URI", "/URI", "/gone")))
    assert reported("site", sources=["."], pdf=True) == [("static/m.pdf", "")]
