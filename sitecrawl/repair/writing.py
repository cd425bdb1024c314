"""Changes source files where they are.

A file is overwritten and not replaced, so it keeps its hard links, owner, mode, ACLs and extended attributes, and
there is no temporary file. That takes several steps, so a process of its own does it, which finishes the file in hand
even if the command is killed. Only a power cut, or SIGKILL to that process too, can stop it half way.
"""

import os
import pickle
import signal
import stat
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from sitecrawl.core.errors import CrawlError
from sitecrawl.core.files import from_working_folder
from sitecrawl.core.system.processes import APART
from sitecrawl.repair import overwrite
from sitecrawl.sources.files import SourceFile


def why_unwritable(path: Path) -> str | None:
    """Return why a file must be left alone, if it must. Root respects a read-only file too."""
    try:
        if not path.stat().st_mode & stat.S_IWUSR:
            return "the file is read-only"
    except OSError:
        return "the file cannot be opened"
    return None if os.access(path, os.W_OK) else "you may not write to the file"


def write_sources(texts: Mapping[SourceFile, str], say: Callable[[str], None]) -> None:
    """Give each file its new text. Raises CrawlError at the first that cannot have it, which stays as it was.

    After a failure or Ctrl-C, `say` names each file that was changed.
    """
    try:
        with _ctrl_c_raising():
            _write_each(texts)
    except (CrawlError, KeyboardInterrupt):
        for file, text in texts.items():
            with suppress(OSError):
                if file.path.read_bytes() == file.encode(text):
                    say(f"Already changed: {from_working_folder(file.path)}")
        raise


@contextmanager
def _ctrl_c_raising() -> Iterator[None]:
    """The command's own handler exits at once, with no word on what was changed."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _write_each(texts: Mapping[SourceFile, str]) -> None:
    command = [sys.executable, "-I", "-S", overwrite.__file__]
    try:
        writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **APART)
    except OSError as error:
        raise CrawlError(f"Cannot start the process that writes the files: {error.strerror}.") from None
    try:
        for file, text in texts.items():
            if failure := why_unwritable(file.path) or _ask(writer, file, text):
                raise CrawlError(f"Cannot write {from_working_folder(file.path)}: {failure}.")
    finally:
        writer.communicate()


def _ask(writer: "subprocess.Popen[bytes]", file: SourceFile, text: str) -> str:
    """Have one file written, and return why that failed, if it did."""
    assert writer.stdin and writer.stdout
    with suppress(OSError):
        pickle.dump((str(file.path), file.encode(file.text), file.encode(text)), writer.stdin)
        writer.stdin.flush()
    answer = writer.stdout.readline().decode()
    return answer.strip() if answer else "the process that writes it was killed, so check the file"
