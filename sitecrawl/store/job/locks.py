"""Keeps a second process out of a folder. The system releases the lock when its holder dies."""

import errno
import os
import sys
from contextlib import ExitStack
from pathlib import Path

from sitecrawl.core.errors import CrawlError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_OPEN_FLAGS = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)


class FolderLock:
    def __init__(self, folder: Path, role: str) -> None:
        """Make the folder, prove that it can be written, and hold it."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _try_writing(folder)
            with ExitStack() as stack:
                descriptor = os.open(folder / f".{role}.lock", _OPEN_FLAGS, 0o666)
                stack.callback(os.close, descriptor)
                if not _lock(descriptor):
                    raise CrawlError(f"Another sitecrawl process is using the {role} folder {folder}.")
                self._held = stack.pop_all()
        except OSError as error:
            cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
            raise CrawlError(f"Cannot write to the {role} folder {folder}: {cause}.") from None

    def release(self) -> None:
        self._held.close()


def _lock(descriptor: int) -> bool:
    """Lock a file until it is closed, or return False if another holds it.

    filelock makes the same calls, but loading it is a fifteenth of a small check.
    """
    try:
        if sys.platform == "win32":
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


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
