"""The pace of one host, and the visits that wait to try it again."""

from asyncio import TimerHandle
from collections import deque
from collections.abc import Iterator

from sitecrawl import urls
from sitecrawl.frontier.health import Health
from sitecrawl.frontier.visit import Visit
from sitecrawl.model import Observation
from sitecrawl.options import Options

DEFAULT_DELAY = 0.5
LONGEST_RETRY_AFTER = 120
_LONGEST_BACKOFF = 30
_WIDEST_GAP = 2.0


class Host:
    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self._options = options
        usual = 0 if urls.is_loopback(urls.name_and_port(f"http://{name}/")[0]) else DEFAULT_DELAY
        self.delay = usual if options.delay is None else options.delay
        self.window = options.concurrency
        """Most requests in flight now; it shrinks when the host is overloaded."""
        self.flying = 0
        self.first_asked: float | None = None
        self.timer: TimerHandle | None = None
        self.paused_until = 0.0
        self._last_asked = -float("inf")
        self._gap = 0.0
        self._slowed_at = 0.0
        self._health: dict[str, Health] = {}
        self._held: dict[int, deque[Visit]] = {}

    @property
    def free_at(self) -> float:
        return max(self.paused_until, self._last_asked + max(self.delay, self._gap))

    @property
    def answered(self) -> bool:
        return any(health.answered for health in self._health.values())

    @property
    def doubted(self) -> bool:
        return any(health.doubted for health in self._health.values())

    def health(self, url: str) -> Health:
        origin = urls.origin_of(url)
        return self._health.get(origin) or self._health.setdefault(origin, Health(origin, self._options))

    def hold(self, visit: Visit) -> None:
        self._held.setdefault(visit.failures, deque()).append(visit)

    def held(self) -> Iterator[Visit]:
        """The next of each rank. Those that failed most go first, when a rate limit has just been lifted."""
        return (self._held[failures][0] for failures in sorted(self._held, reverse=True))

    def take_due(self, now: float) -> Visit | None:
        visit = next((visit for visit in self.held() if visit.due <= now), None) if self._held else None
        if visit:
            self._held[visit.failures].popleft()
            if not self._held[visit.failures]:
                del self._held[visit.failures]
        return visit

    def depart(self, visit: Visit, now: float) -> None:
        self.flying += 1
        visit.started = now
        visit.foregone = visit.foregone or self.health(visit.url).foregone(now)
        if not visit.foregone:
            self._last_asked = now
            self.first_asked = self.first_asked or now

    def succeed(self, visit: Visit) -> bool:
        """Returns whether this ends an outage."""
        self.window = min(self.window + 1, self._options.concurrency)
        self._gap = self._gap * 0.8 if self._gap > 0.02 else 0
        return self.health(visit.url).note_success()

    def fail(self, visit: Visit, seen: Observation, is_site: bool, now: float) -> bool:
        """Slow down as the failure asks. Returns whether the visit is held for another try."""
        health = self.health(visit.url)
        pause, in_outage = health.note_failure(visit, seen, is_site, now)
        asked_to_wait = seen.retry_after if seen.status in (429, 503) else None
        too_long = asked_to_wait is not None and asked_to_wait > LONGEST_RETRY_AFTER
        if seen.status == 429 or asked_to_wait is not None:
            pause = max(pause, 1 if asked_to_wait is None else 0 if too_long else asked_to_wait)
            if visit.started >= self._slowed_at:
                self._slowed_at, self._gap = now, min(max(0.1, 2 * self._gap), _WIDEST_GAP)
        if pause:
            self.window = 1
        elif seen.status == 503:
            self.window = max(1, self.window // 2)
        self.paused_until = max(self.paused_until, now + pause)
        if health.foregone(now):
            self.window, self._gap = self._options.concurrency, 0

        if not in_outage:
            if too_long or visit.once or visit.failures >= self._options.retries or health.foregone(now):
                return False
            visit.failures += 1
        visit.due = now + (pause or min(0.25 * 2 ** min(visit.failures, 10), _LONGEST_BACKOFF))
        self.hold(visit)
        return True
