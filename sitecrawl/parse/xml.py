"""The links of an SVG file or a feed. The root element tells which it is, since servers give both any XML type."""

from xml.parsers import expat

import webencodings

from sitecrawl.core import urls
from sitecrawl.core.records import Document
from sitecrawl.parse.collector import Collector
from sitecrawl.parse.element import Element
from sitecrawl.parse.feed import FEED_ROOTS, read_feed_element
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.media import charset_label
from sitecrawl.parse.page.markup import XML_ENCODING
from sitecrawl.parse.svg import read_svg_element

_XML_BASE = "http://www.w3.org/XML/1998/namespace base"
_DEEPEST = 2000
_LONGEST_ENTITY = 1000
_LONGEST_BASE = 2000
# How much text entities may add to a file.
_MOST_GROWTH = 8 << 20


class _RefusedError(Exception):
    pass


def read(source: ParseInput, body: bytes) -> Document:
    """Return the links. A damaged file gives those before the damage, and a note that says where it is."""
    if source.anchors_only:
        return Document()
    text = _decode(body, source.content_type)
    collector = Collector(source.url, source.resolver(source.url))
    notes = []
    try:
        _Walker(source.url, collector).walk(text)
    except _RefusedError as refusal:
        notes.append(["bad-xml", str(refusal)])
    except expat.ExpatError as error:
        # A download that broke off is reported as such.
        if not source.is_truncated and text.strip():
            line = error.lineno + _blank_lines(text)
            notes.append(["bad-xml", f"Not read past line {line}: {expat.ErrorString(error.code)}"])
    return Document(collector.links, *collector.fragments_json(), notes=notes)


def _decode(body: bytes, content_type: str) -> str:
    declaration = XML_ENCODING.match(body.lstrip())
    label = charset_label(content_type) or (declaration[1].decode() if declaration else "")
    encoding = webencodings.lookup(label)
    # UTF-16 is known by its byte order mark. Programs often declare it and then write UTF-8.
    if encoding is None or encoding.name.startswith("utf-16"):
        encoding = webencodings.UTF8
    text: str = webencodings.decode(body, encoding)[0]
    return text


def _blank_lines(text: str) -> int:
    """How many lines come before the markup. XML allows none, but feed readers do."""
    return text.count("\n", 0, len(text) - len(text.lstrip()))


class _Walker:
    """Hands each element to the reader for its kind of file, once the element has ended."""

    def __init__(self, url: str, collector: Collector) -> None:
        self._url = url
        self._collector = collector
        self._open: list[Element] = []
        self._skipped_lines = 0
        self._room = 0
        self._parser = expat.ParserCreate(namespace_separator=" ")

    def walk(self, text: str) -> None:
        self._skipped_lines = _blank_lines(text)
        self._room = len(text) + _MOST_GROWTH
        parser = self._parser
        parser.buffer_text = True
        # Nothing is fetched. It makes expat pass over HTML's entities, such as &nbsp;, which feeds often hold.
        parser.UseForeignDTD(True)
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.EntityDeclHandler = self._check_entity
        try:
            parser.Parse(text.lstrip(), True)
        finally:
            # The attributes of elements that never ended are whole, but their text may not be.
            while self._open:
                self._open[-1].pieces.clear()
                self._end("")

    def _start(self, qualified_name: str, attrs: dict[str, str]) -> None:
        if len(self._open) == _DEEPEST:
            raise _RefusedError(f"Not read past elements that are nested {_DEEPEST:,} deep")
        self._spend(sum(map(len, attrs.values())))
        base = self._open[-1].base if self._open else self._url
        if _XML_BASE in attrs:
            own_base = urls.normalize(attrs[_XML_BASE], base)
            base = own_base if own_base and len(own_base) <= _LONGEST_BASE else base
        namespace, _, name = qualified_name.rpartition(" ")
        line = self._parser.CurrentLineNumber + self._skipped_lines
        self._open.append(Element(namespace, name, attrs, line, base, []))

    def _text(self, text: str) -> None:
        self._spend(len(text))
        self._open[-1].pieces.append(text)

    def _end(self, _: str) -> None:
        root = self._open[0].name
        element = self._open.pop()
        if root == "svg":
            read_svg_element(element, self._collector)
        elif root in FEED_ROOTS:
            read_feed_element(element, self._collector, self._url)

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        """Drawing programs abbreviate namespaces and styles with entities. A bomb needs long or nested ones."""
        if value and (len(value) > _LONGEST_ENTITY or "&" in value or "<" in value):
            raise _RefusedError("Not read, since it declares XML entities that are long or nested")

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise _RefusedError("Not read to its end, since its XML entities make it too large")
