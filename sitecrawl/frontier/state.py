"""What one run knows of its crawl, besides the ledger."""

from collections.abc import Callable

from sitecrawl.core import urls
from sitecrawl.core.clock import Clock
from sitecrawl.core.errors import CrawlError
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult, Queue, Verdict
from sitecrawl.core.scope import Scope
from sitecrawl.core.verdicts import verdict_of
from sitecrawl.frontier.queue.url_filter import UrlFilter
from sitecrawl.frontier.robots import Robots
from sitecrawl.frontier.start import check_start_chain, scope_after_redirect
from sitecrawl.frontier.task import CrawlTask
from sitecrawl.store.last_run import LastRun
from sitecrawl.store.ledger import Ledger, State


class CrawlState:
    """Anyone may read it. It changes only through the `note_` methods, which only the `Frontier` calls."""

    def __init__(
        self, options: Options, ledger: Ledger, say: Callable[[str], None], clock: Clock, last_run: LastRun
    ) -> None:
        self.options, self.ledger, self.say, self.clock, self.last_run = options, ledger, say, clock, last_run
        self.robots = Robots(options, say)
        self.url_filter = UrlFilter(options, ledger.scope, self.robots)
        self.has_started = not options.has_start_page
        """Whether the start has led to a page, or needs none."""
        self.home, self.home_id = options.start, ledger.meta.start_id
        """Where the start's redirects end, as far as they are known."""
        self.starts_at_sitemap = False
        """Whether they end in a file that is no page, and must therefore be a sitemap."""
        self.pages = ledger.documents.count_pages()
        """How many pages the job has read."""
        self.by_levels = options.has_limit
        """Whether each depth waits for the one before it, which is needed only under a limit."""
        self.unfinished: set[CrawlTask] = set()
        """The tasks that are in flight, being parsed, or on their way through the pipelines."""
        self.possible_pages: set[CrawlTask] = set()
        """The tasks that hold a place within `linklimit`. They keep it while they wait for another try."""
        self.broken: set[int] = set()
        """The URLs that are broken by their latest result."""
        self.requested = self.recorded = 0
        self.drained = False
        """Whether nothing is left to do."""
        self.stopping_pause = ""
        """If the crawl has stopped for the site's long pause, the words that say so."""
        if options.folder or options.list:
            ledger.meta.has_start_page = options.has_start_page
        # In a cluster the login may be the workers' alone, and the queue must be judged before they answer.
        if options.redis and (options.logged_in or ledger.meta.workers_logged_in):
            self.note_workers_logged_in()

    @property
    def scope(self) -> Scope:
        return self.url_filter.scope

    @property
    def home_origin(self) -> str:
        """Empty for a list without a start, whose first entry may be as dead as any other."""
        return "" if self.options.checks_only_list else urls.origin_of(self.home)

    @property
    def is_at_limit(self) -> bool:
        return self.options.linklimit is not None and self.pages >= self.options.linklimit

    @property
    def may_request_actions(self) -> bool:
        """Whether a link that was requested may have changed the site, so that no check should repeat it."""
        return self.url_filter.logged_in and self.options.unsafe

    def note_handed_out(self, task: CrawlTask) -> None:
        self.unfinished.add(task)
        self.requested += not task.known_result
        if task.queued.queue == Queue.PAGE:
            self.possible_pages.add(task)

    def note_returned(self, task: CrawlTask, will_retry: bool = False) -> None:
        self.unfinished.discard(task)
        if not will_retry:
            self.possible_pages.discard(task)

    def note_stored(self, task: CrawlTask, result: FetchResult, was_page: bool) -> None:
        self.pages += was_page
        self.recorded += 1
        self.broken.discard(task.id)
        if not (result.succeeded or result.location):
            verdict, _reason = verdict_of(task.url, result.status, result.reason, task.url in self.scope, self.options)
            if verdict is Verdict.BROKEN:
                self.broken.add(task.id)

    def note_start_redirect(self, location: str) -> None:
        """Move the search space with the start. Raises CrawlError if it cannot follow."""
        scope = scope_after_redirect(self.options, self.scope, location, self.say)
        if scope:
            self.url_filter.scope = scope
            self.ledger.meta.scope = [scope.host, scope.path]
            for hop in self.ledger.urls.chain(self.ledger.meta.start_id):
                self.ledger.urls.mark_inside(hop.id, False)

    def note_start_progress(self) -> None:
        """Read from the ledger how far the start has led. Raises CrawlError once it cannot lead to a page."""
        if self.has_started:
            return
        chain = self.ledger.urls.chain(self.ledger.meta.start_id)
        if chain[-1].state not in (State.WAITING, State.TAKEN):
            check_start_chain(chain, self.options, self.ledger)
            self.has_started = True
            self.starts_at_sitemap = chain[-1].state == State.DONE and not chain[-1].media
        self.home, self.home_id = chain[-1].url, chain[-1].id

    def note_requeue(self) -> None:
        self.pages = self.ledger.documents.count_pages()

    def note_workers_logged_in(self) -> None:
        self.url_filter.vault.logged_in = self.ledger.meta.workers_logged_in = True

    def note_stopping_pause(self, description: str) -> None:
        """Raises CrawlError if there is no page to report on."""
        if not self.pages:
            raise CrawlError(f"{description}, so run this again after that.")
        self.stopping_pause = description

    def note_drained(self, drained: bool) -> None:
        self.drained = drained
