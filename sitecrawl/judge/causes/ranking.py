"""The causes of the broken links, the most harmful first. A cause is what one repair would fix."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_index, without_query
from sitecrawl.core.display import readable
from sitecrawl.core.records import GONE, Reason
from sitecrawl.core.text import counted, how_sure
from sitecrawl.judge.causes.grouping import HOST_FAILURES

# Harm is the number of links that fail a visitor. One to a missing anchor still leads to its page, so it counts half.
_WEIGHT = f"CASE min(targets.reason) WHEN '{Reason.MISSING_FRAGMENT}' THEN 0.5 ELSE 1 END"
_CAUSES = f"""
    CREATE TEMP TABLE causes AS
    SELECT cause_kind, cause, min(targets.reason) AS reason, min(targets.detail), min(targets.suggestion) AS suggestion,
        count(DISTINCT CASE WHEN kind != 'list' THEN counts_as END) AS pages, count(DISTINCT target) AS targets,
        count(*) AS links, min(leads_to), NULL AS place, known, min(pattern) AS pattern,
        sum(kind = 'list'), count(DISTINCT CASE WHEN targets.final_url IS NOT NULL THEN target END), 1 AS backing,
        count(DISTINCT CASE WHEN kind != 'list' THEN source END) AS sources, 0 AS untried,
        min(targets.evidence) AS evidence, sum(is_older) AS older, max(own.inside), max(verdicts.inside)
    FROM targets JOIN broken_links USING (target)
    JOIN main.urls own ON own.id = targets.target_id JOIN verdicts ON verdicts.id = own.id
    GROUP BY cause, cause_kind, known
    ORDER BY min(is_older), count(DISTINCT counts_as || ' ' || target) * {_WEIGHT} DESC,
        {_WEIGHT} DESC, pages DESC, links DESC, cause
"""
_PLACES = """
    UPDATE causes SET place = (
        SELECT file || coalesce(':' || file_line, '') FROM targets JOIN broken_links USING (target)
        WHERE cause = causes.cause AND cause_kind = causes.cause_kind
            AND known IS causes.known AND file IS NOT NULL AND (kind != 'list' OR NOT causes.pages)
        ORDER BY is_older, broken_links.rowid LIMIT 1
    )
