import csv
import os
import subprocess
from pathlib import Path

import pytest

import sitecrawl
from tests.support.runs import SITECRAWL, Reports, call, run
from tests.support.server import anchors
from tests.support.systems import needs_symlinks, needs_unix_files, require


def build(folder, files):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(content, "utf-8", newline="")


@needs_symlinks
def test_a_folder_is_served_like_a_static_host(monkeypatch):
    fine = ["about", "about.html?x=1", "docs", "docs/", "café 1.html"]
    broken = ["assets/", "gone", "%2e%2e%2fsecret.html", "link.html", "a%00"]
    pages = dict.fromkeys(
        ["about.html", "docs/index.html", "café 1.html"], "<title>é</title><script charset=utf-8></script>"
    )
    build("dist", {"index.html": anchors(*fine, *broken), "assets/a.txt": "", "../secret.html": "", **pages})
    Path("dist/link.html").symlink_to("../secret.html")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    found = Reports(sitecrawl.crawl(Path("dist")).reports, "http://localhost")
    assert found.broken == {f"/{href}": "http-404" for href in broken}
    assert (found.folder, found.pages["/docs/"]["title"]) == (Path("reports/localhost"), "é")


def test_a_folder_wins_over_a_host_and_says_so():
    build("site.invalid", {"index.html": ""})
    done = call("site.invalid")
    assert done.returncode == 0 and "is a folder" in done.stderr and "https://site.invalid" in done.stderr


def check(start, origin="http://localhost", **options):
    return Reports(sitecrawl.crawl(start, **{"external": "list", **options}).reports, origin)


