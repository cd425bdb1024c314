"""Prepares a page's bytes for lexbor, and parses them.

lexbor does not say where in the source an element stood. So before parsing, each tag that may
hold a link is given an attribute with its line number; `unmarked` takes it out of text again.

A tree takes many times the memory of its markup, and time in the square of its depth. So a page
over 2 MB is parsed in pieces, and one nested over 2,000 deep is flattened first.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from typing import NamedTuple

import webencodings
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.media import charset_label, essence
from sitecrawl.parse.page.link_attributes import LINK_ATTRIBUTES

LINE = "_sc-ln"
_TEXT_AND_MARKED_TAG = f"%b<%b {LINE}=%d ".encode()
_MARK_IN_TEXT = lazy_regex(f" {LINE}=\\d+ ")
# An element with a `background` is marked only on a page that may have styles.
_LINKING = [tag for tag, names in LINK_ATTRIBUTES.items() if "background" not in names]
_READ = [*_LINKING, "meta", "base", "template"]
AROUND_CONTENT = ("nav", "header", "footer", "aside")
"""These and `<style>` are marked too, so that the digest of a page's text needs no search of its own for them."""
_MARKED = [*_READ, "style", *AROUND_CONTENT]
_INITIALS = "".join(sorted({name[0] + name[0].upper() for name in _MARKED}))
_ENDINGS = "|".join(name[1:] for name in _MARKED if name != "a")
# This is tried at every bracket, and turns most away at their first or second letter. It would also take one name's
# initial with another's ending, but no element is called so.
_MARKED_NAME = rf"[{_INITIALS}](?![pd])(?:(?<=[aA])|(?=[a-zA-Z]{{2}})(?i:{_ENDINGS}))(?=[\s/>])"
_STYLED_NAME = r"[a-zA-Z]\w*+(?=\s[^<>]*\((?<=(?i:url)\())"
_WITH_BACKGROUND = "|".join(tag for tag in LINK_ATTRIBUTES if tag not in _LINKING)
_BACKGROUND_NAME = rf"(?=[bBtT])(?i:(?:{_WITH_BACKGROUND})(?=\s[^<>]*?background\s*=))"
_TAG = lazy_regex(f"<({_MARKED_NAME})".encode())
_TAG_ON_STYLED_PAGE = lazy_regex(f"<({_MARKED_NAME}|{_STYLED_NAME}|{_BACKGROUND_NAME})".encode())

