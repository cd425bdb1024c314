"""Takes a host's next URL from the ledger, once its prerequisites are met."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from sitecrawl.core import folders
from sitecrawl.core.fetch_spec import Body
from sitecrawl.core.records import FetchResult, Queue, Reason
from sitecrawl.frontier.internal_requests import InternalRequests
from sitecrawl.frontier.pace.hosts import Host
from sitecrawl.frontier.preflight.prerequisites import Prerequisite
from sitecrawl.frontier.queue.families import Families
from sitecrawl.frontier.queue.recorder import Recorder
from sitecrawl.frontier.queue.sitemaps import READING_SITEMAPS
from sitecrawl.frontier.robots import Rules
from sitecrawl.frontier.state import CrawlState
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.store.ledger import State
from sitecrawl.store.ledger.url_table import QueuedUrl, WaitingUrl

_NO_RULES = Rules()


@dataclass
class Picker:
    state: CrawlState
    requests: InternalRequests
    prerequisites: Sequence[Prerequisite]
    recorder: Recorder
    families: Families

    def __post_init__(self) -> None:
        self.options, self.table, self.url_filter = self.state.options, self.state.ledger.urls, self.state.url_filter
        self._goes_last = set(self.requests.dispatcher.pauses.earlier_askers)
        self._postponed: list[int] = []

    def has_work_for(self, host: Host) -> bool:
        """Return whether a URL waits for the host, which may still be ruled out or put aside when it is picked."""
        first = self.table.first_waiting(host.name)
        return first is not None and (first.queued.queue == Queue.CHECK or self._takes_pages())

    def pick(self, host: Host) -> CrawlTask | None:
        """Take the host's next URL, skipping any that are ruled out.

        Returns None if there is none, or if it has to wait for a prerequisite or the page limit.
        """
        is_site = host.name == self.state.scope.host
        while waiting := self._first_waiting(host):
            url_id, queued = waiting
            if self._skip_if_ruled_out(url_id, queued):
                continue
            if queued.url in self._goes_last and self.state.has_started:
                self.table.take(url_id)
                self._postponed.append(url_id)
                continue
            if is_site and (self._start_prerequisite(queued.url) or self.recorder.action_watch.must_wait(queued.url)):
                return None
            robots = self.state.robots
            rules = (robots.rules_for(queued.url) if is_site and robots.obeyed else None) or _NO_RULES
            if not rules.unreachable:
                return self._take(url_id, queued, rules)
            self.table.skip(url_id, State.SKIPPED, Reason.ROBOTS, rules.unreachable, transient=True)
        return None

    def take(self, waiting: Iterable[WaitingUrl]) -> set[int]:
        """Take these URLs out of turn, skipping any that are ruled out. Return the ids of the others."""
        url_ids = [url_id for url_id, queued in waiting if not self._skip_if_ruled_out(url_id, queued)]
        self.table.take(*url_ids)
        return set(url_ids)

    def task_for(self, url_id: int, queued: QueuedUrl) -> CrawlTask:
        return CrawlTask(id=url_id, queued=queued, body=self._body_wanted(queued), maxsize=self.options.maxsize)

    def skip_ruled_out(self) -> None:
        """Skip the waiting URLs that would never be requested, so that the limit is not blamed for them."""
        # Collected first, since the table must not change while it is being read.
        reasons = ((url_id, self.url_filter.reason_against(url)) for url_id, url in self.table.waiting())
        for url_id, reason in [(url_id, reason) for url_id, reason in reasons if reason]:
            self.table.skip(url_id, State.SKIPPED, reason)

    def queue_postponed(self) -> bool:
        """Queue the URLs that went last, since they asked an earlier run for a long pause. Return whether any did."""
        postponed, self._postponed = self._postponed, []
        self._goes_last.clear()
        self.table.requeue(postponed)
        return bool(postponed)

    def _start_prerequisite(self, url: str) -> bool:
        """Start the first that is missing for `url`, and return whether any is."""
        for step in self.prerequisites:
            if name := step.needed_for(url):
                self.requests.run(name, partial(step.run, url))
                return True
        return False

    def _first_waiting(self, host: Host) -> WaitingUrl | None:
        while first := self.table.first_waiting(host.name):
            queue = first.queued.queue
            if queue == Queue.CHECK:
                return first
            if not self._takes_pages():
                return None
            if queue == Queue.PAGE and not self._undecided_go_first(host, first):
                if not self._is_level_open(first):
                    return None
                if not self.families.put_aside(first):
                    return first
            elif not self._is_site_quiet():
                return None
            elif queue == Queue.LAST:
                self.families.take_last_turn()
            else:
                self.families.take_turns(host.name)
        return None

    def _takes_pages(self) -> bool:
        """Return whether one more page fits within `linklimit`, even if every unfinished task turns out to be one."""
        limit = self.options.linklimit
        has_room = limit is None or self.state.pages + len(self.state.possible_pages) < limit
        return has_room and READING_SITEMAPS not in self.requests

    def _is_site_quiet(self) -> bool:
        state = self.state
        return not state.possible_pages and all(task.url not in state.scope for task in state.unfinished)

    def _undecided_go_first(self, host: Host, page: WaitingUrl) -> bool:
        """Return whether pages on an earlier level wait for their family's turn, and levels matter."""
        other = self.table.first_waiting(host.name, Queue.UNDECIDED) if self.state.by_levels else None
        return other is not None and other.queued.queue == Queue.UNDECIDED and other.queued.depth < page.queued.depth

    def _is_level_open(self, page: WaitingUrl) -> bool:
        """Return whether all tasks nearer to the start are finished, if that matters."""
        if self.state.has_started and not self.state.by_levels:
            return True
        return all(task.queued.depth >= page.queued.depth for task in self.state.possible_pages)

    def _skip_if_ruled_out(self, url_id: int, queued: QueuedUrl) -> bool:
        """robots.txt, or the options of a continued job, may rule out or remap what was queued before."""
        reason = self.url_filter.reason_against(queued.url)
        if reason:
            detail = self.url_filter.why_unsafe(queued.url) if reason is Reason.UNSAFE else None
            self.table.skip(url_id, State.SKIPPED, reason, detail)
            return True
        reason = self.url_filter.reason_against_route(queued)
        if reason:
            self.table.skip(url_id, State.SEEN, reason)
            return True
        return self.recorder.remap(url_id, queued)

    def _take(self, url_id: int, queued: QueuedUrl, rules: Rules) -> CrawlTask:
        self.table.take(url_id)
        task = self.task_for(url_id, queued)
        if rules.network_error:
            task.known_result = FetchResult(network_error=rules.network_error)
        elif path := self.options.path_in_repository(queued.url):
            task.known_result = FetchResult(200 if os.path.lexists(path) else 404)
        return task

    def _body_wanted(self, queued: QueuedUrl) -> Body:
        if queued.url not in self.url_filter.scope:
            return Body.ANCHORS if self.options.fragments == "all" else Body.NONE
        if self.options.takes_files and not folders.is_given(self.options, queued.url):
            return Body.ANCHORS
        if queued.queue == Queue.CHECK and self.state.by_levels:
            return Body.STYLESHEETS
        return Body.DOCUMENTS