"""
_LINKS_OF_A_CAUSE = "targets JOIN broken_links USING (target) WHERE cause = ? AND cause_kind = ? AND known IS ?"


class BrokenLink(NamedTuple):
    """One of the links that a cause breaks."""

    source: str
    target: str
    kind: str
    text: str
    line: int | None
    suggestion: str | None


class Cause(NamedTuple):
    """What one repair would fix, with how many pages, targets and links it affects.

    Its fields hold URLs as they are. Its properties are words for a reader, with the addresses decoded.
    """

    kind: str
    """`template` or `target` for one target, and `host`, `folder`, `redirect`, `relative` or `query` for several."""
    subject: str
    """The origin, the folder's URL, or else the first target."""
    reason: str
    detail: str | None
    suggestion: str | None
    pages: int
    """A list of addresses is no page."""
    targets: int
    links: int
    final_url: str | None
    """Where redirects lead to the fault, with a `*` if `pattern` has one. None for a host or a folder."""
    place: str | None = None
    """`file:line` of the first of its links whose source file is known. A list's only if no page has one."""
    known: str | None = None
    """Why its links are accepted. Only those from `Causes.known` have it."""
    pattern: str | None = None
    """A relative link as it is written, the address that gets the queries, or what a redirect rule matches, such as
    `https://example.com/blog/*`. A folder has one only if something in it still works."""
    listed: int = 0
    """How many of the links are entries of a list."""
    redirected: int = 0
    """How many of the targets redirect to the fault."""
    backing: int = 1
    """How many of the targets the suggestion fits. With 0, it is only where the folder's index redirects."""
    sources: int = 0
    """Like `pages`, but with the copies and feeds that repeat their links."""
    untried: int = 0
    """With a `backing` of 0, for how many of the targets the crawl did not check the address in the new folder."""
    evidence: str | None = None
    """Why the suggestion is sure for all the targets that it fits. None for a guess."""
    older: int = 0
    """How many of the links were broken before the revision of the `since` option."""
    starts_inside: bool = True
    """Whether a target is on the site, whose owner can then change its redirect."""
    ends_inside: bool = True
    """Whether the fault itself is on the site, after any redirects."""

    @property
    def age(self) -> str:
        """What follows the fault, if some of it is older than the change."""
        if self.older == self.links:
            return " (older)"
        return f" ({self.older:,} of {self.links:,} links are older)" if self.older else ""

    @property
    def headline(self) -> str:
        """What is wrong, with the reason."""
        if self.kind == "folder":
            return self.fault
        if self.kind == "host":
            redirects = f", {self.redirected:,} through a redirect" if self.redirected else ""
            return f"{self.fault} ({self.reason}, {counted(self.targets, 'address')}{redirects})"
        return f"{self.fault} ({self.reason}{', in a shared template' if self.kind == 'template' else ''})"

    @property
    def fault(self) -> str:
        """What is wrong. For a target that simply fails, that is its address alone."""
        subject, pattern = readable(self.subject), readable(self.pattern or "")
        addresses = counted(self.targets, "address")
        if self.kind == "host":
            return f"{subject} is unreachable"
        if self.kind == "folder":
            return f"{'' if pattern else 'All '}{self.targets:,} linked addresses under {subject} are gone"
        if self.kind == "query":
            return f"{pattern} is linked with {self.targets:,} different queries, such as {subject}"
        if self.kind == "relative":
            return f"The relative link {pattern} leads to {addresses}, such as {subject}"
        if self.kind == "redirect":
            which = f"{addresses} like {pattern}" if pattern else f"{subject} and {self.targets - 1:,} more"
            return f"{which} redirect {self._ending}"
        return f"{subject} redirects {self._ending}" if self.final_url else subject

    @property
    def _ending(self) -> str:
        if not self.final_url:
            return "without end"
        if self.reason in GONE:
            state = "is missing"
        elif self.reason == Reason.MISSING_FRAGMENT:
            state = "has no such anchor"
        else:
            state = "is unreachable" if self.reason in HOST_FAILURES else "fails"
        return f"to {readable(self.final_url)}, which {state}"

    @property
    def repair(self) -> str | None:
        """The suggestion, with how many of the addresses it rests on."""
        if not self.suggestion:
            return None
        suggestion = readable(self.suggestion)
        if self.kind not in ("folder", "host"):
            partly = f" That fits {self.backing:,} of the {self.targets:,} addresses." * (self.backing < self.targets)
            return f"Did you mean {suggestion} ? {how_sure(self.evidence)}{partly}"
        if not self.backing:
            return f"Perhaps moved to {suggestion} (its index redirects there, but {self._doubt_about_move})"
        found = f"{self.backing:,} of the {self.targets:,} addresses found there"
        return f"Probably moved to {suggestion} ({found}) {how_sure(self.evidence)}"

    @property
    def _doubt_about_move(self) -> str:
        if not self.untried:
            return "the addresses were not found there"
        if self.untried == self.targets:
            return "the crawl did not reach the new addresses, so they were not checked"
        return f"the crawl did not check {self.untried:,} of the {self.targets:,} new addresses"


