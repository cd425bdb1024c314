import gzip
import itertools
import sys
import time
import zlib

import brotli
import pytest

from sitecrawl.parse import html
from sitecrawl.parse.workers import job
from tests.support.server import PAGE, HangUp, after, anchors, answer, free_port, in_turn, moved, text

GONE = anchors("/gone").encode()
HTML = b"Content-Type: text/html\r\n"
OK = b"HTTP/1.1 200 OK\r\n" + HTML


def test_statuses_inside_and_outside(serve, crawl):
    statuses = [200, 204, 300, 304, 400, 401, 403, 404, 410, 429, 500, 999]
    routes = {f"/{status}": answer(status=status, retry_after=0) for status in statuses}
    other = serve(routes, host="127.0.0.2")
    site = serve({"/": anchors(*routes, *(other.url + path for path in routes)), **routes})
    found = crawl(site, retries=0)
    broken, blocked = [300, 304, 400, 404, 410, 500], [401, 429, 999]
    assert found.broken == {f"{host}/{s}": f"http-{s}" for host in ("", other.url) for s in broken} | {
        "/403": "http-403"
    }
    assert found.unverified == {
        **{f"{host}/{s}": f"blocked http-{s}" for host in ("", other.url) for s in blocked},
        f"{other.url}/403": "blocked http-403",
    }
    assert {hit.method for hit in site.hits + other.hits} == {"GET"}


def test_bot_walls_are_blocked(serve, crawl):
    walls = {
        "/a": answer(status=503, cf_mitigated="challenge"),
        "/b": answer("<title>Just a moment...</title>", 503),
        "/c": answer(status=202, x_amzn_waf_action="challenge"),
        "/gone": answer("<script src=/cf-chl-widget.js>", 404),
    }
    other = serve(walls, host="127.0.0.2")
    found = crawl(serve({"/": anchors(*(other.url + path for path in walls))}))
    assert found.unverified == {f"{other.url}/{name}": "blocked challenge" for name in "abc"}
    assert list(found.broken) == [f"{other.url}/gone"]


def test_links_that_get_no_answer(serve, crawl):
    other = serve({"/stall": after(5, PAGE), "/drop": HangUp(), "/junk": HangUp(b"SSH-2.0\r\n")}, host="127.0.0.2")
    expected = {
        "http://unknown.invalid/": "dns",
        f"http://127.0.0.2:{free_port()}/": "connection",
        f"{other.url}/stall": "timeout",
        f"{other.url}/drop": "connection",
        f"{other.url}/junk": "connection",
        f"https://{other.host}/": "tls",
        "http://[host]/": "invalid-url",
        "/bad-redirect": "invalid-url",
    }
    site = serve(
        {
            "/": anchors(*expected, "file:///etc/hosts", "app"),
            "/bad-redirect": moved("http://[x"),
            "/app": moved("app://x"),
        }
    )
    found = crawl(site, timeout=1, retries=0)
    assert found.broken == expected
    assert found.unverified == dict.fromkeys(["file:///etc/hosts", "/app"], "skipped scheme")


def test_urls_are_sent_as_parsed(serve, crawl):
    targets = [
        "/a?",
        "/a;",
        "/a?x",
        "/a?x=",
        "/a?b&a",
        "/a?a&b",
        "/%7e",
        "/~",
        "/50%",
        "/a//b",
        "/[1]",
        "/" + "x" * 5000,
    ]
    site = serve({"/": anchors(*targets, "raw"), "/raw": moved("/caf\xe9 \xc3\xa9")})
    crawl(site)
    assert sorted(set(site.targets) - {"/"}) == sorted(["/raw", "/caf%E9%20%C3%A9", *targets])


SLOPPY = {
    "bare line feeds": HangUp(b"HTTP/1.0 200\nContent-Type: text/html\n\n" + GONE),
    "interim answers": HangUp(b"HTTP/1.1 103 Hints\r\nLink: </x>\r\n\r\n" + OK + b"\r\n" + GONE),
    "odd headers": HangUp(OK + b"no colon\r\nX: caf\xe9\r\n folded\r\nBig: " + b"a" * 100_000 + b"\r\n\r\n" + GONE),
    "repeated length": OK + b"Content-Length: %d\r\n" % len(GONE) * 2 + b"\r\n" + GONE,
    "bad length": HangUp(OK + b"Content-Length: many\r\n\r\n" + GONE),
    "short length": OK + b"Content-Length: %d\r\n\r\n" % len(GONE) + GONE + b"left over",
    "chunks": OK + b"Transfer-Encoding: Chunked\r\nContent-Length: 1\r\n\r\n%x ;x\r\n%s\r\n0\r\nA: b\r\n\r\n" % (len(GONE), GONE),
    "no type": answer(b"\n <!DOCTYPE html>" + GONE, content_type=None),
    "gzip with junk": answer(gzip.compress(b"<p>") + gzip.compress(GONE) + b"junk", content_encoding="GZIP"),
    "zlib": answer(zlib.compress(GONE), content_encoding="deflate"),
    "bare deflate": answer(zlib.compress(GONE, wbits=-15), content_encoding="deflate"),
    "brotli": answer(brotli.compress(GONE), content_encoding="br"),
    "unknown encoding": answer(GONE, content_encoding="UTF-8"),
}  # fmt: skip


@pytest.mark.parametrize("name", SLOPPY)
def test_sloppy_servers_are_fine(serve, crawl, name):
    found = crawl(serve({"/": anchors("a"), "/a": SLOPPY[name]}), retries=0)
    assert (found.broken, found.pages["/a"]["cut"]) == ({"/gone": "http-404"}, None)


