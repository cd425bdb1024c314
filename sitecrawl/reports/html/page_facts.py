"""The rows of audit.csv, with each page's id in place of its URL."""

from collections.abc import Iterator

from sitecrawl.judge import Judgement
from sitecrawl.judge.facts import extracted_columns
from sitecrawl.reports.html.cells import clip
from sitecrawl.reports.html.own_columns import cells_at, headings, read_columns
from sitecrawl.reports.html.rows import Row, both_ends, in_turns, ranked, select

# Without the extracted columns, whose names may be anything.
_AUDIT = """(
    SELECT urls.id, indexable AS isIndexable, length(documents.title) AS titleLength, words, audit.bytes, audit.seconds,
        rank, canonical AS "@canonical", description, h1, lang, audit._rowid_ AS own,
        (SELECT is_html FROM results.urls judged WHERE judged.id = urls.id) AS isHtml
    FROM main.urls CROSS JOIN results.audit USING (url) CROSS JOIN documents ON documents.id = urls.id
)"""
_ID_AT = "SELECT urls.id FROM results.audit CROSS JOIN main.urls USING (url) WHERE audit._rowid_ = ? + 1"
_ORDERS = (*both_ends("seconds", "bytes", "words", "titleLength", "rank"), "isIndexable", "length(description)")


class FactRows:
    def __init__(self, judgement: Judgement) -> None:
        self._db = db = judgement.db
        self.count = len(judgement.graph.pages) if judgement.options.audit else 0
        self._columns = read_columns(
            (name, [cell or "" for (cell,) in db.execute(f'SELECT "{name}" FROM results.audit ORDER BY _rowid_')])
            for name in extracted_columns(judgement.options)
        )

    def headings(self) -> list[Row]:
        return headings(self._columns)

    def extremes(self, room: int) -> list[int]:
        """Return the ids of at most `room` pages: those at both ends of each column of numbers, and of each filter."""
        if self.count <= room // 5:
            return []
        by_number = [column.largest_first() for column in self._columns if column.numbers]
        each = room // (len(_ORDERS) + 2 * len(by_number))
        rankings = ranked(self._db, _AUDIT, _ORDERS, each)
        for places in (*by_number, *(places[::-1] for places in by_number)):
            rankings.append([self._db.execute(_ID_AT, (place,)).fetchone()[0] for place in places[:each]])
        return list(dict.fromkeys(in_turns(rankings)))

    def rows(self, pages: list[int]) -> Iterator[Row]:
        for page in pages if self.count else ():
            for row in select(self._db, f"SELECT * FROM {_AUDIT} WHERE id = ?", (page,)):
                texts = {name: clip(row[name]) for name in ("description", "h1", "lang")}
                yield row | texts | {"own": cells_at(self._columns, row["own"] - 1)}
