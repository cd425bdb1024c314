"""Which broken links are new, fixed and still broken, in the temporary table `changes`.

There, a broken link that the last run could not see is `found`. The reports give it as `still`, since no change has
been shown, but it is news, and fails `failon new`: nobody has been told of it.
"""

import hashlib
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.options import Options
from sitecrawl.core.records import Outcome
from sitecrawl.judge.changes.blind_spots import LastView, blind_spots
from sitecrawl.judge.changes.commit_ids import follow_commit_ids
from sitecrawl.judge.changes.proof import Evidence
from sitecrawl.judge.changes.renames import carry_over_faults
from sitecrawl.judge.known.entries import KnownEntries
from sitecrawl.judge.suggestions.earlier_addresses import EarlierAddresses
from sitecrawl.store.baseline import Baseline
from sitecrawl.store.history import KnownLink, RunLine, write_history
from sitecrawl.store.last_run import titles_of_last_run
from sitecrawl.store.ledger import Ledger

MOST_UNVERIFIED_RUNS = 30
"""A link that this many runs in a row could not check is forgotten by the next."""

# The page before each on the way to a link that is or was broken: as this run found it, or else as remembered.
_ROUTES = """
    CREATE TEMP TABLE routes (page PRIMARY KEY, parent) WITHOUT ROWID;
    WITH RECURSIVE route(id) AS (
        SELECT id FROM urls WHERE url IN (SELECT source FROM changes)
        UNION SELECT parent FROM paths JOIN route USING (id)
    )
    INSERT INTO routes SELECT page.url, parent.url
    FROM route JOIN paths USING (id) JOIN urls page USING (id) JOIN urls parent ON parent.id = paths.parent;
    INSERT OR IGNORE INTO routes SELECT * FROM parents;
"""


class Change(NamedTuple):
    """A row of changes.csv, with why the link is broken now, if this run found it so."""

    source: str
    target: str
    change: str
    first_seen: str
    reason: str | None

    @property
    def label(self) -> str:
        """The change in words. The only `still` that is news is one that was `found`."""
        return "not checked before" if self.change == "still" else self.change


