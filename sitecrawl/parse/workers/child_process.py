"""Starts and ends a child process."""

import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sitecrawl.core.system.fork import Fork, can_fork
from sitecrawl.core.system.processes import APART
from sitecrawl.parse.workers.child_main import serve, tune_memory, warm_up

BUFFER = 1 << 20
MOST_PROCESSES = 8
"""More cannot be kept busy by the one process that writes the ledger."""

HeadStart = Callable[[Callable[[], bool]], None]
"""Work for a child that has no job yet. It is given a function that tells whether one has come."""


class ChildProcess:
    """Runs child_main.py, and talks to it through `socket`. Raises OSError if it cannot be started."""

    def __init__(self, forks: bool = False, head_start: HeadStart | None = None) -> None:
        """A child that `forks` need import nothing again. Only such a one takes a `head_start`."""
        self.socket, theirs = socket.socketpair()
        # With a small buffer, the child process would idle while this process is busy between two writes.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER)
        theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER)
        with theirs, ExitStack() as on_failure:
            on_failure.enter_context(self.socket)
            self._process = Fork(partial(_serve_as_fork, head_start), theirs.fileno()) if forks else _start(theirs)
            on_failure.pop_all()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def ran_out_of_time(self) -> bool:
        """Whether it used up its processor time. Windows' watchdog counts sleep too, so its word is not final."""
        return sys.platform != "win32" and self._process.poll() == -signal.SIGPROF

    def close(self) -> None:
        self.socket.close()
        self._process.kill()
        self._process.wait()


@contextmanager
def started_early(count: int, head_start: HeadStart | None = None) -> Iterator[list[ChildProcess]]:
    """Start up to `count` child processes before they are needed, and end them after the block."""
    forks = can_fork()
    with ExitStack() as stack:
        children: list[ChildProcess] = []
        with suppress(OSError):
            for _ in range(min(count, MOST_PROCESSES if forks else bool(sys.executable))):
                children.append(stack.enter_context(closing(ChildProcess(forks, None if children else head_start))))
        yield children


def _serve_as_fork(head_start: HeadStart | None) -> None:
    tune_memory()
    if head_start:
        head_start(lambda: bool(select.select([0], [], [], 0)[0]))
    else:
        warm_up()
    with open(0, "rb") as source, open(0, "wb", closefd=False) as sink:
        serve(source, sink)


def _start(channel: socket.socket) -> subprocess.Popen[bytes]:
    """Start the child with its end of the socket, which on Windows cannot be a standard stream."""
    command = [sys.executable, "-P", "-S", "-m", "sitecrawl.parse.workers.child_main"]
    environment = {**os.environ, "PYTHONPATH": _import_path()}
    # Apart, since Ctrl-C is the crawl's to handle.
    keywords: dict[str, Any] = {"stderr": subprocess.DEVNULL, "env": environment, **APART}
    if sys.platform != "win32":
        return subprocess.Popen(command, stdin=channel.fileno(), stdout=channel.fileno(), **keywords)
    # A socket is shared with one process, and a virtual environment's python.exe only launches another.
    command[0] = getattr(sys, "_base_executable", sys.executable)
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **keywords)
    assert process.stdin
    with process.stdin:
        process.stdin.write(channel.share(process.pid))
    return process


def _import_path() -> str:
    """This process's, and the place of the package itself, which may be an egg or an editable install."""
    home = str(Path(__file__).absolute().parents[3])
    return os.pathsep.join([home, *filter(None, sys.path)])
