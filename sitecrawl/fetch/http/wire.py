"""HTTP/1.x messages on one connection."""

import asyncio
import re
import socket
import struct
import sys
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress
from dataclasses import dataclass

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.http.errors import HTTP2_ONLY, FetchError

LONGEST_HEAD = 256 << 10  # as in Chromium
_BLOCK = 256 << 10
_STATUS_LINE = lazy_regex(rb".{0,4}?HTTP(?:/(\d)(?:\.(\d))?)?\s+(\d{3})(?!\d)", re.IGNORECASE)
_CHUNK_SIZE = lazy_regex(rb"\s*([0-9a-fA-F]{1,15})\s*(?:;|$)")
# The header of a SETTINGS or GOAWAY frame: length, type, flags and stream 0.
_HTTP2_FRAME = lazy_regex(rb"\0..[\x04\x07].\0{4}", re.DOTALL)
_HTTP2_FRAME_SIZE = 9
_MOST_BLANK_LINES = 100
_LINE_BREAKS = lazy_regex(rb"[\r\n\0]")

# Linux's struct tcp_info, as far as tcpi_last_data_recv. That is in milliseconds, from a clock that ticks coarsely.
_LAST_DATA_RECEIVED = struct.Struct("52xI")
_LONGEST_TICK = 0.01


@dataclass(slots=True)
class Head:
    """A response's status and headers. Header names are in lower case."""

    status: int
    headers: dict[bytes, list[bytes]]
    keep_alive: bool
    is_complete: bool
    length: int | None = None
    chunked: bool = False

    def get(self, name: bytes) -> str:
        return b",".join(self.headers.get(name, ())).decode("latin-1")


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, ip: str) -> None:
        self._reader = reader
        self.writer = writer
        self.ip = ip
        self.reusable = False

    @property
    def is_open(self) -> bool:
        return not (self._reader.at_eof() or self.writer.is_closing())

    def close(self) -> None:
        self.writer.transport.abort()

    def seconds_since_data(self) -> float:
        """Return how long ago the last bytes reached this machine, or 0 if that is too short to tell or unknown."""
        sock = self.writer.get_extra_info("socket")
        if sys.platform == "linux" and sock and not self.writer.is_closing():
            with suppress(OSError, struct.error):
                info = sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA_RECEIVED.size)
                seconds: float = _LAST_DATA_RECEIVED.unpack(info)[0] / 1000
                return seconds if seconds > _LONGEST_TICK else 0
        return 0

    def send(self, method: str, target: str, headers: Iterable[tuple[bytes, bytes]], body: bytes = b"") -> None:
        self.reusable = False
        lines = [f"{method} {target} HTTP/1.1".encode(), *(_LINE_BREAKS.sub(b" ", b": ".join(h)) for h in headers)]
        self.writer.write(b"\r\n".join([*lines, b"", body]))

    async def read_head(self, method: str) -> Head:
        """Return the head of the final response, past any 1xx.

        Raises FetchError if it is HTTP/2, and ConnectionError if it is not HTTP.
        """
        head = await self._read_any_head()
        while 100 <= head.status < 200 and head.status != 101:
            head = await self._read_any_head()
        if method in ("HEAD", "CONNECT") or head.status in (101, 204, 205, 304):
            head.length = 0
        elif "chunked" in head.get(b"transfer-encoding").lower():
            head.chunked = True
        else:
            head.length = _content_length(head)
        return head

    async def read_body(self, head: Head) -> AsyncGenerator[bytes, None]:
        """The body's blocks. Raises ConnectionError where it breaks off."""
        if not head.is_complete:
            raise ConnectionError
        if head.length is None and not head.chunked:
            while block := await self._reader.read(_BLOCK):
                yield block
            return
        remaining = await self._chunk_size() if head.chunked else head.length
        while remaining:
            block = await self._reader.read(min(remaining, _BLOCK))
            if not block:
                raise ConnectionError
            remaining -= len(block)
            yield block
            if head.chunked and not remaining:
                await self._line()
                remaining = await self._chunk_size()
        while head.chunked and (await self._line()).strip():
            pass  # trailers
        self.reusable = head.keep_alive

    async def _line(self) -> bytes:
        try:
            return await self._reader.readline()
        except ValueError:
            raise ConnectionError("the answer has a line longer than 256 KB") from None

    async def _chunk_size(self) -> int:
        size = _CHUNK_SIZE.match(await self._line())
        if not size:
            raise ConnectionError
        return int(size[1], 16)

    async def _first_line(self) -> bytes:
        """Return the first line that is not blank."""
        # An HTTP/2 frame has no line end to wait for.
        line = await self._reader.read(1)
        if line == b"\0":
            with suppress(asyncio.IncompleteReadError):
                line += await self._reader.readexactly(_HTTP2_FRAME_SIZE - 1)
            if _HTTP2_FRAME.match(line):
                raise FetchError(HTTP2_ONLY)
        if line != b"\n":
            line += await self._line()
        for _ in range(_MOST_BLANK_LINES):
            if not line.isspace():
                break
            line = await self._line()
        return line

    async def _read_any_head(self) -> Head:
        line = await self._first_line()
        status = _STATUS_LINE.match(line)
        if not status:
            raise ConnectionError("the answer is not HTTP" if line else "the server closed the connection")
        headers: dict[bytes, list[bytes]] = {}
        values: list[bytes] = []
        size = 0
        while (line := await self._line()).strip(b"\r\n"):
            size += len(line)
            if size > LONGEST_HEAD:
                raise ConnectionError("the answer has more than 256 KB of headers")
            name, colon, value = line.partition(b":")
            if line[0] in b" \t" and values:
                values[-1] += b" " + line.strip()
            elif colon:
                values = headers.setdefault(name.strip().lower(), [])
                values.append(value.strip())
        head = Head(int(status[3]), headers, keep_alive=False, is_complete=bool(line))
        connection_header = head.get(b"connection").lower()
        head.keep_alive = (
            "close" not in connection_header
            if status.group(1, 2) == (b"1", b"1")
            else "keep-alive" in connection_header
        )
        return head


def _content_length(head: Head) -> int | None:
    """Return the declared length, or None if it is missing or no number. Browsers accept a repeated one."""
    lengths = {length.strip() for length in head.get(b"content-length").split(",")} - {""}
    if len(lengths) > 1:
        raise ConnectionError("the answer has Content-Length headers that disagree")
    length = lengths.pop() if lengths else ""
    return int(length) if length.isascii() and length.isdecimal() and len(length) < 19 else None
