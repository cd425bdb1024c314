"""Python's garbage collector, in a process that is sitecrawl's own."""

import gc


def collect_seldom() -> None:
    """Call when the imports are done. A crawl makes few cycles, and the usual pace wastes a tenth of its time."""
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
