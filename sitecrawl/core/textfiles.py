"""Reads the files that people edit."""

import pkgutil
from pathlib import Path

import webencodings

from sitecrawl.core.errors import CrawlError


def read_text(path: Path, refusal: type[CrawlError] = CrawlError, errors: str = "strict") -> str:
    """Return a file's text, with any BOM honoured and plain line ends. Raise `refusal` if it cannot be read."""
    try:
        return decode_text(path.read_bytes(), path, refusal, errors)
    except OSError as error:
        raise refusal(f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes, path: Path, refusal: type[CrawlError], errors: str = "strict") -> str:
    """Like `read_text`, for the bytes that came from `path`."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors=errors)[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise refusal(f"{path} is not UTF-8 at line {line}; save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def packaged_text(name: str) -> str:
    """Return a file of this package, also from an egg. importlib.resources would be slower to load, and to read."""
    data = pkgutil.get_data("sitecrawl", name)
    assert data is not None
    return data.decode().replace("\r\n", "\n")  # git may have checked it out for Windows
