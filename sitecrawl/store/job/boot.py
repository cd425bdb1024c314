"""Boot: from any state of a job folder to a ledger that is ready to crawl. It can run any number of times."""

import os
import socket
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from sitecrawl.core.errors import OptionError
from sitecrawl.core.options import Options
from sitecrawl.core.options.declaration import Redo
from sitecrawl.core.records import Outcome, Queue
from sitecrawl.store.job import rounds
from sitecrawl.store.job.fingerprints import digest, fingerprint
from sitecrawl.store.job.lists import Lists
from sitecrawl.store.job.old_secrets import mask_old_job
from sitecrawl.store.job.rounds import LEDGER, PREVIOUS
from sitecrawl.store.ledger import Ledger, State
from sitecrawl.store.ledger.meta import Meta
from sitecrawl.store.ledger.previous import Previous
from sitecrawl.store.ledger.url_table import QueuedUrl


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Job:
    """An open job folder. Hold the folder's lock first, and call `close` at the end."""

    def __init__(self, options: Options, say: Callable[[str], None]) -> None:
        self._options, self._say = options, say
        self.folder = options.job_folder
        self._told = None if options.jobdir else rounds.told_before_ending(self.folder)
        self._retired = not options.jobdir and rounds.retire(self.folder)
        self._began_round = self._undoes_round = False
        added = self._end_round() if options.repeat and (self.folder / LEDGER).exists() else {}
        self._open()
        try:
            self._had_ended = self.ledger.meta.ended
            self._load(added)
            self._done_at_boot = self._count_done()
            self._say_if_continued()
        except BaseException:
            self.ledger.close()
            raise
        reusable = None if options.fresh else fingerprint(options, Redo.CACHED_PAGES)
        self.previous = Previous(self.folder / PREVIOUS, reusable)

    @property
    def name(self) -> str:
        """An id that is the same for each run of this round, and another for a copy of its folder."""
        return digest((self.ledger.meta.round_id, socket.gethostname(), str(self.folder.resolve())))

    @property
    def has_advanced(self) -> bool:
        """Whether this run has recorded an answer."""
        return self._count_done() != self._done_at_boot

    def save(self, requested: bool = False) -> None:
        """Commit, and bring the text files up to date."""
        self.ledger.urls.requeue_taken()
        if requested:
            self.ledger.meta.crawled = now()
        self.ledger.commit()
        if self._lists:
            self._lists.take_edits(strict=False)
            self._lists.write()

    def note_reported(self, outcome: Outcome) -> None:
        """Record that the history has moved. Only then can a round count as ended."""
        self.ledger.meta.ended = outcome is not Outcome.INTERRUPTED
        self.ledger.commit()
        if outcome is Outcome.FINISHED:
            self.previous.close()
            Ledger.remove(self.folder / PREVIOUS)

    def undo_boot(self) -> None:
        """For a run that did nothing: have `close` leave the job in the round where it was found."""
        self.ledger.meta.ended = self._had_ended
        self.save()
        self._undoes_round = self._began_round and not self.ledger.documents.count_pages()

    def close(self) -> None:
        # A run that never got to its first page must not cost the crawl that was here.
        undo = False
        with suppress(sqlite3.Error):
            undo = self._retired and not self.ledger.documents.count_pages() and self.ledger.meta.ended is None
        self.previous.close()
        self.ledger.close()
        if undo:
            rounds.restore(self.folder)
        elif self._undoes_round:
            # Whatever is left undone here, the next boot makes good.
            with suppress(OSError, sqlite3.Error):
                self._restore_round()

    def _restore_round(self) -> None:
        """Bring back the round that `_end_round` retired, with its text files."""
        Lists.remove(self.folder)
        rounds.restore(self.folder)
        self._open()
        with closing(self.ledger):
            self.save()

    def _count_done(self) -> int:
        return self.ledger.urls.count(f"state = {State.DONE}")

    def _say_if_continued(self) -> None:
        waiting = self.ledger.urls.count_waiting()
        if self._done_at_boot and waiting:
            self._say(f"Continuing the job in {self.folder}: {self._done_at_boot:,} done, {waiting:,} waiting.")

    def _open(self) -> None:
        path = self.folder / LEDGER
        self.ledger = Ledger(path) if path.exists() else self._create(path)
        try:
            was_masked = mask_old_job(self.ledger, self._options)
            self._refuse_another_crawl()
            secrets = self._options.secrets
            self._lists = Lists(self.folder, self.ledger, self._say, secrets) if self._options.jobdir else None
            if was_masked and self._lists:
                self._lists.are_out_of_date = True
        except BaseException:
            self.ledger.close()
            raise

    def _end_round(self) -> dict[str, int | None]:
        """If the last round ended by itself, retire it. Returns the URLs that someone has queued since, with lines."""
        self._open()
        with closing(self.ledger):
            if not (self.ledger.meta.ended and self._lists):
                return {}
            self._lists.take_edits(strict=True)
            lines = self.ledger.meta.queued_by_hand
            added = {url: lines.get(url) for url in self.ledger.urls.added_to_queue()}
            self.ledger.commit()  # the edits must outlast the text files, should this round be restored
        self._began_round = rounds.retire(self.folder)
        return added

    def _create(self, path: Path) -> Ledger:
        options = self._options

        def describe(meta: Meta) -> None:
            meta.start, meta.logged_in, meta.is_masked = options.start, options.logged_in, True
            meta.folder = str(options.folder) if options.folder else None
            meta.searchprefix, meta.scope = str(options.scope), [options.scope.host, options.scope.path]
            meta.round_id, meta.crawled, meta.told = os.urandom(16).hex(), now(), self._told

        return Ledger.create(path, describe)

    def _refuse_another_crawl(self) -> None:
        options, ledger = self._options, self.ledger
        start, folder, prefix = ledger.meta.start, ledger.meta.folder, ledger.meta.searchprefix
        another_folder = folder and Path(folder).exists() and Path(folder) != options.folder
        if start != options.start or another_folder:
            raise OptionError(f"The job in {self.folder} has the start {folder or start}; give that, or a new jobdir.")
        if str(options.scope) not in (prefix, str(ledger.scope)):
            raise OptionError(f"The job in {self.folder} has the searchprefix {prefix}; give that, or a new jobdir.")

    def _load(self, added: dict[str, int | None]) -> None:
        """Bring the ledger in line with the text files and this run's options, and commit."""
        is_new = self.ledger.urls.find(self._options.start) is None
        self._restore_queue(is_new)
        self._queue_added(added)
        self.ledger.urls.requeue_failed()
        self._redo_for_changed_options(is_new)
        if self.ledger.meta.logged_in and not self._options.logged_in:
            self._say("This job began with a login, which is not given now; what needs it will be blocked.")
        if not is_new:
            self.ledger.meta.ended = False
        if self._lists and self._lists.are_out_of_date:
            self._lists.write()
        self.ledger.commit()

    def _restore_queue(self, is_new: bool) -> None:
        """Queue what was in flight and apply the text files. A new job begins at the start, unless they say more."""
        table = self.ledger.urls
        inside = not self._options.checks_only_list
        start = QueuedUrl(self._options.start, Queue.PAGE if inside else Queue.CHECK, 0)
        start_id = table.put(start, inside, State.SEEN)
        self.ledger.meta.start_id = start_id
        table.requeue_taken()
        if self._lists:
            if is_new and not self._lists.has_queue_file():
                table.requeue([start_id])
            self._lists.take_edits(strict=True)
        if is_new and not table.count(f"state != {State.SEEN}"):
            table.requeue([start_id])

    def _queue_added(self, added: dict[str, int | None]) -> None:
        """Queue the URLs that someone put in queue.txt after the last round ended."""
        if added:
            self.ledger.meta.queued_by_hand = {url: line for url, line in added.items() if line}
        for url in added:
            inside = url in self._options.scope
            queued = QueuedUrl(url, Queue.PAGE if inside else Queue.CHECK, depth=1)
            self.ledger.urls.put(queued, inside, State.WAITING)

    def _redo_for_changed_options(self, is_new: bool) -> None:
        """Store this run's fingerprints, and redo what each that has changed calls for."""
        options, table, meta = self._options, self.ledger.urls, self.ledger.meta
        changed = []
        for redo in (Redo.ALL_PAGES, Redo.LEFT_OUT, Redo.CACHED_PAGES):
            if meta.fingerprints[redo] != (current := fingerprint(options, redo)):
                meta.fingerprints[redo] = current
                changed.append(redo)
        if is_new:
            return
        if Redo.ALL_PAGES in changed:
            if self.ledger.documents.count_pages():
                self._say("The pages of this job are read again, since an option such as audit or render has changed.")
            table.requeue_pages()
            if options.audit:
                table.requeue_unweighed_images()
            meta.probe = None  # the "not found" page was read the old way too
        if Redo.LEFT_OUT in changed:
            table.requeue_for_new_options(outside_anchors=options.fragments == "all")
        if Redo.CACHED_PAGES in changed:
            meta.fingerprints[Redo.CACHED_PAGES] = None  # a round that was read in two ways is of no use to the next