def rows(found, name):
    with (found.folder / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_folder_without_an_index_is_read_whole_and_has_no_depth():
    build("dist", {"a.html": anchors("/b.html", "/"), "b.html": "", "c/d.html": anchors("gone")})
    found = check("dist")
    assert set(found.broken) == {"/", "/c/gone"}
    assert {(row["depth"], row["gets_home"]) for row in rows(found, "pages.csv")} == {("", "")}


def test_a_base_is_served_without_asking_for_its_host(monkeypatch):
    asked = []
    monkeypatch.setattr("socket.getaddrinfo", lambda name, *_, **__: asked.append(name) or [])
    base = "https://docs.invalid/p/"
    home = anchors("/p", "/p/about", "http://docs.invalid/p/index.txt", f"{base}gone")
    build("dist", {"index.html": home, "about.html": anchors("a"), "404.html": anchors("b"), "index.txt": ""})
    found = check("dist", "https://docs.invalid", base=base[:-1], external="check")
    assert (set(found.broken), asked) == ({"/p/gone", "/p/a", "/p/b"}, [])


def test_a_link_that_lost_the_path_of_the_base_is_broken_and_others_beside_it_are_named():
    beside = ["/", "/blog/", "https://docs.invalid/b/"]
    build("dist", {"index.html": anchors("/a/", *beside), "a/index.html": "", "b/index.html": ""})
    done = call("--external", "list", "--base", "https://docs.invalid/p/", "--reports", "out", "dist")
    broken = [(row["target"], row["suggestion"]) for row in sitecrawl.load("out").broken]
    assert (done.returncode, broken) == (1, [("https://docs.invalid/a/", "https://docs.invalid/p/a/")])
    assert "/blog/ leads out of https://docs.invalid/p/" in done.stderr


def test_a_link_beside_the_base_works_if_the_host_serves_it(serve):
    host = serve({"/a/": ""})
    build("dist", {"index.html": anchors("/a/", "/b/"), "a/index.html": "", "b/index.html": ""})
    found = check("dist", host.url, base=f"{host.url}/p/", external="warn")
    assert (found.broken, rows(found, "broken.csv")[0]["suggestion"]) == ({"/b/": "http-404"}, f"{host.url}/p/b/")


@pytest.mark.parametrize(
    "naming",
    [
        {"a/index.html": '<link rel=canonical href="https://docs.invalid/p/a/">'},
        {"a/index.html": "", "sitemap.xml": "<urlset><url><loc>https://docs.invalid/p/a/</loc></url></urlset>"},
    ],
)
def test_the_first_line_gives_the_base(naming):
    build("dist", {"index.html": "", **naming})
    assert "checked as https://docs.invalid/p/ (by its " in call("--external", "list", "dist").stderr


def test_localhost_is_the_folder_only_through_a_remap():
    home = anchors("http://localhost/admin/#x", *(f"https://h.invalid/{end}" for end in ("shop", "shopping", "shop/a")))
    build("dist", {"index.html": home})
    found = check("dist", remap="https://h.invalid/shop=http://localhost/")
    assert set(found.broken) == {"https://h.invalid/shop/a"}
    assert {row["target"] for row in rows(found, "outgoing.csv")} == {
        "http://localhost:80/admin/",
        "https://h.invalid/shopping",
    }


def test_redirect_rules_are_netlifys():
    rules = [
        "\ufeff# moved",
        "/old/ /about  # no status",
        "/news/* /blog/:splat 302",
        "/item id=:id /blog/:id",
        "/by/:year/:name /blog/:name",
        "/about /nowhere",
        "/forced.html /about 410!",
        "/app/* /about.html 200",
        "/de /about 302 Language=de",
        "/all/* /lost/:splat",
        "/lonely",
    ]
    fine = ["/old", "/news/a", "/item?id=a", "/by/2020/a", "/about", "/about/", "/app/x"]
    broken = ["/news/b", "/item", "/forced.html", "/de"]
    pages = dict.fromkeys(["about.html", "blog/a.html", "forced.html"], "")
    build("dist", {"index.html": anchors(*fine, *broken), "_redirects": "\r\n".join(rules), **pages})
    found = check("dist")
    assert set(found.broken) == set(broken)
    faults = [row["detail"] for row in rows(found, "findings.csv") if row["rule"] == "bad-redirect-rule"]
    assert sorted(int(detail.split()[1]) for detail in faults) == [6, 10, 11]


@pytest.mark.parametrize(
    ("project", "broken"),
    [
        ({}, set()),
        ({"netlify.toml": ""}, {"/a.php"}),
        ({"wrangler.toml": 'pages_build_output_dir = "dist"'}, {"/old/", "/kept", "/.netlify/functions/a"}),
        ({"wrangler.jsonc": '{"main": "api.js"}'}, set()),
        ({"netlify.toml": "", "wrangler.json": "{}"}, set()),
    ],
)
def test_a_link_is_broken_only_if_it_is_on_every_host_that_the_project_allows(project, broken):
    """On Cloudflare, rules "are always followed": partials/workers/redirects.mdx of cloudflare/cloudflare-docs."""
    home = anchors("/a.php", "/old/", "/kept", "/.netlify/functions/a", "/cdn-cgi/trace", "/gone")
    rules = "/*.php /:splat\n/old /a\n/kept /nowhere\n"
    build("dist", {"index.html": home, "a.html": "", "kept.html": "", "_redirects": rules})
    build(".", project)
    assert set(check("dist").broken) == {"/gone", *broken}


def test_the_rules_of_netlify_toml_follow_those_of_the_file():
    table = '[[redirects]]\nfrom = "{}"\nto = "{}"\n{}\n'.format
    tables = [table("/a", "/no", ""), table("/b", "/", 'query = {id = ":id"}'), table("/c", "/no", "force = true")]
    tables += [table("/d", "/", 'conditions = {Language = ["de"]}'), "[[redirects]]\nfrom = 1"]
    build("dist", {"index.html": anchors("/a", "/b?id=1", "/b", "/c", "/d"), "c.html": "", "_redirects": "/a /"})
    build(".", {"netlify.toml": '[build]\npublish = "dist/"\n' + "".join(tables)})
    found = check("dist")
    assert set(found.broken) == {"/b", "/c", "/d"}
    faults = [row for row in rows(found, "findings.csv") if row["rule"] == "bad-redirect-rule"]
    assert {(row["url"], row["detail"][:6]) for row in faults} == {
        ("http://localhost/netlify.toml", f"Rule {number}") for number in (1, 3)
    }
    build(".", {"netlify.toml": '[build]\npublish = "other"\n' + "".join(tables)})
    assert set(check("dist").broken) == {"/b?id=1", "/b", "/d"}
    build(".", {"netlify.toml": "[[redirects"})
    assert any("cannot be read" in row["detail"] for row in rows(check("dist"), "findings.csv"))


def test_cloudflare_drops_the_last_slash_of_a_page_also_without_rules():
    """See packages/pages-shared/asset-server/handler.ts of cloudflare/workers-sdk."""
    build("dist", {"index.html": anchors("/a/"), "a.html": ""})
    assert not check("dist", base="https://site.pages.dev/").broken


@pytest.mark.parametrize("head", ["", '<link rel=canonical href="/new/">'])
def test_an_anchor_that_a_stub_loses_is_suggested_at_the_new_page(head):
    stub = f'{head}<meta http-equiv=refresh content="0; url=/new/">'
    build("dist", {"index.html": anchors("/old/#setup"), "old/index.html": stub, "new/index.html": "<p id=setup>"})
    assert [row["suggestion"] for row in rows(check("dist"), "broken.csv")] == ["http://localhost/new/#setup"]


@needs_symlinks
def test_symbolic_links_are_followed_on_request_but_not_in_circles():
    build(".", {"dist/index.html": anchors("more/a.html"), "more/a.html": "", "more/b.html": anchors("/gone")})
    Path("dist/more").symlink_to("../more")
    Path("more/back").symlink_to("../dist")
    assert "--symlinks" in rows(check("dist"), "broken.csv")[0]["detail"]
    assert set(check("dist", symlinks=True).broken) == {"/gone"}


def test_only_the_given_files_links_are_checked():
    guide = "[a](../README.md#top-part) [b](/README.md#no) [c](../src) [d](../src/)"
    others = {"README.md": "# Top part\n[x](x)", "src/a.py": "", "docs/node_modules/a.md": "[x](x)"}
    build(".", {"docs/guide.md": guide, "docs/alone.md": "[e](e.md)", "NEWS.md": "[f](f)", **others})
    found = check(["docs", Path("NEWS.md")])
    assert set(found.broken) == {"/README.md#no", "/docs/e.md", "/f"}
    assert set(found.pages) == {"/docs/guide.md", "/docs/alone.md", "/NEWS.md"}
    assert rows(found, "findings.csv") == []


def test_earlier_reports_are_not_taken_for_documents():
    build(".", {"README.md": "[a](a)"})
    assert [list(check(".").pages) for _ in range(2)] == [["/README.md"]] * 2


def test_different_folders_are_not_compared():
    build(".", {"one/index.html": anchors("a"), "two/index.html": anchors("b")})
    changes = [[row["change"] for row in rows(check(name), "changes.csv")] for name in ("one", "two") * 2]
    assert changes == [["new"], ["new"], ["still"], ["still"]]


def test_a_link_to_the_real_localhost_hides_no_link_of_the_folder():
    build("dist", {"index.html": anchors("http://localhost/admin/", "/admin/", "/a", "//localhost/a")})
    found = check("dist")
    assert set(found.broken) == {"/admin/", "/a"}
    assert len(rows(found, "outgoing.csv")) == 2


def test_a_site_is_read_with_its_well_known_folder_and_its_markdown_only_if_asked():
    build("dist", {"index.html": "", ".well-known/a.html": anchors("/a"), "b.md": "[b](b0)", "c/d.md": "[d](d0)"})
    done = call("dist")
    assert "Did not read 2 documents" in done.stderr and "1 broken" in done.stderr
    assert set(check("dist", markdown=True).broken) == {"/dist/b0", "/dist/c/d0"}


def test_html_that_markdown_links_to_is_read_only_for_its_anchors():
    build("app", {"README.md": "[a](index.html#top1) [b](index.html#b)", "index.html": '<a id=b href="%URL%/x">'})
    found = check("app", markdown=True)
    assert (set(found.broken), found.summary["complete"]) == ({"/app/index.html#top1"}, True)


@needs_symlinks
def test_a_link_to_a_folder_outside_is_a_gap():
    build("dist", {"index.html": "", "en/a.html": ""})
    build("other", {"a.html": anchors("gone")})
    Path("dist/latest").symlink_to("en")
    assert check("dist").summary["complete"]
    Path("dist/more").symlink_to("../other")
    assert "dist/more" in check("dist").summary["gaps"]["unopened"]
    assert check("dist", exclude="/more/").summary["complete"]


@needs_unix_files
@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_a_folder_that_may_not_be_read_is_a_gap_and_fixes_no_link(mode):
    build("dist", {"index.html": anchors("sub/linked.html"), "sub/linked.html": "", "sub/a.html": anchors("/gone")})
    call("dist", "--reports", "out")
    as_a_user = [require("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    Path("dist/sub").chmod(mode)
    run(*as_a_user, *SITECRAWL, "dist", "--reports", "out")
    Path("dist/sub").chmod(0o755)
    found = Reports("out", "http://localhost")
    assert found.broken == {"/sub/linked.html": "http-403"}
    assert "dist/sub" in found.summary["gaps"]["unopened"]
    assert [row["change"] for row in found.json("changes") if row["target"].endswith("/gone")] == ["still"]


def test_a_folder_that_is_missing_is_not_taken_for_a_host():
    done = call("site/")
    assert done.returncode == 2 and "no file or folder site/" in done.stderr


@pytest.mark.parametrize("is_repository", [False, True])
def test_links_above_the_root_are_not_stopped_at_it(monkeypatch, is_repository):
    links = ["b.md", "../b.md", "../up.md#up", "../up.md#no", "../../issues/new?title=x"]
    build(".", {"up.md": "# Up\n[x](x)", "docs/a.md": " ".join(f"[x]({link})" for link in links), "docs/b.md": ""})
    monkeypatch.chdir("docs")
    if is_repository:
        Path(".git").mkdir()
    found = check("a.md")
    assert set(found.broken) == {"/..%2Fb.md", "/..%2Fup.md" if is_repository else "/..%2Fup.md#no"}
    assert [row["target"] for row in rows(found, "unverified.csv")] == ["repository:../../issues/new?title=x"]
    assert rows(found, "findings.csv") == []


def test_placeholders_in_a_source_file_are_skipped():
    template = anchors("{{ x }}", "{% url 'a' %}", "#{{ id }}", "/{{ lang }}/a", "gone")
    build(".", {"a.html": f"<title>a</title>{template}", "b.md": "[x]({{site.url}}/a)"})
    found = check(".")
    assert (set(found.broken), len(rows(found, "unverified.csv"))) == ({"/gone"}, 5)
    assert rows(found, "findings.csv") == []


def test_what_git_ignores_is_read_only_if_it_is_given():
    files = {"a.md": "[x](site/b.md)", "site/b.md": "[x](b0)", "site/in/c.md": "[x](c0)", "draft.md": "[x](d0)"}
    build(".", {".gitignore": "site/\ndraft.md", **files})
    subprocess.run([require("git"), "init", "-q"], check=True)
    assert not check(".").broken
    assert set(check([".", "site", "draft.md"]).broken) == {"/site/b0", "/site/in/c0", "/d0"}


def test_redirect_rules_of_any_shape_apply_in_order_despite_a_latin_1_comment():
    build("dist", {"index.html": anchors("/en/a", "/en/b", "/pre-x", "/pr", "/en"), "ok.html": ""})
    Path("dist/_redirects").write_bytes(b"# caf\xe9\n/:lang/a /no 404\n/en/* /ok.html\n/pre* /ok.html\n")
    assert set(check("dist").broken) == {"/en/a", "/pr"}


@needs_unix_files
def test_site_text_is_no_command_to_a_ci_runner():
    build(".", {"::error::a.md": "[x](<b.md##[error]boo>)", "b.md": "", "c.html": anchors("b.md##[error]boo")})
    done = run(*SITECRAWL, "--action", "annotations", "--action", "brokenlinks", ".")
    assert "boo" in done.stderr and "##[" not in done.stdout + done.stderr
    assert not any(line.strip().startswith("::") for line in done.stderr.splitlines())


def test_an_unreadable_pdf_is_a_gap_and_one_finding():
    build(".", {"damaged.pdf": "%PDF-1.4", "huge.pdf": "%PDF-1.4" + " " * 5000})
    done = call("--strict", "--maxsize", "2000", "--reports", "out", ".")
    assert done.returncode == 1 and "damaged.pdf and 1 more PDF were not read" in done.stderr
    assert [row["rule"] for row in rows(Reports(Path("out"), ""), "findings.csv")] == ["unreadable-pdf"] * 2
