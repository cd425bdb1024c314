"""Which report files each item pipeline writes."""

from collections.abc import Callable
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


def _write_other_formats(report: Report, folder: Path) -> None:
    for name, (writer, _) in FORMATS.items():
        if writer and name in report.judgement.options.formats:
            import_module(f"sitecrawl.reports.{writer}").write(report, folder)


LINK_GRAPH: tuple[Writer, ...] = (partial(_write_tables, ("pages", "links", "redirects")),)
BROKEN_LINKS: tuple[Writer, ...] = (partial(_write_tables, ("broken", "unverified", "changes", "listed")),)
OUTGOING_LINKS: tuple[Writer, ...] = (partial(_write_tables, ("outgoing",)),)
WHOLE_CRAWL: tuple[Writer, ...] = (partial(_write_tables, ("findings", "audit")), _write_other_formats)
"""Reports that draw on all three of the others."""
ALL = (*LINK_GRAPH, *BROKEN_LINKS, *OUTGOING_LINKS, *WHOLE_CRAWL)
