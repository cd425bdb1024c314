"""The rules that the `audit` option adds. One crawl holds each fault, and beside it what only looks like one."""

import random
from collections import defaultdict

import pytest

import sitecrawl
from sitecrawl.judge.rules import rules_of
from tests.support.server import Server, after, anchors, answer, moved, text

AUDIT_RULES = [name for name in rules_of(True) if name not in rules_of(False)]


def prose(seed, words=200):
    rng = random.Random(seed)
    return " ".join(f"w{rng.randrange(5000)}" for _ in range(words))


def page(name, body="", head="", main=None, title=None, description=None, h1=None, lang="en"):
    description = f"About {name}" if description is None else description
    return (
        f'<html lang="{lang}"><title>{title or name}</title><meta name=description content="{description}">{head}'
        f"<nav><a href=/>Home</a> {prose('menu', 400)}</nav>"
        f"<main>{f'<h1>{name}</h1>' if h1 is None else h1}<p>{prose(name) if main is None else main}{body}</main>"
    )


def canonical(href):
    return f'<link rel=canonical href="{href}">'


def translations(**hrefs):
    return "".join(
        f'<link rel=alternate hreflang={code.replace("_", "-")} href="{href}">' for code, href in hrefs.items()
    )


def json_ld(code):
    return f'<script type="application/ld+json">{code}</script>'


