"""Links whose host has no address or no good certificate, and so no status."""

import ssl
from datetime import UTC, datetime

import trustme

from tests.reports.html.counts import walk
from tests.support.server import PAGE, anchors, moved


def test_dns_and_tls_failures_are_named_in_each_view_and_their_counts_hold(serve, crawl, show):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")

    def host(name="127.0.0.2", by=authority, **dates):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        by.issue_cert(name, **dates).configure_cert(tls)
        return serve({"/": PAGE}, host="127.0.0.2", tls=tls).url + "/"

    expired = host(not_before=datetime(2020, 1, 1, tzinfo=UTC), not_after=datetime(2021, 1, 1, tzinfo=UTC))
    fine, misnamed, untrusted = host(), host("other.test"), host(by=trustme.CA())
    nowhere = ["http://gone.example/a", "http://gone.example/b"]
    # A name that resolves shows that the resolver works.
    named = f"http://www.site.test:{serve({'/': PAGE}).port}/"
    routes = {"/": anchors(named, fine, expired, misnamed, untrusted, *nowhere, "/away"), "/away": moved(expired)}
    report = show(crawl(serve(routes), cacert="ca.pem", retries=0), "broken")

    assert {row[1] for row in report.rows()} == {"dns", "tls"}
    assert report.search("gone.example").press("gone.example").text(".opened td[data-label=Target]") == nowhere
    for url, words in {expired: "expired", misnamed: "wrong name", nowhere[0]: "dns", untrusted: "tls-chain"}.items():
        summary = report.visit(f"address?url={url}").text(".summary")[0]
        assert words in summary and "Status" not in summary, summary
        assert report.column("from")[0].split()[0] == "/"
    assert report.visit(f"unchecked?q={untrusted}").column(index=1) == ["blocked: tls-chain"]
    assert "tls" in report.visit("redirects").rows()[0]
    for view in ("overview", "broken", "outgoing", "redirects", "unchecked", "address?url=/away"):
        assert not {"null", "None", "undefined", "NaN"} & set(report.visit(view).view.inner_text().split()), view
    walked = walk(report, most_alike=2)
    assert walked.wrong == walked.cut == []
