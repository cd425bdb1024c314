"""Finds the documents in a folder."""

import os
import subprocess
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from operator import attrgetter
from pathlib import Path

HTML = (".html", ".htm", ".xhtml")
MDX = ".mdx"
MARKDOWN = (".md", ".markdown", MDX)
PDF = (".pdf",)
DOCUMENTS = (*HTML, *MARKDOWN, *PDF)
UNREADABLE = (
    *(".adoc", ".asciidoc", ".creole", ".mediawiki", ".org", ".pod", ".rdoc", ".rst", ".textile", ".wiki"),
    *(".ipynb", ".mdown", ".mkd", ".mkdn", ".mdc", ".mdoc", ".qmd", ".rmd", ".svx", ".tex", ".typ"),
    *(".doc", ".docx", ".epub", ".odp", ".odt", ".ppt", ".pptx", ".rtf"),
)
"""Documents that hold links, but have no reader."""
INDEXES = ("index.html", "index.htm")
REPORTS = ("report.html", "summary.md")


def is_passed_over(folder_name: str) -> bool:
    """Return whether a folder of this name holds tools' files rather than the user's documents."""
    return (folder_name.startswith(".") and folder_name != ".well-known") or folder_name == "node_modules"


def has_index(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in INDEXES)


def is_report(file: Path) -> bool:
    """Return whether a document is one of an earlier run's reports."""
    is_named_so = file.name in REPORTS
    return is_named_so and all(os.path.exists(file.with_name(name)) for name in ("summary.json", "history.sqlite"))


def from_working_folder(path: Path) -> str:
    """Return the path as reports give it."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # on another Windows drive
        return path.as_posix()


def repository_of(folder: Path) -> Path | None:
    """Return the root of the git repository that a folder is in, if there is one."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def ignored_by_git(folder: Path) -> frozenset[Path]:
    """Return the ignored files and folders of the repository that `folder` is in, or none if git cannot tell."""
    root = repository_of(folder)
    return _ask_git.get()(root) if root else frozenset()


@contextmanager
def asking_git_once() -> Iterator[None]:
    """Within the block, which is one run, `ignored_by_git` remembers its answers."""
    token = _ask_git.set(cache(_ignored_in))
    try:
        yield
    finally:
        _ask_git.reset(token)


def _ignored_in(root: Path) -> frozenset[Path]:
    # A repository's own settings could name any program as its monitor.
    git = ["git", "-c", "core.fsmonitor=false"]
    command = [*git, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    try:
        listed = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return frozenset()
    return frozenset(root / os.fsdecode(name) for name in listed.split(b"\0") if name)


_ask_git: ContextVar[Callable[[Path], frozenset[Path]]] = ContextVar("ask_git", default=_ignored_in)


def files_in(
    path: Path, endings: tuple[str, ...], follows_links: bool = False, ignored: Collection[Path] = ()
) -> Iterator[Path]:
    """Yield the files under `path` that have one of the endings, by name. A file yields itself."""
    if path.is_file():
        yield path
    found = (entry for entry in walk(path, follows_links, ignored) if entry.name.lower().endswith(endings))
    yield from (Path(entry) for entry in found if not is_folder(entry))


def walk(path: Path, follows_links: bool, ignored: Collection[Path]) -> Iterator[os.DirEntry[str]]:
    """Yield all but the folders that are entered: first what a folder holds, by name, and then what is below.

    Each folder is entered once, so symbolic links cannot lead in a circle.
    """
    ignored_paths, entered, waiting = set(map(str, ignored)), set(), [str(path)]
    while waiting:
        folder = waiting.pop()
        real = os.path.realpath(folder) if follows_links else folder
        subfolders = []
        for entry in () if real in entered else _entries_of(folder):
            if entry.path in ignored_paths or (is_folder(entry) and is_passed_over(entry.name)):
                continue
            if is_folder(entry) and (follows_links or not entry.is_symlink()):
                subfolders.append(entry.path)
            else:
                yield entry
        entered.add(real)
        waiting += reversed(subfolders)


def is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link in a circle, or into a closed folder
        return False


def _entries_of(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=attrgetter("name"))
    except OSError:
        return []
