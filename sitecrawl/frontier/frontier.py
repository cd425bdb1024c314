"""The crawl's decisions in one place, behind the Scrapy scheduler."""

import asyncio
import time
from collections.abc import Callable
from functools import partial

from sitecrawl import urls
from sitecrawl.errors import CrawlError
from sitecrawl.frontier import start
from sitecrawl.frontier.budget import Budget
from sitecrawl.frontier.dispatcher import Dispatcher
from sitecrawl.frontier.errands import Errands
from sitecrawl.frontier.hosts import Host
from sitecrawl.frontier.intake import Intake
from sitecrawl.frontier.probe import Probe
from sitecrawl.frontier.robots import Robots, Rules
from sitecrawl.frontier.screen import Screen
from sitecrawl.frontier.sitemaps import SitemapReader
from sitecrawl.frontier.visit import Visit
from sitecrawl.ledger import Ledger, State
from sitecrawl.ledger.url_table import Entry
from sitecrawl.model import Cut, Lane, Media, Observation, Reason
from sitecrawl.options import Options
from sitecrawl.scope import Scope

_RESULTS_IN_A_COMMIT = 8
_COMMIT_SECONDS = 0.25
_DOCUMENTS = frozenset(Media)


class Frontier:
    def __init__(
        self, options: Options, ledger: Ledger, say: Callable[[str], None], fail: Callable[[BaseException], object]
    ) -> None:
        self._options, self._ledger, self._say, self._fail = options, ledger, say, fail
        self._table = ledger.urls
        self.robots = Robots(options, say)
        self.screen = Screen(options, Scope(*ledger.get("scope")), self.robots)
        self.dispatcher = Dispatcher(options, self.screen.scope.host, self._fresh_visit)
        self.intake = Intake(options, ledger, self.screen, self.dispatcher.alert)
        self.budget = Budget(options, ledger.documents.count_pages())
        self.errands = Errands(self.dispatcher, self.robots, fail)
        self.probe = Probe(options, ledger, self.screen, self.errands)
        self._sitemaps = SitemapReader(options, ledger, self.screen, self.errands, say)
        self.requested = self.recorded = self.broken = 0
        self.drained = False
        self._start_id: int = ledger.get("start id")
        self._start_settled = False
        self._unsettled: set[Visit] = set()
        self._uncommitted = 0
        self._commit_timer: asyncio.TimerHandle | None = None
        self._check_start()
        self._alert_waiting_hosts()

    def next_visit(self) -> Visit | None:
        if visit := self.dispatcher.next_visit():
            self._unsettled.add(visit)
            self.requested += not visit.foregone
        return visit

    def has_work(self) -> bool:
        """Asked only when nothing is being downloaded or read."""
        if self._unsettled:
            url = next(iter(self._unsettled)).url
            raise CrawlError(f"A middleware or pipeline dropped the result for {url} before it was stored.")
        self.dispatcher.forget_idle(self._has_work_for)
        if not (self.dispatcher.is_waiting or self.errands) and self._find_more_work():
            self._alert_waiting_hosts()
        self.drained = not (self.dispatcher.is_waiting or self.errands)
        return not self.drained

    def is_final(self, visit: Visit, seen: Observation) -> bool:
        """Take note of a result. Unless it is final, it is dealt with here and not recorded."""
        host = self.dispatcher.land(visit)
        if visit.foregone or (visit.once and seen.passing and seen.status not in (429, 503)):
            pass
        elif not seen.passing or seen.cut is Cut.TIMEOUT or self._options.accepts(seen.status, visit.url):
            if not seen.fault and host.succeed(visit):
                self._table.requeue_failed(only_first_failures=True)
                self.budget.examined = self._ledger.documents.count_pages()
                self._alert_waiting_hosts()
        elif host.fail(visit, seen, host.name == self.dispatcher.site, time.monotonic()):
            self._unsettled.discard(visit)
            return False
        if visit.reply:
            self._unsettled.discard(visit)
            if not visit.reply.done():
                visit.reply.set_result(seen)
        return not visit.reply

    def record(self, visit: Visit, seen: Observation) -> None:
        if not self._start_settled and seen.location and visit.id == self._table.chain(self._start_id)[-1].id:
            self._follow_start(seen.location)
        self.budget.close(visit, self.intake.record(visit, seen))
        self._unsettled.discard(visit)
        self.recorded += 1
        self.broken += not (seen.succeeded or seen.location or seen.challenge or seen.status in (401, 403, 429, 999))
        self.dispatcher.alert(self.dispatcher.site)
        self._check_start()
        self._commit_soon()

    def waiting_for(self, now: float) -> str:
        """What holds the crawl up, in words, if anything does."""
        oldest = min(self._unsettled, key=lambda visit: visit.started, default=None)
        if oldest and now - oldest.started > 2:
            return f"waiting for {urls.host_of(oldest.url)} to answer ({now - oldest.started:.0f} s)"
        host = self.dispatcher.longest_paused()
        return f"waiting {host.free_at - now:.0f} s for {host.name}" if host and host.free_at - now > 1 else ""

    def close(self) -> None:
        self.dispatcher.close()
        self.errands.close()
        if self._commit_timer:
            self._commit_timer.cancel()

    def _alert_waiting_hosts(self) -> None:
        for name in self._table.waiting_hosts():
            self.dispatcher.alert(name)

    def _has_work_for(self, host: Host) -> bool:
        return any(host.held()) or any(self._first_allowed(host, lane) for lane in Lane)

    def _find_more_work(self) -> bool:
        if (self.budget.is_spent and self._table.check_beyond_limit()) or self._table.extend_cut_chains():
            return True
        if self._sitemaps.is_due and not self._table.count_waiting():
            self.errands.run("sitemaps", lambda: self._sitemaps.read(urls.origin_of(self._home()), self.intake))
        return False

    def _first_allowed(self, host: Host, lane: Lane) -> tuple[int, Entry] | None:
        if lane is Lane.PAGE and (not self.budget.has_room() or "sitemaps" in self.errands):
            return None
        found = self._table.first_waiting(host.name, lane)
        if found and lane is Lane.PAGE and (self.budget.by_levels or not self._start_settled):
            return found if self.budget.level_is_open(found[1].depth) else None
        return found

    def _fresh_visit(self, host: Host) -> Visit | None:
        while found := self._first_allowed(host, Lane.CHECK) or self._first_allowed(host, Lane.PAGE):
            url_id, entry = found
            if self._set_aside(url_id, entry):
                continue
            rules = Rules()
            if self.robots.obeyed and host.name == self.dispatcher.site:
                if not (known := self.robots.rules_for(entry.url)):
                    origin = urls.origin_of(entry.url)
                    self.errands.run(origin, partial(self._read_robots_txt, origin))
                    return None
                rules = known
            if rules.unreachable:
                self._table.skip(url_id, State.SKIPPED, Reason.ROBOTS, rules.unreachable, passing=True)
                self._check_start()
                continue
            if self.probe.is_due and self._start_settled and entry.url in self.screen.scope:
                # Pages are compared with its answer as they come, so it goes before them.
                self.errands.run("probe", lambda: self.probe.run(self._home()))
                return None
            self._table.take(url_id)
            visit = Visit(url_id, entry, self._reads(entry), self._options.maxsize)
            visit.foregone = rules.fault and Observation(fault=rules.fault)
            if entry.lane == Lane.PAGE:
                self.budget.open(visit)
            return visit
        return None

    def _set_aside(self, url_id: int, entry: Entry) -> bool:
        """robots.txt, or the options of a resumed job, may rule out what was queued before."""
        if reason := self.screen.reason_against(entry.url):
            self._table.skip(url_id, State.SKIPPED, reason)
        elif reason := self.screen.reason_against_route(entry):
            self._table.skip(url_id, State.SEEN, reason)
        elif not self.intake.divert(url_id, entry):
            return False
        self._check_start()
        return True

    def _reads(self, entry: Entry) -> frozenset[Media]:
        if entry.url not in self.screen.scope:
            return frozenset([Media.HTML] if self._options.fragments == "all" else [])
        return frozenset([Media.CSS]) if entry.lane == Lane.CHECK and self.budget.by_levels else _DOCUMENTS

    async def _read_robots_txt(self, origin: str) -> None:
        rules = await self.errands.robots_txt(origin)
        # A job that is continued while its site is down must not fail every link that waits.
        trouble = rules.unreachable or (rules.fault and f"could not be read ({rules.fault.detail})")
        if trouble and self.budget.examined and origin == urls.origin_of(self._home()):
            raise CrawlError(f"The site at {origin} is not answering: its robots.txt {trouble}.")

    def _home(self) -> str:
        return self._table.chain(self._start_id)[-1].url

    def _follow_start(self, location: str) -> None:
        options, scope = self._options, self.screen.scope
        location = options.remapped(location) or location
        if not urls.is_web(location):
            return
        if options.logged_in and urls.origin_of(location) != options.origin:
            self._say(f"Credentials go to {options.origin} only, not to {urls.origin_of(location)}.")
        if location in scope:
            return
        if options.searchprefix or not scope.is_twin(location):
            raise CrawlError(
                f"The start page {options.start} redirects out of the search space {scope}; start from {location}"
            )
        scope = self.screen.scope = Scope(urls.host_of(location))
        self.dispatcher.site = scope.host
        self._ledger.set("scope", [scope.host, scope.path])
        for hop in self._table.chain(self._start_id):
            self._table.mark_inside(hop.id, False)
        self._say(f"The start redirects to {location}, so the search space is {scope}.")

    def _check_start(self) -> None:
        if not self._start_settled:
            chain = self._table.chain(self._start_id)
            if start.is_settled(chain[-1]):
                if complaint := start.complaint(chain, self._options):
                    raise CrawlError(complaint)
                self._start_settled = True

    def _commit_soon(self) -> None:
        # Until the start has led to a page nothing is kept, so a start that fails stays in the queue.
        if not self._start_settled:
            return
        self._uncommitted += 1
        if self._uncommitted >= _RESULTS_IN_A_COMMIT:
            self._commit()
        elif not self._commit_timer:
            self._commit_timer = asyncio.get_running_loop().call_later(_COMMIT_SECONDS, self._commit_on_time)

    def _commit_on_time(self) -> None:
        self._commit_timer = None
        try:
            self._commit()
        except Exception as error:
            self._fail(error)

    def _commit(self) -> None:
        self._uncommitted = 0
        self._ledger.commit()
