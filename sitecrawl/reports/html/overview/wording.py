"""How the overview writes an address: decoded, cut if it is long, and as a link to its view in the report."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitecrawl.core import folders
from sitecrawl.core.display import readable, with_readable_urls
from sitecrawl.core.text import counted
from sitecrawl.judge import Judgement
from sitecrawl.reports.html.cells import UrlCells, clip
from sitecrawl.reports.html.links import address_link, view_link

_LONGEST_SENTENCE = 300


class Link(NamedTuple):
    text: str
    href: str | None
    rows: int | None = None
    """If the text is a count, the number of rows that the link leads to."""


Words = list[str | Link]


def count_link(count: int, noun: str, href: str) -> Link:
    return Link(counted(count, noun), href, count)


def links_of(name: str) -> str:
    """Return the link to the list of single links, with one of its filters."""
    return view_link("links", filter=name)


def with_links(sentence: str, *links: Link) -> Iterator[str | Link]:
    """Yield the sentence in pieces, with each of the links in the place of its text. They are given in order."""
    for link in links:
        before, found, after = sentence.partition(link.text)
        if found and link.rows:
            yield from (before, link)
            sentence = after
    yield sentence


class Wording:
    """As in the other views, the site's own addresses have no origin."""

    def __init__(self, judgement: Judgement) -> None:
        self._origin = UrlCells(judgement).origin
        self._own_origin = re.compile(rf"(?<!\S){re.escape(readable(self._origin))}(?=/)")

    def open_row(self, view: str, key: str) -> str:
        """Return the link to the list inside a row, as state.js writes it."""
        key = key.removeprefix(self._origin) if key.startswith(f"{self._origin}/") else key
        return view_link(view, open=key, list=key)

    def address(self, url: str) -> Link:
        return Link(clip(self._own_origin.sub("", readable(url, decomposed=True))), address_link(url))

    def sentence(self, text: str) -> str:
        return clip(self._own_origin.sub("", with_readable_urls(text, decomposed=True)), _LONGEST_SENTENCE)


def site_name(judgement: Judgement) -> str:
    """Return the search space or, since a folder without `base` has only a made-up one, the paths."""
    if judgement.options.folder and not folders.has_host(judgement.options):
        return clip(", ".join(folders.given_paths(judgement.options)))
    return clip(readable(f"http://{judgement.scope}").removeprefix("http://"))
