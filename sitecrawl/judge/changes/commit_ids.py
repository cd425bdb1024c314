"""Finds the faults whose addresses hold a commit's id, which every push replaces though the fault stays."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from sitecrawl.core.system.lazy_regex import lazy_regex

# A whole id, or a short one that is neither a word nor a number. The parts of a UUID name one thing for good.
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID = r"[0-9a-f]{64}|[0-9a-f]{40}|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,12}"
_COMMIT_ID = lazy_regex(rf"(?<![0-9A-Za-z%])(?:{_UUID}|({_ID}))(?![0-9A-Za-z])")
_WHOLE = 40


class _Fault(NamedTuple):
    source: str
    target: str
    change: str
    first_seen: str
    unverified_runs: int

    @property
    def is_on_snapshot(self) -> bool:
        """Whether its page shows one commit. Each push adds such a page, with the faults of the one before."""
        return any(len(each) >= _WHOLE or each in self.target for each in _COMMIT_ID.findall(self.source) if each)


def follow_commit_ids(db: sqlite3.Connection) -> None:
    """In `changes`, make `still` of each `new` that only has another id, and drop what it has replaced."""
    if not db.execute("SELECT 1 FROM changes WHERE change != 'new'").fetchone():
        return
    alike = defaultdict(list)
    for fault in map(_Fault._make, db.execute("SELECT * FROM changes ORDER BY first_seen, source, target")):
        # An id in the address of any other page tells which page it is.
        key = (
            (without_commit_ids(fault.source) if fault.is_on_snapshot else fault.source),
            without_commit_ids(fault.target),
        )
        if key != fault[:2]:
            alike[key].append(fault)
    for faults in alike.values():
        new = [fault for fault in faults if fault.change == "new"]
        gone = [fault for fault in faults if fault.change == "fixed" or fault.unverified_runs]
        if not faults[0].is_on_snapshot:
            # One replaces one, so a further dead link of the same form is new.
            new, gone = new[: len(gone)], gone[: len(new)]
        elif len(faults) in (len(new), len(gone)):
            continue
        where = "WHERE source = ? AND target = ?"
        db.executemany(f"DELETE FROM changes {where}", (fault[:2] for fault in gone))
        carried = ((faults[0].first_seen, *fault[:2]) for fault in new)
        db.executemany(f"UPDATE changes SET change = 'still', first_seen = ? {where}", carried)


def without_commit_ids(text: str) -> str:
    """Return an address or a title with `*` for each commit's id."""
    return _COMMIT_ID.sub(lambda found: "*" if found[1] else found[0], text)
