import json
import logging
import ssl

import pytest
import trustme

from sitecrawl import CrawlError
from sitecrawl.reports import webhook
from tests.support.runs import files_under
from tests.support.server import PAGE, anchors, answer, free_port, in_turn, moved


@pytest.fixture
def hook(serve, monkeypatch):
    monkeypatch.setattr(webhook, "_WAITS", (0.01,) * 3)
    server = serve({"/hunter2": answer()})
    monkeypatch.setenv("SITECRAWL_WEBHOOK", f"{server.url}/hunter2")
    return server


def test_one_call_for_each_change(serve, crawl, hook):
    site = serve({"/": anchors("gone?a&b", "http://[<!channel>/@here `")})
    for jobdir in ("job", "job", None):
        crawl(site, jobdir=jobdir)
    site.routes["/gone?a&b"] = PAGE
    crawl(site)
    first, second = (json.loads(hit.body) for hit in hook.hits)
    assert (hook.hits[0].method, first["counts"]["new"], second["counts"]["fixed"]) == ("POST", 2, 1)
    assert [(row["target"], row["change"]) for row in second["changes"]] == [(f"{site.url}/gone?a&b", "fixed")]
    assert "gone?a&amp;b`" in first["text"] and "`http://[&lt;!channel&gt;/%40here %60`" in first["text"]


def test_a_failure_is_told_and_the_call_is_retried(serve, crawl, hook):
    hook.routes["/hunter2"] = in_turn(answer(status=503), answer(status=429, retry_after=0), answer())
    with pytest.raises(CrawlError):
        crawl(serve())
    told = json.loads(hook.hits[-1].body)
    assert (len(hook.hits), told["outcome"], "404" in told["text"]) == (3, "failed", True)


@pytest.mark.parametrize("trouble", ["status 301", "connection refused"])
def test_a_webhook_that_fails_is_reported_without_its_url(serve, crawl, hook, caplog, trouble):
    caplog.set_level(logging.DEBUG)
    hook.routes["/hunter2"] = moved("/elsewhere")
    url = hook.url if trouble == "status 301" else f"http://127.0.0.1:{free_port()}"
    found = crawl(serve({"/": anchors("gone", "more")}), webhook=f"{url}/hunter2", linklimit=2)
    assert (found.result.exit_status, len(found.broken)) == (1, 2)
    assert f"could not be delivered: {trouble}" in caplog.text
    assert b"hunter2" not in caplog.text.encode() + b"".join(files_under(".").values())


def test_news_that_could_not_be_delivered_goes_with_the_next_run(serve, crawl, hook):
    site = serve({"/": anchors("gone")})
    hook.routes["/hunter2"] = in_turn(answer(status=404), answer())
    for _ in range(3):
        crawl(site)
    assert [json.loads(hit.body)["counts"]["new"] for hit in hook.hits] == [1, 1]


def test_discord_gets_a_short_message_that_mentions_nobody(serve, crawl, hook):
    gone = [f"gone{number}?a&@everyone={'x' * 300}" for number in range(12)]
    crawl(serve({"/": anchors(*gone)}), linklimit=9)
    told = json.loads(hook.hits[0].body)
    assert 1000 < len(told["content"]) <= 2000 and told["content"].endswith(" more")
    assert "?a&%40everyone" in told["content"] and told["allowed_mentions"] == {"parse": []}


def test_the_text_says_when_a_run_is_incomplete(serve, crawl, hook):
    pages = {"/": anchors("a") + '<img src="gone">', "/a": anchors("b"), "/b": anchors("c"), "/c": PAGE}
    assert not crawl(serve(pages), linklimit=2).summary["complete"]
    crawl(serve({"/": anchors("gone")}), reports="other")
    assert ["incomplete" in json.loads(hit.body)["text"] for hit in hook.hits] == [True, False]


@pytest.mark.parametrize("is_direct", [False, True])
def test_the_call_follows_all_proxy_and_no_proxy(serve, crawl, hook, monkeypatch, is_direct):
    site, proxy = serve({"/": anchors("gone")}), serve(otherwise=answer())
    monkeypatch.setenv("all_proxy", f"me:pw@{proxy.host}")
    monkeypatch.setenv("no_proxy", "a.test 127.0.0.0/8" if is_direct else site.host)
    crawl(site)
    assert len(hook.hits) == is_direct
    through_proxy = [(hit.headers["host"], hit.headers["proxy-authorization"]) for hit in proxy.hits]
    assert through_proxy == ([] if is_direct else [(hook.host, "Basic bWU6cHc=")])


def test_the_call_has_the_login_of_its_url_and_none_of_the_crawl(serve, crawl, hook):
    site = serve({"/": anchors("gone")})
    crawl(site, webhook=f"http://me:p%40ss@{hook.host}/hunter2", auth="site:secret", header="X-Key: secret")
    (hit,) = hook.hits
    assert (hit.headers["authorization"], "x-key" in hit.headers) == ("Basic bWU6cEBzcw==", False)


def test_the_certificate_is_verified_with_cacert_and_in_spite_of_insecure(serve, crawl, hook, caplog):
    caplog.set_level(logging.INFO)
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path("ca.pem")
    site, secure = serve({"/": anchors("gone")}), serve({"/": answer()}, tls=tls)
    crawl(site, webhook=secure.url, insecure=True)
    assert not secure.hits and "could not be delivered: the certificate" in caplog.text
    crawl(site, webhook=secure.url, cacert="ca.pem")
    assert len(secure.hits) == 1


def test_a_proxy_that_cannot_be_used_does_not_fail_the_run(serve, crawl, hook, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    site = serve({"/": anchors("gone")})
    monkeypatch.setenv("http_proxy", f"me:hunter2@127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", site.host)
    assert crawl(site).result.exit_status == 1
    assert "could not be delivered" in caplog.text and "hunter2" not in caplog.text


def test_what_was_not_checked_before_is_told_once_and_is_an_error_for_code_scanning(serve, crawl, hook):
    site = serve({"/": anchors("gone")})
    crawl(site, exclude="gone")
    for level in ("error", "warning"):
        (run,) = json.loads((crawl(site, failon="new", formats="sarif").folder / "results.sarif").read_bytes())["runs"]
        assert [result["level"] for result in run["results"]] == [level]
    (told,) = (json.loads(hit.body) for hit in hook.hits)
    assert (told["counts"]["new"], told["counts"]["still_not_checked_before"]) == (0, 1)
    assert f"not checked before: `{site.url}/gone`" in told["text"]
