"""A copy of this process, which need import and load nothing again."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn


def can_fork() -> bool:
    """A fork is safe only without threads, also those of libraries, and only Linux tells of all."""
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class Fork:
    """Calls `work` in a copy of this process, and has the methods of a `Popen`. Its status is 0 if that returns.

    The copy prints nothing, holds none of this one's files or locks, and leaves Ctrl-C to this one.
    Make one only if `can_fork`. Raises OSError if it cannot be started.
    """

    def __init__(self, work: Callable[[], object], stdin: int | None = None) -> None:
        self._status: int | None = None
        # The one signal left is that of the parser's watchdog.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals() - {signal.SIGPROF})
        try:
            self._pid = os.fork() or _run_as_child(work, stdin)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def poll(self) -> int | None:
        return self.wait(os.WNOHANG)

    def wait(self, flags: int = 0) -> int | None:
        if self._status is None:
            try:
                pid, status = os.waitpid(self._pid, flags)
                self._status = os.waitstatus_to_exitcode(status) if pid else None
            except ChildProcessError:  # SIGCHLD is ignored, so nothing shows that it succeeded
                self._status = 1
        return self._status

    def kill(self) -> None:
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)


def _run_as_child(work: Callable[[], object], stdin: int | None) -> NoReturn:
    try:
        gc.freeze()  # the parent's files and connections must not be touched, not even by the collector
        if stdin is not None:
            os.dup2(stdin, 0)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        os.closerange(3, max(map(int, os.listdir("/proc/self/fd"))) + 1)
        work()
        os._exit(0)
    finally:
        os._exit(1)
