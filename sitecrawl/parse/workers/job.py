"""A piece of reading that may be done in another process, and the time that it is allowed."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from sitecrawl.core.options.extractions import PATTERN_SECONDS
from sitecrawl.core.records import Document, Media
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.readers import try_to_read

Answer = TypeVar("Answer")

SAFE_SIZE = 100_000
"""No page of this size can hold up the crawl for more than a moment."""
WORK_OF_ANY_PAGE = 10_000
_LEAST_SECONDS = 10
_SECONDS_PER_MB = 2


class Job(NamedTuple, Generic[Answer]):
    """A call of a module's function. It is pickled, as is its answer."""

    function: Callable[..., Answer]
    arguments: tuple[Any, ...] = ()
    work: int = 0
    """About how much there is to do, in bytes of markup."""
    seconds: float = 0
    """The processor time after which it is ended. Without any, it is sure to be quick."""


def parsing(parse_input: ParseInput, body: bytes) -> Job[Document | str]:
    """Return the job of reading one document."""
    # A PDF is compressed, so its size says nothing of the time that it takes. Nor does any size with `extract`.
    is_quick = len(body) <= SAFE_SIZE and parse_input.media != Media.PDF and not parse_input.extract
    seconds = 0 if is_quick else seconds_allowed(len(body), parse_input.audit, len(parse_input.extract))
    return Job(try_to_read, (parse_input, body), len(body) + WORK_OF_ANY_PAGE, seconds)


def seconds_allowed(size: int, audit: bool, extractions: int = 0) -> float:
    """An audit gets time of its own, so that it costs no page its links."""
    seconds = _LEAST_SECONDS + _SECONDS_PER_MB * size / (1 << 20)
    return 3 * seconds + PATTERN_SECONDS * extractions if audit else seconds
