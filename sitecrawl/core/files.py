"""Finds the documents in a folder."""

import os
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator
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
_REPORTS = ("report.html", "summary.md")


def is_passed_over(folder_name: str) -> bool:
    """Return whether a folder of this name holds tools' files rather than the user's documents."""
    return (folder_name.startswith(".") and folder_name != ".well-known") or folder_name == "node_modules"


def has_index(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in INDEXES)


def is_report(file: Path) -> bool:
    """Return whether a document is one of an earlier run's reports."""
    is_named_so = file.name in _REPORTS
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


def walk(
    path: Path, follows_links: bool, ignored: Collection[Path], note_closed: Callable[[str], None] = lambda _: None
) -> Iterator[os.DirEntry[str]]:
    """Yield all but the folders that are entered: first what a folder holds, by name, and then what is below.

    Each folder is entered once, so symbolic links cannot lead in a circle. `note_closed` gets any that cannot be read.
    """
    ignored_paths, entered, waiting = set(map(str, ignored)), set(), [str(path)]
    while waiting:
        folder = waiting.pop()
        real = os.path.realpath(folder) if follows_links else folder
        subfolders = []
        for entry in () if real in entered else _entries_of(folder, note_closed):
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


class Listing:
    """What was given to be checked, from one walk of its folders.

    It knows a file by its name: its path from the root, with slashes. Strings take a tenth of the time of paths.
    """

    def __init__(self, root: Path, given: Iterable[Path], follows_links: bool, ignored: Collection[Path]) -> None:
        self._root = os.path.join(root, "")
        self._is_plain: dict[str, bool] = {}
        """By name, whether it is an ordinary file, and no symbolic link."""
        self.linked_folders: list[str] = []
        """The paths of the symbolic links to folders that were not followed."""
        self.closed_folders: list[str] = []
        """Those of the folders that could not be read."""
        for path in given:
            if path.is_file():
                self._is_plain[self._name_of(str(path))] = True
            for entry in walk(path, follows_links, ignored, self.closed_folders.append):
                self._add(entry)

    def __len__(self) -> int:
        return len(self._is_plain)

    def paths(self, endings: tuple[str, ...]) -> Iterator[str]:
        """Yield the paths of the files that have one of the endings, each folder's by name."""
        return (self._path_of(name) for name in self._is_plain if name.lower().endswith(endings))

    def plain_file(self, name: str) -> str | None:
        """Return the path of the ordinary file of this name. After None, only the disk can tell what is there."""
        return self._path_of(name) if self._is_plain.get(name) else None

    def _add(self, entry: os.DirEntry[str]) -> None:
        if is_folder(entry):
            self.linked_folders.append(entry.path)
        # Also in a build, since a generator may copy the report folder along with the rest of its project.
        elif not (entry.name in _REPORTS and is_report(Path(entry))):
            # On Windows, a junction on the way does not show as a link.
            is_plain = os.name != "nt" and entry.is_file(follow_symlinks=False)
            self._is_plain.setdefault(self._name_of(entry.path), is_plain)

    def _name_of(self, path: str) -> str:
        return path.removeprefix(self._root).replace(os.sep, "/")

    def _path_of(self, name: str) -> str:
        return self._root + name.replace("/", os.sep)


def _entries_of(folder: str, note_closed: Callable[[str], None]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=attrgetter("name"))
    except OSError:
        if not os.path.isfile(folder):
            note_closed(folder)
        return []
