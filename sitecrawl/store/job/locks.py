"""Keeps a second process out of a folder. The system releases the lock when its holder dies."""

import errno
import os
from pathlib import Path

from filelock import FileLock, Timeout

from sitecrawl.core.errors import CrawlError


class FolderLock:
    def __init__(self, folder: Path, role: str) -> None:
        """Make the folder, prove that it can be written, and hold it."""
        self._lock = FileLock(folder / f".{role}.lock", timeout=0, thread_local=False)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _try_writing(folder)
            self._lock.acquire()
        except Timeout:
            raise CrawlError(f"Another sitecrawl process is using the {role} folder {folder}.") from None
        except OSError as error:
            cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
            raise CrawlError(f"Cannot write to the {role} folder {folder}: {cause}.") from None

    def release(self) -> None:
        self._lock.release()


def _try_writing(folder: Path) -> None:
    # Where Windows denies access, tempfile would try other names almost for ever (python/cpython#66305).
    probe = folder / f".{os.getpid()}.probe"
    try:
        probe.touch()
        probe.unlink(missing_ok=True)
    except OSError as error:
        # A full disk fails the run a moment later, when it holds the lock and so may say that in summary.json.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
