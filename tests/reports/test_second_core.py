import os
import sys
from pathlib import Path

import pytest

from tests.support.runs import SITECRAWL, call, run
from tests.support.systems import file_size_limit

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) == 1, reason="needs a fork and a second core"
)

# Tells of a child that opens links.csv, and there does what its first argument says.
WATCHED = """
import os, signal, sys, time
from sitecrawl.cli import main

def watch(event, arguments, parent=os.getpid()):
    if event == "open" and str(arguments[0]).endswith("links.csv") and os.getpid() != parent:
        open("a child writes", "x").close()
        exec(sys.argv[1])

sys.addaudithook(watch)
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def earlier():
    """The tables and graphs as one process writes them. Only they are large, since they repeat the long folder."""
    folder = Path("site", "f" * 240)
    folder.mkdir(parents=True)
    for page in range(60):
        (folder / f"{page}.html").write_text("".join(f'<a href="{other}.html">' for other in range(60)))
    assert call("--reports", "out", "--formats", "csv,json,graph", "site").returncode == 0
    return written()


def written():
    return {
        path.name: path.read_bytes() for path in Path("out").glob("[!.]*") if path.stem not in ("summary", "history")
    }


@pytest.mark.parametrize("in_child", ["pass", "os.kill(os.getpid(), signal.SIGKILL)"])
def test_the_reports_are_the_same_with_a_child_even_if_it_dies(earlier, in_child):
    for name in earlier:
        Path("out", name).unlink()
    done = run(sys.executable, "-c", WATCHED, in_child, "--reports", "out", "site")
    assert done.returncode == 0 and Path("a child writes").exists()
    assert earlier.items() <= written().items()


def test_a_disk_that_the_child_fills_fails_the_run_and_leaves_the_earlier_reports(earlier):
    full = run(*SITECRAWL, "--reports", "out", "site", preexec_fn=file_size_limit(1_500_000))
    assert full.returncode == 2 and "File too large" in full.stderr and "Traceback" not in full.stderr
    assert written() == earlier


def test_a_second_interrupt_leaves_the_earlier_reports(earlier):
    twice = "for _ in range(2): os.kill(parent, signal.SIGINT); time.sleep(0.3)"
    done = run(sys.executable, "-c", WATCHED, twice, "--reports", "out", "site")
    assert done.returncode == 130 and "Traceback" not in done.stderr
    assert written() == earlier
