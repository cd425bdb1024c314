"""Queues what was given but need not be linked: the files of a folder, and the entries of the `list` option."""

from sitecrawl.core import folders, urls
from sitecrawl.core.options import Options
from sitecrawl.core.records import Queue, Role
from sitecrawl.frontier.queue.recorder import Recorder
from sitecrawl.frontier.state import CrawlState
from sitecrawl.store.ledger import State
from sitecrawl.store.ledger.listed import listed_urls, requeue_variant
from sitecrawl.store.ledger.url_table import QueuedUrl


class UnlinkedUrls:
    """Comes after the links, which have the first claim on `linklimit`, and may name about.html as `/about`."""

    def __init__(self, state: CrawlState, recorder: Recorder) -> None:
        self._state, self._recorder = state, recorder
        self._has_queued_files = False
        self._listed_ids: set[int] = set()

    def queue_files(self) -> bool:
        """Queue each unread document, and the outside targets of `_redirects`. Return whether that was still to do."""
        options, recorder = self._state.options, self._recorder
        # Whoever sets `maxdepth` asks for the pages near the start.
        wants_all = options.maxdepth == Options.maxdepth or not options.has_start_page
        if self._has_queued_files or not (options.folder and wants_all):
            return False
        self._has_queued_files = True
        pages = self._state.ledger.db.execute("SELECT url FROM documents JOIN urls USING (id) WHERE is_page")
        read = {folders.path_at(options, url) for (url,) in pages}
        for file in options.listing.paths(folders.readable_endings(options)):
            if file in read:
                continue
            url = folders.url_of(options, file)
            if recorder.is_inside(url) and folders.path_at(options, url) == file:
                recorder.admit(QueuedUrl(url, Queue.PAGE, depth=0 if options.takes_files else 1))
        for rule in options.redirects.rules if options.redirects else ():
            target = urls.normalize(rule.target)
            is_plain_redirect = 300 <= rule.status < 400 and rule.fixed_part == rule.target
            if target and is_plain_redirect and not recorder.is_inside(target):
                recorder.admit(QueuedUrl(target, Queue.CHECK, depth=1))
        return True

    def queue_list(self) -> bool:
        """Queue the entries, or move them past the page limit. Return whether it did either."""
        options, ledger = self._state.options, self._state.ledger
        if self._listed_ids or not options.listed:
            return self._state.is_at_limit and self._check_beyond_limit()
        depth = min(1, options.maxdepth)
        for url in listed_urls(ledger, options):
            url_id = self._recorder.admit(QueuedUrl(url, self._recorder.queue_for(url, Role.CLICK), depth))
            requeue_variant(ledger, url_id)
            self._listed_ids.add(url_id)
        return True

    def _check_beyond_limit(self) -> bool:
        """Have the entries that found no room as pages requested, without reading them."""
        table = self._state.ledger.urls
        ends = [table.chain(url_id)[-1] for url_id in self._listed_ids if table.url_of(url_id)]
        unasked = [hop for hop in ends if hop.state == State.WAITING and hop.status is None]
        for hop in unasked:
            table.prioritize(hop.id, QueuedUrl(hop.url, Queue.CHECK, depth=1))
        return bool(unasked)
