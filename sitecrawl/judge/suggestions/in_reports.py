"""Gives each broken link of a crawl its suggestion."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawl.core import folders, urls
from sitecrawl.core.addresses import fragment_of, without_fragment
from sitecrawl.core.options import Options
from sitecrawl.core.records import MENDABLE, Reason
from sitecrawl.judge.moves import dead_end, without_tracking
from sitecrawl.judge.suggestions.anchors import with_anchor
from sitecrawl.judge.suggestions.crawled_site import crawled_site
from sitecrawl.judge.suggestions.earlier_addresses import EarlierAddresses
from sitecrawl.judge.suggestions.evidence import Evidence
from sitecrawl.judge.suggestions.in_sources import Answer, SourceEvidence
from sitecrawl.judge.suggestions.records import DeadLink, Past, Site, Suggestion
from sitecrawl.judge.suggestions.working_urls import LONGEST_URL
from sitecrawl.sources.history.links import WrittenLink
from sitecrawl.sources.index import SourceIndex
from sitecrawl.sources.layouts import BuiltLayout, Layout, ServedLayout
from sitecrawl.store.ledger import Ledger

_WORTH_A_GUESS = (*MENDABLE, "http-400", "http-403", Reason.DNS.value)
_MOST_TEXTS = 100
_LINKS = f"""
    SELECT dead_links.rowid, source, target, kind, coalesce(href, ''), coalesce(text, ''), dead_links.reason,
        inside, CASE WHEN NOT keeps_fragment THEN final_url END, CASE WHEN permanent THEN final_url END
    FROM dead_links JOIN verdicts ON id = target_id
    WHERE dead_links.reason IN {_WORTH_A_GUESS} AND length(target) < {LONGEST_URL} ORDER BY source
"""


class _Link(NamedTuple):
    rowid: int
    page: str
    target: str
    kind: str
    href: str
    text: str
    reason: str
    inside: bool
    behind_fragment: str | None
    """Where a redirect ends that sets the fragment. It would replace a corrected one too, so the link must skip it."""
    moved_to: str | None


def suggest_repairs(ledger: Ledger, options: Options, index: SourceIndex | None, earlier: EarlierAddresses) -> None:
    """Fill `suggestions` for the `dead_links`. `index` has the sources, if they were given."""
    links = list(map(_Link._make, ledger.db.execute(_LINKS)))
    if not links:
        return
    with crawled_site(ledger, options, earlier) as site:
        answers = _ask_sources(links, options, index, site)
        among_urls = _AmongUrls(ledger.db, links, site)
        for link in links:
            answer = answers.get(link, Answer())
            found = _as_suggestion(answer, link, options)
            if not found and not answer.is_final:
                found = among_urls.suggest(link.target, answer.past)
            if found and found.url != link.target:
                evidence = found.evidence if link.reason in MENDABLE else None
                insert = "INSERT INTO suggestions (suggestion, evidence, link) VALUES (?, ?, ?)"
                ledger.db.execute(insert, (found.url, evidence, link.rowid))


def _ask_sources(links: list[_Link], options: Options, index: SourceIndex | None, site: Site) -> dict[_Link, Answer]:
    is_served = options.folder and (options.takes_files or not index)
    if not (is_served or index):
        return {}
    layout: Layout = BuiltLayout(index, options.origin) if index and not is_served else ServedLayout(options)
    own = (link for link in links if link.inside and link.reason in MENDABLE and urls.is_web(link.target))
    written = {link: place for link in own if (place := _where_written(link, layout, index))}
    skip = [options.reports.resolve(), *([options.folder] if options.folder and not is_served else [])]
    with SourceEvidence(layout, index.roots if index else (), skip, site.anchors_of, written.values()) as sources:
        return {link: _about_the_page(sources, place) for link, place in written.items()}


def _about_the_page(sources: SourceEvidence, link: WrittenLink) -> Answer:
    """A row stands for all links to a missing page, so the first one's anchor counts only if the page was deleted."""
    whole = sources.ask(link if "#" in link.target else link._replace(href=without_fragment(link.href)))
    return sources.ask(link) if whole.past is Past.DELETED else whole


def _where_written(link: _Link, layout: Layout, index: SourceIndex | None) -> WrittenLink | None:
    """A link whose place is not known still has its address, which tells of a file that was renamed."""
    if not layout.is_generated and link.kind != "list":
        file = layout.source_of(link.page)
        return WrittenLink(file, link.href.strip(), link.target, link.text) if file else None
    places = index.places(link.page, link.target, link.href, link.text) if index and link.kind != "list" else []
    for source, occurrence, _style in places:
        return WrittenLink(source.path, occurrence.href, link.target, occurrence.text or link.text)
    anywhere = index.roots[0] / "index" if index else next(layout.paths_for(link.target), None)
    return WrittenLink(anywhere, link.target, link.target) if anywhere else None


def _as_suggestion(answer: Answer, link: _Link, options: Options) -> Suggestion | None:
    meant = answer.meant
    if not meant or not meant.url:
        return None
    if options.folder and folders.serve(options, meant.url).status != 200:
        return None  # the build has left it out
    anchor = meant.anchor or unquote(fragment_of(link.target))
    return Suggestion(with_anchor(meant.url, anchor) if anchor else meant.url, meant.evidence)


class _AmongUrls:
    """Weighs each target once, with the texts of all its links."""

    def __init__(self, db: sqlite3.Connection, links: list[_Link], site: Site) -> None:
        self._db, self._evidence = db, Evidence(site)
        self._links: dict[str, list[_Link]] = defaultdict(list)
        for link in links:
            self._links[link.target].append(link)
        self.suggest = cache(self._suggest)

    def _suggest(self, target: str, past: Past) -> Suggestion | None:
        found = list(filter(None, map(self._evidence.suggest, self._readings(self._links[target], past))))
        return next((each for each in found if each.evidence), found[0] if found else None)

    def _readings(self, links: list[_Link], past: Past) -> Iterator[DeadLink]:
        """Yield the dead address, then the others that stand for the same page."""
        first = min(links, key=lambda link: link.href)
        texts = list(dict.fromkeys(link.text for link in links))[:_MOST_TEXTS]
        if first.reason == Reason.MISSING_FRAGMENT:
            page, _, fragment = first.target.partition("#")
            yield DeadLink(first.behind_fragment or page, unquote(fragment), first.href, texts, first.inside, past)
            return
        # A page's link must not be mended to a host that only stands in for its own.
        is_only_listed = all(link.kind == "list" for link in links)
        url = self._as_requested(first.target) if is_only_listed else first.target
        readings = [url, without_tracking(url)]
        moved_to = first.moved_to
        if moved_to and urls.host_of(moved_to) == urls.host_of(url) and not dead_end(url, moved_to):
            readings.append(without_tracking(moved_to))
        is_own = (first.inside or is_only_listed) and first.reason != Reason.INVALID_URL
        yield from (DeadLink(each, "", first.href.strip(), texts, is_own, past) for each in dict.fromkeys(readings))

    def _as_requested(self, url: str) -> str:
        """Return the URL that the `remap` option put in place of this one, or else this one."""
        query = "SELECT url FROM urls WHERE id = (SELECT location FROM urls WHERE url = ? AND status IS NULL)"
        row = self._db.execute(query, (url,)).fetchone()
        return str(row[0]) if row else url
