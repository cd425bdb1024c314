"""Writes links to the report's own views. state.js reads them, and docs/html-report.md lists them."""

from urllib.parse import quote, urlencode

from sitecrawl.reports.html.cells import url_name


def view_link(view: str, **state: str) -> str:
    """Return the link to a tab, such as `#findings?open=missing-title`.

    `q` is a search and `filter` the name of a filter. `open` is the row to open: a rule's name, a cause's subject
    (as a whole URL), a host, or the reason why links were not checked. shell.js names the views.
    """
    query = urlencode(state, safe="/:", quote_via=quote, errors="replace")
    return f"#{view}?{query}" if query else f"#{view}"


def address_link(url: str) -> str:
    """Return the link to the view of a page, file, redirect or outside address, given its whole URL."""
    return view_link("address", url=url_name(url))
