"""The tables, as CSV and JSON."""

import csv
import io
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
_NEEDS_NO_CARE = bytes(code for code in range(0x20, 0x7F) if code not in b'",\\')
_CELL_LIKE_A_FORMULA = lazy_regex("[,;][ =+@-]")
_SIGNED_NUMBER = lazy_regex(r"[+-][0-9]+([.,][0-9]+)* ?%?")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# A spreadsheet that splits at semicolons ignores our quotes, so a new cell or row can begin within a cell.
_FORMULA_WITHIN = lazy_regex(r'(?<=[;\n])(?=[ "]*[=+@-])')


class Table(NamedTuple):
    """A report table: the name of its files, its columns, and its table or view in judge/schema.sql."""

    name: str
    columns: tuple[str, ...]
    view: str

    def rows(self, judgement: Judgement) -> Iterator[Row]:
        """Stream the rows, sorted."""
        return judgement.rows(self.view, *self.columns)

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


def write_table(table: Table, rows: Iterator[Row], folder: Path, formats: Sequence[str]) -> None:
    """Write the table as CSV and as JSON, as far as `formats` names them."""
    with ExitStack() as stack:
        sheet = listing = None
        if "csv" in formats:
            sheet = stack.enter_context(open(folder / f"{table.name}.csv", "w", encoding="utf-8", newline=""))
            sheet.write(_csv([table.columns]))
        if "json" in formats:
            listing = stack.enter_context(open(folder / f"{table.name}.json", "wb"))
        opening = b"[\n"
        for batch in iter(lambda: list(islice(rows, _BATCH)), []):
            bare = _bare_csv(batch) if table is LINKS else None
            if sheet:
                sheet.write(bare or _csv(batch))
            if listing:
                listing.write(opening + (_bare_json if bare else _json)(table, batch))
                opening = b",\n"
        if listing:
            listing.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def _csv(batch: list[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(zip(*map(_plain_column, zip(*batch, strict=True)), strict=True))
    return text.getvalue()


def _plain_column(cells: tuple[Any, ...]) -> Iterable[Any]:
    """A column repeats itself, so each value is looked at once."""
    plain = {cell: plain_cell(cell) for cell in set(cells) if isinstance(cell, str | bool)}
    return cells if all(cell is same for cell, same in plain.items()) else map(plain.get, cells, cells)


def _json(table: Table, batch: list[Row]) -> bytes:
    """An object a line, which diffs well in version control."""
    objects = orjson.dumps(list(map(dict, map(zip, repeat(table.columns), batch))))
    first_key = f'{{"{table.columns[0]}"'.encode()
    return objects[1:-1].replace(b"}," + first_key, b"},\n" + first_key)


def _bare_csv(batch: list[Row]) -> str | None:
    """Five times faster for the largest table, whose cells are all text and seldom need quoting or escaping."""
    text = "\r\n".join(map(",".join, batch)) + "\r\n"
    marks = text.encode().translate(None, _NEEDS_NO_CARE)
    is_bare = marks == (b"," * (len(batch[0]) - 1) + b"\r\n") * len(batch)
    return text if is_bare and not _CELL_LIKE_A_FORMULA.search(text) else None


def _bare_json(table: Table, batch: list[Row]) -> bytes:
    template = "{" + ",".join(f'"{column}":"%s"' for column in table.columns) + "}"
    return ",\n".join(map(template.__mod__, batch)).encode()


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
