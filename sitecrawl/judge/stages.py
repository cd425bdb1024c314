"""The stages of judging, in their order, each with the tables that it reads and writes.

A table has one stage that writes it, and does not change afterwards. `results.x` is a table of crawl.sqlite, and a
bare name is a temporary table. Any stage may read the ledger, and none changes it. A test holds the stages to this.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from sitecrawl.judge import broken_links, listed, results
from sitecrawl.judge.account import draw_up
from sitecrawl.judge.causes.changed import group_changes
from sitecrawl.judge.causes.grouping import group_targets
from sitecrawl.judge.causes.ranking import Causes
from sitecrawl.judge.changes.comparison import Changes
from sitecrawl.judge.changes.templates import find_inherited
from sitecrawl.judge.clickgraph import ClickGraph
from sitecrawl.judge.copies import ECHOES, find_copies
from sitecrawl.judge.facts import add_facts
from sitecrawl.judge.families import count_families
from sitecrawl.judge.findings import apply_rules
from sitecrawl.judge.folders import redirect_file_notes
from sitecrawl.judge.gaps import find_gaps
from sitecrawl.judge.moves import find_dead_ends
from sitecrawl.judge.rule_tables.slow_pages import find_slow_pages
from sitecrawl.judge.rule_tables.views import find_views
from sitecrawl.judge.suggestions.earlier_addresses import EarlierAddresses
from sitecrawl.judge.verdicts import lost_pages
from sitecrawl.judge.verdicts.fragments import find_missing_fragments
from sitecrawl.judge.verdicts.urls import judge_urls

if TYPE_CHECKING:
    from sitecrawl.judge.judgement import Judgement


class Stage(NamedTuple):
    run: Callable[[Judgement], object] | str
    """A function, or an SQL script."""
    writes: str
    reads: str = ""
    sets: str = ""
    """The attribute of the judgement that keeps what `run` returns."""
    needs_audit: bool = False


def _judge_urls(judgement: Judgement) -> None:
    judge_urls(judgement.ledger, judgement.options, judgement.why_unchecked)
    judgement.base_path.mark_broken()
    judgement.base_path.skip_other_sites()
    judgement.generator_links.skip_urls()
    lost_pages.find_lost_pages(judgement.ledger)


def _gather_links(judgement: Judgement) -> None:
    judgement.db.executescript(f"BEGIN; {results.URLS_AND_LINKS} COMMIT;")
    judgement.generator_links.skip_links()
    listed.add_links(judgement.ledger, judgement.options)


def _gather_notes(judgement: Judgement) -> None:
    results.add_notes(judgement.db, redirect_file_notes(judgement.db, judgement.options))
    judgement.generator_links.drop_references()


def _has_dead_links(judgement: Judgement) -> bool:
    """The stages that ask this load their code only then, so that a sound site does not wait for it."""
    return bool(judgement.db.execute("SELECT 1 FROM dead_links").fetchone())


def _locate_sources(judgement: Judgement) -> None:
    judgement.db.execute("CREATE TEMP TABLE places (link INTEGER PRIMARY KEY, file, file_line)")
    if _has_dead_links(judgement):
        from sitecrawl.judge.places import locate_sources

        locate_sources(judgement.db, judgement.options, lambda: judgement.sources)


def _find_ignored(judgement: Judgement) -> None:
    if _has_dead_links(judgement):
        from sitecrawl.judge.known.comments import find_ignored

        judgement.known.ignored.update(find_ignored(judgement.db, lambda: judgement.sources))


def _suggest_repairs(judgement: Judgement) -> None:
    db = judgement.db
    db.execute("CREATE TEMP TABLE suggestions (link INTEGER PRIMARY KEY, suggestion, evidence)")
    if _has_dead_links(judgement):
        from sitecrawl.judge.suggestions.in_reports import suggest_repairs

        suggest_repairs(judgement.ledger, judgement.options, judgement.sources, judgement.earlier_addresses)
        judgement.base_path.add_suggestions()
        lost_pages.share_suggestions(db)


def _find_older(judgement: Judgement) -> None:
    db = judgement.db
    db.execute("CREATE TEMP TABLE older (link INTEGER PRIMARY KEY)")
    if judgement.options.since and _has_dead_links(judgement):
        from sitecrawl.judge.changes.since import find_older

        find_older(db, judgement.options, judgement.sources)


def _gather_audited(judgement: Judgement) -> None:
    """This stage and the next load their code only for an audit."""
    from sitecrawl.judge.rule_tables.audited import find_audited, find_hreflangs
    from sitecrawl.judge.rule_tables.private_hosts import find_private_urls

    find_audited(judgement.db)
    find_hreflangs(judgement.db)
    find_private_urls(judgement.db)


def _compare_texts(judgement: Judgement) -> None:
    from sitecrawl.judge.rule_tables.near_duplicates import find_near_duplicates
    from sitecrawl.judge.rule_tables.own_text import OwnText
    from sitecrawl.judge.rule_tables.thin_pages import find_thin_pages

    own_text = OwnText(judgement.db)
    find_thin_pages(judgement.db, own_text)
    find_near_duplicates(judgement.db, own_text)


STAGES = (
    # Which links work?
    Stage(lambda j: listed.read_entries(j.ledger, j.options), writes="entries"),
    Stage(_judge_urls, writes="verdicts lost", reads="entries"),
    Stage(
        lambda j: find_missing_fragments(j.ledger, j.options),
        writes="missing_anchors replaced_links",
        reads="verdicts",
    ),
    Stage(
        _gather_links,
        writes="results.urls results.stored_links",
        reads="verdicts missing_anchors replaced_links entries",
    ),
    Stage(results.REDIRECTS, writes="results.redirects", reads="results.urls results.stored_links"),
    Stage(lambda j: results.add_url_names(j.db), writes="results.url_names", reads="results.urls"),
    Stage(results.SITEMAPS, writes="results.sitemaps results.sitemap_entries results.sitemap_links"),
    Stage(_gather_notes, writes="results.browser_notes", reads="results.urls"),
    # Which pages are there?
    Stage(lambda j: results.add_canonicals(j.db, j.options), writes="results.canonicals"),
    Stage(lambda j: find_copies(j.ledger), writes="copies twins", reads="verdicts results.urls results.canonicals"),
    Stage(ECHOES, writes="echoes"),
    Stage(lambda j: ClickGraph(j.db), writes="paths", reads="verdicts copies twins", sets="graph"),
    Stage(lambda j: count_families(j.db), writes="family_members", sets="families"),
    Stage(
        results.PAGES, writes="results.pages", reads="copies paths family_members results.urls results.sitemap_entries"
    ),
    Stage(
        lambda j: add_facts(j.db, j.graph, j.options),
        writes="results.facts results.responses results.audit",
        reads="results.pages results.canonicals",
        needs_audit=True,
    ),
    # What may the crawl have missed?
    Stage(lambda j: find_dead_ends(j.ledger), writes="results.dead_ends", reads="results.redirects results.pages"),
    Stage(
        lambda j: draw_up(j.db, j.options, sum(j.counts.values()), j.graph.start, j.why_unchecked),
        writes="",
        reads="entries replaced_links results.urls results.stored_links results.dead_ends",
        sets="account",
    ),
    Stage(lambda j: find_gaps(j.ledger, j.options, j.outcome, j.account), writes="", reads="verdicts", sets="gaps"),
    Stage(
        lambda j: results.add_run(j.ledger, j.options, j.run_id, j.is_whole, j.has_met_every_page), writes="results.run"
    ),
    # What is broken, where was it written, what was meant, and is it new?
    Stage(
        broken_links.DEAD_LINKS, writes="dead_links", reads="verdicts missing_anchors results.urls results.stored_links"
    ),
    Stage(_locate_sources, writes="places", reads="dead_links results.pages"),
    Stage(_find_ignored, writes="", reads="dead_links echoes"),
    Stage(
        lambda j: EarlierAddresses(j.ledger, j.baseline, j.outcome),
        writes="addresses sightings contents",
        reads="verdicts",
        sets="earlier_addresses",
    ),
    Stage(
        _suggest_repairs,
        writes="suggestions",
        reads="dead_links verdicts lost paths addresses results.urls results.pages",
    ),
    Stage(
        lambda j: Changes(
            j.ledger, j.options, j.baseline, j.outcome, j.has_met_every_page, j.known, j.earlier_addresses
        ),
        writes="earlier parents changes unreported news routes",
        reads="dead_links verdicts lost paths entries addresses twins results.urls results.pages results.stored_links"
        " results.redirects results.dead_ends",
        sets="changes",
    ),
    Stage(
        lambda j: find_inherited(j.db, j.changes.earlier_pages),
        writes="inherited",
        reads="dead_links places changes earlier results.urls results.stored_links results.pages",
    ),
    Stage(_find_older, writes="older", reads="dead_links places verdicts"),
    Stage(
        lambda j: broken_links.weigh_links(j.db, j.options, j.known),
        writes="broken_links",
        reads="dead_links places suggestions verdicts copies echoes changes inherited older",
    ),
    Stage(results.BROKEN_LINKS, writes="results.broken results.changes", reads="broken_links changes"),
    # Which faults have one cause?
    Stage(
        lambda j: group_targets(j.db, len(j.graph.pages)), writes="targets", reads="broken_links verdicts results.urls"
    ),
    Stage(lambda j: Causes(j.db), writes="causes", reads="targets broken_links verdicts results.urls", sets="causes"),
    Stage(
        lambda j: group_changes(j.db, j.causes, bool(j.changes.since)),
        writes="grouped_changes",
        reads="changes earlier parents causes targets broken_links results.urls",
    ),
    Stage(
        lambda j: listed.add_verdicts(j.db, j.why_unchecked),
        writes="results.listed",
        reads="entries targets results.urls",
    ),
    # What else is worth knowing?
    Stage(lambda j: find_views(j.db), writes="results.views", reads="results.pages"),
    Stage(
        _gather_audited,
        writes="results.audited results.hreflangs results.private_urls",
        reads="results.pages results.urls results.canonicals results.facts results.audit results.sitemap_links"
        " results.run",
        needs_audit=True,
    ),
    Stage(
        lambda j: find_slow_pages(j.db, j.options.concurrency),
        writes="results.slow_pages",
        reads="results.pages",
        needs_audit=True,
    ),
    Stage(
        _compare_texts,
        writes="results.thin_pages results.near_duplicates",
        reads="results.audited results.pages results.views results.facts results.audit",
        needs_audit=True,
    ),
    Stage(
        lambda j: apply_rules(j.db, j.options.audit, j.known),
        writes="results.findings results.repeats results.rules template_findings",
        reads="results.* echoes",
        sets="finding_counts",
    ),
)
