"""Finds the pages that have hardly any text of their own."""

import sqlite3

from sitecrawl.judge.rule_tables.own_text import OwnText
from sitecrawl.judge.rules.thin_page import FEWEST_WORDS
from sitecrawl.parse.facts.basics import count_words


def find_thin_pages(db: sqlite3.Connection, own_text: OwnText) -> None:
    """Fill `thin_pages`."""
    short = db.execute(
        "SELECT url FROM results.audited CROSS JOIN results.audit USING (url) WHERE words < ?",
        (FEWEST_WORDS + own_text.template_words,),
    )
    counted = ((url, count_words(own_text.of(url))) for (url,) in short)
    db.executemany("INSERT INTO results.thin_pages VALUES (?, ?)", (row for row in counted if row[1] < FEWEST_WORDS))
