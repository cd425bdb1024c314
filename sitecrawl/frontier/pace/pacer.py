"""How fast one host is sent requests."""

import math

from sitecrawl.core import urls
from sitecrawl.core.clock import Clock
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult
from sitecrawl.frontier.pace.delay_cost import DEFAULT_DELAY, DelayCost
from sitecrawl.frontier.pace.failure import Blame, Failure, backoff, could_not_connect
from sitecrawl.frontier.task import CrawlTask

_PAUSE_WITHOUT_RETRY_AFTER = 1.0
# The throttle delay doubles within these bounds when the host objects, and shrinks with each success.
_LEAST_THROTTLE_DELAY = 0.1
_MOST_THROTTLE_DELAY = 2.0
_RECOVERY_FACTOR = 0.8
# A hidden limit takes many refused requests to find, so it is approached slowly.
_CAUTIOUS_RECOVERY_FACTOR = 0.99
_NEGLIGIBLE_DELAY = 0.02


class Pacer:
    """Owns a host's delay, window and pauses. It is told of every request and how it ended."""

    def __init__(self, host: str, options: Options, clock: Clock) -> None:
        self._options = options
        self._clock = clock
        is_folder = options.folder and host == urls.host_of(options.start)
        default_delay = 0.0 if is_folder else _default_delay(host)
        self._delay = default_delay if options.fixed_delay is None else options.fixed_delay
        self.cost = DelayCost() if self._delay and options.fixed_delay is None else None
        """Kept for a host that begins with the default delay."""
        self._throttle_delay = 0.0
        self._recovery_factor = _RECOVERY_FACTOR
        self._window = options.concurrency
        self._last_request = -math.inf
        self._throttled_at = -math.inf
        self._paused_until = -math.inf

    @property
    def window(self) -> int:
        """The most requests that may be in flight now."""
        return self._window

    @property
    def spacing(self) -> float:
        """The least seconds between the starts of two requests."""
        return max(self._delay, self._throttle_delay)

    def seconds_to_wait(self) -> float:
        """Return how long it is until the next request may start; 0 if it may start now."""
        free_at = max(self._paused_until, self._last_request + self.spacing)
        return max(0.0, free_at - self._clock.now())

    def obey_crawl_delay(self, seconds: float) -> bool:
        """Raise the delay to robots.txt's, unless the user chose one. Return whether it rose."""
        if self.cost:
            self.cost.crawl_delay = seconds
        if self._options.fixed_delay is not None or seconds <= self._delay:
            return False
        self._delay = seconds
        return True

    def note_request(self) -> None:
        now = self._clock.now()
        if self.cost:
            self.cost.note_request(now - self._last_request)
        self._last_request = now

    def note_success(self, task: CrawlTask, result: FetchResult, in_flight: int) -> None:
        """Take one step back towards full speed. `in_flight` counts the host's requests, with this one."""
        if self.cost:
            self.cost.note_answer(self._clock.now() - task.started)
        self._window = min(self._window + 1, self._options.concurrency)
        if self._throttle_delay > _NEGLIGIBLE_DELAY:
            self._throttle_delay *= self._recovery_factor
        else:
            self._throttle_delay = 0.0

    def note_failure(self, task: CrawlTask, failure: Failure, in_flight: int) -> float:
        """Slow down as the failure demands. Return the seconds for which the whole host is paused."""
        pause = 0.0
        if failure.result.status == 429 or failure.retry_after is not None:
            pause = rate_limit_pause(failure)
            self._throttle(failure)
            if self.cost:
                self.cost.was_throttled = True
        elif could_not_connect(failure.result) and failure.blame is Blame.URL:
            pause = backoff(failure.streak)
        self.pause(pause)

        if failure.blame is Blame.ORIGIN:
            # The remaining URLs need no requests, so there is nothing to spread out.
            self._window = self._options.concurrency
            self._throttle_delay = 0.0
        elif pause:
            self._window = 1
        elif failure.result.status == 503:
            self._window = max(1, self._window // 2)
        return pause

    def note_hidden_limit(self) -> None:
        """Halve the pace, for a rate limit that does not call itself one."""
        self._throttle_delay = min(max(_LEAST_THROTTLE_DELAY, 2 * self.spacing), _MOST_THROTTLE_DELAY)
        self._recovery_factor = _CAUTIOUS_RECOVERY_FACTOR

    def pause(self, seconds: float) -> None:
        """Start no request for at least so long."""
        self._paused_until = max(self._paused_until, self._clock.now() + seconds)

    def _throttle(self, failure: Failure) -> None:
        # A request that was sent before the last slowdown says nothing about the new pace.
        if failure.started >= self._throttled_at:
            self._throttled_at = self._clock.now()
            doubled = max(_LEAST_THROTTLE_DELAY, 2 * self._throttle_delay)
            self._throttle_delay = min(doubled, _MOST_THROTTLE_DELAY)


def _default_delay(host: str) -> float:
    name, _port = urls.name_and_port(f"http://{host}/")
    return 0.0 if urls.is_loopback(name) else DEFAULT_DELAY


def rate_limit_pause(failure: Failure) -> float:
    """Return the seconds for which a host is left alone when it has asked us to slow down."""
    if failure.retry_after is None:
        pause = _PAUSE_WITHOUT_RETRY_AFTER
    elif failure.retry_after_is_too_long:
        pause = 0.0  # a long pause is not waited for; see `Pauses`
    else:
        pause = failure.retry_after
    if failure.blame is Blame.THROTTLE:
        return max(pause, backoff(failure.streak - 2))
    return pause
