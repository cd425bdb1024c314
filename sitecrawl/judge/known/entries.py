"""Knows the faults and findings that the user has accepted with `[[known]]`, or where they are written."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from datetime import date

from sitecrawl.core.options import values
from sitecrawl.core.options.known import Known
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.judge.known.index import KnownIndex
from sitecrawl.judge.rules import rules_of

_CHARACTER_CLASS = lazy_regex(r"\[[^\]]*\]")
# An app's route, after #/ or #!, is part of its address.
_START_OF_FRAGMENT = lazy_regex(r"#(?!\\?[/!])")


class KnownEntries:
    """Says why a fault is accepted, and remembers which entries were of use."""

    def __init__(self, entries: Sequence[Known], today: date) -> None:
        self._lapsed = [entry for entry in entries if entry.until and entry.until < today]
        self._in_force = [entry for entry in entries if not entry.until or entry.until >= today]
        self._links = KnownIndex([entry for entry in self._in_force if entry.target])
        self._findings = KnownIndex([entry for entry in self._in_force if entry.rule])
        self._lapsed_links = KnownIndex([entry for entry in self._lapsed if entry.target])
        self._used: set[Known] = set()
        self.ignored: dict[tuple[str, str], str] = {}
        """The reasons that comments and attributes give for broken links, by page and target."""

    def why_link(self, source: str, target: str) -> str | None:
        """Return the reason for which a broken link is accepted, if it is."""
        return self._why(self._links.matching(source, target)) or self.ignored.get((source, target))

    def why_finding(self, url: str, rule: str) -> str | None:
        return self._why(self._findings.matching(url, rule))

    def has_lapsed(self, source: str, target: str) -> bool:
        return bool(self._lapsed_links.matching(source, target))

    def accepts(self, source: str, target: str) -> bool:
        """Return whether an entry in force covers this link, broken or not, or it is ignored."""
        return (source, target) in self.ignored or bool(self._links.matching(source, target))

    def remarks(self, db: sqlite3.Connection, saw_everything: bool) -> list[str]:
        """Name the entries that have lapsed or do nothing. Call when all faults have been asked about."""
        remarks = [f"{_named(entry)} lapsed after {entry.until}." for entry in self._lapsed]
        idle = {entry for entry in self._in_force if saw_everything and entry not in self._used}
        idle -= _matching_unverified([entry for entry in idle if entry.target], db)
        for entry in self._in_force:
            if entry.rule and entry.rule not in (rules := rules_of(True)):
                remarks.append(f"{_named(entry)} names an unknown rule{values.hint(entry.rule, rules)}.")
            elif entry in idle:
                remarks.append(f"{_named(entry)} matches nothing.")
        return remarks

    def _why(self, matching: list[Known]) -> str | None:
        self._used.update(matching)
        return matching[0].why if matching else None


def remarks_on_excludes(patterns: Sequence[re.Pattern[str]]) -> Iterator[str]:
    """Name the `exclude` patterns that look for a fragment, which no requested URL has."""
    for pattern in patterns:
        if _START_OF_FRAGMENT.search(_CHARACTER_CLASS.sub("", pattern.pattern)):
            yield (
                f"--exclude {pattern.pattern} cannot match a #fragment, since that is never requested."
                " To accept a missing anchor, add a [[known]] entry to sitecrawl.toml."
            )


def _matching_unverified(entries: list[Known], db: sqlite3.Connection) -> set[Known]:
    """An entry is still of use if its link was only blocked or skipped this time."""
    if not entries:
        return set()
    links = db.execute("""
        SELECT source, target FROM results.changes WHERE NOT verified
        UNION ALL SELECT source, target FROM results.unverified
    """)
    index = KnownIndex(entries)
    return {entry for link in links for entry in index.matching(*link)}


def _named(entry: Known) -> str:
    subject = entry.target.pattern if entry.target else entry.rule
    place = f" on {entry.source.pattern}" if entry.source else ""
    return f"The [[known]] entry for {subject}{place} ({entry.why})"
