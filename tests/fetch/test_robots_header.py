import pytest

from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.records import Document, FetchResult, Media
from sitecrawl.fetch.audited import with_indexing_headers
from sitecrawl.fetch.response import HttpResponse


@pytest.mark.parametrize(
    ("media", "audit", "noindex"), [(Media.HTML, False, True), (Media.PDF, False, False), (Media.PDF, True, True)]
)
def test_the_header_keeps_a_page_out_of_the_index_and_with_an_audit_any_document(media, audit, noindex):
    spec = FetchSpec("http://h.test/", 1000, Body.DOCUMENTS, audit=audit)
    response = HttpResponse(200, {b"x-robots-tag": [b"noindex"]}, b"")
    result = with_indexing_headers(spec, response, FetchResult(200, media=media, document=Document()))
    assert result.document.noindex is noindex
