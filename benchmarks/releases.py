"""Against our own releases, which git's history holds: the start of a small check, and a live crawl."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
import venv
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import ROOT, SITECRAWL, WORK, measure, medians, require, scratch
from benchmarks.servers import DOC_SITES, nginx

_FIRST, _LAST = "05918ce", "91aae02"


class _Version(NamedTuple):
    code: Path
    python: Path


_TODAY = _Version(ROOT, Path(sys.executable))


def _installed(commit: str, folder: str) -> _Version:
    """Unpack a release, and give it the libraries that it pinned."""
    code, python = Path(folder, commit), WORK / commit / "bin/python"
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(code, filter="data")
    venv.create(WORK / commit, symlinks=True, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", code / "requirements.txt"], check=True)
    subprocess.run([python, "-m", "compileall", "-q", code / "sitecrawl"], check=True)
    return _Version(code, python)


def _run(version: _Version, arguments: list[object], pages: set[int]) -> float:
    """`pages` gathers how many pages each run found, in which all must agree."""
    with scratch() as folder:
        seconds = measure([version.python, *arguments, "--reports", "out"], folder, code=version.code).seconds
        pages.add(json.loads(Path(folder, "out/summary.json").read_bytes())["files_found"])
    require(len(pages) == 1, f"the runs found {pages} pages")
    return seconds


def _contest(release: _Version, arguments: list[object]) -> dict[str, Callable[[], float]]:
    pages: set[int] = set()
    return {"today": partial(_run, _TODAY, arguments, pages), "release": partial(_run, release, arguments, pages)}


def _lychee(path: Path) -> float:
    with scratch() as folder:
        return measure(["lychee", "--offline", "--include-fragments", "--no-progress", path], folder).seconds


def small_checks() -> None:
    """The text is the last release's own, so that it stays the same."""
    require(shutil.which("lychee"), "lychee is not installed; see benchmarks/requirements.txt")
    with scratch() as folder:
        last = _installed(_LAST, folder)
        subprocess.run(["git", "init", "-q", last.code], check=True)
        for path in (last.code / "README.md", last.code / "docs"):
            contestants = _contest(last, ["-m", "sitecrawl", "--external", "list", path])
            ours, theirs, lychee = medians({**contestants, "lychee": partial(_lychee, path)}, 15).values()
            print(f"{path.name}: {ours:.3f} s, {ours / theirs:.2f} times {_LAST}'s {theirs:.3f} s")
            print(f"  lychee: {lychee:.3f} s")


def live_history() -> None:
    with scratch() as folder:
        first = _installed(_FIRST, folder)
        for site in ("postgresql-doc-15", "python3.11-doc"):
            with nginx(f"root {DOC_SITES[site]};") as url:
                ours, theirs = medians(_contest(first, [*SITECRAWL[1:], url]), 9).values()
            print(f"{site}: {ours:.2f} s, {ours / theirs:.2f} times {_FIRST}'s {theirs:.2f} s")
