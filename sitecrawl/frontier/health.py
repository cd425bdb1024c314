"""Whether an origin is worth asking, judged from its failures in a row."""

from sitecrawl.errors import CrawlError
from sitecrawl.frontier.visit import Visit
from sitecrawl.model import Observation
from sitecrawl.options import Options

_WRITTEN_OFF_SECONDS = 60
_LONGEST_OUTAGE = 20
_GATEWAY_STATUSES = (502, 503, 504)
# So many different URLs must fail, in so many rounds, before the fault is taken to be the origin's.
_MANY_URLS = 12
_SILENT_ROUNDS = 3
_THROTTLED_ROUNDS = 7
_THROTTLED_URLS = 4


class Health:
    def __init__(self, origin: str, options: Options) -> None:
        self._origin = origin
        self._options = options
        self.answered = False
        self._recover()

    def _recover(self) -> None:
        self._failed_urls: set[str] = set()
        # Requests that were in flight together fail as one round.
        self._rounds = 0
        self._round_ended = 0.0
        self._outage_began: float | None = None
        self._written_off: tuple[float, Observation] | None = None
        self.doubted = False
        """While the origin is in doubt, another URL tells more than the same one again."""

    def foregone(self, now: float) -> Observation | None:
        return self._written_off[1] if self._written_off and now < self._written_off[0] else None

    def note_success(self) -> bool:
        """Returns whether this ends an outage."""
        self.answered, was_out = True, self._outage_began is not None
        if self._rounds:
            self._recover()
        return was_out

    def note_failure(self, visit: Visit, seen: Observation, is_site: bool, now: float) -> tuple[float, bool]:
        """Seconds to leave the host alone, and whether the failure is the site's outage and not the URL's."""
        if len(self._failed_urls) < _MANY_URLS:
            self._failed_urls.add(visit.url)
        if visit.started >= self._round_ended:
            self._rounds, self._round_ended = self._rounds + 1, now
        many = len(self._failed_urls) >= _MANY_URLS
        unreachable = bool(seen.fault and not seen.fault.connected)

        if seen.status == 429:
            self.doubted = self._rounds > self._options.retries + 1
            if self._rounds >= _THROTTLED_ROUNDS and len(self._failed_urls) >= _THROTTLED_URLS:
                self._write_off(Observation(429), now)
        elif is_site and self.answered:
            if unreachable or (many and (seen.fault or seen.status in _GATEWAY_STATUSES)):
                return self._wait_for_site(seen, unreachable, now)
        elif unreachable:
            if self._rounds <= self._options.retries:
                return min(0.25 * 2**self._rounds, 30), False
            self._write_off(Observation(fault=seen.fault), now)
        elif seen.fault and not self.answered:
            self.doubted = True
            if many and self._rounds >= _SILENT_ROUNDS:
                self._write_off(Observation(fault=seen.fault), now)
        return 0, False

    def _write_off(self, seen: Observation, now: float) -> None:
        self._written_off = now + _WRITTEN_OFF_SECONDS, seen

    def _wait_for_site(self, seen: Observation, unreachable: bool, now: float) -> tuple[float, bool]:
        self._outage_began = self._outage_began or now
        waited = now - self._outage_began
        self.doubted = waited < (min(self._options.timeout, _LONGEST_OUTAGE) if self._options.retries else 1)
        if self.doubted:
            return min(0.25 + waited / 4, 2), True
        if unreachable and seen.fault:
            raise CrawlError(f"The site at {self._origin} stopped answering ({seen.fault.detail}).")
        return 0, False