# Starting from the bracket takes one quick pass, where a search for each name would take two slow ones.
_URL_FUNCTION = lazy_regex(rb"\((?<=[lt]\()(?:(?<=url\()|(?<=image-set\())")
_BACKGROUND = lazy_regex(rb"background\s*=")
_SELF_CLOSED = lazy_regex(rb"<(script|style|title|textarea|iframe|a|object|select)\b([^<>]*)/>")
XML_ENCODING = lazy_regex(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_META = "meta[charset], meta[http-equiv=content-type i]"
_BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")

_LARGEST_WHOLE = 2 << 20
_PIECE = 384 << 10
MOST_KEPT_TREES = 16
"""For an audit: about 6 MB of markup. A tree takes some 25 times the memory of its markup."""
# A page is never split inside these, whose content is not read as ordinary markup.
_OPAQUE = lazy_regex(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea|title|xmp|iframe|noembed|noframes|template|svg)[\s>].*?(?:</\1|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_SPLIT_POINT = lazy_regex(rb">[^<>\"']*+(?=<[a-zA-Z])")

_DEEPEST = 2000
_STRETCH, _SAMPLED = 4096, 512
_NEEDS_NO_END_TAG = rb"p|li|d[dt]|t[rdh]|option|br|hr|img|input|meta|link|area|source|wbr|col|path|a"
_NESTING_TAG = lazy_regex(rb"<(/?)(?!(?:" + _NEEDS_NO_END_TAG + rb")[\s/>])[a-z]", re.IGNORECASE)
_CHANGES_READING = rb"html|head|body|title|style|textarea|svg|math|xmp|noembed|noframes|frameset"
_PLAIN_CONTAINER = lazy_regex(
    rb"(</?)(?!(?:" + "|".join(_READ).encode() + b"|" + _CHANGES_READING + rb")[\s/>])[a-z][\w:-]*+", re.IGNORECASE
)


class Piece(NamedTuple):
    """A tree, and what is worth searching it for. Each search walks all its nodes."""

    tree: LexborHTMLParser
    has_styles: bool
    tags: set[bytes]
    """The names of the marked tags, in lower case."""


def parse_page(body: bytes, content_type: str) -> tuple[Iterator[Piece], webencodings.Encoding]:
    """The page's trees (one, unless it is huge), and its encoding."""
    is_xml = essence(content_type) == "application/xhtml+xml"
    encoding = webencodings.lookup(charset_label(content_type))
    if encoding is None and not body.startswith(_BOMS):
        # As in a browser: parse, and start over if the page turns out to be in another encoding.
        trees = _trees(body, is_xml)
        first = next(trees)
        encoding = _declared_encoding(first.tree, body) or webencodings.lookup("utf-8" if is_xml else "windows-1252")
        if encoding.name == "utf-8" or (body.isascii() and b"\x1b" not in body):
            return chain([first], trees), encoding
    text, encoding = webencodings.decode(body, encoding or "utf-8")
    is_sound_utf8 = encoding.name == "utf-8" and "\ufffd" not in text and not body.startswith(_BOMS)
    return _trees(body if is_sound_utf8 else text.encode(), is_xml), encoding


def name_unless_utf8(encoding: webencodings.Encoding) -> str:
    """An encoding as `Document.encoding` holds it."""
    return "" if encoding.name == "utf-8" else str(encoding.name)


def unmarked(text: str) -> str:
    """Remove line marks from text that only looked like a tag, such as a title or an attribute's value."""
    return _MARK_IN_TEXT.sub("", text) if LINE in text else text


def _declared_encoding(tree: LexborHTMLParser, body: bytes) -> webencodings.Encoding | None:
    metas = (node.attributes for node in (tree.head and tree.head.css(_META)) or tree.css(_META))
    labels = [meta.get("charset") or charset_label(meta.get("content") or "") for meta in metas]
    declaration = XML_ENCODING.match(body)
    if declaration:
        labels.append(declaration[1].decode())
    for encoding in filter(None, map(webencodings.lookup, labels)):
        return webencodings.UTF8 if encoding.name.startswith("utf-16") else encoding
    return None


def _trees(markup: bytes, is_xml: bool) -> Iterator[Piece]:
    if b"\r" in markup:
        markup = markup.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if is_xml:
        markup = _SELF_CLOSED.sub(rb"<\1\2></\1>", markup)
    line, context = 1, b""
    for piece in _pieces(markup):
        styled = _may_have_styles(piece)
        marked, tags = _with_lines(piece, line, styled)
        marked = context + marked
        if _nests_too_deep(marked):
            # Tree building takes time in the square of the depth. Void elements keep their attributes and add none.
            marked = _PLAIN_CONTAINER.sub(rb"\1wbr", marked)
        tree = LexborHTMLParser(marked, options=LexborDocumentOptions.WO_EVENTS)
        yield Piece(tree, styled, tags)
        # A piece may begin among rows and cells, which the parser drops outside a table.
        if len(piece) < len(markup):
            line, context = line + piece.count(b"\n"), b"<table><td>"


def _pieces(markup: bytes) -> Iterator[bytes]:
    """Yield the markup whole or, if it is huge, in pieces that end between tags."""
    start = 0
    if len(markup) > _LARGEST_WHOLE:
        gap_start = 0
        opaque_spans = (found.span() for found in _OPAQUE.finditer(markup))
        for gap_end, opaque_end in chain(opaque_spans, [(len(markup), 0)]):
            while split := _SPLIT_POINT.search(markup, max(gap_start, start + _PIECE), gap_end):
                yield markup[start : split.end()]
                start = split.end()
            gap_start = opaque_end
    yield markup[start:]


def _may_have_styles(markup: bytes) -> bool:
    """Whether CSS or a `background` attribute may name a URL."""
    lower = markup.lower()
    return bool(
        _URL_FUNCTION.search(lower)
        or (b"@" in lower and b"@import" in lower)
        or (b"background" in lower and _BACKGROUND.search(lower))
    )


def _with_lines(markup: bytes, first_line: int, styled: bool) -> tuple[bytes, set[bytes]]:
    """The marked markup, and the names of the marked tags."""
    # Every loop over the tags runs in C, and a single format writes them all.
    parts = (_TAG_ON_STYLED_PAGE if styled else _TAG).split(markup)
    rest = parts.pop()
    texts, names = parts[::2], parts[1::2]
    lines = accumulate(map(bytes.count, texts, repeat(b"\n")), initial=first_line)
    next(lines)
    values = (*chain.from_iterable(zip(texts, names, lines, strict=True)), rest)
    return (_TEXT_AND_MARKED_TAG * len(names) + b"%b") % values, set(map(bytes.lower, set(names)))


def _nests_too_deep(markup: bytes) -> bool:
    if len(markup) < _DEEPEST * 3:
        return False
    # Counting the brackets of a sample is nearly free and clears almost every page.
    opened = (
        markup.count(b"<", start, start + _SAMPLED) - 2 * markup.count(b"</", start, start + _SAMPLED + 1)
        for start in range(0, len(markup), _STRETCH)
    )
    if max(accumulate(opened)) * (_STRETCH / _SAMPLED) < _DEEPEST:
        return False
    depth = 0
    for tag in _NESTING_TAG.finditer(markup):
        depth = max(0, depth - 1) if tag[1] else depth + 1
        if depth > _DEEPEST:
            return True
    return False
