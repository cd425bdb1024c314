"""The tables, as CSV and JSON."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from sitecrawl.audit.audit import Audit, Row

_BATCH = 2000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class Table(NamedTuple):
    name: str
    columns: tuple[str, ...]
    rows: Callable[[Audit], Iterator[Row]]

    def objects(self, audit: Audit) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows(audit))


def _table(name: str, columns: str, rows: Callable[[Audit], Iterator[Row]]) -> Table:
    return Table(name, tuple(columns.split(",")), rows)


BROKEN = _table("broken", "source,target,reason,status,kind,text,href,line,count,suggestion,detail", Audit.broken)
OUTGOING = _table("outgoing", "source,target,verdict,reason,status,kind,text,via", Audit.outgoing)
UNVERIFIED = _table("unverified", "source,target,verdict,reason,detail", Audit.unverified)
PAGES = _table("pages", "url,status,title,depth,inlinks,outlinks,gets_home,cut", Audit.pages)
LINKS = _table("links", "source,target,kind,verdict", Audit.links)
REDIRECTS = _table("redirects", "url,final_url,hops,permanent", Audit.redirects)
FINDINGS = _table("findings", "url,rule,severity,detail", Audit.findings)
CHANGES = _table("changes", "source,target,change,first_seen", lambda audit: audit.changes.rows())
TABLES = (BROKEN, OUTGOING, UNVERIFIED, PAGES, LINKS, REDIRECTS, FINDINGS, CHANGES)


def write_tables(audit: Audit, folder: Path) -> None:
    formats = audit.options.formats
    for table in TABLES if "csv" in formats or "json" in formats else ():
        write_table(table, table.rows(audit), folder, formats)


def write_table(table: Table, rows: Iterator[Row], folder: Path, formats: Sequence[str]) -> None:
    with ExitStack() as stack:
        sheet = listing = None
        if "csv" in formats:
            file = stack.enter_context(open(folder / f"{table.name}.csv", "w", encoding="utf-8", newline=""))
            sheet = csv.writer(file)
            sheet.writerow(table.columns)
        if "json" in formats:
            listing = stack.enter_context(open(folder / f"{table.name}.json", "wb"))
        opening = b"[\n"
        while batch := list(islice(rows, _BATCH)):
            if sheet:
                sheet.writerows(map(_plain_cells, batch) if table is not LINKS else map(_plain_link, batch))
            if listing:
                # An object a line, which diffs well in version control.
                objects = map(dict, map(zip, repeat(table.columns), batch))
                listing.write(opening + b",\n".join(map(orjson.dumps, objects)))
                opening = b",\n"
        if listing:
            listing.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def _plain_link(row: Row) -> Sequence[object]:
    """In the largest table only the target can be the site's own text."""
    return row if row[1].startswith("http") else _plain_cells(row)


def _plain_cells(row: Row) -> list[object]:
    return [plain_cell(cell) if isinstance(cell, str | bool) else cell for cell in row]


def plain_cell(cell: str | bool) -> str:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
