"""What report.html advises, by whose site the fault is on and by what is known to work."""

import re

import pytest

from tests.support.server import PAGE, anchors, answer, moved

FOR_OWNERS = r"add a redirect|Look at its log|Fix the redirect rules|Restore the folder|Point the redirect"


@pytest.mark.parametrize("is_own", [True, False])
def test_only_a_sites_owner_is_told_to_mend_the_site(serve, crawl, is_own):
    routes = {"/error": answer(status=500), "/loop": moved("/loop"), "/away": moved("/nowhere")}
    paths = [*routes, "/gone", "/old/a", "/old/b"]
    other = serve(routes)
    site = serve(routes | {"/": anchors(*(path if is_own else other.url + path for path in paths))})
    report = (crawl(site, retries=0).folder / "report.html").read_text("utf-8")
    assert len(set(re.findall(FOR_OWNERS, report))) == 5 * is_own


@pytest.mark.parametrize("folder", ["/", "/docs/"])
def test_a_leading_slash_is_advised_only_where_it_works(serve, crawl, folder):
    pages = {f"{folder}{name}/": '<a href="imprint.html">Imprint</a>' for name in "abc"}
    site = serve({"/": anchors(*pages, f"{folder}imprint.html"), **pages, f"{folder}imprint.html": PAGE})
    report = (crawl(site).folder / "report.html").read_text("utf-8")
    assert ("Begin it with /" in report, "Give its whole path" in report) == (folder == "/", folder != "/")
