import re
from collections import Counter
from pathlib import Path

import pytest

from sitecrawl.judge.rules import rules_of
from sitecrawl.judge.rules.rule import Rule
from tests.fetch.test_tls_and_proxies import issued
from tests.support.runs import ROOT
from tests.support.server import anchors, answer, moved, text


def titled(title, *hrefs, head=""):
    return f"<title>{title}</title>{head}" + anchors("/", *hrefs)


# The sites below are made for these rules, so a new rule may find more on them.
COVERED = {
    "soft-404", "wrong-type", "mixed-content", "script-error", "render-failed", "failed-request", "bad-canonical",
    "bad-sitemap-entry", "orphan", "cant-get-home", "cut-page", "redirect-chain", "missing-title",
    "permanent-redirect", "blocked-request", "not-in-sitemap", "duplicate-page", "duplicate-title",
}  # fmt: skip


def covered_findings(found):
    return [row for row in found.json("findings") if row["rule"] in COVERED]


def by_rule(found):
    rules = {}
    for row in covered_findings(found):
        rules.setdefault(row["rule"], []).append(found.short(row["url"]))
    return rules


def canonical(href):
    return f"<link rel=canonical href={href}>"


def test_a_sound_site_has_no_findings(serve, crawl):
    copy = titled("A", head=canonical("/a"))
    site = serve({"/": titled("Home", "a", "a?utm=1", head="<object data=a></object>"), "/a": copy, "/a?utm=1": copy})
    assert covered_findings(crawl(site)) == []


def test_the_rules(serve, crawl):
    routes = {
        "/untitled": anchors("/"), "/dead-end": "<title>End</title>", "/big": titled("Big") + "x" * 3000,
        "/same1": titled("Same"), "/same2": titled("Same"), "/title1": titled("T", "#"), "/title2": titled("T"),
        "/links": titled("Links", "old", "older", head="<img src=untitled>"),
        "/c1": titled("C1", head=canonical("gone")), "/c2": titled("C2", head=canonical("temporary")),
        "/c3": titled("C3", head=canonical("c1")), "/c4": titled("C4", head=canonical("c4") + canonical("/")),
    }  # fmt: skip
    redirects = {"/old": moved("/"), "/older": moved("/old", 302), "/temporary": moved("/", 302)}
    found = crawl(serve({"/": titled("Home", *routes), **routes, **redirects}), maxsize=2000, failon="never")
    assert by_rule(found) == {
        "missing-title": ["/untitled"],
        "cant-get-home": ["/dead-end"],
        "cut-page": ["/big"],
        "duplicate-page": ["/same1", "/same2"],
        "duplicate-title": ["/title1", "/title2"],
        "permanent-redirect": ["/links"],
        "redirect-chain": ["/links"],
        "wrong-type": ["/links"],
        "bad-canonical": ["/c1", "/c2", "/c3", "/c4", "/c4"],
    }
    assert found.summary["findings"]["bad-canonical"] == 5
    for rule in found.result.query("SELECT name, query FROM rules"):
        asked = [tuple(row.values()) for row in found.result.query(rule["query"])]
        reported = [(row["url"], row["detail"]) for row in found.json("findings") if row["rule"] == rule["name"]]
        assert Counter(asked) == Counter(reported)


def test_a_pasted_query_is_a_rule(serve, crawl, monkeypatch):
    query = """
        WITH busy AS (SELECT source FROM links GROUP BY source HAVING count(*) > 1) -- why not?
        SELECT url, title FROM pages WHERE url IN busy;
    """
    monkeypatch.setitem(rules_of(False), "busy", Rule("busy", "Busy page", "notice", "Split it.", query))
    found = crawl(serve({"/": titled("Home", "a"), "/a": titled("A")}))
    assert [row["detail"] for row in found.csv("findings") if row["rule"] == "busy"] == ["Home"]
    assert "Split it." in (found.folder / "report.html").read_text("utf-8")


def test_mixed_content(serve, crawl):
    plain = serve(otherwise=text("png", "image/png"))
    site = serve({"/": titled("Home", f"{plain.url}/link", head=f"<img src={plain.url}/i>")}, tls=issued("127.0.0.1"))
    found = crawl(site, insecure=True)
    assert [(row["rule"], row["detail"]) for row in covered_findings(found)] == [
        ("mixed-content", f"Loads {plain.url}/i")
    ]
    assert found.result.exit_status == 0


NAVIGATION = "<title>Shop</title>" + anchors("/", "real", "a") + "Our menu " * 200
NOT_FOUND = {
    "fixed": NAVIGATION + "<p>Sorry, nothing here",
    "echoing": lambda hit: (
        f"{NAVIGATION}<p>Nothing at '{hit.target}'. Request {hit.time}<script>{hash(hit.target)}</script>"
    ),
    "varying": lambda hit: f"<title>Page not found</title>{anchors('/')}Try {'this ' * len(hit.target)}",
    "redirecting": moved("/", 302),
}


@pytest.mark.parametrize("kind", NOT_FOUND)
def test_soft_404(serve, crawl, kind):
    site = serve({"/": NAVIGATION + "<p>Welcome", "/real": NAVIGATION + "<p>Tea"}, otherwise=NOT_FOUND[kind])
    site.routes["/robots.txt"] = site.routes["/sitemap.xml"] = answer(status=404)
    crawl(site, jobdir="job", linklimit=1)
    found = crawl(site, jobdir="job")
    assert (by_rule(found)["soft-404"], found.broken) == (["/a"], {})
    assert sum("no-such" in hit.target for hit in site.hits) == 1
    assert "no-such" not in "".join(found.contents().values())


@pytest.mark.parametrize("options", [{"soft404": "off"}, {"exclude": "no-such"}, {"useragent": "shy"}])
def test_the_probe_obeys(serve, crawl, options):
    site = serve({"/": anchors("a"), "/robots.txt": text("User-agent: shy\nDisallow: /s")})
    crawl(site, **options)
    assert not any("no-such" in hit.target for hit in site.hits)


def test_the_docs_list_only_real_rules():
    listed = re.findall(
        r"^\| `(.+?)` \| (error|warning|notice) \|", (ROOT / "docs/findings.md").read_text("utf-8"), re.M
    )
    assert listed and set(listed) <= {(rule.name, rule.severity) for rule in rules_of(True).values()}


def test_a_home_page_by_another_name_may_redirect_to_the_root(serve, crawl):
    names = ["/home", "/default.aspx", "/de/", "/prices"]
    site = serve({"/": "<title>Home</title>", **dict.fromkeys(names, moved("/"))})
    Path("old.txt").write_text("\n".join(site.url + name for name in names))
    found = crawl(site, list="old.txt")
    assert [found.short(row["url"]) for row in found.csv("findings") if row["rule"] == "listed-to-home"] == [
        "/de/",
        "/prices",
    ]
