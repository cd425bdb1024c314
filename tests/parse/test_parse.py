import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawl.core.records import Media
from sitecrawl.parse.css import css_urls
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.page import markup
from sitecrawl.parse.page.attributes import refresh_url, srcset_urls
from sitecrawl.parse.page.link_attributes import LINK_ATTRIBUTES
from sitecrawl.parse.readers import read_document

HERE = "http://h.test/d/"
names = st.text("ab/._-%", min_size=1, max_size=6)


def read(html, content_type="text/html; charset=utf-8"):
    return read_document(ParseInput(HERE, Media.HTML, content_type), html.encode() if isinstance(html, str) else html)


def found(html, **keywords):
    return {url.removeprefix(HERE): link for url, link in read(html, **keywords).links.items()}


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<A HREF=a>x</html><area href='b'>", {"a": "a", "b": "area"}),
        ("<img src=a srcset='b,c 2x, d'><input type=IMAGE src=e><input src=no>", dict.fromkeys(["a", "b,c", "d"], "img") | {"e": "input"}),
        ("<video src=a poster=b><source src=c><track src=d></video>", {"a": "video", "b": "video", "c": "source", "d": "track"}),
        ("<embed src=a><object data=b></object><table background=c>", {"a": "embed", "b": "object", "c": "table"}),
        ("<frameset><frame src=a></frameset>", {"a": "frame"}),
        ("<iframe src=no srcdoc='<img src=a>'></iframe>", {"a": "img"}),
        ("<svg><a xlink:href=a /><image href=b /><use href='c#i'/><use href='#j'/><feImage href=d /></svg>", {"a": "a", "b": "image", "c": "use", "d": "feimage"}),
        ("<script src=a></script><script type=module src=b></script><script type=x/y src=no></script>", {"a": "script", "b": "script"}),
        ("<link rel=next href=a><link rel='preconnect' href=no><link rel=pingback href=no><link itemprop=x href=no>", {"a": "link"}),
        ("<link rel=preload as=image imagesrcset='a 1x'>", {"a": "link"}),
        ("<meta http-equiv=refresh content='0;url=no'><meta http-equiv=refresh content='0;url=a'>", {"a": "meta"}),
        ("<meta http-equiv=refresh content='9;url=a'><meta http-equiv=refresh content='10;url=no'>", {"a": "meta"}),
        ("<meta http-equiv=refresh content='9;url=no'><meta http-equiv=refresh content=5>", {}),
        (
            "<noscript><meta http-equiv=refresh content='0;url=a'></noscript><meta http-equiv=refresh content='5;b'>",
            {"a": "meta", "b": "meta"},
        ),
        ("<style>@import 'a'; p{x:url(b)}</style><p style='x:URL(c);y:url(#no)'>", dict.fromkeys("abc", "css")),
        ("<noscript><img src=a></noscript><p><template shadowrootmode=open><a href=b></template>", {"a": "img", "b": "a"}),
        ("<template><a href=no></template><!-- <a href=no> --><textarea><a href=no></textarea><form action=no>", {}),
        ("<svg><script href=a></script></svg><script href=no></script>", {"a": "script"}),
        ("<p style='x:url(\\d800 a;b);y:url(\"}\")'>", {"%EF%BF%BDa;b": "css", "%7D": "css"}),
        ("<img src=''><iframe src=' '></iframe><a name=x></a>", {}),
        (f"<a href=a></a><!--{'x' * 9000}--><base href=v/><base href=no/>", {"v/a": "a"}),
    ],
)  # fmt: skip
def test_what_is_a_link(html, expected):
    assert {url: link.kind for url, link in found(html).items()} == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_link_is_described_by_its_first_occurrence(newline):
    lines = ["<!-- <a href='a?b&amp;c'> -->", "<title>1 <a 2</title>", "<a", "href='a?b&amp;c'> The <b>text</b></a>"]
    lines += ["<a href='./a?b&c#x'>again</a><a href=p><img src=i alt=Logo></a>", "<style>", "p{x:url(s)}</style>"]
    document = read(newline.join(lines))
    described = [(link.href, link.text, link.line, link.count) for link in document.links.values()]
    assert described == [("a?b&c", "The text", 3, 2), ("p", "Logo", 5, 1), ("i", "Logo", 5, 1), ("s", "", 7, 1)]
    assert document.title == "1 <a 2"


def test_attributes_that_look_like_tags_are_kept_as_written():
    document = read("<base href='<a b/'><p id='<a c'><a name='<img d' href=e>")
    assert (list(document.links), document.anchors) == ([HERE + "%3Ca%20b/e"], '["<a c","<img d"]')


def test_each_anchor_is_counted_and_described_by_its_first_link():
    hrefs = ["a", "a#x", "./a#x", "a#x:~:text=y", "a#é", "a#TOP", "a#/route", "#here", "#gone"]
    document = read("<p id=here>" + "\n".join(f"<a href='{href}'>{number}</a>" for number, href in enumerate(hrefs)))
    assert json.loads(document.fragment_links) == {HERE + "a": ["x", "%C3%A9"], HERE: ["gone"]}
    assert json.loads(document.fragment_details) == [
        [["a", 3, 2, "1", "a#x"], ["a", 1, 5, "4", "a#é"]],
        [["a", 1, 9, "8", "#gone"]],
    ]


