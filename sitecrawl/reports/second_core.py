"""Runs the writers. Where it pays, a fork of this process writes the tables and graphs while this one goes on."""

import gc
import os
import signal
import sqlite3
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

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
    is_written = False
    try:
        write([writer for writer in writers if writer not in first + aside])
        is_written = True
    finally:
        has_succeeded = child and _end(child, waits=is_written and is_wanted())
    # Whatever made the child fail, such as a full disk, is met again here, where it can be told.
    if not has_succeeded:
        write(aside)


def _fork(writers: list[Writer], report: Report, folder: Path) -> int | None:
    """Return the id of a child that runs the writers, if one is safe and worth it."""
    judgement = report.judgement
    # A large crawl is left out, since the child may come to need as much memory as its parent.
    is_worth_it = judgement.graph.is_in_memory and sum(judgement.counts.values()) >= _FEWEST_LINKS
    if sys.platform != "linux" or not is_worth_it or not (folder / DATABASE).exists():
        return None
    # Signals are the parent's to handle, so the child keeps them blocked.
    parent, blocked = os.getpid(), signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        if len(os.sched_getaffinity(0)) == 1 or len(os.listdir("/proc/self/task")) > 1:
            return None  # a fork is safe only without threads
        return os.fork() or _write_as_child(parent, writers, report, folder)
    except OSError:
        return None
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _write_as_child(parent: int, writers: list[Writer], report: Report, folder: Path) -> NoReturn:
    """Read crawl.sqlite, since a connection of SQLite must not be touched across a fork, not even by the collector."""
    try:
        gc.disable()
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # the locks must end with the parent
        db = report.judgement.db = sqlite3.connect("")
        db.execute("ATTACH ? AS results", (os.fsencode(folder.absolute() / DATABASE),))
        db.executescript("PRAGMA results.cache_size = -16000; BEGIN")
        for writer in takewhile(lambda _: os.getppid() == parent, writers):
            writer(report, folder)
        os._exit(0)
    finally:
        os._exit(1)


def _end(child: int, waits: bool) -> bool:
    """Wait for the child, or else kill it. Return whether it has done its work."""
    with suppress(ChildProcessError, ProcessLookupError):  # SIGCHLD is ignored, so no status is kept
        if not waits:
            os.kill(child, signal.SIGKILL)
        return os.waitpid(child, 0)[1] == 0
    return False
