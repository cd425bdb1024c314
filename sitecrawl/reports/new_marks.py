"""The marks on the causes that a reader has not seen yet."""

from sitecrawl.judge import Judgement
from sitecrawl.judge.causes.ranking import Cause

_NEW_SINCE_LAST_RUN = """
    SELECT subject, kind, sum(state = 'new'), sum(state = 'found') FROM grouped_changes
    WHERE state IN ('new', 'found') AND known IS NULL GROUP BY subject, kind
"""
_NEW_SINCE_REVISION = """
    SELECT cause, cause_kind, count(*), 0 FROM targets JOIN broken_links USING (target) WHERE fails GROUP BY 1, 2
"""


class NewMarks:
    """Which causes have links that are new, or were not checked before. None has in a first run without `since`."""

    def __init__(self, judgement: Judgement) -> None:
        rows = judgement.db.execute(_NEW_SINCE_REVISION if judgement.options.since else _NEW_SINCE_LAST_RUN)
        self._links = {(subject, kind): (new, found) for subject, kind, new, found in rows}

    def __len__(self) -> int:
        return len(self._links)

    def of(self, cause: Cause) -> str:
        """Return the words of a cause's mark, or nothing."""
        if cause.known or (cause.subject, cause.kind) not in self._links:
            return ""
        new, found = self._links[cause.subject, cause.kind]
        links, words = (new, "new") if new else (found, "not checked before")
        return words if links == cause.links else f"{links:,} of {cause.links:,} {words}"
