"""A file as a static host would send it."""

import mimetypes
import os
import re
from functools import cache
from io import FileIO

from sitecrawl.core import files
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.records import Truncation
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.folder.tags import FileTag, digest_of, stamp_of
from sitecrawl.fetch.response import HttpResponse

_DECLARES_ENCODING = lazy_regex(rb"<(?:meta\s[^>]*charset\s*=|(?<=^<)\?xml[^>]*encoding)", re.IGNORECASE)
_FIRST_BYTES = 32 << 10


def empty_response(status: int) -> HttpResponse:
    return HttpResponse(status, {}, b"")


def file_response(path: str, spec: FetchSpec) -> HttpResponse:
    """Return the file with as much of its body as `spec` wants, or 304 if it is as `spec.condition` says."""
    name, earlier = os.path.basename(path), FileTag.asked_by(spec)
    try:
        status = os.stat(path)
        stamp = stamp_of(spec, name, status)
        if stamp and stamp == earlier.stamp:
            return empty_response(304)
        with FileIO(path) as file:
            size = status.st_size
            body = _read(file, min(size, _FIRST_BYTES))
            headers = {b"content-length": [b"%d" % size]}
            content_type = _content_type(name, body)
            if content_type:
                headers[b"content-type"] = [content_type.encode()]
            media = HttpResponse(200, headers, body).media(spec.url)
            if not (spec.body is Body.RAW or spec.is_parsed(media)):
                return HttpResponse(200, headers, body if size <= _FIRST_BYTES else b"", size=size)
            body += _read(file, min(size, spec.maxsize) - len(body))
    except FileNotFoundError:  # since the folder was listed
        return empty_response(404)
    except OSError:
        return empty_response(403)
    if size > spec.maxsize:
        return HttpResponse(200, headers, body[: spec.maxsize], Truncation.SIZE, size)
    tag = FileTag(stamp, digest_of(spec, name, body))
    if tag.digest == earlier.digest:
        return HttpResponse(304, {b"etag": [tag.header()]}, b"")
    return HttpResponse(200, {**headers, b"etag": [tag.header()]}, body, size=size, is_from_disk=True)


def _read(file: FileIO, size: int) -> bytes:
    """Return the next `size` bytes, or all that are left. A buffered file would cost several more system calls."""
    parts = []
    while size > 0 and (part := file.read(size)):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def _content_type(name: str, first_bytes: bytes) -> str | None:
    """A file without a known extension gets no type, so that its first bytes tell whether it is a page."""
    stem, ending = os.path.splitext(name.lower())
    if ending in mimetypes.suffix_map or (ending in mimetypes.encodings_map and "." in stem.lstrip(".")):
        return "application/octet-stream"  # compressed, as in .svgz and .html.gz
    content_type = _known_types().get(ending)
    # Static hosts announce UTF-8. A page that names its own encoding is taken at its word.
    if content_type == "text/markdown":
        return "text/markdown; charset=utf-8"
    if content_type == "text/html" and not _DECLARES_ENCODING.search(first_bytes):
        return "text/html; charset=utf-8"
    return content_type


@cache
def _known_types() -> dict[str, str]:
    """Python's own table, since the system's differs from machine to machine, and is slow to read."""
    # The module's table is Python's own until the first `MimeTypes` adds the system's to it.
    own = mimetypes.MimeTypes().types_map[True] if mimetypes.inited else mimetypes.types_map
    return {**own, ".xhtml": "application/xhtml+xml", **dict.fromkeys(files.MARKDOWN, "text/markdown")}
