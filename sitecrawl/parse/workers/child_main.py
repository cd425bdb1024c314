"""The process that does jobs beside the crawl. It ends when its input does.

A request is the pickled function, arguments and seconds of a `Job`. A reply is a length and the pickled answer.
"""

import faulthandler
import pickle
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sitecrawl.core.system.garbage import collect_seldom

LENGTH = struct.Struct("<Q")
READY = b"!"
_LARGEST_KEPT_BLOCK = 8 << 20


def main() -> None:
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    if sys.platform == "win32":
        channel = socket.fromshare(source.read())
        source, sink = channel.makefile("rb"), channel.makefile("wb")
    tune_memory()
    warm_up()
    serve(source, sink)


def tune_memory() -> None:
    """Set this process up for reading, which makes many objects and few cycles, and frees a tree for each page."""
    collect_seldom()
    # glibc would give each tree back to the system, and fault it in again for the next.
    # Once it has freed a block of some size, it keeps up to twice as much.
    bytes(_LARGEST_KEPT_BLOCK)


def warm_up() -> None:
    """Load what most jobs need, before this process says that it is ready."""
    import sitecrawl.parse.html
    import sitecrawl.parse.readers  # noqa: F401


def serve(source: BinaryIO, sink: BinaryIO) -> None:
    """Answer jobs until the input ends, which raises EOFError."""
    sink.write(READY)
    sink.flush()
    while True:
        reply = _do_next_job(source)
        sink.writelines((LENGTH.pack(len(reply)), reply))
        sink.flush()


def _do_next_job(source: BinaryIO) -> bytes:
    """The job and its answer are freed before the other process needs memory for the same page."""
    function, arguments, seconds = pickle.load(source)
    with watchdog(seconds):
        return pickle.dumps(function(*arguments), pickle.HIGHEST_PROTOCOL)


@contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """End this process if the block takes longer, unless `seconds` is 0.

    A signal does it, since a parser may be stuck in compiled code. It counts processor time, so that a machine
    that sleeps or is busy loses no page. Windows has no such signal, so there a native thread watches the clock.
    """
    if sys.platform == "win32":
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)
        yield
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        yield
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    main()
