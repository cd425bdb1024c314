import gzip
from pathlib import Path

import pytest

from sitecrawl.core import urls
from sitecrawl.core.address_list import reading
from sitecrawl.core.errors import OptionError
from sitecrawl.core.options.resolve import resolve

SITEMAP = "\n<urlset>\n<url><loc>/a,b</loc></url>\n<url><loc>/c</loc></url></urlset>"


def read(content):
    Path("old.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return reading.read_list(Path("old.csv"))


def entries(listed):
    return [(entry.line, entry.address) for entry in listed.entries]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("# old\n\n /a,b \n/c  # moved\n", ()),
        ('Page\n\n"/a,b"\n/c\n', ()),
        ('# Pages, "all\nViews;Path\n9,5;/a,b\n1;/c\n', ("Views", "Path")),
        ("sep=;\nPath;Views\n/a,b;9\n/c;1\n", ("Path", "Views")),
        ('Report,\nPath,Views\n"/a,b",9\n/c,1\n', ("Path", "Views")),
        ('https://example.org/,\nPath,Views\n"/a,b",9\n/c,1\n', ("Path", "Views")),
        ('Site,https://example.org/\nPath,Views\n"/a,b",9\n/c,1\n', ("Path", "Views")),
        ("Path\tViews\n\t10\n/a,b\t9\n/c\t1\n", ("Path", "Views")),
        ("\n#;Path;Type;Day\n1;/a,b;text/html;1/2/2024\n2;/c;n/a;\n", ("#", "Path", "Type", "Day")),
        ("\n\n/a,b;9\n/c;1\n", ("column 1", "column 2")),
        (SITEMAP, ()),
        ("\n<rss><channel>\n<item><link>/a,b</link></item>\n<item><link>/c</link></item></channel></rss>", ()),
    ],
)
def test_each_form_gives_the_same_entries(text, columns, encoding):
    listed = read(text.replace("\n", "\r\n").encode(encoding))
    assert entries(listed) == [(3, "/a,b"), (4, "/c")]
    assert (listed.columns, listed.ignored_lines) == (columns, [])


def test_a_list_may_have_more_entries_than_a_sites_own_sitemap():
    listed = read(f"<urlset>{'<url><loc>/a</loc></url>' * 50_001}\n<url><loc>none</loc></url></urlset>")
    assert (len(listed.entries), listed.ignored_lines) == (50_001, [2])


def test_a_gzipped_list_is_read_up_to_the_limit(monkeypatch):
    assert entries(read(gzip.compress(SITEMAP.encode()))) == [(3, "/a,b"), (4, "/c")]
    monkeypatch.setattr(reading, "LARGEST_LIST", 1 << 20)
    with pytest.raises(OptionError, match="more than 1 MB"):
        read(gzip.compress(b"/a\n" * 400_000))


def test_an_export_of_google_analytics_loses_only_what_is_no_address():
    listed = read(
        "# ----------\n# Pages and screens: Page path, all users\n# ----------\n#\n\n"
        "Page path and screen class,Page title,Views\n,,912,Grand total\n(not set),,2\n"
        '/,"Roses,\nand more",900\n/b,,10\n'
    )
    assert (entries(listed), listed.ignored_lines) == ([(9, "/"), (11, "/b")], [8])


@pytest.mark.parametrize(
    ("text", "headings", "ignored"),
    [
        ("Old pages\n/a\n", [1], []),
        ("htp://example.org/b\n/a\n", [], [1]),
        ("example.org\n/a\n", [], [1]),
        ("blog/roses,9\n/a,1\n", [], [1]),
        ("Report\nPage,2023,2024\n,3,4\n/a,1,2\n", [1, 2, 3], []),
        ("Page,Views\n/a,1.200\n(other),3\nSumme,1.203\n", [1, 4], [3]),
        ("Label,Pageviews,Metadata: url\nblog,300,\nHome,3,https://example.org/\nshop,9,\n", [1], [2, 4]),
    ],
)
def test_a_row_that_is_no_entry_is_a_heading_or_is_missed(text, headings, ignored):
    listed = read(text)
    assert (len(listed.entries), listed.headings, listed.ignored_lines) == (1, headings, ignored)


