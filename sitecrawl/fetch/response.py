"""A response, from a server or from disk."""

from typing import NamedTuple

from sitecrawl.core.records import Media, Truncation
from sitecrawl.parse.readers import media_of


class HttpResponse(NamedTuple):
    status: int
    headers: dict[bytes, list[bytes]]
    body: bytes
    truncation: Truncation | None = None
    size: int | None = None
    """The bytes of the whole body: decoded if it was read, otherwise as announced. None if that is unknown."""
    seconds: float | None = None
    """From sending the request to the end of the body, or of the headers if the body was not wanted."""
    is_from_disk: bool = False

    def header(self, name: bytes) -> str:
        return b",".join(self.headers.get(name, ())).decode("latin-1")

    def media(self, url: str) -> Media | None:
        if self.status in (204, 205) or self.header(b"content-disposition").lower().startswith("attachment"):
            return None
        return media_of(self.header(b"content-type"), url, self.body)
