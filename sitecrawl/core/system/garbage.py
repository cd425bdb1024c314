"""The pace of the garbage collector, for a process that runs only our own code."""

import gc


def collect_seldom() -> None:
    """Our own crawl makes few cycles, so the usual pace wastes a tenth of its time. A user's selectors make many."""
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
