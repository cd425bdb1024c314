"""Gives each change since the last run its cause, in the temporary table `grouped_changes`.

A link that is broken now has one already, and the history remembers that of the others. A broken.json, or the history
of an older release, has only page and target, so there the groups rest on addresses alone.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from sitecrawl.core import urls
from sitecrawl.core.display import readable
from sitecrawl.core.text import counted
from sitecrawl.judge.causes.grouping import Group, Target, find_groups, usual
from sitecrawl.judge.causes.lost_folders import folders_of, range_under
from sitecrawl.judge.causes.ranking import Causes

_ALIKE = {"relative": "that fit the relative link {}", "query": "that add a query to {}", "redirect": "that redirected"}
_TABLE = """
    CREATE TEMP TABLE grouped_changes AS
    SELECT CASE WHEN unverified_runs THEN 'unverified' ELSE change END AS state,
        coalesce(cause, changes.target) AS subject, cause_kind AS kind, known, NULL AS fault, NULL AS reason,
        changes.source, changes.target, first_seen
    FROM temp.changes
    LEFT JOIN broken_links link ON link.target = changes.target AND link.source = changes.source
    LEFT JOIN targets ON targets.target = link.target
    WHERE ?
"""
_DESCRIBE = """
    UPDATE grouped_changes SET fault = ?, reason = ?
    WHERE state IN ('new', 'found', 'still') AND subject = ? AND kind = ? AND known IS ?
"""
_REGROUP = """
    UPDATE grouped_changes SET subject = ?1, fault = ?2 WHERE state = ?3 AND subject = ?4 AND target = ?4
"""


def group_changes(db: sqlite3.Connection, causes: Causes, is_compared: bool) -> None:
    """A first run gets no rows, since they would only repeat the broken links."""
    db.execute(_TABLE, (is_compared,))
    db.execute("CREATE INDEX temp.changes_by_group ON grouped_changes (state, subject)")
    for cause in (*causes, *causes.known()) if is_compared else ():
        db.execute(_DESCRIBE, (cause.fault, cause.reason, cause.subject, cause.kind, cause.known))
    ungrouped = set(db.execute("SELECT state, target FROM grouped_changes WHERE kind IS NULL"))
    if not ungrouped:
        return
    for group, members in _earlier_groups(db):
        for state in ("fixed", "unverified"):
            targets = [member.url for member in members if (state, member.url) in ungrouped]
            if len(targets) > 1:
                cause = (group.subject or targets[0], _fault(group, targets), state)
                db.executemany(_REGROUP, ((*cause, target) for target in targets))


def _earlier_groups(db: sqlite3.Connection) -> Iterator[tuple[Group, list[Target]]]:
    rows = db.execute("SELECT target, cause_kind, cause, pattern FROM earlier WHERE cause IS NOT NULL")
    remembered = {target: Group(*group) for target, *group in rows}
    ask = _Questions(db)
    yield from find_groups(ask.targets, [lambda target: remembered.get(target.url)])
    others = [target for target in ask.targets if target.url not in remembered]
    yield from find_groups(others, (ask.relative_link, ask.missing_folder))


class _Questions:
    """Each public method returns the group that a target would be in, if others shared it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._works_under = cache(self._anything_works_under)
        self._pages: defaultdict[str, list[str]] = defaultdict(list)
        # Links that are still broken take part, since a partial run may have met only some of a cause's pages.
        for source, target in db.execute("SELECT DISTINCT source, target FROM earlier ORDER BY 2"):
            pages = self._pages[target]
            if urls.is_web(source):
                pages.append(source)
        self.targets = [Target(url, len(pages)) for url, pages in self._pages.items() if urls.is_web(url)]
        # The history shows a page in these: one with a broken link, or on the way to one.
        seen = db.execute("SELECT source FROM earlier UNION SELECT parent FROM parents")
        self._live_folders = {folder for (page,) in seen if urls.is_web(page) for folder in folders_of(page)}

    def relative_link(self, target: Target) -> Group | None:
        """The target lies, seen from its pages, where others do from theirs."""
        href = usual(_relative_href(page, target.url) for page in self._pages[target.url])
        return Group("relative", pattern=href) if href else None

    def missing_folder(self, target: Target) -> Group | None:
        for depth, folder in enumerate(folders_of(target.url)):
            if folder not in self._live_folders and not self._works_under(folder):
                return Group("folder", folder) if depth else Group("host", folder.removesuffix("/"))
        return None

    def _anything_works_under(self, folder: str) -> bool:
        query = "SELECT 1 FROM results.urls WHERE url >= ? AND url < ? AND verdict = 'ok' AND location IS NULL LIMIT 1"
        return self._db.execute(query, range_under(folder)).fetchone() is not None


def _fault(group: Group, targets: list[str]) -> str:
    addresses = counted(len(targets), "address")
    if group.kind in ("host", "folder"):
        return f"{addresses} {'on' if group.kind == 'host' else 'under'} {readable(group.subject or '')}"
    alike = _ALIKE[group.kind].format(readable(group.pattern or ""))
    return f"{addresses} {alike}, such as {readable(targets[0])}"


def _relative_href(page: str, target: str) -> str | None:
    """Return the shortest relative link from a page to a target, if they are on one host."""
    if target.startswith(f"{page}#"):
        return target.removeprefix(page)
    folders = folders_of(page)
    shared = sum(map(target.startswith, folders))
    if not shared:
        return None
    return "../" * (len(folders) - shared) + target.removeprefix(folders[shared - 1])
