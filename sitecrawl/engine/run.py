"""One run of a crawl, from boot to exit status. The command, `crawl()` and `scrapy crawl` all use `running`."""

import signal
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING

from sitecrawl.core.errors import CrawlError, OptionError, needs_extra
from sitecrawl.core.options import Options
from sitecrawl.core.options.command_line import CommandFormatter
from sitecrawl.engine.console import Console, logger
from sitecrawl.engine.failures import explain
from sitecrawl.engine.reporting import Published, Reporting
from sitecrawl.fetch.fetcher import Fetcher
from sitecrawl.fetch.network import NetworkFetcher
from sitecrawl.fetch.session import Session
from sitecrawl.fetch.stack import local_fetcher
from sitecrawl.frontier import Frontier
from sitecrawl.frontier.driver import Driver
from sitecrawl.frontier.stop import Stop
from sitecrawl.parse.workers.parser_pool import ParserPool
from sitecrawl.reports import exit_status
from sitecrawl.reports.actions import action_lines
from sitecrawl.reports.final_message import continuation, final_message
from sitecrawl.reports.summary import mark_failed
from sitecrawl.reports.withdrawal import withdraw
from sitecrawl.store.baseline import Baseline
from sitecrawl.store.job import FolderLock, Job
from sitecrawl.store.last_run import LastRun
from sitecrawl.store.report_folder import ignore_in_git

if TYPE_CHECKING:
    from sitecrawl.reports.result import Result

_OLDEST_SQLITE = (3, 25)  # the first with window functions


