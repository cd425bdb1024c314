"""The pauses that hosts have asked for with Retry-After, in this run and in earlier ones."""

import math
import time
from collections.abc import Callable

from sitecrawl.core import urls
from sitecrawl.core.clock import Clock
from sitecrawl.core.options import Options
from sitecrawl.frontier.pace.failure import LONGEST_RETRY_AFTER
from sitecrawl.store.pauses import Pause, read_pauses, write_pauses

_DAY = 24 * 60 * 60
_LONGEST_PAUSE = _DAY  # any more is taken for a mistake
_ASKERS_ARE_KEPT = 40 * _DAY


class Pauses:
    """A short pause is waited for. During a long one the host is away, and the crawl does without it.

    The answer does not tell whether the host means itself or one URL. So the next run requests that URL last.
    """

    def __init__(self, options: Options, clock: Clock, say: Callable[[str], None]) -> None:
        self._folder, self._clock, self._say = options.job_folder, clock, say
        self._pauses: dict[str, Pause] = {}
        self._ends: dict[str, float] = {}
        """By `Clock.now`, which nobody can set."""
        for host, pause in read_pauses(self._folder).items():
            # If the clock was set back, the pause begins again, which errs by no more than its length.
            self._keep(host, pause._replace(began=min(pause.began, clock.date())))
            if self.seconds_left(host) > 1:
                say(f"{self.describe(host)}.")
        self.earlier_askers = {url for pause in self._pauses.values() for url in pause.askers}
        if self._pauses:
            self._save()

    def seconds_left(self, host: str) -> float:
        return max(0.0, self._ends.get(host, -math.inf) - self._clock.now())

    def is_away(self, host: str) -> bool:
        """Return whether the host is in a long pause."""
        return host in self._pauses and self._pauses[host].seconds > LONGEST_RETRY_AFTER and self.seconds_left(host) > 0

    def describe(self, host: str) -> str:
        pause = self._pauses[host]
        until = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(math.ceil(pause.began + pause.seconds)))
        return f"{host} has asked for no requests until {until} (Retry-After)"

    def note_request_for_pause(self, url: str, seconds: float) -> None:
        """Begin a pause of the URL's host, unless one is running that ends later. It is stored at once."""
        host = urls.host_of(url)
        was_away = self.is_away(host)
        pause = self._pauses.get(host) or Pause(self._clock.date(), 0, [])
        if seconds > LONGEST_RETRY_AFTER and url not in pause.askers:
            pause.askers.append(url)
        if seconds > self.seconds_left(host):
            pause = Pause(self._clock.date(), seconds, pause.askers)
        self._keep(host, pause)
        self._save()
        if self.is_away(host) and not was_away:
            self._say(f"{self.describe(host)}.")

    def note_other_answer(self, url: str) -> None:
        if url in self.earlier_askers:
            self.earlier_askers.remove(url)
            for host, pause in self._pauses.items():
                self._pauses[host] = pause._replace(askers=[each for each in pause.askers if each != url])
            self._save()

    def _keep(self, host: str, pause: Pause) -> None:
        pause = self._pauses[host] = pause._replace(seconds=min(pause.seconds, _LONGEST_PAUSE))
        self._ends[host] = self._clock.now() + pause.seconds - (self._clock.date() - pause.began)

    def _save(self) -> None:
        oldest = self._clock.date() - _ASKERS_ARE_KEPT
        pauses = self._pauses.items()
        kept = {host: each for host, each in pauses if self.seconds_left(host) or (each.askers and each.began > oldest)}
        write_pauses(self._folder, kept)
