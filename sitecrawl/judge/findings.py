"""Applies the rules, which find what is worth knowing besides broken links."""

import re
import sqlite3

from sitecrawl.core.errors import CrawlError
from sitecrawl.core.options.extractions import AUDIT_COLUMNS
from sitecrawl.judge.changes.commit_ids import without_commit_ids
from sitecrawl.judge.known.entries import KnownEntries
from sitecrawl.judge.rules import rules_of
from sitecrawl.judge.rules.rule import Rule

# Without the hint, a name that a rule uses twice is copied and loses its indexes. SQLite before
# 3.35 neither knows the hint nor copies.
_AS_A_VIEW = "AS NOT MATERIALIZED" if sqlite3.sqlite_version_info >= (3, 35) else "AS"
# The same fault on so many pages was not typed each time.
TEMPLATE_PAGES = 10
# A group is a program's work if its pages come in families. Pages that were each written by hand keep their rows.
# Groups whose titles differ only in a commit's id are one.
_PATTERNS = {
    "family": """
        UPDATE selected SET pattern = coalesce(pattern, detail) || ' ' || (
            SELECT family FROM results.pages WHERE pages.url = selected.url
        )
    """,
    "group": """
        UPDATE selected SET pattern = (
            SELECT coalesce(nullif(without_commit_ids(title), title), detail)
            FROM results.pages WHERE url = selected.url
        )
        WHERE detail IN (
            SELECT detail FROM selected CROSS JOIN results.pages USING (url) GROUP BY detail
            HAVING count(*) - count(DISTINCT family) >= max(1, count(*) / 4) OR without_commit_ids(title) != title
        )
    """,
}


def apply_rules(db: sqlite3.Connection, is_audit: bool, known: KnownEntries) -> dict[str, int]:
    """Fill `findings`, `repeats` and `rules` of `results`.

    The temporary table `template_findings` has the parts of each `detail` that stands for many pages.
    Returns the number of findings of each rule that has any, the gravest rules first.
    """
    # Statistics let SQLite plan the joins of rules and of users' queries. A sample will not do:
    # it sees only the home page's many links, and SQLite then tries every pair of URLs.
    db.execute("ANALYZE results")
    db.execute("CREATE TEMP TABLE unsorted_findings (url, detail, rule, severity)")
    db.execute("CREATE TEMP TABLE selected (url, detail, pattern, known)")
    db.execute("CREATE TEMP TABLE templates (pattern, known, told_at, fault, pages, PRIMARY KEY (pattern, known))")
    db.execute("CREATE TEMP TABLE template_findings (rule, url, detail, fault, more_pages, UNIQUE (rule, url, detail))")
    db.create_function("why_known", 2, known.why_finding)
    db.create_function("without_commit_ids", 1, without_commit_ids)
    aliases = _documented_names(db)
    counts = {}
    for rule in rules_of(is_audit).values():
        db.execute(
            "INSERT INTO results.rules VALUES (?, ?, ?, ?, ?)",
            (rule.name, rule.title, rule.severity, rule.advice, rule.query),
        )
        if _select(db, rule, aliases):
            counts[rule.name] = _keep_each_once(db, rule)
            db.execute("DELETE FROM selected")
    db.execute("""
        INSERT INTO results.findings
        SELECT url, rule, severity, detail, why_known(url, rule) FROM unsorted_findings ORDER BY url, rule, detail
    """)
    db.execute("CREATE INDEX results.findings_by_url ON findings (url)")
    db.execute("DROP TABLE unsorted_findings")
    db.execute("DROP TABLE selected")
    db.execute("DROP TABLE templates")
    return counts