class Run:
    """Call `boot`, have the `driver` crawl and `reporting` publish, and call `close` whatever happened."""

    options: Options
    session: Session
    job: Job
    driver: Driver
    reporting: Reporting

    def __init__(self, console: Console, format_command: CommandFormatter) -> None:
        """`format_command` writes options as the user's way in takes them, for "To continue"."""
        self.console = console
        self.stop = Stop(self._explain)
        self.parser = ParserPool()
        self.is_booted = False
        self._format_command = format_command
        self._has_options = False
        self._began = time.monotonic()
        self._resources = ExitStack()
        self._holds_reports = False
        self._is_closed = False

    def boot(self, options: Options) -> None:
        """Open the job. Raises CrawlError, having failed the run, if the crawl cannot begin."""
        self.options, self._has_options = options, True
        with self.stop.guard():
            _check_sqlite()
            self.session = Session(options)
            for notice in options.notices:
                self.console.say(notice)
            self._lock_folders()
            self._wire()
            self.is_booted = True
        if self.stop.error:
            raise self.stop.error

    @property
    def published(self) -> Published | None:
        return self.reporting.published if self.is_booted else None

    @property
    def exit_status(self) -> int:
        if self.stop.error:
            return exit_status.FAILED
        if not self.published:
            return exit_status.INTERRUPTED
        return self.published.exit_status

    def result(self) -> "Result | None":
        """Return what was found, or None if no reports were published. Call before `close`."""
        if not self.published:
            return None
        from sitecrawl.reports.result import result_of_run

        return result_of_run(self.published.report, self.exit_status)

    def close(self) -> None:
        """Tell the user and the webhook how the run ended, move the history, and release the folders."""
        if self._is_closed:
            return
        self._is_closed = True
        with self._resources:
            self.console.end_progress()
            # A refused option leaves no trace.
            if not self._has_options or (isinstance(self.stop.error, OptionError) and not self.is_booted):
                return
            if not self.stop.error:
                with self.stop.guard():
                    self._conclude()
            if self.stop.error:
                self._record_failure(self.stop.error)
                self._post_webhook()

    def _lock_folders(self) -> None:
        """Raises CrawlError if another process holds the job or the report folder."""
        folders = [(self.options.reports, "report"), (self.options.job_folder, "job")]
        # A job folder of its own goes first, so that a refused second process makes no report folder.
        for folder, role in reversed(folders) if self.options.jobdir else folders:
            self._resources.callback(FolderLock(folder, role).release)
        self._holds_reports = True
        ignore_in_git(self.options.reports)

    def _wire(self) -> None:
        options, say = self.options, self.console.say
        baseline = Baseline(options)
        if options.since:
            from sitecrawl.judge.changes.since import opened_revision  # slow to load

            with opened_revision(options):
                pass  # a revision that is missing is refused before the crawl
        job = self.job = self._resources.enter_context(closing(Job(options, say)))
        last_run = LastRun.of(baseline, job.ledger.meta.round_id)
        frontier = Frontier(options, job.ledger, say, self.stop.fail, last_run=last_run)
        self._resources.callback(frontier.save_outside_cache)
        self.driver = Driver(frontier, self._fetcher_for(frontier), job.previous, self.stop)
        self.reporting = Reporting(options, job, baseline, self.driver, self.console, self._format_command)
        self._resources.callback(self.reporting.discard_draft)
        self.stop.on_error = self._roll_back

    def _fetcher_for(self, frontier: Frontier) -> Fetcher:
        if not self.options.redis:
            return local_fetcher(self.options, self.session, self.parser, frontier.state.url_filter.reason_against)
        with needs_extra("cluster", "redis", "A cluster"):
            from sitecrawl.engine.cluster.coordinator import Coordinator
        local = NetworkFetcher(self.session, self.parser)
        return Coordinator(local, self.options, self.job.name, frontier, self.console.say, self.stop.fail)

    def _roll_back(self) -> None:
        """Half a page may be in the open transaction."""
        with suppress(sqlite3.Error):
            self.job.ledger.rollback()

    def _conclude(self) -> None:
        if not self.published:
            if self.is_booted and self.reporting.was_interrupted_at_once:
                self.job.undo_boot()
            self.console.say("No reports were written.")
            return
        # The history moves last, so that whatever fails before leaves the news for the next run.
        self._announce(self.published)
        self._post_webhook()
        self.reporting.conclude()

    def _announce(self, published: Published) -> None:
        self.console.print_lines(action_lines(published.report))
        seconds = time.monotonic() - self._began
        if advice := self.driver.frontier.advice_on_delay(seconds):
            self.console.say(advice)
        for line, style in final_message(published.report, self._format_command, seconds):
            self.console.say(line, style)

    def _record_failure(self, error: CrawlError) -> None:
        # Errors are suppressed, since the cause may well be that nothing can be written.
        if self.is_booted:
            self.reporting.discard_draft()  # makes room
            with suppress(OSError, sqlite3.Error, CrawlError):
                self.job.save()
                if self.driver.frontier.state.pages and not self.published:
                    command = continuation(self.options, self._format_command)
                    self.console.say(f"The crawl is saved. To continue: {command}")
        if self._holds_reports:
            with suppress(OSError):
                mark_failed(self.options, str(error), has_published=self.published is not None)
            withdraw(self.options.reports, str(error))

    def _post_webhook(self) -> None:
        if not self.options.webhook:
            return
        from sitecrawl.reports import webhook

        report = self.published.report if self.published else None
        pause = self.driver.frontier.state.stopping_pause if report else ""
        problem = webhook.tell(self.options, report, self.stop.error, pause)
        if problem:
            self.console.say(f"The webhook could not be delivered: {problem}.", "yellow")

    def _explain(self, error: BaseException, where: str) -> CrawlError:
        explained = explain(error, where, self.options if self._has_options else None)
        if self._has_options:
            explained.args = (self.options.secrets.hide(str(explained)),)
        if explained is not error:
            logger.debug("%s", explained, exc_info=error)
        return explained


@contextmanager
def running(
    console: Console, format_command: CommandFormatter, signals: Sequence[int] = (signal.SIGINT, signal.SIGTERM)
) -> Iterator[Run]:
    """Yield a new run, which `signals` interrupt, and close it after the block.

    Raises the run's CrawlError if it failed. Otherwise `run.exit_status` is final after the block.
    """
    run = Run(console, format_command)
    # Scrapy's own handlers would wait out a stalled request.
    with _handling(signals, run.stop.interrupt), closing(run), run.stop.guard("starting Scrapy"):
        yield run
    if run.stop.error:
        raise run.stop.error


@contextmanager
def _handling(signals: Sequence[int], on_signal: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = {number: signal.signal(number, lambda *_: on_signal()) for number in signals}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise CrawlError(f"This Python has SQLite {sqlite3.sqlite_version}, and sitecrawl needs {needed} or later.")
