"""Finds the links that a template gives another query on each page, such as `/login?next=/about`."""

import sqlite3
from collections import defaultdict
from urllib.parse import unquote

from sitecrawl.core.addresses import path_of, query_suffix, without_query
from sitecrawl.core.records import Reason

_LINKS = f"""
    SELECT counts_as, target, kind, text FROM broken_links
    WHERE target GLOB 'http*[?]*' AND kind != 'list' AND counts_as IS NOT NULL AND reason != '{Reason.MISSING_FRAGMENT}'
"""
# "@" follows "?", so the range is the address with any query.
_ANY_QUERY_WORKS = "SELECT 1 FROM results.urls WHERE url >= ?1 || '?' AND url < ?1 || '@' AND verdict = 'ok'"


def varying_queries(db: sqlite3.Connection, template_pages: float) -> set[str]:
    """Return the broken targets of such links, which have the same words on every page.

    Either the query names the page that holds the link, or a template's share of the pages have one such link each,
    and no query works. Otherwise each query names a thing of its own, as in `/item?id=2`.
    """
    alike = defaultdict(list)
    for page, target, kind, text in db.execute(_LINKS):
        alike[without_query(target), kind, text].append((page, target))
    found: set[str] = set()
    for (address, *_), links in alike.items():
        pages, targets = map(set, zip(*links, strict=True))
        name_their_pages = len(pages) > 1 and 2 * sum(_names(*link) for link in links) > len(links)
        is_on_each = len(targets) > 1 and len(pages) >= max(template_pages, len(targets))
        if name_their_pages or (is_on_each and not db.execute(_ANY_QUERY_WORKS, (address,)).fetchone()):
            found |= targets
    return found


def _names(page: str, target: str) -> bool:
    return unquote(path_of(page) + query_suffix(page)) in unquote(unquote(query_suffix(target)))
