"""What the engine sees of the crawl's decisions: the next task, and what becomes of its result."""

from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from sitecrawl.core import folders, urls
from sitecrawl.core.clock import REAL_CLOCK, Clock
from sitecrawl.core.errors import CrawlError
from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import Document, FetchResult
from sitecrawl.fetch.specs import spec_of
from sitecrawl.frontier.extractions import Extractions
from sitecrawl.frontier.health.last_look import LastLook
from sitecrawl.frontier.health.login_watch import LoginWatch
from sitecrawl.frontier.health.placeholder import PlaceholderCheck
from sitecrawl.frontier.health.sleep import SleepWatch
from sitecrawl.frontier.health.witness import Witness
from sitecrawl.frontier.internal_requests import InternalRequests
from sitecrawl.frontier.pace.dispatcher import Dispatcher
from sitecrawl.frontier.pace.failure import Blame
from sitecrawl.frontier.pace.hosts import Host
from sitecrawl.frontier.pace.retries import RetryPolicy
from sitecrawl.frontier.preflight.login import FormLogin
from sitecrawl.frontier.preflight.prerequisites import ReadRobotsTxt, RestoreCookies
from sitecrawl.frontier.preflight.probe import Probe
from sitecrawl.frontier.queue.action_watch import PublicControls
from sitecrawl.frontier.queue.continued import review_queue
from sitecrawl.frontier.queue.families import Families
from sitecrawl.frontier.queue.outside_cache import OutsideCache
from sitecrawl.frontier.queue.picker import Picker
from sitecrawl.frontier.queue.recorder import Recorder
from sitecrawl.frontier.queue.sitemaps import SitemapReader
from sitecrawl.frontier.queue.unlinked import UnlinkedUrls
from sitecrawl.frontier.state import CrawlState
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.store.last_run import LastRun
from sitecrawl.store.ledger import Ledger
from sitecrawl.store.ledger.commits import Commits
from sitecrawl.store.ledger.previous import CachedResult, Previous
from sitecrawl.store.ledger.url_table import QueuedUrl, WaitingUrl

_NO_LAST_RUN = LastRun()
# Reading a file again harms nobody, and this many keep several parsers busy.
_FILES_AT_ONCE = 56


