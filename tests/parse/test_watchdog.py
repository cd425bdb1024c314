import signal
import subprocess
import sys

import pytest

from tests.support.runs import ROOT
from tests.support.systems import IS_WINDOWS, needs_signals


@pytest.mark.parametrize(
    ("work", "survives"), [pytest.param("time.sleep(0.5)", True, marks=needs_signals), ("sum(range(10**12))", False)]
)
def test_the_watchdog_counts_work_and_not_waiting(work, survives):
    script = f"import time\nfrom sitecrawl.parse.workers.child_main import watchdog\nwith watchdog(0.2): {work}"
    status = subprocess.run([sys.executable, "-c", script], cwd=ROOT, timeout=60, check=False).returncode
    assert status == (0 if survives else 1 if IS_WINDOWS else -signal.SIGPROF)
