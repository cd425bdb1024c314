"""Writes new URLs and final results to the ledger."""

from collections.abc import Callable

from sitecrawl.core import urls
from sitecrawl.core.fetch_spec import Body
from sitecrawl.core.records import MAX_REDIRECTS, FetchResult, Link, Media, Queue, Reason, Role
from sitecrawl.frontier.queue.action_watch import ActionWatch
from sitecrawl.frontier.state import CrawlState
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.store.ledger import State
from sitecrawl.store.ledger.actions import ActionTable
from sitecrawl.store.ledger.logins import TEMPORARY_REDIRECTS
from sitecrawl.store.ledger.url_table import Hop, QueuedUrl

_MOST_REQUESTS_IN_LOOP = 10


class Recorder:
    def __init__(self, state: CrawlState, notify: Callable[[str], None]) -> None:
        """`notify` is called with the host of each URL that is queued."""
        self._options, self._url_filter, self._notify = state.options, state.url_filter, notify
        self._table, self._documents = state.ledger.urls, state.ledger.documents
        self._actions = ActionTable(state.ledger.db)
        self.action_watch = ActionWatch(state)
        self._page_media = (Media.HTML, *state.options.also_reads)
        self._cookie_setters: set[int] = set()

    def screen(self, url: str, roles: int, text: str) -> bool:
        """Take note of a link with these `Role` bits and this text. Return whether it would add to the queue."""
        if self._table.decided_id(url) is not None:
            return False
        if roles & Role.RESOURCE:
            self._url_filter.note_loaded(url)
        return not (self._url_filter.reason_against(url) or self._url_filter.why_unsafe(url, roles, text))

    def queue_for(self, url: str, roles: int) -> Queue:
        """Return the queue for a link's target, given the `Role` bits of the link."""
        return Queue.PAGE if self.is_inside(url) and not roles & Role.RESOURCE else Queue.CHECK

    def is_inside(self, url: str) -> bool:
        """Return whether `url`, after any remapping, is in the search space."""
        return (self._options.remapped(url) or url) in self._url_filter.scope

    def admit(self, queued: QueuedUrl) -> int:
        """Queue a URL, unless it is known or ruled out. Return its id in any case."""
        url = self._url_filter.vault.hide_url(queued.url)
        if url != queued.url:
            queued = queued._replace(url=url)
        decided_id = self._table.decided_id(url) or self._rule_out(queued)
        if decided_id:
            return decided_id
        self._notify(urls.host_of(url))
        url_id = self._table.put(queued, self.is_inside(url), State.WAITING)
        if self._url_filter.logged_in:
            self._actions.explain(url_id, None)
        self.remap(url_id, queued)
        return url_id

    def remap(self, url_id: int, queued: QueuedUrl) -> bool:
        """If the `remap` option covers a URL, queue its replacement instead. Return whether it does."""
        elsewhere = self._options.remapped(self._url_filter.vault.reveal(queued.url))
        if not elsewhere or queued.hops > MAX_REDIRECTS:
            return False
        self._table.record(url_id, FetchResult())
        target = self.admit(queued._replace(url=elsewhere, hops=queued.hops + 1))
        self._table.record(url_id, FetchResult(), target)
        self._table.mark_inside(url_id, self.is_inside(queued.url))
        return True

    def record(self, task: CrawlTask, result: FetchResult) -> bool:
        """Store a final result with its links. Return whether it counts as a page towards the limit."""
        inside = task.url in self._url_filter.scope
        self._documents.forget(task.id)
        self.action_watch.note(task, result)
        if result.location:
            self._record_redirect(task, result, result.location)
            return False
        if not inside:
            result = result._replace(condition=None)
        transient = result.transient and not self._options.accepts(result.status, task.url)
        self._table.record(task.id, result, transient=transient)
        is_page = inside and task.body is not Body.ANCHORS and result.media in self._page_media
        if result.document:
            links = result.document.links
            known = zip(self._table.cached_ids(links), links.values(), strict=True)
            ids = [url_id or self._target_id(link, task) for url_id, link in known]
            self._documents.store(task.id, result, is_page, ids)
        elif is_page:
            # It was asked for as an image or the like. As a page, it needs a place within the limit.
            self._table.move_to_page_queue(task.id)
        return is_page and result.document is not None

    def _target_id(self, link: Link, task: CrawlTask) -> int:
        known = self._table.decided_id(link.url)
        if known:
            return known
        if link.roles & Role.INVALID:
            invalid = QueuedUrl(link.url, Queue.CHECK, depth=0)
            return self._table.put(invalid, False, State.DONE, Reason.INVALID_URL)
        queued = QueuedUrl(link.url, self.queue_for(link.url, link.roles), task.queued.depth + 1, referrer=task.id)
        ruled_out = self._rule_out(queued, link.roles, link.text)
        if ruled_out:
            return ruled_out
        # Whatever the spider's rules follow is in the queue by now.
        return self._table.put(queued, self.is_inside(link.url), State.SEEN, Reason.EXCLUDED)

    def _rule_out(self, queued: QueuedUrl, roles: int = Role.CLICK, text: str = "") -> int | None:
        """Store a URL that is not to be requested, and return its id. None if nothing speaks against it."""
        reason = self._url_filter.reason_against(queued.url)
        why_unsafe = reason in (None, Reason.UNSAFE) and self._url_filter.why_unsafe(queued.url, roles, text)
        if why_unsafe:
            # Unless the address itself names an action, another link may lead there plainly, or load it as a file.
            state = State.SKIPPED if self._url_filter.why_unsafe(queued.url, Role.RESOURCE) else State.SEEN
            url_id = self._table.put(queued, self.is_inside(queued.url), state, Reason.UNSAFE)
            self._actions.explain(url_id, why_unsafe)
            return url_id
        if reason:
            return self._table.put(queued, self.is_inside(queued.url), State.SKIPPED, reason)
        reason = self._url_filter.reason_against_route(queued)
        return self._table.put(queued, self.is_inside(queued.url), State.SEEN, reason) if reason else None

    def _record_redirect(self, task: CrawlTask, result: FetchResult, location: str) -> None:
        queue = task.queued.queue if self.is_inside(location) else Queue.CHECK
        queued = task.queued._replace(url=location, queue=queue, hops=task.queued.hops + 1)
        is_start = queued.depth == 0
        if self._url_filter.logged_in and (is_start or self._is_loaded(task)):
            self._url_filter.note_loaded(location)
        target = self.admit(queued)
        self._table.prioritize(target, queued)
        self._table.record(task.id, result, target)
        if result.sets_cookie:
            self._cookie_setters.add(task.id)
        again = self._changed_by_cookies(task)
        if again:
            self._table.requeue(hop.id for hop in again)
            for hop in again:
                self._table.prioritize(hop.id, task.queued._replace(queue=Queue.PAGE))
                self._notify(urls.host_of(hop.url))

    def _is_loaded(self, task: CrawlTask) -> bool:
        """Return whether a page loads the task's URL, directly or through redirects."""
        queued = task.queued
        if queued.queue == Queue.CHECK and not queued.hops and self.is_inside(task.url):
            return True
        chain = [task.id, *(hop.id for hop in self._table.upstream(task.id))]
        return any(self._actions.is_loaded_by(queued.referrer, url_id) for url_id in chain)

    def _changed_by_cookies(self, task: CrawlTask) -> list[Hop]:
        """Return the redirects to request again, since a cookie from further down the chain may change them."""
        chain = [hop for hop in self._table.chain(task.id) if hop.location and hop.status]
        setters = [hop for hop in chain if hop.sets_cookie]
        if not setters:
            return []
        is_loop = chain[-1].location in {hop.id for hop in chain}
        if is_loop:
            return [hop for hop in chain if hop.asks < _MOST_REQUESTS_IN_LOOP]
        this = chain[0]
        # Cookies are never stored, so a continued job has to get them again.
        lost = [hop for hop in setters if hop.id not in self._cookie_setters]
        if this.status in TEMPORARY_REDIRECTS and lost:
            self._cookie_setters.update(hop.id for hop in lost)
            return lost
        before = self._table.upstream(this.id) if this.sets_cookie else [this]
        return [hop for hop in before if hop.status in TEMPORARY_REDIRECTS and hop.asks < 2 and hop.inside]