class Frontier:
    """Hands out tasks with `next_task`, and takes each try's result in `finish_try` and a final one in `record`.

    When no task is out, `advance` goes on to the next step. `state` is there to be read.
    """

    def __init__(
        self,
        options: Options,
        ledger: Ledger,
        say: Callable[[str], None],
        fail: Callable[[BaseException], object],
        clock: Clock = REAL_CLOCK,
        last_run: LastRun = _NO_LAST_RUN,
    ) -> None:
        """Wire the parts. `say` tells the user something. `fail` ends the crawl with an error from background work."""
        self.state = state = CrawlState(options, ledger, say, clock, last_run)
        self._subscribers: list[Callable[[], None]] = []
        retry_policy = RetryPolicy(options, clock, lambda: state.has_started, worked_before=last_run.pages > 0)
        self._dispatcher = Dispatcher(options, state.url_filter, retry_policy, self._pick, clock, self._wake, say)
        self._requests = requests = InternalRequests(state, self._dispatcher, fail)
        self._recorder = recorder = Recorder(state, self._dispatcher.notify)
        review_queue(ledger, state.url_filter)

        login = FormLogin(options, requests)
        self._probe = Probe(state, requests)
        prerequisites = (login, ReadRobotsTxt(state, requests), RestoreCookies(state, requests), self._probe)
        families = Families(state)
        self._picker = Picker(state, requests, prerequisites, recorder, families)

        tools = state, requests, self._note_requeue
        login_watch = LoginWatch(*tools, login)
        self._witness = Witness(*tools, login_watch)
        self._sleep_watch = SleepWatch(*tools)
        self._last_look = LastLook(*tools)
        self._checks = (login_watch, self._witness, self._sleep_watch, self._last_look, PlaceholderCheck(*tools))

        unlinked = UnlinkedUrls(state, recorder)
        self._last_steps: tuple[Callable[[], bool | None], ...] = (
            self._picker.queue_postponed,
            self._remove_strays,
            lambda: state.is_at_limit and ledger.urls.check_beyond_limit(),
            ledger.urls.extend_overlong_chains,
            self._picker.skip_ruled_out,
            SitemapReader(state, requests, recorder, login, self._witness).start,
            unlinked.queue_files,
            unlinked.queue_list,
            PublicControls(state, requests).start,
            families.views.review,
        )
        """What is left when no link waits, in order. A step returns True if it may have made more work."""

        # The URLs that one page has led to wait side by side.
        self._url_of = lru_cache(maxsize=256)(ledger.urls.url_of)
        self._outside_cache = OutsideCache(options)
        self._commits = Commits(ledger, fail, reads_disk=bool(options.folder))
        self._extractions = Extractions(options.extract)
        state.note_start_progress()
        self._dispatcher.notify(*ledger.urls.waiting_hosts())

    def subscribe(self, wake: Callable[[], None]) -> None:
        """Have `wake` called whenever `next_task` is worth calling again."""
        self._subscribers.append(wake)

    def next_task(self) -> CrawlTask | None:
        """Hand out a task to fetch now, if there is one."""
        task = None if self._has_backlog() else self._dispatcher.next_task()
        if task:
            self._note_handed_out(task)
        return task

    def spec_for(self, task: CrawlTask, previous: Previous | None) -> FetchSpec:
        """Return how to fetch a task. If `previous` has a usable result, the request is conditional."""
        if previous:
            task.cached = self._usable_result(task, previous) or task.cached
        options, url_filter = self.state.options, self.state.url_filter
        return spec_of(
            options,
            task.url,
            task.body,
            self.state.scope,
            maxsize=task.maxsize,
            condition=task.cached.condition if task.cached else None,
            not_found=tuple(self._probe.not_found),
            renders=task.renders,
            referrer=self._url_of(task.queued.referrer) if task.queued.referrer else task.referrer,
            referrer_encoding=task.queued.referrer_encoding,
            login_form=task.login_form,
            logged_in=not (url_filter.allows_actions or folders.is_in_folder(options, task.url)),
            as_guest=task.as_guest,
            audit=options.audit and not task.reply,
            extract=self._extractions.active,
        )

    def finish_try(self, task: CrawlTask, result: FetchResult) -> bool:
        """Take note of how a try ended, once for each. Return True if it is final; if not, the task comes again."""
        on_site = not task.single_try and self._witness.covers(task.url)
        decision = self._dispatcher.finish(task, result, on_site)
        if decision.blame is Blame.OUTAGE:
            self._witness.sound_alarm()
        if decision.will_retry:
            self.state.note_returned(task, will_retry=True)
        return not decision.will_retry

    def is_news(self, task: CrawlTask, result: FetchResult) -> bool:
        """Return whether a user's code should see a final result: it is a link's, and does not repeat a failure."""
        return not (task.reply or self._last_look.has_seen(task, result))

    def screen_link(
        self, source: CrawlTask, document: Document, url: str, roles: int, text: str, rule: int
    ) -> QueuedUrl | None:
        """Return what to `admit` for a link of `source`'s document, or None if its target is known or ruled out.

        `roles` are the link's `Role` bits, and `rule` is the index of the spider's rule that follows it.
        """
        if not self._recorder.screen(url, roles, text):
            return None
        queue, depth = self._recorder.queue_for(url, roles), source.queued.depth + 1
        return QueuedUrl(url, queue, depth, 0, rule, text, referrer=source.id, referrer_encoding=document.encoding)

    def admit(self, queued: QueuedUrl) -> None:
        """Queue a URL, unless it is known or ruled out."""
        self._recorder.admit(queued)

    def record(self, task: CrawlTask, result: FetchResult) -> None:
        """Store a final result, or hand it to the task's `reply`. Raises CrawlError if the start leads to no page."""
        state, site = self.state, self._dispatcher.site
        state.note_returned(task)
        self._dispatcher.notify(site)
        if task.reply:
            if not task.reply.done():
                task.reply.set_result(result)
            return
        if self._sleep_watch.rejects(task, result):
            return
        if result.location and not state.has_started and task.url == state.home:
            state.note_start_redirect(result.location)
            self._dispatcher.note_move(site)
        state.note_stored(task, result, was_page=self._recorder.record(task, result))
        self._extractions.note(result)
        self._outside_cache.note(task, result, self._dispatcher.site)
        for check in self._checks:
            check.note(task, result)
        state.note_start_progress()
        # Until the start has led to a page nothing is kept, so a start that fails stays in the queue.
        if state.has_started:
            self._commits.note_result()

    def advance(self) -> bool:
        """Start on the last steps if no link waits, and return whether the crawl goes on.

        Call only when nothing is being downloaded or parsed. Raises CrawlError if a result was lost.
        """
        if self.state.unfinished:
            url = next(iter(self.state.unfinished)).url
            raise CrawlError(f"A middleware or pipeline dropped the result for {url} before it was stored.")
        self._dispatcher.forget_idle(self._picker.has_work_for)
        if self._dispatcher.waits_only_for_pause(self._picker.has_work_for):
            self.state.note_stopping_pause(self._dispatcher.pauses.describe(self._dispatcher.site))
            return False
        if self._is_idle() and any(step() for step in self._last_steps):
            self._note_requeue()
        for check in self._checks:
            if self._is_idle():
                check.before_end()
        self.state.note_drained(self._is_idle())
        return not self.state.drained

    def take(self, waiting: Iterable[WaitingUrl]) -> set[int]:
        """Take URLs that need no pace out of turn, and return the ids of those to `hand_out`. The rest is ruled out."""
        return self._picker.take(waiting)

    def hand_out(self, taken: WaitingUrl) -> CrawlTask:
        """Return its task, to `record` or to `put_back`."""
        task = self._picker.task_for(*taken)
        task.started = self.state.clock.now()
        self._note_handed_out(task)
        return task

    def put_back(self, tasks: Collection[CrawlTask]) -> None:
        """Queue again the URLs of tasks that got no result."""
        for task in tasks:
            self.state.note_returned(task)
        self.state.ledger.urls.requeue(task.id for task in tasks)
        self._note_requeue()

    def note_workers_logged_in(self) -> None:
        """Take note that a cluster's workers send a login, so that actions are skipped and tokens masked."""
        if not self.state.url_filter.logged_in:
            self.state.note_workers_logged_in()

    def spacing_for(self, host: str) -> float:
        """Return the least seconds between the starts of two requests to a host."""
        return self._dispatcher.host(host).pacer.spacing

    def waiting_for(self, now: float) -> str:
        """Return what holds the crawl up, in words, or "" if nothing does. `now` is the clock's time."""
        for check in self._checks:
            if check.waiting_for:
                return check.waiting_for
        oldest = min(self.state.unfinished, key=lambda task: task.started, default=None)
        if oldest and now - oldest.started > 2:
            return f"waiting for {urls.host_of(oldest.url)} to answer ({now - oldest.started:.0f} s)"
        host = self._dispatcher.longest_paused()
        if host and host.pacer.seconds_to_wait() > 1:
            return f"waiting {host.pacer.seconds_to_wait():.0f} s for {host.name}"
        return ""

    def advice_on_delay(self, seconds: float) -> str:
        """Return a closing line for a crawl of so many seconds that mostly waited on the default delay, if it did."""
        return self._dispatcher.advice_on_delay(seconds)

    def close(self) -> None:
        """Cancel all timers and internal requests, and queue again what is still in doubt."""
        for part in (*self._checks, self._dispatcher, self._requests, self._commits):
            part.close()

    def save_outside_cache(self) -> None:
        self._outside_cache.save()

    def _wake(self) -> None:
        for wake in self._subscribers:
            wake()

    def _note_handed_out(self, task: CrawlTask) -> None:
        self.state.note_handed_out(task)
        self._sleep_watch.start()

    def _pick(self, host: Host) -> CrawlTask | None:
        task = self._picker.pick(host)
        self.state.note_start_progress()  # the start may have been skipped or remapped
        if task and not task.known_result:
            task.known_result = self._outside_cache.result_for(task, self._dispatcher.site)
        return task

    def _has_backlog(self) -> bool:
        """Pages that wait to be parsed would be requested again after a kill, so they are kept few."""
        options, unfinished = self.state.options, len(self.state.unfinished)
        concurrency = max(options.concurrency, _FILES_AT_ONCE) if options.folder else options.concurrency
        being_parsed = unfinished - self._dispatcher.in_flight
        if being_parsed >= concurrency + 8:
            return True
        return being_parsed != 0 and unfinished - self._dispatcher.outside.stalled >= max(56, 3 * concurrency)

    def _usable_result(self, task: CrawlTask, previous: Previous) -> CachedResult | None:
        if task.reply or task.url not in self.state.scope:
            return None
        # A new "not found" page changes which pages are like it. The start is never compared with it.
        if self.state.has_started and not previous.had_not_found(self._probe.not_found):
            return None
        cached = previous.cached(task.url)
        media = cached.result.media if cached else None
        return None if media and not task.body.is_parsed(media, self.state.options.also_reads) else cached

    def _is_idle(self) -> bool:
        return not (self._dispatcher.is_waiting or self._requests)

    def _remove_strays(self) -> bool:
        if not self.state.ledger.retractions.remove_strays():
            return False
        for check in self._checks:
            check.forget_removed()
        return True

    def _note_requeue(self) -> None:
        self._url_of.cache_clear()  # the id of a URL that was taken back may be given out again
        self.state.note_requeue()
        # The site is always among them, so that the crawl is not idle before it has looked.
        self._dispatcher.notify(self._dispatcher.site, *self.state.ledger.urls.waiting_hosts())
