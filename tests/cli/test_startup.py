"""The command starts its parser process while it imports the rest."""

import sys
import threading
import time

import psutil

from tests.support.runs import SITECRAWL, Reports, launch, run
from tests.support.server import PAGE, after, anchors
from tests.support.systems import needs_signals

INTERRUPTED_WHILE_IMPORTING = """
import signal, sys
from sitecrawl.cli import main
sys.addaudithook(lambda event, details: event == "import" and details[0] == "sitecrawl.engine.direct" and signal.raise_signal(2))
sys.exit(main())
"""


def test_ctrl_c_while_the_engine_is_imported_leaves_the_earlier_reports(serve):
    site = serve({"/": anchors("gone")})
    run(*SITECRAWL, "--reports", "out", site.url)
    before = Reports("out").contents()
    site.hits.clear()
    stopped = run(sys.executable, "-c", INTERRUPTED_WHILE_IMPORTING, "--reports", "out", site.url)
    assert (stopped.returncode, site.hits, Reports("out").contents()) == (130, [], before)


def test_a_helper_that_was_never_needed_ends_with_the_command(serve):
    site = serve({"/": after(1, PAGE)})
    process = launch(*SITECRAWL, site.url)
    site.wait_for(1, process)
    (helper,) = psutil.Process(process.pid).children()
    process.communicate()
    assert not helper.is_running()


@needs_signals
def test_a_helper_that_died_before_it_was_needed_costs_no_page(serve):
    killed = threading.Event()
    site = serve({"/": lambda _: killed.wait(60) and "<p>text" * 30_000 + anchors("gone")})
    process = launch(*SITECRAWL, "--reports", "out", site.url)
    site.wait_for(1, process)
    (helper,) = psutil.Process(process.pid).children()
    time.sleep(1)  # so that it has said that it is ready
    helper.kill()
    while helper.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    killed.set()
    process.communicate()
    assert list(Reports("out", site.url).broken) == ["/gone"]
