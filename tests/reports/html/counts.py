"""Follows every count of a report, and compares it with the rows that it leads to."""

from pathlib import Path
from typing import NamedTuple

_WALK = Path(__file__).with_suffix(".js").read_text("utf-8")


class Walked(NamedTuple):
    counts: list
    """Each count that was followed."""
    wrong: list
    """Those that lead to other rows, or drop the search."""
    cut: list
    """Those that lead to fewer rows, and a note that says so."""
    views: set
    """The views that the counts lead to."""
    unmarked: set
    """Where a number stands like a count, but without `data-count`."""


def walk(report, most_alike=1000, with_searches=True):
    """Of the counts in one column, or that lead to one view, only `most_alike` are followed from each place."""
    walked = report.page.evaluate(_WALK, {"mostAlike": most_alike, "withSearches": with_searches})
    counts = walked["counts"]
    return Walked(
        counts,
        wrong=[count for count in counts if count["outcome"] not in ("exact", "cut")],
        cut=[count for count in counts if count["outcome"] == "cut"],
        views={count["to"].partition("?")[0][1:] for count in counts},
        unmarked=set(walked["unmarked"]),
    )
