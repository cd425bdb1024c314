"""The broken links as a code review shows them: once for each place that must be edited."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sitecrawl.core.display import readable
from sitecrawl.core.files import from_working_folder, repository_of
from sitecrawl.core.text import counted, how_sure, printable, shortened
from sitecrawl.judge import Judgement

_LONGEST_ADDRESS = 500

# A template's link has one target and an href for each depth or, if it is relative, the reverse.
# Each step keeps the other columns of the row that has the least source.
_QUERY = """
    WITH by_target AS (
        SELECT min(source) AS source, target, href, reason, detail, final_url, suggestion, evidence,
            file, file_line, line, fails, count(*) AS pages
        FROM results.broken WHERE known IS NULL GROUP BY file, file_line, target, fails
    )
    SELECT min(source), target, href, reason, detail, final_url, suggestion, evidence,
        file, file_line, line, fails, sum(pages)
    FROM by_target
    GROUP BY file, file_line, CASE WHEN file_line THEN href ELSE target END, fails
    ORDER BY fails DESC, file IS NULL, file, file_line, target
"""


class Fault(NamedTuple):
    """A row of broken.csv that stands for all rows with its place, or with its target if the place is unknown."""

    source: str
    target: str
    href: str
    reason: str
    detail: str | None
    final_url: str | None
    suggestion: str | None
    evidence: str | None
    file: str | None
    file_line: int | None
    page_line: int | None
    fails: bool
    pages: int

    @property
    def level(self) -> str:
        return "error" if self.fails else "warning"

    @property
    def line(self) -> str:
        """As a compiler words it, so that an editor can jump there."""
        place = f"{self.file}:{self.file_line}" if self.file and self.file_line else self.file or _short(self.source)
        return f"{printable(place)}: {self.level}: {self.message}"

    @property
    def message(self) -> str:
        """One line without control characters."""
        why = f"{self.reason}: {self.detail}" if self.detail else self.reason
        sentences = [f"{_short(self.target)} is broken ({_short(why)})."]
        if self.final_url:
            sentences.append(f"It redirects to {_short(self.final_url)} .")
        if self.pages > 1 or not self.file_line:
            others = f" and {counted(self.pages - 1, 'more page')}" if self.pages > 1 else " "
            sentences.append(f"It is on {_short(self.source)}{others}.")
        if self.suggestion:
            sentences.append(f"Did you mean {_short(self.suggestion)} ? {how_sure(self.evidence)}")
        return printable(" ".join(sentences))


def faults(judgement: Judgement) -> Iterator[Fault]:
    """Stream the faults that are not known, first those that count towards `failon`."""
    return map(Fault._make, judgement.db.execute(_QUERY))


def from_repository_root(file: str | Path | None) -> str | None:
    """Return a file's path as a code host names it, or None if there is no such file."""
    if not file or not os.path.isfile(file):
        return None
    path, workspace = Path(file).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    # The file's own repository may be a submodule. A runner without git checks out no repository at all.
    for root in (repository_of(workspace), repository_of(path.parent), workspace):
        if root and path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return from_working_folder(Path(file))


def _short(text: str) -> str:
    return shortened(readable(text), _LONGEST_ADDRESS)
