"""A clock that moves only when a test moves it."""

import asyncio
from dataclasses import dataclass
from typing import Any


@dataclass(eq=False)
class FakeTimer:
    due: float
    callback: Any
    pending: list

    def cancel(self):
        if self in self.pending:
            self.pending.remove(self)


class FakeClock:
    def __init__(self):
        self._now = 0.0
        self.timers = []
        self.first_date = 1_800_000_000.0

    def now(self):
        return self._now

    def date(self):
        return self.first_date + self._now

    def call_later(self, seconds, callback):
        self.timers.append(FakeTimer(self._now + max(seconds, 0), callback, self.timers))
        return self.timers[-1]

    async def sleep(self, seconds):
        """Jump ahead at once, which suits one sleeper at a time."""
        self.advance(seconds)
        await asyncio.sleep(0)

    def advance(self, seconds):
        """Move on by `seconds`, firing the timers on the way in order."""
        end = self._now + seconds
        while any(timer.due <= end for timer in self.timers):
            self.fire_next()
        self._now = end

    def fire_next(self):
        """Move on to the earliest timer, and fire it."""
        timer = min(self.timers, key=lambda timer: timer.due)
        self.timers.remove(timer)
        self._now = timer.due
        timer.callback()