def _select(db: sqlite3.Connection, rule: Rule, aliases: dict[str, str]) -> int:
    """Run the rule's query into `selected`, and return the number of rows."""
    words = set(re.findall(r"\w+", f"{rule.query} {rule.only_if}".lower()))
    used = ", ".join(alias for name, alias in aliases.items() if name in words) or aliases["run"]
    # The query may be pasted with its semicolon, or end in a comment.
    query = f"WITH {used} SELECT * FROM ({rule.query.strip().removesuffix(';')}\n)"
    try:
        if rule.only_if and not db.execute(f"WITH {used} {rule.only_if} LIMIT 1").fetchone():
            return 0
        has_pattern = len(db.execute(f"{query} LIMIT 0").description) == 3
        return db.execute(f"INSERT INTO selected (url, detail{', pattern' * has_pattern}) {query}").rowcount
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        raise CrawlError(f"The query of the rule {rule.name} failed: {error}.") from None


def _keep_each_once(db: sqlite3.Connection, rule: Rule) -> int:
    """Add what a rule selected to `unsorted_findings`, without repeats. Return how many rows that is."""
    db.execute("""
        DELETE FROM selected WHERE rowid IN (
            SELECT id FROM (
                SELECT selected.rowid AS id, url, first_value(url) OVER (
                    PARTITION BY coalesce(views.page, original), detail
                    ORDER BY url != coalesce(views.page, original), url
                ) AS kept
                FROM selected CROSS JOIN results.pages USING (url) LEFT JOIN results.views USING (url)
            ) WHERE url != kept
        )
    """)
    if rule.is_about_link:
        db.execute("""
            DELETE FROM selected
            WHERE url IN echoes AND detail IN (SELECT detail FROM selected WHERE url NOT IN echoes)
        """)
    needs_audit = rule.name not in rules_of(False)
    if rule.is_about_link or needs_audit:
        db.execute("UPDATE selected SET pattern = coalesce(pattern, detail)")
    elif rule.shared_by != "none":
        db.execute(_PATTERNS[rule.shared_by])
    _fold_templates(db, rule)
    insert = "INSERT INTO unsorted_findings SELECT url, detail, ?, ? FROM selected"
    return db.execute(insert, (rule.name, rule.severity)).rowcount


def _fold_templates(db: sqlite3.Connection, rule: Rule) -> None:
    """Leave one row, with a count, of each fault that many pages share. All its rows go to `repeats`."""
    # An entry that accepts the fault on some pages must not hide it on the rest, so each has a row of its own.
    db.execute("UPDATE selected SET known = coalesce(why_known(url, ?), '')", (rule.name,))
    db.execute(f"""
        INSERT INTO templates
        SELECT pattern, known, min(url), detail, count(DISTINCT url) AS pages
        FROM selected WHERE pattern IS NOT NULL GROUP BY pattern, known HAVING pages >= {TEMPLATE_PAGES}
    """)
    db.execute(
        """
        INSERT INTO results.repeats
        SELECT url, ?, detail, told_at FROM selected CROSS JOIN templates USING (pattern, known) ORDER BY 4, 1, 3
        """,
        (rule.name,),
    )
    db.execute("DELETE FROM selected WHERE (pattern, known) IN (SELECT pattern, known FROM templates)")
    detail = "fault || printf(' (here and on %,d more pages)', pages - 1)"
    db.execute(f"INSERT INTO selected (url, detail) SELECT told_at, {detail} FROM templates")
    db.execute(
        f"INSERT OR IGNORE INTO template_findings SELECT ?, told_at, {detail}, fault, pages - 1 FROM templates",
        (rule.name,),
    )
    db.execute("DELETE FROM templates")


def _documented_names(db: sqlite3.Connection) -> dict[str, str]:
    """Return the parts of a WITH clause under which `links` and the like are crawl.sqlite's, not the ledger's."""
    names = db.execute("SELECT name FROM results.sqlite_master WHERE type IN ('table', 'view')")
    columns = {name: "*" for (name,) in names}
    # A column of the `extract` option may have the name of one that a rule takes from another table.
    columns["audit"] = ", ".join(AUDIT_COLUMNS)
    return {name: f"{name} {_AS_A_VIEW} (SELECT {chosen} FROM results.{name})" for name, chosen in columns.items()}
