"""What a run exits with."""

from collections.abc import Mapping
from typing import Any

from sitecrawl.core.options import Options
from sitecrawl.core.records import Outcome

DONE = 0
FAILON_MET = 1
FAILED = 2
INTERRUPTED = 130


def of_reports(summary: Mapping[str, Any], options: Options, was_interrupted: bool, was_paused: bool) -> int:
    """Return the status of a run whose summary.json has this content. One that its site has paused is no success."""
    if was_interrupted and summary["outcome"] == Outcome.INTERRUPTED:
        return INTERRUPTED
    if options.strict and not summary["complete"]:
        return FAILON_MET
    return FAILON_MET if (summary["failing"] or was_paused) and options.failon != "never" else DONE
