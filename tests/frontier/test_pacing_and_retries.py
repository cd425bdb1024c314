"""The dispatcher, pacer and retry policy together, on a fake clock."""

from collections import deque
from functools import partial
from itertools import pairwise

import pytest

from sitecrawl.core.fetch_spec import Body
from sitecrawl.core.options import resolve
from sitecrawl.core.records import FetchResult, NetworkError, Queue, Reason
from sitecrawl.core.scope import Scope
from sitecrawl.frontier.pace.dispatcher import Dispatcher
from sitecrawl.frontier.pace.failure import Blame
from sitecrawl.frontier.pace.pacer import Pacer
from sitecrawl.frontier.pace.retries import RetryPolicy
from sitecrawl.frontier.queue.url_filter import UrlFilter
from sitecrawl.frontier.robots import Robots
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.store.ledger.url_table import QueuedUrl
from tests.support.clock import FakeClock

SITE, OTHER = "site.test", "other.test"
LATENCY = 1 / 64
OK = FetchResult(status=200)
REFUSED = FetchResult(network_error=NetworkError(Reason.CONNECTION, "refused", connected=False))
SILENCE = FetchResult(network_error=NetworkError(Reason.TIMEOUT, "no answer"))


def status(code, retry_after=None):
    return FetchResult(status=code, retry_after=retry_after)


def in_turn(*results):
    """A server that gives these results, and then 200."""
    remaining = iter(results)
    return lambda: next(remaining, OK)


class Simulation:
    def __init__(self, **options):
        options = resolve({"start": SITE, "delay": 0, "retries": 2, "concurrency": 8, **options})
        self.clock = FakeClock()
        self.policy = RetryPolicy(options, self.clock)
        url_filter = UrlFilter(options, Scope(SITE), Robots(options, print))
        self.dispatcher = Dispatcher(options, url_filter, self.policy, self._new_task, self.clock)
        self._queues, self._servers = {}, {}
        self.sent = {SITE: [], OTHER: []}
        self.results, self.blames, self.busiest = [], [], 0

    def add(self, host, count, server):
        self._queues[host] = deque(f"http://{host}/{n}" for n in range(count))
        self._servers[host] = server
        self.dispatcher.notify(host)
        return self

    def run(self):
        while True:
            for task in iter(self.dispatcher.next_task, None):
                self._send(task)
            if not self.clock.timers:
                return self
            self.clock.fire_next()

    def gaps(self, host):
        return [later - earlier for earlier, later in pairwise(self.sent[host])]

    def _new_task(self, host):
        queue = self._queues.get(host.name)
        return (
            CrawlTask(queued=QueuedUrl(queue.popleft(), Queue.CHECK, 0), body=Body.NONE, maxsize=1) if queue else None
        )

    def _send(self, task):
        host = task.url.split("/")[2]
        self.busiest = max(self.busiest, self.dispatcher.in_flight)
        if not task.known_result:
            self.sent[host].append(self.clock.now())
        result = task.known_result or self._servers[host]()
        self.clock.call_later(LATENCY, partial(self._finish, task, result, host == SITE))

    def _finish(self, task, result, on_site):
        decision = self.dispatcher.finish(task, result, on_site)
        self.blames.append(decision.blame)
        if not decision.will_retry:
            self.results.append(result)


def test_the_default_delay_spares_only_loopback():
    options = resolve({"start": SITE})
    hosts = ("h.test", "localhost:80", "[::1]:8", "127.0.0.2")
    assert [Pacer(host, options, FakeClock()).spacing for host in hosts] == [0.5, 0, 0, 0]


@pytest.mark.parametrize(("chosen", "asked", "spacing"), [({}, 3, 3), ({}, 0.1, 0.5), ({"delay": 0}, 3, 0)])
def test_crawl_delay_can_only_raise_the_default(chosen, asked, spacing):
    pacer = Pacer(SITE, resolve({"start": SITE, **chosen}), FakeClock())
    assert pacer.obey_crawl_delay(asked) == (spacing == asked)
    assert pacer.spacing == spacing


def test_the_delay_separates_all_requests_and_retries():
    assert Simulation(delay=5).add(SITE, 3, in_turn(status(500))).run().gaps(SITE) == [5, 5, 5]


def test_concurrency_is_used_and_bounded():
    assert Simulation(concurrency=3).add(SITE, 20, in_turn()).run().busiest == 3


