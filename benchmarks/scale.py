"""Time and memory on generated sites."""

import json
import signal
import subprocess
import time
from functools import partial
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


def _write_site(site: Path, pages: int) -> None:
    """Each page links to the next 40 of a tree, so that all are reached from index.html."""
    for page in range(pages):
        targets = ((page * 40 + n) % pages for n in range(1, 41))
        path = site / f"{page // 1000}/{page}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        links = "".join(f'<a href="/{target // 1000}/{target}.html">Page {target}</a>\n' for target in targets)
        path.write_text(f"<title>Page {page}</title>\n{links}")
    (site / "index.html").write_text('<title>Home</title><a href="0/0.html">Begin</a>')


def _check_folder(site: Path, pages: int) -> float:
    with scratch() as folder:
        run = measure([*SITECRAWL, "--reports", "out", site], folder, watch_memory=True)
        summary = json.loads(Path(folder, "out/summary.json").read_bytes())
    require(summary["files_found"] == pages + 1 and not summary["counts"]["broken"], "pages are missing or broken")
    print(f"{pages:,} files, {summary['counts']['ok']:,} links: {run.seconds:.1f} s, {run.peak:.0f} MB")
    return run.seconds


def folder_scale() -> None:
    with scratch() as folder:
        contestants = {}
        for name, pages in {"small": 10_000, "large": 100_000}.items():
            _write_site(Path(folder, name), pages)
            contestants[name] = partial(_check_folder, Path(folder, name), pages)
        times = medians(contestants, 3)
    print(f"ten times the files take {times['large'] / times['small']:.1f} times as long")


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
