"""Undoes Content-Encoding, with a limit on the size of the output."""

import sys
import zlib
from collections.abc import Callable, Iterator

import brotli

from sitecrawl.core.records import Truncation

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_STEP = 16 << 10
# Values of zlib's `wbits`.
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_BARE_DEFLATE = -zlib.MAX_WBITS
_GZIP_MAGIC = b"\x1f\x8b"


def decode(body: bytes, content_encoding: str, maxsize: int) -> tuple[bytes, Truncation | None]:
    """As much as can be decoded, and why that is not all. Browsers ignore an encoding that they do not know."""
    truncation = None
    for name in reversed(content_encoding.lower().split(",")):
        decoder = _DECODERS.get(name.strip())
        if body and decoder:
            decoded = bytearray()
            try:
                for block in decoder(body, maxsize + 1):
                    decoded += block
                    if len(decoded) > maxsize:
                        truncation = Truncation.SIZE
                        break
            except (zlib.error, brotli.error, zstd.ZstdError, EOFError):
                truncation = truncation or Truncation.ENCODING
            body = bytes(memoryview(decoded)[:maxsize])
    return (body[:maxsize], Truncation.SIZE) if len(body) > maxsize else (body, truncation)


def _inflate(body: bytes, most: int) -> Iterator[bytes]:
    # Servers label gzip, zlib and bare deflate streams with either name.
    wrapped = body.startswith(_GZIP_MAGIC) or (body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0)
    position = 0
    while True:
        stream = zlib.decompressobj(_GZIP_OR_ZLIB if wrapped else _BARE_DEFLATE)
        while not stream.eof:
            if not (step := body[position : position + _STEP]):
                raise EOFError
            position += len(step)
            yield stream.decompress(step, most)
        position -= len(stream.unused_data)
        if not body.startswith(_GZIP_MAGIC, position):
            return


def _unbrotli(body: bytes, most: int) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    yield stream.process(body, output_buffer_limit=most)
    while not stream.is_finished():
        if not (block := stream.process(b"", output_buffer_limit=most)):
            raise EOFError
        yield block


def _unzstd(body: bytes, most: int) -> Iterator[bytes]:
    while body:
        stream = zstd.ZstdDecompressor()
        yield stream.decompress(body, most)
        if not stream.eof:
            raise EOFError
        body = stream.unused_data


_DECODERS: dict[str, Callable[[bytes, int], Iterator[bytes]]] = {
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
