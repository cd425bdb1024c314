"""The event loop on which a crawl runs."""

import asyncio
import sys
from collections.abc import Callable, Coroutine


def run_on_new_loop(crawl: Coroutine[None, None, None], uses_network: bool = True) -> None:
    """Run a coroutine to its end, and leave the calling thread's own event loop in place."""
    loop_factory: Callable[[], asyncio.AbstractEventLoop] = asyncio.new_event_loop
    if sys.platform != "win32" and uses_network:
        import uvloop

        loop_factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.run(crawl)
