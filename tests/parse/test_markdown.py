import json

import pytest

from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.records import Media
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.readers import read_document

HERE = "http://site.test/README.md"


def read(text, encoding="utf-8"):
    return read_document(ParseInput(HERE, Media.MARKDOWN, "text/markdown"), text.encode(encoding))


@pytest.mark.parametrize("media", [Media.MARKDOWN, Media.PDF])
def test_markdown_and_pdf_are_read_only_on_request(media):
    assert not FetchSpec(HERE, 1, Body.DOCUMENTS).is_parsed(media)
    assert FetchSpec(HERE, 1, Body.DOCUMENTS, also_reads=[media.value]).is_parsed(media)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_link_has_the_line_where_its_address_is_written(encoding):
    document = read("# Thé *pot*\r\n\r\n[the\r\n`guide`][g] ![cup](cup.png)\r\n\r\n[g]: a.md\r\n[unused]: b", encoding)
    assert document.title == "Thé pot"
    assert [(link.kind, link.text, link.href, link.line) for link in document.links.values()] == [
        ("a", "the guide", "a.md", 6),
        ("img", "cup", "cup.png", 4),
    ]


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("# Tea & Cake", {"tea--cake"}),
        ("# A\n# A\n# A-1\n# A", {"a", "a-1", "a-1-1", "a-2"}),
        ("Über 日本語 हिन्दी\n---", {"über-日本語-हिन्दी"}),
        ("# `a_b()` _c_ [d](e) ![f](g)", {"a_b-c-d-"}),
        ("# 🚀 Go\n# :tada: Done", {"-go", "tada-done"}),
        ("<h2>Raw</h2>\n\n<a name='Old'></a> <b id=user-content-b>", {"raw", "Old", "old", "user-content-b", "b"}),
        ("[^1]: note", {"fn-1", "fnref-1"}),
        ("```\n# code\n```\n<!--\n# comment\n-->", set()),
    ],
)
def test_anchors_are_those_of_github(text, anchors):
    assert set(json.loads(read(text).anchors)) == anchors | {"readme"}


@pytest.mark.parametrize(
    ("href", "needed"),
    [
        ("#TEA", []),
        ("#top", []),
        ("#nope", ["nope"]),
        ("a.md#L10-L12", []),
        ("a.md#user-content-Caf%C3%A9", ["café"]),
        ("a.html#Tea", ["Tea"]),
        ("http://other.test/a.md#Tea", ["Tea"]),
    ],
)
def test_a_fragment_is_looked_up_as_github_does(href, needed):
    by_url = json.loads(read(f"# Tea\n[a]({href})").fragment_links or "{}")
    assert [name for names in by_url.values() for name in names] == needed


def targets(document):
    return [url.removeprefix("http://site.test/") for url in document.links]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Get ftp://files.test/seeds.", ["ftp://files.test/seeds"]),
        ("Ask *ann.b+c@site.test*, not pkg@1.2.3, a@b or x/y@site.test.", ["mailto:ann.b+c@site.test"]),
        ("[ann@site.test](a.md) `bob@site.test`", ["a.md"]),
        ("http://my_host:80/ www.a_b.test http://a_b.site.test/", ["http://a_b.site.test/"]),
        ("http://🌱.test/", ["http://xn--uh8h.test/"]),
        ("[a](b\\c.md) ![d][e] <a href='h\\i.md'>\n\n[e]: f\\\\g.png", ["b%5Cc.md", "f%5Cg.png", "h/i.md"]),
        ("> [!NOTE]\n> - [x] [a](a.md)[^1] :tada: @ann #12\n\n[^1]: [b](b.md)", ["a.md", "b.md"]),
        ("```math\n[a](b)\n```\n$`[c](d)`$", []),
    ],
)
def test_links_are_those_of_github(text, expected):
    """After cmark-gfm's extensions/autolink.c, and GitHub's "Basic writing and formatting syntax"."""
    assert targets(read(text)) == expected


def test_a_letter_in_a_frame_stays_in_an_anchor():
    """github-slugger keeps each symbol that Unicode calls alphabetic."""
    assert "ⓐ-🅱-" in json.loads(read("# Ⓐ 🅱 ©").anchors)


@pytest.mark.parametrize("written", ["[the guide][gide]", "[Soil][]", "[`dig()`][7]", "[a bed][#beds]", "[土][soil]"])
def test_a_reference_without_a_definition_is_noted(written):
    notes = read(f"# Notes\n\n> Read\n> 见{written}, for $5 or $6.\n\n[guide]: a.md").notes
    assert notes == [["undefined-reference", f"Line 4: {written} has no definition"]]


@pytest.mark.parametrize(
    "text",
    [
        "rows[0][1], cell[row][col], f(x)[key][name] and [one][two][three]",
        "as shown [1][2], [x][y] or [^soil][^seed]",
        "[a-z][0-9], [A-Za-z][A-Za-z0-9_] and ['key']['name']",
        "`[text][label]` <code>[text][label]</code> \\[text][label] <!-- [text][label] -->",
        "$M_{x} [row][col] = 1$ and $$[row][col]$$",
        "[new][Guide] [draft][the plan](a.md)\n\n[guide]: a.md",
    ],
)
def test_other_brackets_are_no_reference(text):
    assert read(text).notes == []


@pytest.mark.parametrize(
    ("text", "anchors"),
    [
        ("# [Tea](a.md)\n\nSome *prose*.\n\n- an <a name=item></a>\n\n| a |\n| - |\n| <b id=cell>x</b> |", {"tea", "item", "cell"}),
        ("<h1>\n\n[Tea](a.md) &amp; cake\n\n</h1>", {"tea--cake"}),
        ("Tea[^1] `<a id=code>`\n\n[^1]: Hot &lt;a id=text>", {"fn-1", "fnref-1"}),
    ],
)  # fmt: skip
def test_a_file_that_is_only_linked_has_the_same_anchors_and_digest(text, anchors):
    text += "\n\n" + "Enough *words* to know it by. " * 5
    linked = read_document(ParseInput(HERE, Media.MARKDOWN, "text/markdown", anchors_only=True), text.encode())
    given = read(text)
    assert set(json.loads(linked.anchors)) == {"readme", *anchors}
    assert (linked.anchors, linked.title, linked.text_digest) == (given.anchors, given.title, given.text_digest)


def test_the_digest_follows_the_text_but_not_its_links():
    text = "# Tea\n\n{words} [![a]({up}a.png)]({up}a.md 'A'), [b][{up}] <img src={up}c.png>\n\n[![d]({up}d)]({up}e) [f][{up}]\n\n[{up}]: {up}b"  # fmt: skip
    first, moved, other = (
        read(text.format(words=word * 30, up=up)).text_digest
        for word, up in [("hot ", "./"), ("hot ", "../"), ("cold ", "./")]
    )
    assert first == moved != other
