"""Bar charts of the site's pages. Each bar is a link, whose filter selections.js reads."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sitecrawl.core.text import counted
from sitecrawl.judge import Judgement
from sitecrawl.reports.html.links import view_link

_DEEPEST_BAR = 12
_THINNEST_BAR = 0.01
# Columns of the other tables are named with their table, since `extract` can add one of any name to `audit`.
_HTML_PAGES = "results.audit JOIN results.pages USING (url) JOIN results.urls USING (url) WHERE urls.is_html"
_FACTS = {
    "indexable": ("Indexable", "indexable"),
    "title": ("Title", "pages.title != ''"),
    "description": ("Description", "description != ''"),
    "h1": ("Main heading", "h1 != ''"),
    "lang": ("Language", "lang != ''"),
}


class Bar(NamedTuple):
    label: str
    pages: int
    href: str


class Chart(NamedTuple):
    title: str
    note: str
    bars: list[Bar]
    longest: int = 0
    """How many pages fill the width. By default, those of the longest bar."""

    def width_of(self, bar: Bar) -> str:
        longest = self.longest or max(each.pages for each in self.bars)
        return f"{max(bar.pages / longest, _THINNEST_BAR) if bar.pages else 0:.1%}"


class _Histogram(NamedTuple):
    title: str
    unit: str
    fact: str
    """A column of the table `audit`."""
    steps: Sequence[float]
    scale: int = 1
    """How many of the fact make one unit."""


_HISTOGRAMS = (
    _Histogram("Pages by length", "words of main text", "words", (100, 300, 1000, 3000)),
    _Histogram("Pages by size", "kB of HTML", "bytes", (30, 100, 300, 1000), 1000),
    _Histogram("Pages by speed", "seconds to arrive", "seconds", (0.2, 0.5, 1, 2)),
)


def depth_chart(judgement: Judgement) -> Chart:
    """Return how many pages lie at each number of clicks from the start."""
    rows = judgement.db.execute(
        f"SELECT min(depth, {_DEEPEST_BAR}) AS bar, count(*) FROM paths GROUP BY bar ORDER BY bar IS NULL, bar"
    )
    names = {None: "No path", 0: "Start", _DEEPEST_BAR: f"{_DEEPEST_BAR} or more"}
    bars = []
    for depth, pages in rows:
        chosen = "no-path" if depth is None else _range("depth", depth, depth + 1 if depth < _DEEPEST_BAR else None)
        bars.append(Bar(names.get(depth) or counted(depth, "click"), pages, view_link("pages", filter=chosen)))
    return Chart("Pages by depth", "", bars)


def audit_charts(judgement: Judgement) -> list[Chart]:
    """Return the charts of the pages' facts, which only a run with `audit` has."""
    if not judgement.options.audit:
        return []
    sums = ", ".join(f"coalesce(sum({condition}), 0)" for _label, condition in _FACTS.values())
    total, *having = judgement.db.execute(f"SELECT count(*), {sums} FROM {_HTML_PAGES}").fetchone()
    if not total:
        return []
    facts = [
        Bar(label, pages, view_link("facts", filter=f"has-{name}"))
        for (name, (label, _condition)), pages in zip(_FACTS.items(), having, strict=True)
    ]
    charts = [Chart("Page facts", "", facts, longest=total)]
    for histogram in _HISTOGRAMS:
        # The time that a file takes from disk says nothing of the site.
        if histogram.fact == "seconds" and judgement.options.folder:
            continue
        rows = judgement.db.execute(f"SELECT {histogram.fact} FROM {_HTML_PAGES} AND {histogram.fact} IS NOT NULL")
        charts.append(Chart(histogram.title, histogram.unit, list(_bars(histogram, (value for (value,) in rows)))))
    return charts


def _bars(histogram: _Histogram, values: Iterable[float]) -> Iterator[Bar]:
    steps = histogram.steps
    between = [f"{low:,} to {high:,}" for low, high in pairwise(steps)]
    labels = [f"Under {steps[0]:,}", *between, f"{steps[-1]:,} or more"]
    limits = [step * histogram.scale for step in steps]
    counts = Counter(bisect_right(limits, value) for value in values)
    for place, (low, high) in enumerate(zip([0, *limits], [*limits, None], strict=True)):
        yield Bar(labels[place], counts[place], view_link("facts", filter=_range(histogram.fact, low, high)))


def _range(fact: str, low: float, high: float | None) -> str:
    """Return the name of the filter for what is at least `low`, and less than `high`."""
    return f"{fact}-{low}-{high or ''}"
