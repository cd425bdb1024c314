"""The tables, as CSV and JSON."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from sitecrawl.core.options import Options
from sitecrawl.core.options.extractions import AUDIT_COLUMNS
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.core.text import printable
from sitecrawl.judge import Judgement
from sitecrawl.judge.facts import extracted_columns
from sitecrawl.judge.results import Row

_BATCH = 2000
_BUFFER = 1 << 18
_NEEDS_NO_CARE = bytes(code for code in range(0x20, 0x7F) if code not in b'",;\\')
_LIKE_A_FORMULA = lazy_regex(b"\n[ =+@-]")
_STAYS_AS_IT_IS = lazy_regex(r"\w[ !#-+\--:<-~]*")
_NEEDS_QUOTES = lazy_regex('[",\n]')
_SIGNED_NUMBER = lazy_regex(r"[+-][0-9]+([.,][0-9]+)* ?%?")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# A spreadsheet that splits at semicolons ignores our quotes, so a new cell or row can begin within a cell.
_FORMULA_WITHIN = lazy_regex(r'(?<=[;\n])(?=[ "]*[=+@-])')

_SOURCES = """
    SELECT id, url, links
    FROM (SELECT source_id, count(*) AS links FROM results.stored_links WHERE NOT replaced GROUP BY source_id)
    CROSS JOIN results.urls ON id = source_id ORDER BY url
"""
# A tab sorts before all that a bare cell holds, so the lines sort as their targets do.
_LINES = """
    SELECT CAST(group_concat(url || '\t' || kind || '\t' || verdict, '\n') AS BLOB)
    FROM results.stored_links CROSS JOIN results.urls ON id = target_id WHERE source_id = ? AND NOT replaced
"""
_LINK_OBJECT = b'{"source":"%s","target":"%s","kind":"%s","verdict":"%s"}'

Batch = list[Row] | bytes
"""Some rows, or their lines of CSV if all cells are text that needs neither quoting nor escaping."""


class Table(NamedTuple):
    """A report table: the name of its files, its columns, and its table or view in judge/schema.sql."""

    name: str
    columns: tuple[str, ...]
    view: str

    def rows(self, judgement: Judgement) -> Iterator[Row]:
        """Stream the rows, sorted."""
        return judgement.rows(self.view, *self.columns)

    def batches(self, judgement: Judgement) -> Iterator[Batch]:
        return link_batches(judgement.db) if self is LINKS else _batched(self.rows(judgement))

    def objects(self, judgement: Judgement) -> Iterator[dict[str, Any]]:
        """Stream the rows as the JSON file has them."""
        return (dict(zip(self.columns, row, strict=True)) for row in self.rows(judgement))


class _ListedTable(Table):
    """What became of each entry of the list, in its order and with its own columns."""

    def rows(self, judgement: Judgement) -> Iterator[Row]:
        listed = judgement.options.listed
        assert listed
        results = judgement.rows(self.view, *_LISTED_COLUMNS, _LAST_LISTED_COLUMN)
        return ((*first, *entry.cells, last) for (*first, last), entry in zip(results, listed.entries, strict=True))


def _table(name: str, columns: str, view: str = "") -> Table:
    return Table(name, tuple(columns.split(",")), view or name)


BROKEN = _table(
    "broken",
    "source,target,reason,status,kind,text,href,line,count,suggestion,detail,final_url,file,file_line,known,evidence",
)
OUTGOING = _table("outgoing", "source,target,verdict,reason,status,kind,text,via")
UNVERIFIED = _table("unverified", "source,target,verdict,reason,detail")
PAGES = _table("pages", "url,status,title,depth,inlinks,outlinks,gets_home,cut,family")
LINKS = _table("links", "source,target,kind,verdict", view="streamed_links")
REDIRECTS = _table("redirects", "url,final_url,hops,permanent,verdict,status")
FINDINGS = _table("findings", "url,rule,severity,detail,known")
CHANGES = _table("changes", "source,target,change,first_seen,verified,comparable")
_LISTED_COLUMNS = ("url", "verdict", "reason", "final_url", "hops", "suggestion")
# It follows the list's own columns, so that those keep their places.
_LAST_LISTED_COLUMN = "evidence"


def tables_of(options: Options) -> Iterator[Table]:
    """Yield the tables that a run with these options has."""
    yield from (BROKEN, OUTGOING, UNVERIFIED, PAGES, LINKS, REDIRECTS, FINDINGS, CHANGES)
    if options.audit:
        yield Table("audit", (*AUDIT_COLUMNS, *extracted_columns(options)), "audit")
    if options.listed:
        columns = dict.fromkeys(_LISTED_COLUMNS)
        for name in options.listed.columns:
            unique = name
            while unique in columns or unique == _LAST_LISTED_COLUMN:
                unique = f"list_{unique}"
            columns[unique] = None
        yield _ListedTable("listed", (*columns, _LAST_LISTED_COLUMN), "listed")


def link_batches(db: sqlite3.Connection) -> Iterator[Batch]:
    """Stream the largest table. Its cells seldom need care, so SQLite joins a page's rows, which halves the time."""
    for source_id, source, count in db.execute(_SOURCES):
        (joined,) = db.execute(_LINES, (source_id,)).fetchone() if count < _BATCH else (b"",)
        text = b"\n%s\n%s\n" % (source.encode(), joined)
        if text.translate(None, _NEEDS_NO_CARE) == b"\n\n" + b"\t\t\n" * count and not _LIKE_A_FORMULA.search(text):
            start = f"{source},".encode()
            yield (start + (b"\r\n" + start).join(sorted(joined.split(b"\n"))) + b"\r\n").replace(b"\t", b",")
        else:
            yield from _batched(db.execute("SELECT * FROM results.streamed_links WHERE source = ?", (source,)))


