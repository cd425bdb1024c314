"""Which report files each item pipeline writes."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path

from sitecrawl.core.options.formats import FORMATS
from sitecrawl.reports import tables
from sitecrawl.reports.report import Report

Writer = Callable[[Report, Path], None]
"""Writes its files into the folder."""


def _write_tables(names: tuple[str, ...], report: Report, folder: Path) -> None:
    formats = report.judgement.options.formats
    if "csv" in formats or "json" in formats:
        for table in tables.tables_of(report.judgement.options):
            if table.name in names:
                tables.write_table(table, table.batches(report.judgement), folder, formats)


def load(formats: Iterable[str]) -> None:
    """Import these formats' writers ahead of time."""
    for name in formats:
        if FORMATS[name].writer:
            import_module(f"sitecrawl.reports.{FORMATS[name].writer}")


def _write_format(name: str, report: Report, folder: Path) -> None:
    if name in report.judgement.options.formats:
        import_module(f"sitecrawl.reports.{FORMATS[name].writer}").write(report, folder)


FORMAT_WRITERS: dict[str, Writer] = {name: partial(_write_format, name) for name in FORMATS if FORMATS[name].writer}
_FINDINGS = partial(_write_tables, ("findings", "audit"))
LINK_GRAPH: tuple[Writer, ...] = (partial(_write_tables, ("pages", "links", "redirects")),)
BROKEN_LINKS: tuple[Writer, ...] = (partial(_write_tables, ("broken", "unverified", "changes", "listed")),)
OUTGOING_LINKS: tuple[Writer, ...] = (partial(_write_tables, ("outgoing",)),)
WHOLE_CRAWL: tuple[Writer, ...] = (_FINDINGS, *FORMAT_WRITERS.values())
"""Reports that draw on all three of the others."""
ALL = (*LINK_GRAPH, *BROKEN_LINKS, *OUTGOING_LINKS, *WHOLE_CRAWL)
NEED_NO_LEDGER = {*LINK_GRAPH, *BROKEN_LINKS, *OUTGOING_LINKS, _FINDINGS, FORMAT_WRITERS["graph"]}
"""These read only the tables of crawl.sqlite and the click graph, and leave nothing behind but their files."""
