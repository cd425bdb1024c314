"""What a run is compared with."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

import orjson

from sitecrawl.core import folders
from sitecrawl.core.errors import OptionError
from sitecrawl.core.options import Options
from sitecrawl.store.history import HISTORY, History, KnownLink, read_broken_json

_PINNED = ".baseline.json"


class Baseline:
    """Read at boot, so that one which cannot be used is refused before any request."""

    def __init__(self, options: Options) -> None:
        self.checked = _checked_by(options)
        self.own = self.history = self._own_history(options)
        last_paths = _paths_of_last_run(options.reports)
        self.has_last_reports = last_paths is None or set(last_paths) == {path for _, path in self.own.checked}
        """Whether the files in the report folder are of the last run in `own`."""
        self._listed: list[KnownLink] | None = None
        named = options.baseline
        last_report = options.reports / "broken.json"
        # The run's own files change under it when it is continued, so only its history can be trusted.
        own_paths = (options.reports.resolve(), last_report.resolve())
        names_own_files = named is not None and named.resolve() in own_paths
        has_past = self.own.exists or (options.reports / _PINNED).exists()
        if named and not (has_past and names_own_files):
            self._use(named)
        elif not (self.own.exists or (options.reports / HISTORY).exists()):
            with suppress(OptionError):
                self._listed = read_broken_json(_list_in(options.reports))
        self._mask_old_secrets(options)

    def links(self, round_id: str) -> Iterable[KnownLink]:
        """Return the links that count as already broken for this round."""
        return self.history.to_compare_with(round_id) if self._listed is None else self._listed

    def blind_spots(self, round_id: str) -> set[int]:
        """Return what the run behind those links could not see. A broken.json does not tell."""
        return self.history.blind_spots(round_id) if self._listed is None else set()

    def _mask_old_secrets(self, options: Options) -> None:
        """Have what an earlier release stored read as this one stores it, also if the start's token was renewed."""
        secrets = options.secrets
        if secrets.is_private:
            links = (*self.own.first_seen(), *self.history.first_seen(), *(self._listed or ()))
            pages = (page for history in (self.own, self.history) for pair in history.parents() for page in pair)
            for url in {_start_of_last_run(options.reports), *pages, *(link.source for link in links)}:
                secrets.learn_from_old_start(url)
        mask = self.own.mask = self.history.mask = secrets.masked_url
        if self._listed:
            self._listed = [link._replace(source=mask(link.source), target=mask(link.target)) for link in self._listed]

    def _use(self, path: Path) -> None:
        """Take a broken.json, or a report folder: its history if it has one, else its broken.json."""
        if not path.is_dir():
            self._listed = read_broken_json(path)
            return
        self.history = self._matching_history(path) or History(path)
        if not self.history.exists:
            self._listed = read_broken_json(_list_in(path))

    def _own_history(self, options: Options) -> History:
        """A live site and any number of folders may share a default report folder, each with a history of its own.

        A report folder that the user names is taken to be for one site.
        """
        reports = options.reports
        matching = self._matching_history(reports)
        if matching:
            return matching
        first = History(reports)
        # Version 1 noted no paths, and checked folders only as localhost.
        may_be_of_folder = options.folder and not (options.base or first.checked)
        is_from_version_1 = may_be_of_folder and _paths_of_last_run(reports) is None
        if not first.exists or not options.has_default_reports or is_from_version_1:
            return first
        names = (f"history-{number}.sqlite" for number in count(2))
        return History(reports, name=next(name for name in names if not (reports / name).exists()))

    def _matching_history(self, reports: Path) -> History | None:
        """Return the history of the live site, or the one that shares most paths with this run."""
        names = [HISTORY, *sorted(path.name for path in reports.glob("history-[0-9]*.sqlite"))]
        histories = (History(reports, name=name) for name in names)
        related = [each for each in histories if each.checked == self.checked or each.checked & self.checked]
        existing = (each for each in related if each.exists)
        return min(existing, key=lambda each: len(each.checked ^ self.checked), default=None)


def _checked_by(options: Options) -> set[tuple[str, str]]:
    """Return each given path with its root, since the same file has another URL under another root."""
    if not options.folder:
        return set()
    return {(folders.shown_path(options.folder), path) for path in folders.given_paths(options)}


def _paths_of_last_run(reports: Path) -> list[str] | None:
    try:
        return list(map(str, orjson.loads((reports / "summary.json").read_bytes())["paths"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _start_of_last_run(reports: Path) -> str:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(orjson.loads((reports / "summary.json").read_bytes())["start"])
    return ""


def pin_baseline(reports: Path) -> None:
    """Call before broken.json is replaced: in a folder without a history, it is what runs are compared with."""
    if (reports / HISTORY).exists():
        return
    earlier, draft = _list_in(reports), reports / f"{_PINNED}.new"
    draft.write_bytes(earlier.read_bytes() if earlier.is_file() else b"[]")
    os.replace(draft, reports / _PINNED)


def unpin_baseline(reports: Path) -> None:
    """Call once the folder has a history."""
    (reports / _PINNED).unlink(missing_ok=True)


def _list_in(reports: Path) -> Path:
    """Return the list of broken links that stands in for a folder's history."""
    pinned = reports / _PINNED
    return pinned if pinned.exists() else reports / "broken.json"
