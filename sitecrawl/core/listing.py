"""What was given to be checked, from one walk of its folders."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from sitecrawl.core import files


class Listing:
    """Knows a file by its name: its path from the root, with slashes. Strings take a tenth of the time of paths."""

    def __init__(self, root: Path, given: Iterable[Path], follows_links: bool, ignored: Collection[Path]) -> None:
        self._root = os.path.join(root, "")
        self._is_plain: dict[str, bool] = {}
        """By name, whether it is an ordinary file, and no symbolic link."""
        self.linked_folders: list[str] = []
        """The paths of the symbolic links to folders that were not followed."""
        for path in given:
            if path.is_file():
                self._is_plain[self._name_of(str(path))] = True
            for entry in files.walk(path, follows_links, ignored):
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
        if files.is_folder(entry):
            self.linked_folders.append(entry.path)
        # Also in a build, since a generator may copy the report folder along with the rest of its project.
        elif not (entry.name in files.REPORTS and files.is_report(Path(entry))):
            # On Windows, a junction on the way does not show as a link.
            is_plain = os.name != "nt" and entry.is_file(follow_symlinks=False)
            self._is_plain.setdefault(self._name_of(entry.path), is_plain)

    def _name_of(self, path: str) -> str:
        return path.removeprefix(self._root).replace(os.sep, "/")

    def _path_of(self, name: str) -> str:
        return self._root + name.replace("/", os.sep)
