"""Runs the stages of judging in order, and holds what the report writers need."""

import os
import sqlite3
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from sitecrawl.core.options import Options
from sitecrawl.core.records import Outcome, Reason, Truncation, Verdict
from sitecrawl.core.scope import Scope
from sitecrawl.judge import listed, results
from sitecrawl.judge.account import Account, Why
from sitecrawl.judge.causes.ranking import Causes
from sitecrawl.judge.changes.comparison import Changes
from sitecrawl.judge.clickgraph import ClickGraph
from sitecrawl.judge.facts import remarks_on_facts
from sitecrawl.judge.families import FamilyCount
from sitecrawl.judge.gaps import HIDE_NO_PAGE
from sitecrawl.judge.held_back import HeldFamily, held_families
from sitecrawl.judge.known.entries import KnownEntries, remarks_on_excludes
from sitecrawl.judge.stages import STAGES, Stage
from sitecrawl.judge.suggestions.earlier_addresses import EarlierAddresses
from sitecrawl.judge.verdicts.base_path import BasePath
from sitecrawl.judge.verdicts.generator_links import GeneratorLinks
from sitecrawl.store.baseline import Baseline
from sitecrawl.store.ledger import Ledger

if TYPE_CHECKING:
    from sitecrawl.sources.index import SourceIndex


