"""A crawl spread over machines through Redis. Nothing in its modules is imported unless `redis` is given."""

from collections.abc import Iterator
from contextlib import contextmanager

from sitecrawl.errors import CrawlError


@contextmanager
def needs_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if "redis" not in str(error):
            raise
        raise CrawlError(
            'A cluster needs the extra sitecrawl[cluster]; in the checkout, run: pip install ".[cluster]"'
        ) from None
