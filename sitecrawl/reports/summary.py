"""summary.json."""

import os
from pathlib import Path
from typing import Any

import orjson

from sitecrawl.core import folders
from sitecrawl.core.options import Options
from sitecrawl.core.records import Outcome, Verdict
from sitecrawl.judge import Judgement
from sitecrawl.store.report_folder import FAILED_AFTER_REPORTS, SUMMARY

Summary = dict[str, Any]
_MOST_HELD_FAMILIES = 200


def summarize(judgement: Judgement) -> Summary:
    """Return the content of summary.json, which schemas/summary.json describes."""
    return {
        **_blank(judgement.options),
        "searchprefix": str(judgement.scope),
        "outcome": judgement.outcome.value,
        "complete": judgement.complete,
        "crawled": judgement.ledger.meta.crawled,
        "files_found": len(judgement.graph.pages),
        "waiting": judgement.waiting,
        "counts": judgement.counts,
        "reasons": judgement.reasons,
        "changes": judgement.changes.counts,
        "findings": judgement.finding_counts,
        "longest_path": judgement.graph.longest_path(),
        "cant_get_home": judgement.cant_get_home(),
        **judgement.changes.parts_of_still,
        "gaps": judgement.gaps,
        "known": judgement.known_count,
        "warned": judgement.warned_count,
        "failing": judgement.failing_count,
        "account": {things: tally._asdict() for things, tally in judgement.account.tallies.items()},
        "families": [family._asdict() for family in judgement.families],
        "held_back": [family._asdict() for family in list(judgement.held_back)[:_MOST_HELD_FAMILIES]],
    }


def write_summary(summary: Summary, folder: Path, name: str = SUMMARY) -> None:
    (folder / name).write_bytes(orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def mark_failed(options: Options, error: str, has_published: bool = False) -> None:
    """Set `outcome` and `error` in summary.json. Its figures stay those of the files beside it.

    `has_published` says that those files are the failed run's own.
    """
    path, draft = options.reports / SUMMARY, options.reports / f".{SUMMARY}.new"
    try:
        earlier = dict(orjson.loads(options.secrets.masked_url(path.read_bytes().decode())))  # 1.1.0 kept tokens
    except (FileNotFoundError, ValueError, TypeError):
        earlier = _blank(options)
    failed = {**earlier, "outcome": Outcome.FAILED.value, "error": error}
    try:
        write_summary(failed, options.reports, draft.name)
        os.replace(draft, path)
    except OSError:
        _overwrite(path, failed)
    finally:
        draft.unlink(missing_ok=True)
    marker = options.reports / FAILED_AFTER_REPORTS
    if has_published:
        marker.touch()
    else:
        marker.unlink(missing_ok=True)


def _overwrite(path: Path, failed: Summary) -> None:
    """Write a failed summary into the room that the earlier one takes, which works on a full disk."""
    room = path.stat().st_size
    # Leaving out the indentation makes room for the error, or for its beginning.
    while len(orjson.dumps(failed)) > room and failed["error"]:
        failed = {**failed, "error": failed["error"][:room][:-1]}
    with path.open("r+b") as file:
        file.write(orjson.dumps(failed).ljust(room))


def _blank(options: Options) -> Summary:
    return {
        "start": options.start,
        "paths": folders.given_paths(options),
        "searchprefix": str(options.scope),
        "outcome": None,
        "error": None,
        "complete": False,
        "crawled": None,
        "files_found": 0,
        "waiting": 0,
        "counts": {verdict.value: 0 for verdict in Verdict},
        "reasons": {},
        "changes": {"new": 0, "fixed": 0, "still": 0},
        "findings": {},
        "longest_path": [],
        "cant_get_home": [],
        "still_unverified": 0,
        "still_not_checked_before": 0,
        "gaps": {},
        "known": 0,
        "warned": 0,
        "failing": 0,
        "account": {},
        "families": [],
        "held_back": [],
    }
