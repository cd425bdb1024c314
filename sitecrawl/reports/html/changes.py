"""The rows that compare this run with the last, grouped by cause."""

from collections.abc import Iterator
from itertools import islice

from sitecrawl.core.display import readable
from sitecrawl.core.records import Outcome
from sitecrawl.judge import Judgement
from sitecrawl.reports.headline import Headline
from sitecrawl.reports.html.cells import clip, sentence
from sitecrawl.reports.html.links import view_link
from sitecrawl.reports.html.rows import Row, in_turns, select, select_fairly

_RUNS = 20
_STATES = ("new", "found", "fixed", "still", "unverified")
_GROUPS = """
    SELECT state, subject AS "@subject", kind, fault, reason, known, count(*) AS linkCount
    FROM grouped_changes WHERE state = ?
    GROUP BY subject, kind, known ORDER BY known IS NOT NULL, count(*) DESC, subject LIMIT ?
"""
_LINKS_OF_A_GROUP = """
    SELECT source AS "@source", target AS "@target", first_seen AS firstSeen FROM grouped_changes
    WHERE state = ? AND subject = ? AND kind IS ? AND known IS ? ORDER BY source, target
"""
_TOTALS = """
    SELECT count(*) AS causes, coalesce(sum(links), 0) AS links
    FROM (SELECT count(*) AS links FROM grouped_changes WHERE state = ? GROUP BY subject, kind, known)
"""


def changed_links(state: str, **parameters: str) -> str:
    """Return the link to the list of the single links in one state."""
    return view_link("changes", only=state, **parameters)


class ChangeRows:
    """A first run has no rows, since they would only repeat the broken links."""

    def __init__(self, judgement: Judgement) -> None:
        self._judgement, self._db = judgement, judgement.db
        self._states = _STATES if judgement.changes.since else ()

    def summary(self, headline: Headline) -> dict[str, object]:
        changes = self._judgement.changes
        return {
            "figures": changes.figures,
            "since": changes.since,
            "tone": "blocked" if headline.tone == "ok" and changes.unverified else headline.tone,
            "totals": {state: next(select(self._db, _TOTALS, (state,))) for state in self._states},
            "runs": [
                {"time": run.time, "broken": run.broken, "isWhole": run.outcome == Outcome.FINISHED}
                for run in changes.runs[::-1][:_RUNS]
            ],
        }

    def groups(self, most: int) -> list[Row]:
        """The largest groups of each state in turn."""
        return list(islice(in_turns(select(self._db, _GROUPS, (state, most)) for state in self._states), most))

    def group_row(self, group: Row) -> Row:
        return group | {"fault": sentence(group["fault"] or readable(group["@subject"])), "known": clip(group["known"])}

    def links(self, groups: list[Row], room: int) -> Iterator[Row]:
        sized = [((row["state"], row["@subject"], row["kind"], row["known"]), row["linkCount"]) for row in groups]
        for row in select_fairly(self._db, _LINKS_OF_A_GROUP, sized, room):
            yield row | {"firstSeen": clip(row["firstSeen"])}
