"""Gives each host its turn, as its pacer and the retry policy allow."""

from collections.abc import Callable
from typing import NamedTuple

from sitecrawl.core import folders, urls
from sitecrawl.core.clock import Clock, Timer
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult, NetworkError, Reason
from sitecrawl.core.system.limits import spare_descriptors
from sitecrawl.frontier.pace.delay_cost import advice_on_delay
from sitecrawl.frontier.pace.failure import LONGEST_RETRY_AFTER, Blame
from sitecrawl.frontier.pace.hosts import Host
from sitecrawl.frontier.pace.outside_slots import OutsideSlots
from sitecrawl.frontier.pace.pacer import Pacer
from sitecrawl.frontier.pace.pauses import Pauses
from sitecrawl.frontier.pace.retries import RetryPolicy
from sitecrawl.frontier.queue.url_filter import UrlFilter
from sitecrawl.frontier.task import CrawlTask

# An outside host gets a second request in flight once it has answered, or after this many seconds.
_FIRST_ANSWER_WAIT = 1.0
_RECHECK_SECONDS = 0.25


class Decision(NamedTuple):
    """What became of a try."""

    will_retry: bool = False
    blame: Blame | None = None
    """None unless the try counted as a failure."""


class Dispatcher:
    def __init__(
        self,
        options: Options,
        url_filter: UrlFilter,
        retry_policy: RetryPolicy,
        new_task: Callable[[Host], CrawlTask | None],
        clock: Clock,
        wake: Callable[[], None] = lambda: None,
        say: Callable[[str], None] = lambda message: None,
    ) -> None:
        """`new_task` takes a host's next URL from the ledger, if any. `wake` signals that `next_task` may have one."""
        self._options, self._url_filter, self.retry_policy = options, url_filter, retry_policy
        self._new_task, self._clock, self._wake = new_task, clock, wake
        self._hosts: dict[str, Host] = {}
        self._ready: dict[str, Host] = {}
        """The hosts that may have something to send, in the order of their turns."""
        self._timers: dict[Host, Timer] = {}
        # The last quarter of the descriptors is for idle connections.
        self._most_to_one_host = spare_descriptors() // 4
        self.outside = OutsideSlots(options.concurrency, spare_descriptors() // 2, clock, self._wake)
        self.pauses = Pauses(options, clock, say)
        self.in_flight = 0

    @property
    def site(self) -> str:
        """The name of the host that is being crawled."""
        return self._url_filter.scope.host

    @property
    def is_waiting(self) -> bool:
        """Whether any host waits for its turn or for a timer. The end of a long pause is not waited for."""
        return bool(self._ready) or any(host.name != self.site or not self.site_is_away for host in self._timers)

    @property
    def site_is_away(self) -> bool:
        """Whether the site is in a long pause, in which its tasks wait. A folder or a list does not depend on it."""
        return self.pauses.is_away(self.site) and not (self._options.folder or self._options.checks_only_list)

    def host(self, name: str) -> Host:
        if name not in self._hosts:
            self._hosts[name] = Host(name, self._new_pacer(name))
        return self._hosts[name]

    def note_move(self, former_site: str) -> None:
        """If the start has led to another host, make that the one to get `--delay auto`."""
        if former_site == self.site or not self._options.adapts_pace:
            return
        for host in (self.host(former_site), self.host(self.site)):
            earlier, host.pacer = host.pacer, self._new_pacer(host.name)
            host.pacer.pause(earlier.seconds_to_wait())

    def notify(self, *names: str) -> None:
        """Note that these hosts may have something to send."""
        for name in names:
            if name not in self._ready:
                self._ready[name] = self.host(name)
                self._wake()

    def next_task(self) -> CrawlTask | None:
        """Return a task that may start now, the site's first. Pass its result to `finish`."""
        site = self.host(self.site)
        if self._ready.pop(site.name, None):
            task = self._give_turn(site, crowded=False)
            if task:
                return task
        self._ready.pop(site.name, None)  # it may have been notified during its turn
        while self._ready and self.outside.has_room:
            host = self._ready.pop(next(iter(self._ready)))
            task = self._give_turn(host, crowded=self.outside.is_crowded)
            if task:
                return task
        return None

    def finish(self, task: CrawlTask, result: FetchResult, on_site: bool) -> Decision:
        """Tell the pacer and the retry policy how a try ended, and keep the task if it gets another.

        `on_site` is as for `RetryPolicy.note_failure`.
        """
        host = self.host(urls.host_of(task.url))
        was_in_flight = host.in_flight
        host.in_flight -= 1
        self.in_flight -= 1
        self.outside.release(task)
        self.notify(host.name)

        policy = self.retry_policy
        if self._note_pause(task, result) and not task.login_form:
            # Its turn comes after the pause if it is the site's, and otherwise at once, to be told of the pause.
            will_retry = result.status != 429 or (self.site_is_away and host.name == self.site)
            if will_retry:
                host.add_pending(task)
            return Decision(will_retry)
        if task.login_form:
            result = result._replace(retry_after=None)  # a password is never sent again
        if policy.ignores(task, result):
            return Decision()
        if not policy.is_failure(task, result):
            if not result.network_error:
                host.pacer.note_success(task, result, was_in_flight)
                policy.note_success(task.url)
            return Decision()
        failure = policy.note_failure(task, result, on_site)
        pause = host.pacer.note_failure(task, failure, was_in_flight)
        will_retry = policy.schedule_retry(task, failure, pause, on_site)
        if will_retry:
            host.add_pending(task)
        return Decision(will_retry, failure.blame)

    def note_passing_403(self) -> None:
        """Slow down, since the site has forbidden a URL that works at other times. Some rate limits answer so."""
        self.host(self.site).pacer.note_hidden_limit()

    def longest_paused(self) -> Host | None:
        return max(self._timers, key=lambda host: host.pacer.seconds_to_wait(), default=None)

    def advice_on_delay(self, seconds: float) -> str:
        """Return a closing line for a crawl of so many seconds that mostly waited on the default delay, if it did."""
        costs = {name: host.pacer.cost for name, host in self._hosts.items() if host.pacer.cost}
        site = costs.pop(self.site, None)
        return advice_on_delay(site, costs.values(), seconds)

    def forget_idle(self, has_queued_urls: Callable[[Host], bool]) -> None:
        """Cancel the timers of hosts with nothing left to send, so that the crawl need not wait for them."""
        for host in list(self._timers):
            if host.next_due() is None and not has_queued_urls(host):
                self._cancel_timer(host)

    def waits_only_for_pause(self, has_queued_urls: Callable[[Host], bool]) -> bool:
        """Return whether all that is left waits for the end of the site's long pause, and so for a later run."""
        site = self.host(self.site)
        return self.site_is_away and not self.is_waiting and (site.next_due() is not None or has_queued_urls(site))

    def close(self) -> None:
        for host in list(self._timers):
            self._cancel_timer(host)
        self.outside.close()

    def _new_pacer(self, name: str) -> Pacer:
        pacer_type = Pacer
        if self._options.adapts_pace and name == self.site:
            from sitecrawl.frontier.pace.auto_pacer import AutoPacer

            pacer_type = AutoPacer
        pacer = pacer_type(name, self._options, self._clock)
        if not self.pauses.is_away(name):
            pacer.pause(self.pauses.seconds_left(name))
        return pacer

    def _note_pause(self, task: CrawlTask, result: FetchResult) -> bool:
        """Begin the pause that a result asks for, if any. Return whether its host is away because of it."""
        if task.known_result:
            return False
        if not (result.retry_after and result.status in (429, 503) and self.retry_policy.is_failure(task, result)):
            self.pauses.note_other_answer(task.url)
            return False
        host = urls.host_of(task.url)
        # A URL that asks as it did in an earlier run, while its host answers for others, speaks only for itself.
        is_own_fault = task.url in self.pauses.earlier_askers and self.retry_policy.has_answered(host)
        if is_own_fault and result.retry_after > LONGEST_RETRY_AFTER:
            return False
        self.pauses.note_request_for_pause(task.url, result.retry_after)
        return self.pauses.is_away(host)

    def _give_turn(self, host: Host, crowded: bool) -> CrawlTask | None:
        """Start the host's next task, or else set a timer for when it may have one."""
        self._cancel_timer(host)
        if host.in_flight >= min(host.pacer.window, self._most_to_one_host):
            return None  # `finish` gives it another turn
        # Hosts that may be stalled get a second place only when others do not need it.
        if host.in_flight and host.name != self.site and (crowded or self._is_new(host)):
            self._set_timer(host, _RECHECK_SECONDS)
            return None
        wait = host.pacer.seconds_to_wait()
        if host.name == self.site and self.site_is_away:
            wait = self.pauses.seconds_left(host.name)
        if wait:
            self._set_timer(host, wait)
            return None
        task = self._choose_task(host)
        if task:
            self._start(host, task)
            return task
        due = host.next_due()
        if due is not None:
            self._set_timer(host, due - self._clock.now())
        return None

    def _is_new(self, host: Host) -> bool:
        if host.first_request is None or self.retry_policy.has_answered(host.name):
            return False
        return self._clock.now() < host.first_request + _FIRST_ANSWER_WAIT

    def _choose_task(self, host: Host) -> CrawlTask | None:
        now = self._clock.now()
        if host.suspended:
            return host.take_due(now)
        if self.retry_policy.is_suspect(host.name):
            return self._new_task(host) or host.take_due(now)
        return host.take_due(now) or self._new_task(host)

    def _start(self, host: Host, task: CrawlTask) -> None:
        host.in_flight += 1
        self.in_flight += 1
        self._ready[host.name] = host
        task.started = self._clock.now()
        if host.name != self.site:
            self.outside.take(task)
        # The host of a folder's base may be down, which says nothing about the files.
        if not folders.is_in_folder(self._options, task.url):
            task.known_result = task.known_result or self._result_without_request(host, task)
        if not task.known_result:
            host.pacer.note_request()
            if host.first_request is None:
                host.first_request = task.started

    def _result_without_request(self, host: Host, task: CrawlTask) -> FetchResult | None:
        if self.pauses.is_away(host.name):
            return FetchResult(network_error=NetworkError(Reason.RETRY_AFTER, self.pauses.describe(host.name)))
        return self.retry_policy.skip_if_written_off(task.url)

    def _set_timer(self, host: Host, seconds: float) -> None:
        self._timers[host] = self._clock.call_later(seconds, lambda: self.notify(host.name))

    def _cancel_timer(self, host: Host) -> None:
        if host in self._timers:
            self._timers.pop(host).cancel()
