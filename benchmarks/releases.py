"""Against our own releases, which git's history holds: the start of a small check, and a live crawl."""

import io
import json
import shutil
import subprocess
import sys
import tarfile
from functools import partial
from pathlib import Path

from benchmarks.measure import ROOT, SITECRAWL, measure, medians, require, scratch
from benchmarks.servers import DOC_SITES, nginx

_FIRST, _LAST = "05918ce", "91aae02"
_CHECK = [sys.executable, "-m", "sitecrawl", "--external", "list"]


def _unpacked(commit: str, folder: str) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(Path(folder, commit), filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", Path(folder, commit, "sitecrawl")], check=True)
    return Path(folder, commit)


def _run(command: list[object], code: Path, pages: set[int]) -> float:
    """`pages` gathers how many pages each run found, in which all must agree."""
    with scratch() as folder:
        seconds = measure([*command, "--reports", "out"], folder, code=code).seconds
        pages.add(json.loads(Path(folder, "out/summary.json").read_bytes())["files_found"])
    require(len(pages) == 1, f"the runs found {pages} pages")
    return seconds


def _lychee(path: Path) -> float:
    with scratch() as folder:
        return measure(["lychee", "--offline", "--include-fragments", "--no-progress", path], folder).seconds


def small_checks() -> None:
    """The text is the last release's own, so that it stays the same."""
    require(shutil.which("lychee"), "lychee is not installed; see benchmarks/requirements.txt")
    with scratch() as folder:
        last = _unpacked(_LAST, folder)
        subprocess.run(["git", "init", "-q", last], check=True)
        for path in (last / "README.md", last / "docs"):
            pages: set[int] = set()
            contestants = {code.name: partial(_run, [*_CHECK, path], code, pages) for code in (ROOT, last)}
            ours, theirs, lychee = medians({**contestants, "lychee": partial(_lychee, path)}, 15).values()
            print(f"{path.name}, {min(pages)} pages: {ours:.2f} s, {ours / theirs:.2f} times {_LAST}'s {theirs:.2f} s")
            print(f"  lychee: {lychee:.3f} s")


def live_history() -> None:
    with scratch() as folder:
        first = _unpacked(_FIRST, folder)
        for site in ("postgresql-doc-15", "python3.11-doc"):
            with nginx(f"root {DOC_SITES[site]};") as url:
                pages: set[int] = set()
                contestants = {code.name: partial(_run, [*SITECRAWL, url], code, pages) for code in (ROOT, first)}
                ours, theirs = medians(contestants, 9).values()
            print(f"{site}: {ours:.2f} s, {ours / theirs:.2f} times {_FIRST}'s {theirs:.2f} s")