# Matomo's label is not the whole URL: github.com/matomo-org/matomo/issues/20891
@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Adresse,Canonique,Encodée\nhttp://h.test/é,http://h.test/,http://h.test/%C3%A9\n", "http://h.test/é"),
        ("Name,Besuche,Metadaten: url\n/blog/index,3,https://h.test/blog/\n", "https://h.test/blog/"),
        ("label,nb_hits,metadata_url\n/a b,3,https://h.test/a%20b?c=1#d\n", "https://h.test/a%20b?c=1#d"),
        ("Libellé,Métadonnées : url\n/index?a=1,https://h.test/?a=1\n", "https://h.test/?a=1"),
        ("Hostname,Seitenpfad,Aufrufe\nwww.h.test,/a,3\n", "/a"),
        ("Chemin,Chemin et requête\n/a,/a?b=1\n", "/a?b=1"),
        ("Page,Location\n/a,h.test/a\n", "https://h.test/a"),
        ("Site,Visits\nwww.h.test,3\n", "https://www.h.test"),
        ("Referrer,URL\n/b,/a\n", "/a"),
        ("Address,Redirect URL\n/a,/b\n", "/a"),
    ],
)
def test_the_column_is_chosen_by_what_it_holds(text, address):
    assert entries(read(text)) == [(2, address)]


def test_the_choice_among_columns_of_addresses_is_told():
    read("Label,Pageviews,Metadata: url\n/index,9,https://example.org/\n".encode("utf-16"))
    options = resolve({"list": "old.csv"})
    assert entries(options.listed) == [(2, "https://example.org/")]
    assert options.notices == ("Checking the column Metadata: url of old.csv, and not the addresses in Label.",)


@pytest.mark.parametrize(
    ("cell", "url"),
    [
        ("about.html", "http://site/about.html"),
        ("blog/roses/", "http://site/blog/roses/"),
        ("index.php/roses", "http://site/index.php/roses"),
        ("//blog/roses", "http://site//blog/roses"),
        ("/my file.pdf", "http://site/my%20file.pdf"),
        ("example.org/roses", "https://example.org/roses"),
    ],
)
def test_an_address_may_lack_its_beginning(cell, url):
    assert urls.normalize(read(cell).entries[0].address, "http://site/start/") == url


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Old,New\n/a,/b\n", r"ambiguous.*\(Old, New\)"),
        ("Alt,Neu\n/a,/a/\n/b,/b\n", "different addresses"),
        ("Alt,Neu\nhttps://old.test/a,https://new.test/a\n", "different addresses"),
        ("Alt,Neu\n/a?id=1,/a?id=2\n", "different addresses"),
        ("Source,Destination,Ancre\n/a,/b,/b\n", "different addresses"),
        ("Views\n", "no address"),
        ("/old /new\n", "no address"),
        ("/a\n", "Line 1 of old.csv is a path"),
        ('Path,Title\n/a,"Roses\n/b,Tulips\n', "Line 2 of old.csv opens a quote"),
        ("<html/>", "is not a sitemap"),
        ("<urlset><url><loc>/a</loc></url>", "not well-formed"),
        ('<!DOCTYPE urlset [<!ENTITY a "/a">]><urlset/>', "declares XML entities"),
        ("<sitemapindex/>", "index of sitemaps"),
        (b"PK\x03\x04", "workbook"),
        (gzip.compress(b"/a", mtime=0)[:-4], "cannot be read"),
    ],
)
def test_an_unusable_list_is_refused_with_the_cause(content, message):
    Path("old.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(OptionError, match=message):
        resolve({"list": "old.csv"})
