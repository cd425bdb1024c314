"""Keeps a second process out of a folder. The system releases the lock when its holder dies."""

import errno
import os
import sys
from contextlib import ExitStack
from pathlib import Path

from sitecrawl.core.errors import CrawlError


class FolderLock:
    def __init__(self, folder: Path, role: str) -> None:
        """Make the folder, prove that it can be written, and hold it."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _try_writing(folder)
            self._held = _lock(folder / f".{role}.lock")
        except (BlockingIOError, TimeoutError):
            raise CrawlError(f"Another sitecrawl process is using the {role} folder {folder}.") from None
        except OSError as error:
            cause = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
            raise CrawlError(f"Cannot write to the {role} folder {folder}: {cause}.") from None

    def release(self) -> None:
        self._held.close()


def _lock(path: Path) -> ExitStack:
    """Hold a file until the result is closed. Raises BlockingIOError or TimeoutError if another holds it."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            from filelock import FileLock

            stack.enter_context(FileLock(path, timeout=0, thread_local=False))
        else:
            import fcntl  # filelock makes this same call, but loading it is a fifteenth of a small check

            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return stack.pop_all()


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