def test_prose_keeps_its_at_signs():
    assert read("<title>See https://h.test or me@h.test</title>").title == "See https://h.test or me@h.test"


def test_passwords_in_links_are_dropped():
    document = read("<a href='http://me:secret@o.test/'>http://me:secret@o.test/</a><a href='http://me:secret@[x/'>")
    assert len(document.links) == 2 and "secret" not in repr(document)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<a href=é>".encode(), "text/html; charset=UTF-8"),
        ("<meta charset=cp1251><a href=é>".encode("utf-8-sig"), "text/html; charset=latin1"),
        ("<a href=é>".encode("utf-16"), "text/html"),
        ("<a href=é>".encode("cp1252"), "text/html"),
        ("<a href=é>".encode("cp1252"), "text/html; charset=nonsense"),
        ("<meta charset=utf-16><a href=é>".encode(), "text/html"),
        (f"<!--{' ' * 5000}--><META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=macintosh'><a href=é>".encode("mac_roman"), "text/html"),
        ("<?xml version='1.0'?><script src=''/><a href='é'/>".encode(), "application/xhtml+xml"),
    ],
)  # fmt: skip
def test_encodings(body, content_type):
    assert list(found(body, content_type=content_type)) == ["%C3%A9"]


def test_deep_nesting_keeps_links_and_anchors():
    document = read("<div><ul><li>" * 40_000 + "<p id=deep style='x:url(a)'><a href=b>text</a>")
    assert (list(document.links), document.anchors) == ([HERE + "a", HERE + "b"], '["deep"]')


def test_a_page_read_in_pieces_equals_one_read_whole(monkeypatch):
    row = "<tr id=r{0}><td><a href=p{0}#x title='a>b'>{0}</a>\n<!-- <p><a href=no> --><script>'<p><a href=no>'</script>"
    html = "<title>T</title><base href=b/><table>" + "".join(map(row.format, range(300)))
    whole = read(html)
    monkeypatch.setattr(markup, "_LARGEST_WHOLE", 700)
    monkeypatch.setattr(markup, "_PIECE", 700)
    assert len(list(markup.parse_page(html.encode(), "text/html")[0])) > 20
    assert read(html) == whole and len(whole.links) == whole.anchors.count("r") == 300


@given(
    st.lists(
        st.tuples(
            names, st.booleans(), st.sampled_from(["", " 2x", "\n100w", " (a, b)"]), st.sampled_from([", ", " ,\n"])
        )
    )
)
def test_srcset(candidates):
    wanted = [f"{name},x" if comma else name for name, comma, *_ in candidates]
    srcset = "".join(url + size + gap for url, (*_, size, gap) in zip(wanted, candidates, strict=True))
    assert list(srcset_urls(srcset)) == wanted


LOADING = ["a{b:url(%s)}", "a{b:URL( '%s' )}", '@import "%s" supports(x:url(no));', "@media x{a{b:image-set('%s' 1x)}}"]
LOADING += ["@import url(%s);", "@font-face{src:local('no'),url('%s') format('no')}", "a{b:\\75rl(%s)}"]
INERT = ["/* url(no) */", "a{content:'url(no)'}", "@namespace url(no);", "@supports (a:url(no)){}", "\n"]


@given(st.lists(st.tuples(st.sampled_from(LOADING), names, st.sampled_from(INERT))))
def test_css(rules):
    css = "".join(inert + rule % name for rule, name, inert in rules)
    assert [url for url, _ in css_urls(css)] == [name for _, name, _ in rules]


def test_a_cut_style_sheet_invents_no_link():
    document = read_document(ParseInput(HERE, Media.CSS, "text/css", is_truncated=True), b"a{b:url(whole)} c{d:url(hal")
    assert list(document.links) == [HERE + "whole"]


@pytest.mark.parametrize(
    ("content", "url"),
    [("0;url=a", "a"), ("1.5, URL = 'a b'c", "a b"), ("0 a", "a"), ("5", ""), ("url=a", None), ("0x;url=a", None)],
)
def test_refresh(content, url):
    assert refresh_url(content) == url


def test_pages_of_one_folder_share_addresses_only_if_they_are_read_alike():
    def targets(name, **how):
        source = ParseInput(f"http://localhost/{name}", Media.HTML, "text/html", **how)
        return [*read_document(source, b"<a href=''></a><a href=../up></a><a href=//localhost/x></a>").links]

    live = targets("a")
    assert live == ["http://localhost/a", "http://localhost/up", "http://localhost/x"]
    assert targets("b") == ["http://localhost/b", *live[1:]]
    assert targets("a", is_unpublished=True)[2] not in live
    assert targets("a", is_unpublished=True, is_source=True)[1] not in live


@pytest.mark.parametrize("styles", ["", "<style>p{background:url(x)}</style>"])
def test_each_element_that_holds_a_link_gets_its_line_in_any_letter_case(styles):
    tags = [tag for tag, names in LINK_ATTRIBUTES.items() if styles or "background" not in names]
    for html in (
        f"{styles}\n<{name}\nbackground{' = x' * bool(styles)}>" for tag in tags for name in (tag, tag.upper())
    ):
        pieces, _ = markup.parse_page(html.encode(), "text/html")
        assert f" {markup.LINE}=2 \n".encode() in next(pieces).tree.raw_html, html