class Judgement:
    """The conclusions about one crawl. Make one for each opening of a ledger, and keep that open.

    `counts` and `reasons` count the rows of links.csv, by verdict and by verdict and reason.
    `behind_login` of those that are `ok` only redirect to a login page.
    `account` says what became of everything, `gaps` words what it leaves open, and `complete` is that nothing is.
    Of the broken links, `known_count` are accepted by an entry in force, `warned_count` more
    are excused by `external warn`, `older_count` more by `since`, and `failing_count` count towards `failon`.
    `remarks` are further sentences for the final message.
    `run_id` is different for every judgement.
    """

    # The stages set these.
    graph: ClickGraph
    families: list[FamilyCount]
    account: Account
    gaps: dict[str, str]
    earlier_addresses: EarlierAddresses
    changes: Changes
    causes: Causes
    finding_counts: dict[str, int]

    def __init__(self, ledger: Ledger, options: Options, outcome: Outcome, baseline: Baseline) -> None:
        self.ledger: Ledger = ledger
        self.db: sqlite3.Connection = ledger.db
        self.scope = ledger.scope
        self.options: Options = options
        self.outcome: Outcome = outcome
        self.baseline: Baseline = baseline
        self.run_id: str = os.urandom(16).hex()
        self.why_unchecked: Reason = Reason.INTERRUPTED if outcome is Outcome.INTERRUPTED else Reason.LIMIT
        self.known: KnownEntries = KnownEntries(options.known, date.today())
        self.base_path = BasePath(self.db, options)
        self.generator_links = GeneratorLinks(self.db, options)

        results.attach(self.db, options)
        for stage in STAGES:
            if options.audit or not stage.needs_audit:
                self.run_stage(stage)

        self.waiting = ledger.urls.count_waiting()
        self.behind_login = self.account.links.left_out.get(Why.LOGIN, 0)
        self.known_count, self.warned_count, self.failing_count = self.db.execute(
            "SELECT count(known), count(nullif(warned, 0)), count(nullif(fails, 0)) FROM broken_links"
        ).fetchone()
        (self.older_count,) = self.db.execute(
            "SELECT count(*) FROM broken_links WHERE is_older AND known IS NULL AND NOT warned"
        ).fetchone()
        self.remarks = list(self._remarks())
        ledger.commit()

    def run_stage(self, stage: Stage) -> None:
        if isinstance(stage.run, str):
            self.db.executescript(f"BEGIN; {stage.run}; COMMIT;")
        elif stage.sets:
            setattr(self, stage.sets, stage.run(self))
        else:
            stage.run(self)

    @property
    def complete(self) -> bool:
        return not self.gaps

    @property
    def is_whole(self) -> bool:
        """Whether the crawl ran to its end and has no gaps."""
        return self.complete and self.outcome is Outcome.FINISHED

    @property
    def has_met_every_page(self) -> bool:
        return self.gaps.keys() <= HIDE_NO_PAGE

    @cached_property
    def sources(self) -> "SourceIndex | None":
        """The files of the `sources` option, which are read on first use. None without that option."""
        from sitecrawl.judge.places import read_sources

        return read_sources(self.db, self.options) if self.options.sources else None

    def rows(self, table: str, *columns: str) -> Iterator[results.Row]:
        """Stream those columns of a table of docs/queries.md, sorted as its CSV file is."""
        return results.read_rows(self.db, table, columns)

    def outgoing_urls(self) -> Iterator[str]:
        """Stream each distinct outside URL that a link leads to, sorted."""
        rows = self.db.execute("""
            SELECT DISTINCT outgoing FROM verdicts WHERE outgoing IS NOT NULL
                AND EXISTS (SELECT 1 FROM results.stored_links WHERE target_id = verdicts.id)
            ORDER BY outgoing
        """)
        return (url for (url,) in rows)

    def cant_get_home(self) -> list[str]:
        """Return the pages that surely have no click path to the start, sorted."""
        rows = self.db.execute("SELECT url FROM results.pages WHERE gets_home = 0 ORDER BY url")
        return [url for (url,) in rows]

    def broken_unlinked(self, most: int) -> list[tuple[str, str]]:
        """Return URL and reason of what is broken and in no report, such as a spider's own request."""
        query = """
            SELECT url, reason FROM verdicts
            WHERE verdict = 'broken' AND id NOT IN (SELECT target_id FROM targets)
                AND NOT EXISTS (SELECT 1 FROM urls WHERE location = verdicts.id)
                AND url NOT IN (SELECT url FROM sitemap_entries UNION ALL SELECT url FROM sitemap_links)
            ORDER BY url LIMIT ?
        """
        return self.db.execute(query, (most,)).fetchall()

    def truncated_documents(self) -> list[tuple[str, Truncation]]:
        """Return the site's pages and style sheets that were read only in part, each with why."""
        query = "SELECT url, cut FROM results.urls WHERE cut IS NOT NULL AND inside ORDER BY url"
        return self.db.execute(query).fetchall()

    @cached_property
    def held_back(self) -> dict[HeldFamily, list[str]]:
        return held_families(self.ledger)

    def count_unchecked_on_own_host(self) -> int:
        """Return how many URLs of the site's host were skipped for lying outside the searchprefix."""
        query = "SELECT url FROM verdicts WHERE reason = ? AND final = id"
        whole_host = Scope(self.scope.host)
        return sum(url in whole_host for (url,) in self.db.execute(query, (Reason.EXTERNAL,)))

    def _remarks(self) -> Iterator[str]:
        options = self.options
        yield from listed.remarks(self.db, options)
        yield from self.generator_links.remarks()
        yield from self.base_path.remarks()
        yield from self.changes.remarks()
        yield from self.known.remarks(self.db, saw_everything=self.has_met_every_page and options.fragments != "off")
        yield from remarks_on_excludes(options.exclude)
        yield from remarks_on_facts(self.ledger, options)

    @cached_property
    def reasons(self) -> dict[str, dict[str, int]]:
        reasons: dict[str, dict[str, int]] = {}
        for verdict, reason, count in self.db.execute("""
            SELECT verdict, reason, sum(links) AS total FROM (
                SELECT verdict, reason,
                    (SELECT count(*) FROM results.stored_links WHERE target_id = id) AS links
                FROM results.urls WHERE verdict != 'ok'
            )
            GROUP BY verdict, reason HAVING total > 0 ORDER BY total DESC, reason, verdict
        """):
            reasons.setdefault(verdict, {})[reason] = count
        return reasons

    @cached_property
    def counts(self) -> dict[str, int]:
        (stored,) = self.db.execute("SELECT count(*) FROM results.stored_links").fetchone()
        (replaced,) = self.db.execute("SELECT count(*) FROM replaced_links").fetchone()
        counts = {verdict.value: sum(self.reasons.get(verdict, {}).values()) for verdict in Verdict}
        counts[Verdict.OK] = stored - replaced - sum(counts.values())
        return counts
