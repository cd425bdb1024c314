"""Puts an unexpected exception into one sentence."""

import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from sitecrawl.core.errors import CrawlError
from sitecrawl.core.options import Options
from sitecrawl.core.system.processes import may_be_open

# A failed write gives back what it had taken, so a full disk seldom has exactly nothing free.
_NEARLY_NO_BYTES = 1 << 20


def explain(error: BaseException, where: str, options: Options | None) -> CrawlError:
    """Return a CrawlError that has `error` as its cause. `where` is empty for sitecrawl's own code."""
    if isinstance(error, CrawlError):
        return error
    if isinstance(error, sqlite3.Error) and options and not where:
        message = _about_sqlite(error, options)
    elif isinstance(error, OSError) and error.strerror and not where:
        message = f"Cannot write {error.filename2 or error.filename or 'the job or its reports'}: {error.strerror}."
        if may_be_open(error):
            message += " If it is open in another program, close it."
    else:
        message = f"{type(error).__name__} in {where or 'sitecrawl'}: {error}"
    explained = CrawlError(message)
    explained.__cause__ = error
    return explained


def _about_sqlite(error: sqlite3.Error, options: Options) -> str:
    """SQLite does not say which of its files found no room, so the folders are looked at."""
    job_folder = options.job_folder
    found_no_room = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    if not found_no_room or _is_full(job_folder):
        return f"Cannot read or write the job in {job_folder}: {error}."
    if _is_full(options.reports):
        return f"Cannot write the reports in {options.reports}: {error}."
    folder, variable = _temporary_folder()
    return f"The temporary folder {folder} is full; set {variable} to a folder with more room."


def _is_full(folder: Path) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(folder).free < _NEARLY_NO_BYTES
    return False


def _temporary_folder() -> tuple[str, str]:
    """Return where SQLite keeps temporary files, and the variable that moves them (sqlite.org/tempfiles.html)."""
    if os.name == "nt":
        import tempfile

        return tempfile.gettempdir(), "TMP"
    own = os.environ.get("SQLITE_TMPDIR", "")
    candidates = (own, os.environ.get("TMPDIR", ""), "/var/tmp", "/usr/tmp", "/tmp")
    usable = (folder for folder in candidates if os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK))
    return next(usable, "."), "SQLITE_TMPDIR" if own else "TMPDIR"