def test_the_back_off_doubles_up_to_30_seconds_until_the_retries_are_used():
    run = Simulation(retries=8).add(SITE, 1, lambda: status(500)).run()
    assert [gap - LATENCY for gap in run.gaps(SITE)] == [0.5, 1, 2, 4, 8, 16, 30, 30]
    assert run.results == [status(500)]


def test_a_lasting_answer_is_not_retried():
    assert Simulation().add(SITE, 1, lambda: status(404)).run().sent[SITE] == [0]


@pytest.mark.parametrize(("result", "pause"), [(status(429, 90), 90), (status(503, 90), 90), (status(429), 1)])
def test_retry_after_pauses_that_host_alone(result, pause):
    run = Simulation().add(OTHER, 3, in_turn(result)).add(SITE, 20, in_turn()).run()
    assert run.gaps(OTHER)[0] == LATENCY + pause
    assert max(run.sent[SITE]) < 0.1
    assert run.results == [OK] * 23


def test_429s_to_requests_in_flight_together_slow_the_host_once():
    run = Simulation(retries=0).add(SITE, 8, lambda: status(429)).run()
    pacer = run.dispatcher.host(SITE).pacer
    assert (pacer.spacing, pacer.window) == (0.1, 1)
    run.add(SITE, 20, in_turn()).run()
    assert (pacer.spacing, pacer.window) == (0, 8)


def test_a_503_halves_the_window():
    run = Simulation(retries=0).add(SITE, 1, lambda: status(503)).run()
    assert run.dispatcher.host(SITE).pacer.window == 4


def test_a_rate_limit_is_adapted_to():
    run, served = Simulation(), []

    def eight_a_second():
        if sum(run.clock.now() - then < 1 for then in served) >= 8:
            return status(429)
        served.append(run.clock.now())
        return OK

    assert run.add(SITE, 100, eight_a_second).run().results == [OK] * 100
    assert len(run.sent[SITE]) < 130


def test_a_site_that_says_429_for_a_while_is_waited_for():
    run = Simulation()
    run.add(SITE, 12, lambda: OK if run.clock.now() > 8 else status(429, 0)).run()
    assert Blame.THROTTLE in run.blames
    assert run.results.count(OK) >= 10


@pytest.mark.parametrize(("result", "most"), [(REFUSED, 3), (SILENCE, 40), (status(429, 0), 20)])
def test_a_failing_outside_host_is_written_off_after_a_few_requests(result, most):
    run = Simulation().add(OTHER, 300, lambda: result).run()
    assert 3 <= len(run.sent[OTHER]) <= most
    assert [(each.status, each.reason) for each in run.results] == [(result.status, result.reason)] * 300


def test_timeouts_do_not_write_off_a_host_that_has_answered():
    run = Simulation(retries=0).add(OTHER, 50, in_turn(OK, *[SILENCE] * 49)).run()
    assert len(run.sent[OTHER]) == 50


@pytest.mark.parametrize(
    "lift", [lambda run: run.clock.advance(2), lambda run: run.policy.forget_failures()], ids=["minute", "outage"]
)
def test_a_write_off_covers_one_origin_and_ends(lift):
    run = Simulation().add(OTHER, 1, lambda: REFUSED).run()
    run.clock.advance(59)
    assert "not asked" in run.policy.skip_if_written_off(f"http://{OTHER}/x").network_error.detail
    assert run.policy.skip_if_written_off(f"https://{OTHER}/x") is None
    lift(run)
    assert run.policy.skip_if_written_off(f"http://{OTHER}/x") is None


def test_a_site_that_refuses_connections_costs_its_urls_no_retries():
    run = Simulation(retries=0).add(SITE, 1, in_turn(*[REFUSED] * 5)).run()
    assert (run.blames, run.results) == ([Blame.OUTAGE] * 5 + [None], [OK])


@pytest.mark.parametrize(("code", "count", "is_outage"), [(502, 12, True), (502, 11, False), (500, 12, True)])
def test_only_many_server_errors_stop_the_crawl_at_once(code, count, is_outage):
    run = Simulation().add(SITE, count, lambda: status(code)).run()
    assert (Blame.OUTAGE in run.blames) == is_outage


@pytest.mark.parametrize(
    ("retries", "crawled", "timeout"), [(2, 0, 20), (2, 3000, 300), (2, 86_400, 900), (0, 3000, 1)]
)
def test_a_longer_crawl_waits_longer_for_its_site(retries, crawled, timeout):
    run = Simulation(retries=retries, timeout=30)
    run.clock.advance(crawled)
    assert run.policy.patience(REFUSED) == timeout
