"""Boot: from any state of a job folder to a ledger that is ready to crawl. It can run any number of times."""

import hashlib
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from sitecrawl.errors import OptionError
from sitecrawl.job.lists import Lists
from sitecrawl.ledger import Ledger, State
from sitecrawl.ledger.url_table import Entry
from sitecrawl.model import Lane, Outcome
from sitecrawl.options import Options
from sitecrawl.scope import Scope

LEDGER = "ledger.sqlite"


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Job:
    """The caller holds the folder's lock."""

    def __init__(self, options: Options, say: Callable[[str], None]) -> None:
        self._options, self._say = options, say
        self.folder = self.folder_for(options)
        if not options.jobdir:
            self._clear()
        path = self.folder / LEDGER
        self.ledger = Ledger(path) if path.exists() else self._create(path)
        self._lists = Lists(self.folder, self.ledger, say) if options.jobdir else None
        try:
            self._refuse_another_crawl()
            self._load()
        except BaseException:
            self.ledger.close()
            raise

    @staticmethod
    def folder_for(options: Options) -> Path:
        return options.jobdir or options.reports / ".job"

    def save(self, outcome: Outcome | None = None, requested: bool = False) -> None:
        """Commit, and bring the text files up to date."""
        self.ledger.urls.requeue_taken()
        if outcome:
            self.ledger.set("outcome", outcome)
        if requested:
            self.ledger.set("crawled", now())
        self.ledger.commit()
        if self._lists:
            self._lists.take_edits(strict=False)
            self._lists.write()

    def close(self) -> None:
        self.ledger.close()

    def _clear(self) -> None:
        Lists.remove(self.folder)
        Ledger.remove(self.folder / LEDGER)

    def _create(self, path: Path) -> Ledger:
        options = self._options
        return Ledger.create(
            path,
            start=options.start,
            folder=options.folder and str(options.folder),
            searchprefix=str(options.scope),
            scope=[options.scope.host, options.scope.path],
            round=uuid.uuid4().hex,
            crawled=now(),
            **{"logged in": options.logged_in},
        )

    def _refuse_another_crawl(self) -> None:
        options, ledger = self._options, self.ledger
        start, folder, prefix = ledger.get("start"), ledger.get("folder"), ledger.get("searchprefix")
        another_folder = folder and Path(folder).exists() and Path(folder) != options.folder
        if start != options.start or another_folder:
            raise OptionError(f"The job in {self.folder} has the start {folder or start}; give that, or a new jobdir.")
        if str(options.scope) not in (prefix, str(Scope(*ledger.get("scope")))):
            raise OptionError(f"The job in {self.folder} has the searchprefix {prefix}; give that, or a new jobdir.")

    def _load(self) -> None:
        table = self.ledger.urls
        is_new = table.find(self._options.start) is None
        start = table.put(Entry(self._options.start, Lane.PAGE, 0), True, State.SEEN)
        self.ledger.set("start id", start)
        table.requeue_taken()
        if self._lists:
            if is_new and not self._lists.has_queue_file():
                table.requeue([start])
            self._lists.take_edits(strict=True)
        if is_new and not table.count(f"state != {State.SEEN}"):
            table.requeue([start])

        table.requeue_failed()
        if self.ledger.get("logged in") and not self._options.logged_in:
            self._say("This job began with a login, which is not given now; what needs it will be blocked.")
        if self.ledger.get("screening") != (screening := self._screening()):
            table.requeue_for_new_options(outside_anchors=self._options.fragments == "all")
            self.ledger.set("screening", screening)
        if table.count_waiting():
            self.ledger.set("outcome", Outcome.INTERRUPTED)
        if self._lists:
            self._lists.write_if_needed()
        self.ledger.commit()

    def _screening(self) -> str:
        """A digest of the options that decide what is left out."""
        options = self._options
        deciding = (
            *(options.external, options.robots, options.useragent, options.remap, options.allowprivate),
            *(options.maxdepth, options.maxrepeat, options.maxsize, options.logged_in),
            *(options.insecure, options.cacert is None, options.fragments == "all"),
            [pattern.pattern for pattern in options.exclude],
        )
        return hashlib.sha256(ascii(deciding).encode()).hexdigest()[:16]
