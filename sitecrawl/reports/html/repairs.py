"""What `sitecrawl fix` would edit: the sure repairs apart from the guesses, each sort with its command."""

from collections.abc import Iterator

from sitecrawl.judge.causes.ranking import Cause
from sitecrawl.repair.mendable import Replacement
from sitecrawl.reports.html.rows import Row
from sitecrawl.reports.report import Report


class RepairRows:
    """The sorts are `mendable` and `guesses`, which are also the names of their tables and lists."""

    def __init__(self, report: Report) -> None:
        mendable = report.mendable
        self.sorts: dict[str, dict[str, Replacement]] = {"mendable": mendable.targets, "guesses": mendable.guesses}
        self.commands = {"mendable": mendable.command, "guesses": mendable.guess_command}
        self._sort_of = {target: sort for sort, targets in self.sorts.items() for target in targets}
        self._db = report.judgement.db

    def rows(self, sort: str) -> Iterator[Row]:
        for old, new in self.sorts[sort].items():
            yield {"@address": old, "@replacement": new.url, "evidence": new.evidence}

    def sorts_of(self, cause: Cause) -> list[str]:
        """Return the sorts that have some of a cause's targets."""
        query = "SELECT target FROM targets WHERE cause = ? AND cause_kind = ?"
        found = {self._sort_of.get(target) for (target,) in self._db.execute(query, (cause.subject, cause.kind))}
        return [sort for sort in self.sorts if sort in found and not cause.known]
