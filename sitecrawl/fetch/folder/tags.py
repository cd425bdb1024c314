"""ETags for files on disk, so that a second check parses only those that have changed."""

import os
import time
from typing import NamedTuple

from xxhash import xxh3_128

from sitecrawl.core.fetch_spec import FetchSpec

# A file system's clock may be this coarse, so a younger file may change again and keep its dates.
_SETTLED_SECONDS = 2


class FileTag(NamedTuple):
    """`stamp` tells that a file is untouched without reading it; `digest` that a new build has left it the same.

    Both also cover the way in which the file is read, since the same bytes may then give other links.
    """

    stamp: str = ""
    digest: str = ""

    @classmethod
    def asked_by(cls, spec: FetchSpec) -> "FileTag":
        """Return the tag of a conditional request. It is empty for any other."""
        stamp, _, digest = (spec.condition or "").removeprefix("If-None-Match: ").strip('"').partition("/")
        return cls(stamp, digest)

    def header(self) -> bytes:
        return f'"{self.stamp}/{self.digest}"'.encode()


def stamp_of(spec: FetchSpec, name: str, status: os.stat_result) -> str:
    """Return "" for a file that has only just changed, and on Windows, whose `st_ctime` is the time of creation."""
    if os.name == "nt" or time.time() - max(status.st_mtime, status.st_ctime) < _SETTLED_SECONDS:
        return ""
    # A build may set the time of modification back, but not that of the last change.
    identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return digest_of(spec, name, repr(identity).encode())


def digest_of(spec: FetchSpec, name: str, content: bytes) -> str:
    how = (
        name,
        spec.body.value,
        *spec.scope,
        spec.is_unpublished,
        spec.is_source,
        spec.dialect,
        spec.referrer_encoding,
    )
    # The process that writes the ledger hashes every file, and SHA-256 would take up to a tenth of its time.
    digest = xxh3_128(ascii(how).encode())
    digest.update(content)
    return digest.hexdigest()
