"""Shows a rewrite as a diff."""

import difflib
import io
import os
import re
from collections.abc import Iterator

from sitecrawl.core.files import from_working_folder
from sitecrawl.repair.plan import Rewrite

_CONTEXT = 3


def diff_lines(rewrite: Rewrite) -> Iterator[bytes]:
    """Yield a unified diff for `git apply`. As for git, only a line feed ends a line."""
    name = os.fsencode(from_working_folder(rewrite.file.path))
    old, new = (io.BytesIO(rewrite.file.encode(text)).readlines() for text in (rewrite.file.text, rewrite.text))
    yield b"--- %s\n+++ %s\n" % (_label(b"a/" + name), _label(b"b/" + name))
    for line in _hunks(old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    """A line keeps its number, so none need be searched for, which takes difflib quadratic time."""
    if len(old) != len(new):  # an address was wrapped over two lines
        yield from list(difflib.diff_bytes(difflib.unified_diff, old, new))[2:]
        return
    spans: list[range] = []
    for number in (number for number, line in enumerate(old) if line != new[number]):
        start = max(0, number - _CONTEXT)
        if spans and start <= spans[-1].stop:
            start = spans.pop().start
        spans.append(range(start, min(len(old), number + _CONTEXT + 1)))
    for span in spans:
        yield b"@@ -%d,%d +%d,%d @@\n" % ((span.start + 1, len(span)) * 2)
        for number in span:
            yield from [b" " + old[number]] if old[number] == new[number] else [b"-" + old[number], b"+" + new[number]]


def _label(name: bytes) -> bytes:
    """Git quotes a name with odd characters, and ends one that has spaces with a tab."""
    escaped = re.sub(rb'[\x00-\x1f"\\\x7f]', lambda odd: b"\\%03o" % odd[0][0], name)
    if escaped != name:
        return b'"' + escaped + b'"'
    return name + b"\t" if b" " in name else name