NOINDEX = "<meta name=robots content=noindex>"
CHINESE = "".join(map(chr, random.Random(1).sample(range(0x4E00, 0x9000), 200)))
NAMED = """
    <img src=i.png alt=""><img src=i.png role=presentation><img src=i.png aria-label=Rose><img src=i.png width=1 height=1>
    <div hidden><img src=i.png><a href=/></a></div><noscript><img src=i.png></noscript><a name=here></a>
    <a href=/><img src=i.png alt=Home></a><a href=/ aria-label=Home></a><a href=/ title=Home></a>
    <b id=label>Home</b><a href=/ aria-labelledby="none label"></a><a href=/><svg><title>Home</title></svg></a>
    <a href=/ aria-hidden=true></a><a href=/><i aria-hidden=true>x</i> Home</a><a href=/><svg aria-label=Home></svg></a>
"""
NAMELESS = [
    "<a href=/></a>",
    "<a href=/>&nbsp;&#x200b;</a>",
    '<a href=/><img src=i.png alt=""></a>',
    "<a href=/><i aria-hidden=true>x</i></a>",
    "<a href=/><svg><style>a{}</style></svg></a>",
    "<a href=/ aria-labelledby=none></a>",
]
PAGES = {
    "named": {"body": NAMED},
    **{f"nameless{n}": {"body": link} for n, link in enumerate(NAMELESS)},
    "empty-link": {"body": '<a href="">Shop</a>'},
    "scripted": {"body": '<a href="" onclick=go()>Shop</a><nav><p><a href="">Here</a></nav>'},
    "no-alt": {"body": "<img src=i.png>"},
    "heavy": {"body": "<img src=heavy.png alt=Rose>"},
    "no-lang": {"lang": ""},
    "no-description": {"description": " "},
    "shared1": {"description": "Shared"},
    "shared2": {"description": "Shared"},
    "long": {"title": "Roses " * 15},
    "wide": {"title": CHINESE[:40]},
    "no-h1": {"h1": ""},
    "two-h1": {"h1": "<h1>One</h1><h1>Two</h1>"},
    "hidden-h1": {"h1": "<h1>One</h1><h1 hidden>Two</h1>"},
    "thin": {"main": "Soon."},
    "gallery": {"main": "<img src=i.png alt=Rose>"},
    "chinese": {"main": CHINESE[::-1]},
    "leeds": {"main": prose("town") + " Leeds"},
    "york": {"main": prose("town") + " York"},
    "beijing": {"main": CHINESE + "北京"},
    "shanghai": {"main": CHINESE + "上海"},
    "bad-json": {"head": json_ld('{"name": "Rose",}')},
    "good-json": {"head": json_ld('//<![CDATA[\n{"text": "<a href=x>"}\n//]]>') + json_ld(" ")},
    "staging": {"body": anchors("http://staging.acme.example/")},
    "manual": {"body": "<a href=http://localhost:8000/admin/>http://localhost:8000/admin/</a>"},
    "noindex": {"head": NOINDEX, "main": "<img src=i.png>", "description": "", "lang": "", "h1": ""},
    "unwritten": {"head": NOINDEX, "h1": "<h1>Wiki</h1><h1>This topic does not exist yet</h1>", "main": "Create it."},
    "error-help": {"h1": "<h1>File not found</h1>", "main": prose("help", 50)},
    "error-notes": {"head": NOINDEX, "h1": "<h1>File not found</h1>"},
    "copy": {"head": canonical("named"), "main": "Soon.", "description": "", "lang": ""},
    "forwards": {"head": '<meta http-equiv=refresh content="0; url=named">', "main": "Moved", "h1": ""},
    "to-home": {"head": canonical("/")},
    "alias": {"head": canonical("/"), "main": prose("Home"), "h1": "<h1>Home</h1>"},
    "to-noindex": {"head": canonical("noindex")},
    "to-other": {"head": canonical("https://other.example/a")},
    "en": {"main": prose("same"), "head": translations(en="en", en_US="us", zh_Hant="tw", es_MX="https://other.example/", x_default="old")},
    "us": {"main": prose("same"), "head": translations(en="old")},
    "uk": {"head": translations(en_UK="uk")},
    "one-way": {"head": translations(de="named")},
    "to-copy": {"head": translations(de="copy", fr="noindex")},
}  # fmt: skip
EXPECTED = {
    "staging-link": ["staging"],
    "noindex-home": [],
    "noindex-in-sitemap": ["noindex"],
    "canonical-to-home": ["to-home"],
    "canonical-unindexable": ["to-noindex"],
    "canonical-other-host": ["to-other"],
    "bad-hreflang": ["uk"],
    "hreflang-no-return": ["one-way"],
    "hreflang-not-canonical": ["to-copy", "to-copy", "us"],
    "hreflang-relative": ["en", "one-way", "to-copy", "uk", "us"],
    "missing-lang": ["no-lang"],
    "missing-alt": ["no-alt"],
    "nameless-link": [f"nameless{n}" for n in range(len(NAMELESS))],
    "empty-link": ["empty-link"],
    "bad-json-ld": ["bad-json"],
    "slow-page": ["slow"],
    "heavy-image": ["heavy"],
    "missing-description": ["no-description"],
    "duplicate-description": ["shared1", "shared2"],
    "long-title": ["long", "wide"],
    "missing-h1": ["no-h1"],
    "several-h1": ["two-h1"],
    "thin-page": ["thin"],
    "near-duplicate": ["beijing", "leeds", "shanghai", "york"],
    "deep-page": ["step6"],
}


def by_rule(result, site):
    found = defaultdict(list)
    for row in result.findings:
        found[row["rule"]].append(row["url"].removeprefix(site.url + "/"))
    return found


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    routes = {f"/{name}": page(name, **parts) for name, parts in PAGES.items()}
    routes |= {f"/step{n}": page(f"step{n}", anchors(f"step{min(n + 1, 6)}")) for n in range(1, 7)}
    routes["/"] = page("Home", f"<nav>{anchors(*PAGES, 'step1', 'slow')}</nav>")
    routes["/slow"] = after(1.9, page("slow"))
    routes["/tw"] = answer(page("tw"), link='</en>; rel="alternate"; hreflang="en"')
    routes["/old"] = moved("/en")
    routes["/i.png"], routes["/heavy.png"] = text("png", "image/png"), text("x" * 600_000, "image/png")
    site = Server(routes)
    site.routes["/sitemap.xml"] = text(f"{site.url}/noindex\n{site.url}/named")
    reports = tmp_path_factory.mktemp("rules")
    yield by_rule(sitecrawl.crawl(site.url, reports=reports, audit=True, external="list", delay=0), site)
    site.stop()


