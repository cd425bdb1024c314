"""Time and memory on generated sites."""

import json
import signal
import subprocess
import time
from pathlib import Path

from benchmarks.measure import SITECRAWL, Measured, environment, measure, medians, require, scratch
from benchmarks.servers import generated_site, nginx


def _crawl(digits: int, *options: str, folders: str = "p") -> Measured:
    pages = len(folders) * 10**digits
    with nginx(generated_site(digits, folders)) as url, scratch() as folder:
        run = measure(
            [*SITECRAWL, *options, "--reports", "out", f"{url}p/{'0' * digits}.html"], folder, watch_memory=True
        )
        summary = json.loads(Path(folder, "out/summary.json").read_bytes())
    require(summary["files_found"] == pages and not summary["counts"]["broken"], "pages are missing or broken")
    print(f"{pages:,} pages, {summary['counts']['ok']:,} links: {run.seconds:.1f} s, {run.peak:.0f} MB")
    return run


def scale() -> None:
    times = medians({"small": lambda: _crawl(4).seconds, "large": lambda: _crawl(5).seconds}, 3)
    print(f"ten times the pages take {times['large'] / times['small']:.1f} times as long")


def million() -> None:
    _crawl(6, "--formats", "csv")


def two_million() -> None:
    _crawl(6, "--formats", "csv", folders="pq")


def resume() -> None:
    """How soon a job of 100,000 pages makes its first request, and how soon it lets go."""
    with scratch() as folder, nginx(generated_site(6), log := Path(folder, "log")) as url:
        command = [*SITECRAWL, "--jobdir", "job", "--formats", "csv", f"{url}p/000000.html"]
        require(measure([*command, "--linklimit", "100000"], folder).status == 0, "the job failed")
        log.write_text("")
        began = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, env=environment(), stderr=subprocess.PIPE, text=True) as process:
            while not log.stat().st_size:
                require(process.poll() is None, "the job did not continue")
                time.sleep(0.005)
            print(f"first request after {time.perf_counter() - began:.2f} s")
            time.sleep(1)
            began = time.perf_counter()
            process.send_signal(signal.SIGINT)
            require(process.stderr and "To continue" in process.stderr.readline(), "no command was printed")
            print(f"committed {time.perf_counter() - began:.2f} s after Ctrl-C")
            process.kill()
