"""The values of headers that several parts write or read."""

from base64 import b64encode
from datetime import UTC

from sitecrawl.core.system.lazy_regex import lazy_regex

# Cookies often have `01-Jan-1970`, which the library reads in only some positions, or parts of a second.
_WITHIN_DATE = lazy_regex(r"(?<=\w)[-/](?=\w)|(?<=:\d\d)\.\d+")


def basic_authorization(login: bytes) -> bytes:
    """Return the value of Authorization or Proxy-Authorization for `USER:PASSWORD`."""
    return b"Basic " + b64encode(login)


def http_date(value: str) -> float | None:
    """Return a date as seconds since 1970, or None if it is no date."""
    from email.utils import parsedate_to_datetime  # slow to load

    try:
        date = parsedate_to_datetime(_WITHIN_DATE.sub(" ", value))
    except (ValueError, OverflowError):
        return None
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