def drip(_):
    return HangUp(OK + b"\r\n" + GONE, stream=(time.sleep(0.05) or b" " for _ in range(200)))


CUT = {
    "truncated": (HangUp(OK + b"Content-Length: 999\r\n\r\n" + GONE + b"<a href='/hal"), "connection"),
    "dripping": (drip, "timeout"),
    "endless": (lambda _: HangUp(OK + b"\r\n" + GONE, stream=itertools.repeat(b"<p>" * 9999, 9999)), "maxsize"),
    "gzip bomb": (answer(gzip.compress(GONE + bytes(5_000_000)), content_encoding="gzip"), "maxsize"),
    "brotli bomb": (answer(brotli.compress(GONE + bytes(5_000_000), quality=1), content_encoding="br"), "maxsize"),
    "damaged": (answer(gzip.compress(GONE)[:-6], content_encoding="gzip"), "encoding"),
}


@pytest.mark.parametrize("name", CUT)
def test_a_cut_page_is_read_as_far_as_it_came(serve, crawl, name):
    route, why = CUT[name]
    found = crawl(serve({"/": anchors("a#maybe-later"), "/a": route}), timeout=1, retries=0, maxsize="200KB")
    assert (found.broken, found.pages["/a"]["cut"]) == ({"/gone": "http-404"}, why)
    assert found.summary["cant_get_home"] == []


def test_a_large_file_is_not_downloaded(serve, crawl):
    sent = []
    video = HangUp(
        b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n",
        stream=(sent.append(1) or bytes(1 << 20) for _ in range(500)),
    )
    assert crawl(serve({"/": anchors("v"), "/v": video})).summary["counts"]["ok"] == 1
    assert len(sent) < 50


def test_retries(serve, crawl):
    routes = {
        f"/{n}": in_turn(first, PAGE)
        for n, first in enumerate([answer(status=408), answer(status=502), after(3, PAGE)])
    }
    routes |= {"/cut": in_turn(CUT["truncated"][0], PAGE), "/500": answer(status=500)}
    site = serve({"/": anchors(*routes, "404"), **routes})
    assert crawl(site, timeout=1).broken == {"/500": "http-500", "/404": "http-404"}
    assert (len(site.hits_on("/500")), len(site.hits_on("/404"))) == (3, 2)


def test_accept(serve, crawl):
    site = serve(
        {"/": anchors("a", "b", "c", "d"), "/a": answer(status=403), "/b": answer(status=403), "/c": answer(status=500)}
    )
    site.routes["/d"] = moved("/b")
    assert crawl(site, accept=["403:/[ad]$", 500]).broken == {"/b": "http-403"}
    assert len(site.hits_on("/c")) == 1


def test_fragments(serve, crawl):
    fine = [
        "#",
        "#TOP",
        "#own",
        "t#grün",
        "t#a%2Fb",
        "t#old",
        "t#/route",
        "t#!x",
        "t#old:~:text=a",
        "pdf#x",
        "own#no",
        "r#old",
    ]
    missing = ["#no", "t#Old", "t#inert", "r#no"]
    other = serve({"/": "<p id=there>"}, host="127.0.0.2")
    site = serve({
        "/": "<p id=own>" + anchors(*fine, *missing, "gone#x", f"{other.url}/#there", f"{other.url}/#no"),
        "/t": "<p id=grün><p id=a%2Fb><a name=old></a><template><p id=inert></template>",
        "/pdf": text("%PDF", "application/pdf"), "/r": moved("/t"), "/own": moved("/t#old"),
    })  # fmt: skip
    inside = {f"/{href}": "missing-fragment" for href in missing} | {"/gone": "http-404"}
    assert crawl(site).broken == inside
    assert crawl(site, fragments="all").broken == inside | {f"{other.url}/#no": "missing-fragment"}
    assert crawl(site, fragments="off").broken == {"/gone": "http-404"}


def test_a_page_that_the_parser_fails_on_costs_no_other(serve, crawl, monkeypatch):
    real = html.parse_page
    monkeypatch.setattr(html, "parse_page", lambda body, *rest: 1 / 0 if b"<p>bad" in body else real(body, *rest))
    found = crawl(serve({"/": anchors("bad", "gone"), "/bad": "<p>bad"}))
    assert (found.pages["/bad"]["cut"], list(found.broken)) == ("unreadable", ["/gone"])


def test_a_page_that_hangs_the_parser_costs_no_other(serve, crawl, monkeypatch):
    monkeypatch.setattr(job, "_LEAST_SECONDS", 2)
    monkeypatch.setattr(job, "_SECONDS_PER_MB", 0)
    endless_attributes = "<a " + " ".join(f"a{n}" for n in range(150_000)) + ">"
    large = after(0.5, "<p>text" * 30_000 + anchors("gone"))
    found = crawl(serve({"/": anchors("bad", "large"), "/bad": endless_attributes, "/large": large}))
    assert (found.pages["/bad"]["cut"], list(found.broken)) == ("unreadable", ["/gone"])


def test_large_pages_are_read_where_no_helper_can_start(serve, crawl, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/no/such/python")
    assert list(crawl(serve({"/": "<p>text" * 30_000 + anchors("gone")})).broken) == ["/gone"]


def test_a_refresh_header_is_a_link(serve, crawl):
    assert list(crawl(serve({"/": answer(refresh="0; url=gone")})).broken) == ["/gone"]
