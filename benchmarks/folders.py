"""Folders: against lychee, a second check, and by the number of cores. They need lychee and taskset on PATH."""

import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.measure import measure, medians, require, scratch
from benchmarks.servers import DOC_SITES

_SITES = ("postgresql-doc-15", "sqlite3-doc", "python3.11-doc")
_CHECK = [sys.executable, "-m", "sitecrawl", "--external", "list", "--reports", "out"]
_TURNS = 15


def _check(site: Path, folder: str, *prefix: str) -> float:
    seconds = measure([*prefix, *_CHECK, site], folder).seconds
    summary = json.loads(Path(folder, "out/summary.json").read_bytes())
    require(summary["files_found"] >= len(list(site.rglob("*.html"))), "pages are missing")
    return seconds


def _first_check(site: Path, *prefix: str) -> float:
    with scratch() as folder:
        return _check(site, folder, *prefix)


def _check_after_build(site: Path, folder: str) -> float:
    """Every file has a new date, and one has new content."""
    for page in site.rglob("*.html"):
        page.touch()
    with open(site / "index.html", "a") as index:
        index.write("<!-- changed -->")
    return _check(site, folder)


def time_lychee(site: Path) -> float:
    require(shutil.which("lychee"), "lychee is not installed; see benchmarks/requirements.txt")
    with scratch() as folder:
        run = measure(["lychee", "--offline", "--include-fragments", "--no-progress", site], folder)
    require("Total" in run.out, "lychee failed")
    return run.seconds


def folders() -> None:
    for name in _SITES:
        with scratch() as folder:
            site = Path(shutil.copytree(DOC_SITES[name], Path(folder, "site"), symlinks=True))
            _check(site, folder)
            contestants = {
                "lychee": partial(time_lychee, site),
                "first": partial(_first_check, site),
                "second": partial(_check_after_build, site, folder),
            }
            lychee, first, second = medians(contestants, _TURNS).values()
        print(f"{name}: lychee {lychee:.2f} s, sitecrawl {first:.2f} s, {lychee / first:.2f} times its speed")
        print(f"  after a new build: {second:.2f} s, {lychee / second:.2f} times")


def cores() -> None:
    usable = [str(core) for core in sorted(os.sched_getaffinity(0))]
    counts = [count for count in (1, 2, 4, 8) if count <= len(usable)]
    for name in _SITES:
        site = Path(DOC_SITES[name])
        contestants = {str(n): partial(_first_check, site, "taskset", "-c", ",".join(usable[:n])) for n in counts}
        times = medians(contestants, _TURNS)
        print(name, *(f"on {n}: {seconds:.2f} s, {times['1'] / seconds:.2f} times;" for n, seconds in times.items()))
