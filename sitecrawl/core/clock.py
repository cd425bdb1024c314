"""Time as a dependency, so that code which waits can be tested without waiting."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol


class Timer(Protocol):
    def cancel(self) -> None:
        """Keep the callback from being called, if it has not been yet."""


class Clock(Protocol):
    def now(self) -> float:
        """Return seconds since some fixed moment. The value never decreases."""

    def date(self) -> float:
        """Return seconds since 1970, which another run can compare. The value jumps when the clock is set."""

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Timer:
        """Call `callback` once, after `seconds`."""

    async def sleep(self, seconds: float) -> None:
        """Return after `seconds`, letting other coroutines run meanwhile."""


class RealClock:
    """`time.monotonic`, and the timers of the running event loop."""

    def now(self) -> float:
        return time.monotonic()

    def date(self) -> float:
        return time.time()

    def call_later(self, seconds: float, callback: Callable[[], object]) -> Timer:
        return asyncio.get_running_loop().call_later(seconds, callback)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


REAL_CLOCK: Clock = RealClock()
