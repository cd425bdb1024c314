"""pauses.json in a job's folder: what hosts have asked for with Retry-After.

It is no part of the ledger, since it must outlast a round, a rollback, and a run that never got a page.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

PAUSES = "pauses.json"


class Pause(NamedTuple):
    began: float
    """In seconds since 1970."""
    seconds: float
    askers: list[str]
    """The URLs that have asked for a long pause, and have given no other answer since."""


def read_pauses(folder: Path) -> dict[str, Pause]:
    """Return the latest pause of each host, or none if the file cannot be used."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = orjson.loads((folder / PAUSES).read_bytes()).items()
        return {host: Pause(float(began), float(seconds), [*map(str, urls)]) for host, (began, seconds, urls) in stored}
    return {}


def write_pauses(folder: Path, pauses: dict[str, Pause]) -> None:
    """Replace the file in one step. If that fails, so will the ledger beside it, which says why."""
    draft = folder / f".{PAUSES}.new"
    with suppress(OSError):
        draft.write_bytes(orjson.dumps(pauses, default=list))
        os.replace(draft, folder / PAUSES)
