"""Against our own releases, which git's history holds: the start of a small check, and a live crawl."""

import io
import json
import subprocess
import tarfile
import venv
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.folders import time_lychee
from benchmarks.measure import ROOT, SITECRAWL, WORK, measure, medians, require, scratch
from benchmarks.servers import DOC_SITES, nginx

_FIRST, _LAST = "05918ce", "91aae02"


class _Version(NamedTuple):
    code: Path
    python: Path


def _installed(code: Path, name: str) -> _Version:
    """Give a version the libraries that it pins, and no others, since their start-up hooks would count."""
    python = WORK / name / "bin/python"
    venv.create(WORK / name, symlinks=True, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", code / "requirements.txt"], check=True)
    subprocess.run([python, "-m", "compileall", "-q", code / "sitecrawl"], check=True)
    return _Version(code, python)


def _release(commit: str, folder: str) -> _Version:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(Path(folder, commit), filter="data")
    return _installed(Path(folder, commit), commit)


def _run(version: _Version, arguments: list[object], pages: set[int]) -> float:
    """`pages` gathers how many pages each run found, in which all must agree."""
    with scratch() as folder:
        seconds = measure([version.python, *arguments, "--reports", "out"], folder, code=version.code).seconds
        pages.add(json.loads(Path(folder, "out/summary.json").read_bytes())["files_found"])
    require(len(pages) == 1, f"the runs found {pages} pages")
    return seconds


def _contest(versions: list[_Version], arguments: list[object]) -> dict[str, Callable[[], float]]:
    pages: set[int] = set()
    return {version.code.name: partial(_run, version, arguments, pages) for version in versions}


def small_checks() -> None:
    """The text is the last release's own, so that it stays the same."""
    with scratch() as folder:
        today, last = _installed(ROOT, "today"), _release(_LAST, folder)
        subprocess.run(["git", "init", "-q", last.code], check=True)
        for path in (last.code / "README.md", last.code / "docs"):
            contestants = _contest([today, last], ["-m", "sitecrawl", "--external", "list", path])
            ours, theirs, lychee = medians({**contestants, "lychee": partial(time_lychee, path)}, 41).values()
            print(f"{path.name}: {ours:.3f} s, {ours / theirs:.2f} times {_LAST}'s {theirs:.3f} s")
            print(f"  lychee: {lychee:.3f} s")


def live_history() -> None:
    with scratch() as folder:
        versions = [_installed(ROOT, "today"), _release(_FIRST, folder)]
        for site in ("postgresql-doc-15", "python3.11-doc"):
            with nginx(f"root {DOC_SITES[site]};") as url:
                ours, theirs = medians(_contest(versions, [*SITECRAWL[1:], url]), 9).values()
            print(f"{site}: {ours:.2f} s, {ours / theirs:.2f} times {_FIRST}'s {theirs:.2f} s")
