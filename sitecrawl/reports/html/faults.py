"""The rows of what is wrong: causes and their links, source files and findings."""

from collections.abc import Iterator

from sitecrawl.core.records import Verdict
from sitecrawl.judge import Judgement
from sitecrawl.judge.causes.ranking import Cause
from sitecrawl.reports.html.advice import advice_on, repair_of
from sitecrawl.reports.html.cells import clip, clip_url, sentence
from sitecrawl.reports.html.rows import Row, select_fairly

# The links of copies come last, since the repair is made in the original.
_LINKS_OF_A_CAUSE = """
    SELECT source AS "@source", target AS "@target", broken_links.suggestion AS "@suggestion", broken_links.evidence,
        coalesce(nullif(text, ''), '<' || kind || '>') AS text, file, file_line AS fileLine, line, count,
        fails, warned AS isWarned, is_older AS isOlder, kind = 'list' AS isListed, counts_as IS NULL AS isEcho,
        nullif(counts_as, source) AS "@original"
    FROM targets JOIN broken_links USING (target) WHERE cause = ? AND cause_kind = ? AND known IS ?
    ORDER BY is_older, counts_as IS NOT source, source, target
"""
_IN_A_SOURCE_FILE = "broken_links WHERE file IS NOT NULL AND kind != 'list' AND known IS NULL"
_FINDINGS_OF_A_RULE = """
    SELECT url AS "@address", coalesce(fault, detail) AS detail, known, coalesce(more_pages, 0) AS morePages
    FROM results.findings LEFT JOIN template_findings USING (rule, url, detail)
    WHERE rule = ? ORDER BY known IS NOT NULL, url, findings.detail
"""
_REPEATS_OF_A_RULE = """
    SELECT url AS "@address", told_at AS "@countedAt", detail
    FROM results.repeats WHERE rule = ? AND url != told_at ORDER BY rowid
"""


class FaultRows:
    def __init__(self, judgement: Judgement) -> None:
        self._judgement, self._db = judgement, judgement.db
        self._is_site_read = judgement.complete

    def totals(self) -> dict[str, int]:
        judgement = self._judgement
        return {
            "causes": len(judgement.causes),
            "knownCauses": sum(1 for _ in judgement.causes.known()),
            "broken": judgement.counts[Verdict.BROKEN] - judgement.known_count,
            "known": judgement.known_count,
            "sourceFiles": self._db.execute(f"SELECT count(DISTINCT file) FROM {_IN_A_SOURCE_FILE}").fetchone()[0],
        }

    def cause(self, cause: Cause) -> Row:
        return {
            "kind": cause.kind,
            "@subject": cause.subject,
            "reason": cause.reason,
            "pages": cause.pages,
            "sources": cause.sources,
            "linkCount": cause.links,
            "fault": sentence(cause.fault + cause.age),
            "advice": sentence(advice_on(cause, self._is_site_read)),
            "detail": sentence(cause.detail),
            "repair": sentence(repair_of(cause)),
            "known": sentence(cause.known),
            "hasSuggestion": bool(cause.suggestion),
            "isGuess": bool(cause.suggestion) and not cause.evidence,
        }

    def broken_links(self, causes: list[Cause], room: int) -> Iterator[Row]:
        groups = [((cause.subject, cause.kind, cause.known), cause.links) for cause in causes]
        for row in select_fairly(self._db, _LINKS_OF_A_CAUSE, groups, room):
            yield row | {"text": clip(row["text"]), "file": row["file"] and clip_url(row["file"])}

    def source_files(self) -> Iterator[Row]:
        query = f"SELECT file, count(*) FROM {_IN_A_SOURCE_FILE} GROUP BY file ORDER BY 2 DESC, file"
        return ({"file": clip_url(file), "linkCount": links} for file, links in self._db.execute(query))

    def findings(self, room: int) -> Iterator[Row]:
        """Grouped by the rules of the judgement's `finding_counts`."""
        groups = [((rule,), count) for rule, count in self._judgement.finding_counts.items()]
        for row in select_fairly(self._db, _FINDINGS_OF_A_RULE, groups, room):
            yield row | {"detail": sentence(row["detail"]), "known": clip(row["known"])}

    def repeats(self, room: int) -> Iterator[Row]:
        """The further pages that a finding about a template stands for, grouped as `findings` are."""
        counts = dict(self._db.execute("SELECT rule, count(*) FROM results.repeats GROUP BY rule").fetchall())
        groups = [((rule,), counts.get(rule, 0)) for rule in self._judgement.finding_counts]
        for row in select_fairly(self._db, _REPEATS_OF_A_RULE, groups, room):
            yield row | {"detail": sentence(row["detail"])}
