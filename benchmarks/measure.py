"""Runs a command, and measures its time and the memory of all its processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
WORK = ROOT / "var/bench"
SITECRAWL = [sys.executable, "-m", "sitecrawl", "--linklimit", "infinity", "--external", "list", "--robots", "ignore"]


@dataclass
class Measured:
    seconds: float
    status: int
    out: str
    memory: list[float]
    """Megabytes resident, summed over the process tree, ten times a second."""

    @property
    def peak(self) -> float:
        return max(self.memory, default=0)


def environment(code: Path = ROOT) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # users have cached bytecode
    return {**kept, "PYTHONPATH": str(code)}


def scratch() -> tempfile.TemporaryDirectory[str]:
    WORK.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=WORK)


def measure(
    command: Sequence[object], folder: str, watch_memory: bool = False, limit: float = 7200, code: Path = ROOT
) -> Measured:
    """`code` is the checkout that Python imports."""
    memory = []
    with open(Path(folder, "stdout"), "w+") as out:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=subprocess.DEVNULL, cwd=folder, env=environment(code)
        )
        # A timer, since `wait` with a timeout polls, which would blur a short run.
        deadline = threading.Timer(limit, process.kill)
        deadline.daemon = True
        deadline.start()
        watched = psutil.Process(process.pid)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                tree = [watched, *watched.children(recursive=True)]
                memory.append(sum(each.memory_info().rss for each in tree) / 2**20)
            time.sleep(0.1)
        status = process.wait()
        seconds = time.perf_counter() - began
        deadline.cancel()
        out.seek(0)
        return Measured(seconds, status, out.read(), memory)


def medians(contestants: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """They take turns, so that a machine which speeds up or slows down treats all alike."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(rounds):
        for name, contestant in contestants.items():
            times[name].append(contestant())
    return {name: statistics.median(each) for name, each in times.items()}


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SystemExit(f"Not trusting this run: {complaint}")