@pytest.mark.parametrize("rule", AUDIT_RULES)
def test_a_rule_finds_its_faults_and_nothing_else(found, rule):
    assert found[rule] == EXPECTED[rule]


def test_a_short_unlisted_page_whose_heading_says_that_it_is_missing_is_a_soft_404(found):
    assert found["soft-404"] == ["unwritten"]


def test_a_site_that_says_noindex_throughout_is_told_so_once_and_its_missing_pages_are_not_judged(serve, crawl):
    missing = {name: page(name, head=NOINDEX, h1="<h1>Page not found</h1>", main=prose(1, 50)) for name in "ab"}
    routes = {f"/{name}": html for name, html in missing.items()}
    site = serve({"/": page("Home", anchors("a", "b", "c"), NOINDEX), "/c": page("c", head=NOINDEX), **routes})
    result = crawl(site, audit=True).result
    assert by_rule(result, site) == {"noindex-home": [""], "soft-404": ["a", "b"]}
    assert next(iter(result.findings))["detail"] == "The start page says noindex; 0 of 4 pages can be indexed"


def test_the_home_page_that_the_start_is_an_alias_of_counts_as_the_start(serve):
    home = page("Home", head=NOINDEX + canonical("/"))
    site = serve({"/": home, "/wiki.php": home})
    result = sitecrawl.crawl(f"{site.url}/wiki.php", reports="out", audit=True, delay=0)
    assert by_rule(result, site)["noindex-home"] == [""]


def templated(serve, head=lambda name: ""):
    names = [f"p{n:02}" for n in range(24)]

    def made(name):
        share = f"<a class=share href=https://other.example/{name}></a>"
        title = f"{name} {'rose ' * 9}| The garden centre of the north"
        return page(name, share, head(name), title=title, lang="")

    return serve({"/": page("Home", anchors(*names)), **{f"/{name}": made(name) for name in names}})


def test_a_fault_of_the_template_is_told_once_and_its_pages_can_be_listed(serve, crawl):
    result = crawl(templated(serve), audit=True, external="list").result
    assert sorted(row["rule"] for row in result.findings) == ["long-title", "missing-lang", "nameless-link"]
    assert all(row["detail"].endswith("(here and on 23 more pages)") for row in result.findings)
    assert len({row["url"] for row in result.query("SELECT url FROM repeats WHERE rule = 'missing-lang'")}) == 24


def test_accepting_a_fault_on_some_pages_leaves_it_on_the_others(serve, crawl):
    known = [{"rule": "missing-lang", "source": "/p0", "why": "Old"}]
    result = crawl(templated(serve), audit=True, external="list", known=known).result
    rows = result.query("SELECT known, detail FROM findings WHERE rule = 'missing-lang'")
    assert [(row["known"], row["detail"][-14:]) for row in rows] == [
        ("Old", " 9 more pages)"),
        (None, "13 more pages)"),
    ]


@pytest.mark.parametrize(
    ("href", "rule"), [("/", "canonical-to-home"), ("https://other.example/{}", "canonical-other-host")]
)
def test_a_site_whose_canonicals_all_lead_away_is_still_audited(serve, crawl, href, rule):
    result = crawl(templated(serve, lambda name: canonical(href.format(name))), audit=True, external="list").result
    assert sorted(row["rule"] for row in result.findings) == [rule, "long-title", "missing-lang", "nameless-link"]


def test_a_plain_crawl_runs_none_of_them(serve, crawl):
    assert not list(crawl(templated(serve), external="list").result.findings)


def test_a_menu_that_is_not_marked_is_no_part_of_the_main_text(serve, crawl):
    texts = {f"p{n}": prose(n, 40) for n in range(4)} | {"thin": "Soon.", "a": prose("a", 40), "b": prose("a", 40)}
    menu = f"<div>{anchors('/', *texts)}{prose('menu', 900)}</div>"
    site = serve({f"/{name}": f"<title>{name}</title>{menu}<p>{words}" for name, words in {"": "Hi", **texts}.items()})
    found = by_rule(crawl(site, audit=True).result, site)
    assert (found["thin-page"], found["near-duplicate"]) == (["thin"], ["a", "b"])
