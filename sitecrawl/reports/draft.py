"""A run's report files, before they replace the earlier ones."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sitecrawl.core.system.processes import may_be_open
from sitecrawl.reports.report import Report
from sitecrawl.reports.second_core import write_all
from sitecrawl.reports.summary import write_summary
from sitecrawl.reports.writers import Writer
from sitecrawl.store.baseline import pin_baseline, unpin_baseline
from sitecrawl.store.history import HISTORY
from sitecrawl.store.report_folder import DATABASE, LAST_RUN, PUBLISHED_BY_CI, SET_ASIDE, SUMMARY

_SHEETS = (".csv", ".xlsx")


def _write_history(report: Report, folder: Path) -> None:
    report.judgement.changes.write_history(folder)


def _stand_in(sheet: Path) -> Path:
    return sheet.with_suffix(f".new{sheet.suffix}")


def _remove_stand_ins(report: Path) -> None:
    with suppress(OSError):  # there is no further one, or it is open
        while report.suffix in _SHEETS:
            report = _stand_in(report)
            report.unlink()


class Draft:
    """No file takes its place in the report folder before all are written, so a failure leaves the earlier set.

    The history waits for `move_history`: until then, the next run finds the same links new.
    """

    def __init__(self, reports: Path) -> None:
        self._reports = reports
        self._folder = reports / ".draft"
        self._backups = self._folder / "earlier"

    def begin(self) -> None:
        """Make an empty draft, in place of any that a killed run left."""
        self.discard()
        self._backups.mkdir(parents=True)

    def write(self, writers: Iterable[Writer], report: Report, is_wanted: Callable[[], bool]) -> None:
        """Write these writers' files and the history, or stop early once the draft no longer `is_wanted`."""
        write_all([*writers, _write_history], report, self._folder, is_wanted)

    def publish(self, report: Report, exit_status: int) -> dict[Path, Path]:
        """Finish the draft, and move all of its reports into the report folder, or none.

        Return the files that a spreadsheet holds open, each with the file that was written in its stead.
        """
        write_summary(report.summary, self._folder)
        (self._folder / LAST_RUN).write_text(report.judgement.run_id, "ascii")
        self._store_exit_status(exit_status)
        pin_baseline(self._reports)
        names = [path.name for path in self._folder.iterdir() if path.is_file() and path.name != HISTORY]
        places = {name: self._place_for(name) for name in sorted(names, key=lambda name: (name == SUMMARY, name))}
        self._replace_all(places)
        for name in PUBLISHED_BY_CI:
            (self._reports / f"{name}{SET_ASIDE}").unlink(missing_ok=True)
        for place in places.values():
            _remove_stand_ins(place)
        return {self._reports / name: place for name, place in places.items() if place.name != name}

    def move_history(self, path: Path) -> None:
        """Make the published run the one that the next is compared with."""
        os.replace(self._folder / HISTORY, path)
        unpin_baseline(self._reports)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _store_exit_status(self, exit_status: int) -> None:
        if (self._folder / DATABASE).exists():
            with closing(sqlite3.connect(self._folder / DATABASE)) as db:
                db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
                db.execute("INSERT INTO summary VALUES ('exit_status', ?)", (str(exit_status),))
                db.commit()

    def _place_for(self, name: str) -> Path:
        """Windows replaces no file that is open. One that programs read must not go stale, so that raises."""
        place = self._reports / name
        while place.exists():
            try:
                os.replace(place, place)  # changes nothing, and fails if the file is held
                break
            except OSError as error:
                if not (may_be_open(error) and place.suffix in _SHEETS):
                    raise
                place = _stand_in(place)
        return place

    def _replace_all(self, places: dict[str, Path]) -> None:
        with ExitStack() as undo:
            for name, place in places.items():
                self._back_up(place.name)
                os.replace(self._folder / name, place)
                undo.callback(self._put_back, place.name)
            undo.pop_all()

    def _back_up(self, name: str) -> None:
        report, backup = self._reports / name, self._backups / name
        if not report.exists():
            return
        try:
            os.link(report, backup)
        except OSError:  # not every file system has hard links
            shutil.copy2(report, backup)

    def _put_back(self, name: str) -> None:
        report, backup = self._reports / name, self._backups / name
        # The error to tell is the one that made this necessary.
        with suppress(OSError):
            if backup.exists():
                os.replace(backup, report)
            else:
                report.unlink()
