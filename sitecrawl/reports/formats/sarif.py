"""results.sarif, the broken links in SARIF 2.1.0, which code hosts and editors show beside the source."""

from collections import Counter
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from sitecrawl.core.addresses import without_query
from sitecrawl.core.display import readable
from sitecrawl.core.folders import file_of
from sitecrawl.core.options import Options
from sitecrawl.core.text import counted, printable
from sitecrawl.core.version import __version__
from sitecrawl.reports.faults import Fault, faults, from_repository_root
from sitecrawl.reports.html.advice import advice_for
from sitecrawl.reports.report import Report

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# In SARIF's plain text, brackets make a link and braces a placeholder.
_AS_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
# GitHub rejects a file that has more.
_MOST_RESULTS = 25_000


def write(report: Report, folder: Path) -> None:
    """Known faults are left out, because GitHub makes an alert even of a suppressed result."""
    judgement = report.judgement
    remaining = faults(judgement)
    seen: Counter[str] = Counter()
    results = [_result(fault, judgement.options, seen) for fault in islice(remaining, _MOST_RESULTS)]
    rules = [_rule(reason) for reason in sorted({result["ruleId"] for result in results})]
    gaps = list(judgement.gaps.values())
    if left_out := sum(1 for _ in remaining):
        gaps.append(f"This file is full. See broken.csv for {counted(left_out, 'more fault')}.")
    notifications = [{"level": "warning", "message": _message(sentence)} for sentence in gaps]
    run = {
        "tool": {"driver": {"name": "sitecrawl", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    (folder / "results.sarif").write_bytes(orjson.dumps(log, option=orjson.OPT_INDENT_2))


def _rule(reason: str) -> dict[str, Any]:
    own, other = advice_for(reason, is_own=True), advice_for(reason, is_own=False)
    return {
        "id": reason,
        "shortDescription": _message(f"Broken link ({reason})"),
        "fullDescription": _message(f"A link does not lead to what it names ({reason})."),
        "help": _message(own if own == other else f"On your own site: {own} On another: {other}"),
    }


def _result(fault: Fault, options: Options, seen: Counter[str]) -> dict[str, Any]:
    """`seen` counts the fingerprints so far, to tell a link's copies in one file apart."""
    path, line = _place(fault, options)
    uri = quote(path, errors="surrogateescape")
    # GitHub's own fingerprint is of the line, which two links may share, and which any edit changes.
    digest = sha256(ascii((uri, fault.target)).encode()).hexdigest()[:16]
    seen[digest] += 1
    return {
        "ruleId": fault.reason,
        "level": fault.level,
        "message": _message(fault.message),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}],
        "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
    }


def _place(fault: Fault, options: Options) -> tuple[str, int | None]:
    """Return the source file or else the built one, with the line. GitHub takes no URL, so a page is `host/path`."""
    if source := from_repository_root(fault.file):
        return source, fault.file_line
    if built := from_repository_root(file_of(options, fault.source)):
        return built, fault.page_line
    address = without_query(fault.source).split("://", 1)[-1]
    return readable(address).replace(":", "_").strip("/"), fault.page_line


def _message(text: str) -> dict[str, str]:
    return {"text": printable(text).translate(_AS_TEXT)}