class Changes:
    """Compares the broken links with the baseline.

    `counts` has the rows by change, `since` names what they were compared with, if anything, and
    `runs` is the history with this run added. `unverified` counts the rows among `still` that this
    run could not check, and `found` those that the last could not. The temporary table `earlier` has the baseline's
    links, and `earlier_pages` its pages with their titles, if a link is new and they are known. `news` has the
    `news_count` new, found and fixed links that are not known faults.
    """

    def __init__(
        self,
        ledger: Ledger,
        options: Options,
        baseline: Baseline,
        outcome: Outcome,
        complete: bool,
        known: KnownEntries,
        addresses: EarlierAddresses,
    ) -> None:
        db = self._db = ledger.db
        round_id, now = ledger.meta.round_id, ledger.meta.crawled
        db.execute("""
            CREATE TEMP TABLE changes (
                source, target, change, first_seen, unverified_runs, PRIMARY KEY (source, target)
            ) WITHOUT ROWID
        """)
        db.execute("CREATE TEMP TABLE parents (page PRIMARY KEY, parent) WITHOUT ROWID")
        db.executemany("INSERT OR IGNORE INTO parents VALUES (?, ?)", baseline.history.parents())
        db.execute(f"CREATE TEMP TABLE earlier ({', '.join(KnownLink._fields)})")
        db.executemany("INSERT INTO earlier VALUES (?, ?, ?, ?, ?, ?, ?, ?)", baseline.links(round_id))
        db.execute(
            "INSERT OR IGNORE INTO changes SELECT source, target, 'earlier', first_seen, unverified_runs FROM earlier"
        )
        db.execute(
            "INSERT INTO changes SELECT source, target, 'new', NULL, 0 FROM dead_links WHERE TRUE"
            " ON CONFLICT (source, target) DO UPDATE SET change = 'still', unverified_runs = 0"
        )
        db.executemany(
            "UPDATE changes SET first_seen = ?3 WHERE source = ?1 AND target = ?2 AND first_seen IS NULL",
            ((link.source, link.target, link.first_seen) for link in baseline.own.first_seen()),
        )
        db.execute("UPDATE changes SET first_seen = ? WHERE first_seen IS NULL", (now,))
        self._settle_earlier_links(Evidence(ledger, options, complete), outcome)
        has_both = db.execute(
            "SELECT 1 FROM changes WHERE change = 'new' AND EXISTS (SELECT 1 FROM earlier)"
        ).fetchone()
        self.earlier_pages = _earlier_titles(options, baseline, round_id) if has_both else {}
        follow_commit_ids(db)
        carry_over_faults(db, self.earlier_pages)
        self._spots, self._earlier_spots = blind_spots(db, options, complete), baseline.blind_spots(round_id)
        self.found = self._mark_found(addresses)
        db.create_function("accepts", 2, known.accepts)
        db.execute(
            "CREATE TEMP TABLE news AS SELECT * FROM changes WHERE change != 'still' AND NOT accepts(source, target)"
        )
        self.news_count: int = db.execute("SELECT count(*) FROM news").fetchone()[0]
        db.executescript(_ROUTES)
        self._checked, self._options, self._addresses = baseline.checked, options, addresses
        self.unverified: int = db.execute("SELECT count(*) FROM changes WHERE unverified_runs").fetchone()[0]
        self.counts: dict[str, int] = {"new": 0, "fixed": 0, "still": 0}
        self.counts.update(db.execute("SELECT change, count(*) FROM changes GROUP BY change"))
        self.counts["still"] += self.counts.pop("found", 0)
        pages, broken = db.execute("SELECT (SELECT count(*) FROM paths), (SELECT count(*) FROM dead_links)").fetchone()
        earlier = [run for run in baseline.own.runs if run.round != round_id]
        self.since: str | None = None
        if options.baseline:
            self.since = "the baseline"
        elif earlier or self.counts["fixed"] or self.counts["still"]:
            self.since = "the last run"
        self.runs = [*earlier, RunLine(round_id, now, outcome, pages, broken, self.counts["new"], self.counts["fixed"])]

    def _settle_earlier_links(self, evidence: Evidence, outcome: Outcome) -> None:
        """Decide on the links that were broken before, and that this run did not find broken.

        Addresses that change with each run, such as `?v=7`, are never met again. So a link whose page
        is out of sight is reported once, and then kept only in the history, in case the page returns.
        """
        db = self._db
        db.create_function("is_fixed", 2, evidence.is_fixed)
        db.create_function("is_out_of_sight", 1, evidence.is_out_of_sight)
        db.execute(
            "UPDATE changes SET change = 'fixed', unverified_runs = 0"
            " WHERE change = 'earlier' AND is_fixed(source, target)"
        )
        db.execute(
            "UPDATE changes SET change = 'still', unverified_runs = unverified_runs + 1 WHERE change = 'earlier'"
        )
        db.execute("CREATE TEMP TABLE unreported AS SELECT * FROM changes LIMIT 0")
        if outcome is not Outcome.INTERRUPTED:
            db.execute("DELETE FROM changes WHERE unverified_runs > ?", (MOST_UNVERIFIED_RUNS,))
            db.execute(
                "INSERT INTO unreported SELECT * FROM changes WHERE unverified_runs > 1 AND is_out_of_sight(source)"
            )
            db.execute("DELETE FROM changes WHERE (source, target) IN (SELECT source, target FROM unreported)")

    def _mark_found(self, addresses: EarlierAddresses) -> int:
        """Make `found` of each new link that the last run could not see, and return how many there are."""
        db = self._db
        if not self._earlier_spots or not db.execute("SELECT 1 FROM changes WHERE change = 'new'").fetchone():
            return 0
        unseen = set(LastView(db, self._earlier_spots, addresses.worked_last_time).unseen_links())
        db.executemany("UPDATE changes SET change = 'found' WHERE source = ? AND target = ?", unseen)
        return len(unseen)

    @property
    def parts_of_still(self) -> dict[str, int]:
        """As summary.json and the webhook name them."""
        return {"still_unverified": self.unverified, "still_not_checked_before": self.found}

    @property
    def figures(self) -> list[tuple[str, int, str]]:
        """The parts of `sentence`: the state as `grouped_changes` names it, its number of links, and its words."""
        return [
            ("new", self.counts["new"], "new"),
            ("fixed", self.counts["fixed"], "fixed"),
            ("still", self.counts["still"] - self.unverified - self.found, "still broken"),
            *[("found", self.found, "broken and not checked before")] * bool(self.found),
            *[("unverified", self.unverified, "not verified this time")] * bool(self.unverified),
        ]

    @property
    def sentence(self) -> str:
        return ", ".join(f"{links:,} {words}" for _state, links, words in self.figures)

    def remarks(self) -> list[str]:
        """Return a sentence for the final message if the baseline's pages all lie at another address."""
        pages = [page for (page,) in self._db.execute("SELECT DISTINCT source FROM earlier") if urls.is_web(page)]
        here = urls.origin_of(self._options.start) + self._options.scope.path
        if not pages or not self._options.scope.host or any(page.startswith(here) for page in pages):
            return []
        advice = "; give both runs the same --base" if self._options.folder else ""
        return [f"The baseline was made at another address, with {pages[0]}, so every fault here is new{advice}."]

    def first(self, most: int, only_news: bool = False) -> list[Change]:
        """Return up to `most` of the new, found and fixed links, in that order."""
        rows = self._db.execute(
            "SELECT source, target, replace(change, 'found', 'still'), first_seen, reason"
            f" FROM {'news' if only_news else 'changes'} LEFT JOIN targets USING (target) WHERE change != 'still'"
            " ORDER BY change DESC, source, target LIMIT ?",
            (most,),
        )
        return [Change(*row) for row in rows]

    def digest(self) -> str:
        """Return a hash that is equal for runs with the same news."""
        digest = hashlib.sha256()
        for row in self._db.execute("SELECT source, target, change FROM news ORDER BY 1, 2"):
            digest.update(ascii(row).encode())
        return digest.hexdigest()

    def write_history(self, folder: Path) -> None:
        """Write history.sqlite, with the click paths by which the next run tells that a page is gone."""
        parents = self._db.execute("""
            WITH RECURSIVE route(page) AS (
                SELECT source FROM changes UNION SELECT source FROM unreported
                UNION SELECT parent FROM routes JOIN route USING (page)
            )
            SELECT * FROM routes WHERE page IN route
        """)
        links = self._db.execute("""
            SELECT source, target, replace(change, 'found', 'new'), link.first_seen, link.unverified_runs,
                coalesce(now.file, earlier.file), coalesce(targets.cause_kind, earlier.cause_kind),
                coalesce(targets.cause, earlier.cause),
                CASE WHEN targets.cause IS NULL THEN earlier.pattern ELSE targets.pattern END
            FROM (SELECT * FROM changes UNION ALL SELECT * FROM unreported) link
            LEFT JOIN broken_links now USING (source, target)
            LEFT JOIN earlier USING (source, target)
            LEFT JOIN targets USING (target)
            GROUP BY 1, 2 ORDER BY 1, 2
        """)
        rounds, addresses = self._addresses.rounds, self._addresses.to_remember()
        spots = chain(product([False], self._spots), product([True], self._earlier_spots))
        write_history(folder, self.runs, links, parents, self._checked, rounds, addresses, spots)


def _earlier_titles(options: Options, baseline: Baseline, round_id: str) -> dict[str, str]:
    """Return the title of each page of the run that is compared with, if its pages.json is at hand."""
    named = options.baseline or options.reports
    folder = named.parent if named.name == "broken.json" else named
    if folder.resolve() == options.reports.resolve():
        # An interrupted run, or an earlier part of this one, has written pages that the comparison ignores.
        last = baseline.own.runs[-1] if baseline.own.runs else None
        if not last or last.round == round_id or last.outcome == Outcome.INTERRUPTED:
            return {}
        if not baseline.has_last_reports:
            return {}
    return titles_of_last_run(folder)
