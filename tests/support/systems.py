"""Marks for the tests that need what Windows lacks."""

import os
import shlex
import shutil
import sys
import tempfile

import pytest

IS_WINDOWS = sys.platform == "win32"


def _makes_symlinks():
    with tempfile.TemporaryDirectory() as folder:
        try:
            os.symlink("nothing", f"{folder}/link")
        except OSError:
            return False
        return os.path.islink(f"{folder}/link")


needs_signals = pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot send a process a signal")
needs_limits = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no setrlimit to stand in for a full disk")
needs_terminal = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no pty")
needs_unix_files = pytest.mark.skipif(IS_WINDOWS, reason="Windows has no such file names, modes or attributes")
needs_letter_case = pytest.mark.skipif(IS_WINDOWS, reason="Windows finds a file by a name in any letter case")
needs_unix_programs = pytest.mark.skipif(IS_WINDOWS, reason="runs a shell script, or a program that Windows lacks")
needs_symlinks = pytest.mark.skipif(not _makes_symlinks(), reason="this user cannot make symbolic links")
needs_windows = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows behaves so")


def require(program):
    """Return a program's path. Its absence fails the test only in CI, which installs them all, but not on Windows."""
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") and not IS_WINDOWS else pytest.skip)(f"{program} is not installed")
    return path


def folder_in_memory():
    """Return Linux's tmpfs if it can hold the tests' files and run their scripts. In a container it often cannot."""
    folder = "/dev/shm"
    if sys.platform != "linux" or not os.access(folder, os.W_OK):
        return None
    system = os.statvfs(folder)
    has_room = system.f_bavail * system.f_frsize > 3 * 2**30
    return folder if has_room and not system.f_flag & os.ST_NOEXEC else None


def file_size_limit(size):
    """Return a `preexec_fn` after which no file can grow beyond `size`."""
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def words_of(command):
    """Split a printed command as this system does when it is typed."""
    if not IS_WINDOWS:
        return shlex.split(command)
    import ctypes

    split, count = ctypes.windll.shell32.CommandLineToArgvW, ctypes.c_int()
    split.restype = ctypes.POINTER(ctypes.c_wchar_p)
    words = split(f"program {command}", ctypes.byref(count))
    return words[1 : count.value]