def write_table(table: Table, batches: Iterable[Batch], folder: Path, formats: Sequence[str]) -> None:
    """Write the table as CSV and as JSON, as far as `formats` names them."""
    with ExitStack() as stack:
        sheet, listing = (
            stack.enter_context(open(folder / f"{table.name}.{kind}", "wb", _BUFFER)) if kind in formats else None
            for kind in ("csv", "json")
        )
        if sheet:
            sheet.write(_csv([table.columns]))
        opening = b"[\n"
        for batch in batches:
            if sheet:
                sheet.write(_csv(batch))
            if listing:
                listing.write(opening + _json(table, batch))
                opening = b",\n"
        if listing:
            listing.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def _batched(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _BATCH)), [])


def _csv(batch: Batch) -> bytes:
    if isinstance(batch, bytes):
        return batch
    # A column repeats itself, so each value is looked at once. The csv module would look at each letter of each row.
    columns = (
        map({cell: _csv_cell(cell) for cell in set(cells)}.__getitem__, cells) for cells in zip(*batch, strict=True)
    )
    return ("\r\n".join(map(",".join, zip(*columns, strict=True))) + "\r\n").encode()


def _csv_cell(cell: object) -> str:
    if isinstance(cell, str) and _STAYS_AS_IT_IS.fullmatch(cell):
        return cell
    if not isinstance(cell, str | bool):
        return "" if cell is None else str(cell)
    text = plain_cell(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _json(table: Table, batch: Batch) -> bytes:
    """An object a line, which diffs well in version control."""
    if isinstance(batch, bytes):
        cells = batch[:-2].replace(b"\r\n", b",").split(b",")
        return b",\n".join([_LINK_OBJECT] * (len(cells) // len(table.columns))) % tuple(cells)
    objects = orjson.dumps(list(map(dict, map(zip, repeat(table.columns), batch))))
    first_key = f'{{"{table.columns[0]}"'.encode()
    return objects[1:-1].replace(b"}," + first_key, b"},\n" + first_key)


def plain_cell(cell: str | bool) -> str:
    """Return a cell as CSV text that neither a spreadsheet nor a terminal will act on.

    Control characters other than the line feed are percent-encoded, so a tab separates nothing.
    """
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if cell.lstrip(" ").startswith(_FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(cell):
        cell = f"'{cell}"
    if cell.isprintable() and ";" not in cell:
        return cell
    return _FORMULA_WITHIN.sub("'", "\n".join(map(printable, cell.split("\n"))))
