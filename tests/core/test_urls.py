from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawl.core import urls
from sitecrawl.core.scope import Scope
from sitecrawl.fetch.http.addresses import is_private
from sitecrawl.frontier.queue.url_filter import looks_like_logout, repeats_more_than

PIECES = [
    "/",
    "//",
    "\\",
    ".",
    "..",
    "../",
    "javascript:",
    "file:",
    "DATA:",
    "HTTPS:",
    "?",
    "#",
    "a",
    "-b.c",
    "é",
    " ",
    "\t",
    "\n",
    "%",
    "%2e",
    ":",
    "@",
    "http:",
    "https://",
    '"',
    "\0",
]
BASES = ["http://h.test/", "https://h.test:8/a/b?c/d", "http://h.test/a//", "http://[::1]/x?", "ftp://h.test/a/b"]


@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.sampled_from(BASES))
def test_the_cached_resolver_agrees_with_the_parser(href, base):
    assert urls.Resolver(base).resolve(href) == urls.parse(href, base)


@pytest.mark.parametrize(
    ("href", "codec", "expected"),
    [
        ("é?é#é", "cp1252", ("http://h.test/%C3%A9?%E9", "%C3%A9")),
        ("?☃", "cp1252", ("http://h.test/?%26%239731%3B", None)),
        ("?é", "utf-16-le", ("http://h.test/?%C3%A9", None)),
        ("//user:secret@o.test/a@b#", "utf-8", ("http://o.test/a@b", "")),
        ("http://[nope]/", "utf-8", None),
    ],
)
def test_resolving(href, codec, expected):
    assert urls.Resolver("http://h.test/", codec).resolve(href) == expected


@given(
    st.sampled_from(["h.test", "h.test:81", "h.test.uk", "www.h.test", "h.tes"]),
    st.text("/ab", max_size=5),
    st.text("/ab", max_size=3),
    st.sampled_from(["", "http://", "HTTPS://"]),
)
def test_scope_matches_the_host_whole_and_the_path_as_a_prefix(host, path, prefix, scheme):
    url = f"https://{host}/{path}"
    parts = urlsplit(url)
    expected = parts.netloc == "h.test" and parts.path.startswith(f"/{prefix}")
    assert (url in Scope.parse(f"{scheme}H.Test/{prefix}")) == expected


def test_a_prefix_is_parsed_like_a_url():
    assert "http://xn--caf-dma.test/my%20docs/a" in Scope.parse("Café.test:80/my docs", "http")
    assert "mailto:h.test/" not in Scope("h.test")


@pytest.mark.parametrize(
    ("path", "repeats"),
    [
        ("a/" * 5, False),
        ("a/" * 6, True),
        ("x/" + "a/b/" * 6, True),
        ("a/b/" * 5 + "a", False),
        ("?" + "a/" * 9, False),
    ],
)
def test_repeats(path, repeats):
    assert repeats_more_than(f"http://h.test/{path}", 5) == repeats


def test_logout_links():
    leaving = ["logout", "a/Log-Out/", "users/sign_out", "wp-login.php?action=logout", "Account/LogOff", "doLogout.do"]
    staying = ["blog-outline", "catalog-out", "design-outlook", "login", "dialog/off", "blog/logout-best-practices"]
    leaving += ["user-log-out", "log-out-everywhere", "logout/a-b-c"]
    assert [path for path in leaving + staying if looks_like_logout(f"http://h.test/{path}")] == leaving


def test_private_addresses():
    private = ["127.0.0.9", "10.1.2.3", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "::1", "fe80::1%lo"]
    private += ["fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "224.0.0.1"]
    public = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]
    assert [address for address in private + public if is_private(address)] == private