class Causes:
    """Fills the temporary table `causes`. Known faults are left out of all but `known`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute(_CAUSES)
        db.execute(_PLACES)
        groups = db.execute("SELECT rowid, * FROM causes WHERE cause_kind NOT IN ('target', 'template')")
        for rowid, *fields in groups.fetchall():
            cause = Cause._make(fields)
            suggestion, backing, evidence = self._shared_suggestion(cause)
            untried = self._count_untried(cause, suggestion) if suggestion and not backing else 0
            db.execute(
                "UPDATE causes SET suggestion = ?, backing = ?, untried = ?, evidence = ? WHERE rowid = ?",
                (suggestion, backing, untried, evidence, rowid),
            )
        self._count: int = db.execute("SELECT count(*) FROM causes WHERE known IS NULL").fetchone()[0]

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Cause]:
        """The most harmful first."""
        return map(Cause._make, self._db.execute("SELECT * FROM causes WHERE known IS NULL ORDER BY rowid"))

    def known(self) -> Iterator[Cause]:
        """Return the causes of the accepted faults, the most harmful first."""
        return map(Cause._make, self._db.execute("SELECT * FROM causes WHERE known IS NOT NULL ORDER BY rowid"))

    def top(self, count: int) -> list[Cause]:
        """Return the most harmful causes."""
        return list(islice(self, count))

    def links(self, cause: Cause, most: int) -> list[BrokenLink]:
        """Return the first `most` links of a cause, in URL order but with those of copies last."""
        rows = self._db.execute(
            f"SELECT source, target, kind, text, line, broken_links.suggestion FROM {_LINKS_OF_A_CAUSE}"
            " ORDER BY counts_as IS NOT source, source, target LIMIT ?",
            (cause.subject, cause.kind, cause.known, most),
        )
        return [BrokenLink(*row) for row in rows]

    def places(self, cause: Cause) -> list[str]:
        """Return `file:line` for each source file that holds links of a cause, sorted."""
        rows = self._db.execute(
            f"SELECT file || coalesce(':' || min(file_line), '') FROM {_LINKS_OF_A_CAUSE}"
            " AND file IS NOT NULL AND kind != 'list' GROUP BY file ORDER BY file",
            (cause.subject, cause.kind, cause.known),
        )
        return [place for (place,) in rows]

    def _shared_suggestion(self, cause: Cause) -> tuple[str | None, int, str | None]:
        """Return what most of the targets' suggestions agree on, how many do, and the evidence if each has some."""
        query = f"""
            SELECT DISTINCT target, targets.suggestion, targets.evidence FROM {_LINKS_OF_A_CAUSE}
                AND targets.suggestion IS NOT NULL
        """
        has_moved = cause.kind in ("folder", "host")
        votes = defaultdict(list)
        for target, suggestion, evidence in self._db.execute(query, (cause.subject, cause.kind, cause.known)):
            votes[_new_place(cause.subject, target, suggestion) if has_moved else suggestion].append(evidence)
        for suggestion, evidence in votes.items():
            if suggestion and 2 * len(evidence) > sum(map(len, votes.values())):
                return suggestion, len(evidence), min(evidence) if all(evidence) else None
        return (self._where_index_leads(cause.subject) if cause.kind == "folder" else None), 0, None

    def _count_untried(self, cause: Cause, new_index: str) -> int:
        """Return how many of a folder's targets have no verdict under the folder of `new_index`."""
        parent, _, name = without_query(new_index).rpartition("/")
        new_folder = f"{parent}/" if not name or "." in name else f"{parent}/{name}/"
        query = f"""
            SELECT count(DISTINCT target) FROM {_LINKS_OF_A_CAUSE} AND NOT EXISTS (
                SELECT 1 FROM results.urls
                WHERE url = ? || substr(target, length(cause) + 1) AND verdict IN ('ok', 'broken')
            )
        """
        count: int = self._db.execute(query, (cause.subject, cause.kind, cause.known, new_folder)).fetchone()[0]
        return count

    def _where_index_leads(self, folder: str) -> str | None:
        query = "SELECT final_url FROM results.urls WHERE url IN (?, ?) AND hops AND permanent AND verdict = 'ok'"
        for (url,) in self._db.execute(query, (folder, f"{folder}index.html")):
            # Many sites send whatever is gone to their home page.
            if urls.split(url)[2] != "/":
                return str(url)
        return None


def _new_place(old_place: str, target: str, suggestion: str) -> str | None:
    """Return what the suggestion has in place of the folder or host, if it keeps the rest."""
    rest, suggestion = without_index(target).removeprefix(old_place), without_index(suggestion)
    return suggestion.removesuffix(rest) if suggestion.endswith(rest) else None
