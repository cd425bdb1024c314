"""The whole frontier over a real ledger, on a fake clock and without a network."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitecrawl import CrawlError
from sitecrawl.core.options import resolve
from sitecrawl.core.records import Document, FetchResult, Link, Media, NetworkError, Queue, Reason, Role
from sitecrawl.core.verdicts import verdict_of
from sitecrawl.frontier import Frontier
from sitecrawl.frontier.driver import Driver
from sitecrawl.frontier.stop import Stop
from sitecrawl.parse.notfound import MADE_UP_NAME
from sitecrawl.parse.workers.parser_pool import ParserPool
from sitecrawl.store.last_run import LastRun
from sitecrawl.store.ledger import Ledger, State
from sitecrawl.store.ledger.url_table import QueuedUrl
from tests.support.clock import FakeClock

SITE = "http://site.test"
NOT_FOUND = FetchResult(status=404)
REFUSED = FetchResult(network_error=NetworkError(Reason.CONNECTION, "refused", connected=False))


def page(title, *targets):
    urls = [target if "//" in target else SITE + target for target in targets]
    links = {url: Link(url, "a", "", url, 1, Role.CLICK) for url in urls}
    return FetchResult(status=200, media=Media.HTML, document=Document(links, title=title))


class SimulatedClock(FakeClock):
    async def sleep(self, seconds):
        """Wait for the simulation to move the clock, so that requests go on meanwhile."""
        woken = asyncio.get_running_loop().create_future()
        self.call_later(seconds, lambda: woken.done() or woken.set_result(None))
        await woken


@dataclass
class Simulation:
    """`server(now, address)` gives a result, where `address` is a path on the site or a whole URL elsewhere."""

    server: Any
    latency: Any = lambda address: 0
    last_run: LastRun = field(default_factory=LastRun)
    clock: FakeClock = field(default_factory=SimulatedClock)
    requests: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    most_in_flight: int = 0

    def run(self, **options):
        """Crawl to the end or to the first error. A second call continues the job."""
        self.options = resolve({"start": f"{SITE}/", "soft404": "off", "sitemap": "off", **options})
        self.options.default_jobdir.mkdir(parents=True, exist_ok=True)
        self.ledger = self._open_ledger()
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            runner.run(self._crawl())
        self.ledger.urls.requeue_taken()
        self.ledger.commit()
        self.rows = self.ledger.db.execute("SELECT url, state, status, reason, inside FROM urls").fetchall()
        self.ledger.close()
        return self

    @property
    def faults(self):
        """The verdict and reason of each URL that is not ok."""
        found = {}
        for url, state, status, reason, inside in self.rows:
            verdict = ("waiting",) if state == State.WAITING else verdict_of(url, status, reason, inside, self.options)
            if verdict[0] != "ok":
                found[url.removeprefix(SITE)] = " ".join(verdict)
        return found

    def times_of(self, address):
        return [time for time, requested in self.requests if requested == address]

    def _open_ledger(self):
        path = Path("ledger.sqlite")
        if path.exists():
            ledger = Ledger(path)
            ledger.urls.requeue_failed()
            return ledger
        ledger = Ledger.create(path, lambda meta: setattr(meta, "start", f"{SITE}/"))
        ledger.meta.scope, ledger.meta.round_id = ["site.test", "/"], "0"
        ledger.meta.start_id = ledger.urls.put(QueuedUrl(f"{SITE}/", Queue.PAGE, 0), True, State.WAITING)
        return ledger

    async def _crawl(self):
        stop = Stop(lambda error, where: error)
        self.frontier = Frontier(self.options, self.ledger, print, stop.fail, self.clock, self.last_run)
        fetcher = SimulatedFetcher(self)
        driver = Driver(self.frontier, fetcher, None, stop)
        crawling = asyncio.create_task(driver.crawl(ParserPool()))
        while not crawling.done():
            for _ in range(12):  # background work takes a few turns of the loop to go on
                await asyncio.sleep(0)
            self.most_in_flight = max(self.most_in_flight, fetcher.in_flight)
            if self.clock.timers and not (crawling.done() or stop.is_requested):
                self.clock.fire_next()
        await crawling
        driver.end()
        self.errors = [stop.error] if stop.error else []
        if stop.error and not isinstance(stop.error, CrawlError):
            raise stop.error


@dataclass
class SimulatedFetcher:
    simulation: Simulation
    in_flight: int = 0

    async def open(self, settings):
        pass

    async def download(self, spec, extras):
        simulation, clock = self.simulation, self.simulation.clock
        address = "probe" if MADE_UP_NAME in spec.url else spec.url.removeprefix(SITE)
        simulation.requests.append((clock.now(), address))
        result = simulation.server(clock.now(), address)
        self.in_flight += 1
        await clock.sleep(simulation.latency(address))
        self.in_flight -= 1
        return result

    def abort(self):
        pass
