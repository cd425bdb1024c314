"""The part of a `FetchSpec` that follows from the options and the URL."""

from typing import Any

from sitecrawl.core import files, folders
from sitecrawl.core.addresses import without_query
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.scope import Scope

_NOWHERE = Scope(host="", path="/")


def spec_of(options: Options, url: str, body: Body, scope: Scope, **of_the_crawl: Any) -> FetchSpec:
    """Return how to fetch `url`. `of_the_crawl` are further fields, or replace those that the options give."""
    if body is Body.ANCHORS and url in scope:
        # A file that is only linked from the given ones is read like an outside page.
        scope = _NOWHERE
        if without_query(url).lower().endswith(files.MARKDOWN):
            body = Body.DOCUMENTS
    fields: dict[str, Any] = {"maxsize": options.maxsize, "also_reads": options.also_reads, "audit": options.audit}
    if folders.is_in_folder(options, url):
        fields["is_unpublished"] = not folders.has_host(options)
        fields["is_source"] = options.takes_files
        fields["dialect"] = folders.dialect_at(options, url)
    return FetchSpec(url, body=body, scope=(scope.host, scope.path), **(fields | of_the_crawl))
