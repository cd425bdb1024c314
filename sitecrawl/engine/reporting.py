"""The last stage of a run: one judgement, a draft of every report, and their publication together."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sitecrawl.core.errors import CrawlError
from sitecrawl.core.options import Options
from sitecrawl.core.options.command_line import CommandFormatter
from sitecrawl.core.records import Outcome
from sitecrawl.core.text import spoken_time
from sitecrawl.engine.console import Console
from sitecrawl.frontier.driver import Driver
from sitecrawl.judge import Judgement
from sitecrawl.reports import exit_status
from sitecrawl.reports.draft import Draft
from sitecrawl.reports.final_message import continuation
from sitecrawl.reports.report import Report
from sitecrawl.reports.writers import Writer
from sitecrawl.store.baseline import Baseline
from sitecrawl.store.job import Job

_SQL_STEPS_BETWEEN_CHECKS = 50_000


class Published(NamedTuple):
    report: Report
    exit_status: int


class Reporting:
    """Call `publish` when the crawl is over, and `conclude` when its news has been told."""

    def __init__(
        self,
        options: Options,
        job: Job,
        baseline: Baseline,
        driver: Driver,
        console: Console,
        format_command: CommandFormatter,
    ) -> None:
        self._options, self._job, self._baseline = options, job, baseline
        self._driver, self._stop = driver, driver.stop
        self._console, self._format_command = console, format_command
        self._draft = Draft(options.reports)
        self.published: Published | None = None

    def publish(self, writers: Iterable[Writer]) -> None:
        """End the crawl, save and judge the job, and replace the earlier reports with these writers' files.

        Errors fail the run, and are not raised. After one, or a second Ctrl-C, the earlier reports stay.
        """
        with self._stop.guard():
            self._driver.end()
            self._console.end_progress()
            if self._stop.error or self.was_interrupted_at_once:
                return
            outcome = self._save_job()
            if not self._stop.skips_reports:
                with self._interruptible():
                    self._write(outcome, writers)

    def conclude(self) -> None:
        """Move the history, and with it end the round. Call when the published news has been told."""
        assert self.published
        self._draft.move_history(self._baseline.own.path)
        self._job.note_reported(self.published.report.judgement.outcome)

    def discard_draft(self) -> None:
        self._draft.discard()

    @property
    def was_interrupted_at_once(self) -> bool:
        """Whether Ctrl-C came before the first page or, in a continued job, before the first answer."""
        if self.published or self._stop.error or not self._stop.interrupts:
            return False
        return self._lacks_a_page or not self._job.has_advanced

    @property
    def _lacks_a_page(self) -> bool:
        return not (self._driver.frontier.state.pages or self._options.checks_only_list)

    def _write(self, outcome: Outcome, writers: Iterable[Writer]) -> None:
        self._draft.begin()
        with self._job.ledger.checkpointing():
            report = Report(Judgement(self._job.ledger, self._options, outcome, self._baseline))
        self._draft.write(writers, report, is_wanted=lambda: not self._stop.skips_reports)
        if not self._stop.skips_reports:
            was_paused = bool(self._driver.frontier.state.stopping_pause)
            status = exit_status.of_reports(report.summary, self._options, self._stop.interrupts > 0, was_paused)
            for held, stand_in in self._draft.publish(report, status).items():
                self._console.warn(
                    f"{held} is open in another program, so it is out of date. Close it, and open {stand_in.name}."
                )
            self.published = Published(report, status)

    def _save_job(self) -> Outcome:
        job, frontier = self._job, self._driver.frontier
        if not frontier.state.drained:
            job.save(requested=frontier.state.requested > 0)
            command = continuation(self._options, self._format_command)
            self._console.say(f"Stopped. To continue: {command}", "yellow")
            return Outcome.INTERRUPTED

        if frontier.state.requested and self._lacks_a_page:
            raise CrawlError(f"No URL in {job.folder / 'queue.txt'} led to a page.")
        outcome = Outcome.LIMIT if job.ledger.urls.count_waiting() else Outcome.FINISHED
        job.save(requested=frontier.state.requested > 0)
        if not frontier.state.requested:
            when = spoken_time(job.ledger.meta.crawled)
            state = "is finished" if outcome is Outcome.FINISHED else "is at its limit"
            self._console.say(f"This job {state}, so it requested nothing. It was crawled on {when}.")
            self._console.say("To crawl the site anew, add --repeat.")
        return outcome

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Let a second Ctrl-C end a long query, and with it the block."""
        db = self._job.ledger.db
        db.set_progress_handler(lambda: self._stop.interrupts > 1, _SQL_STEPS_BETWEEN_CHECKS)
        try:
            yield
        except sqlite3.OperationalError:
            if self._stop.interrupts <= 1:
                raise
        finally:
            db.set_progress_handler(None, 0)
