"""Runs the writers. Where it pays, a fork of this process writes the tables and graphs while this one goes on."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path

from sitecrawl.core.system.fork import Fork, can_fork
from sitecrawl.core.system.limits import usable_cores
from sitecrawl.reports.report import Report
from sitecrawl.reports.writers import FORMAT_WRITERS, NEED_NO_LEDGER, Writer
from sitecrawl.store.report_folder import DATABASE

# With fewer, the fork costs more than it saves.
_FEWEST_LINKS = 3000


def write_all(writers: Sequence[Writer], report: Report, folder: Path, is_wanted: Callable[[], bool]) -> None:
    """Run the writers for as long as their work `is_wanted`. No process is left when this returns or raises."""

    def write(chosen: list[Writer]) -> None:
        for writer in takewhile(lambda _: is_wanted(), chosen):
            writer(report, folder)

    first = [writer for writer in writers if writer is FORMAT_WRITERS["sqlite"]]
    aside = [writer for writer in writers if writer in NEED_NO_LEDGER]
    write(first)
    child = _fork(aside, report, folder)
    try:
        write([writer for writer in writers if writer not in first + aside])
        has_succeeded = child and is_wanted() and child.wait() == 0
    finally:
        if child:
            child.kill()
            child.wait()
    # Whatever made the child fail, such as a full disk, is met again here, where it can be told.
    if not has_succeeded:
        write(aside)


def _fork(writers: list[Writer], report: Report, folder: Path) -> Fork | None:
    """Return a child that runs the writers, if one is safe and worth it."""
    judgement = report.judgement
    # A large crawl is left out, since the child may come to need as much memory as its parent.
    is_worth_it = judgement.graph.is_in_memory and sum(judgement.counts.values()) >= _FEWEST_LINKS
    if is_worth_it and usable_cores() > 1 and (folder / DATABASE).exists() and can_fork():
        with suppress(OSError):
            return Fork(partial(_write_as_child, os.getpid(), writers, report, folder))
    return None


def _write_as_child(parent: int, writers: list[Writer], report: Report, folder: Path) -> None:
    """Read crawl.sqlite, since a connection of SQLite must not be used across a fork."""
    db = report.judgement.db = sqlite3.connect("")
    db.execute("ATTACH ? AS results", (os.fsencode(folder.absolute() / DATABASE),))
    db.executescript("PRAGMA results.cache_size = -16000; BEGIN")
    for writer in takewhile(lambda _: os.getppid() == parent, writers):
        writer(report, folder)
