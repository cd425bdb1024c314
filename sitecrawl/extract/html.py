"""The links, anchors and title of a page."""

import hashlib
from collections.abc import Iterator
from itertools import chain

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawl import urls
from sitecrawl.extract import attributes
from sitecrawl.extract.collector import Collector
from sitecrawl.extract.css import css_urls
from sitecrawl.extract.markup import LINE, parse_page, unmarked
from sitecrawl.model import Document, Link, Role

Attributes = dict[str, str | None]

_LONGEST_TEXT = 300
_DEEPEST_SRCDOC = 3
_RESOURCES = {
    "img": ("src",),
    "source": ("src",),
    "video": ("src", "poster"),
    "audio": ("src",),
    "track": ("src",),
    "embed": ("src",),
    "object": ("data",),
    "image": ("href", "xlink:href"),
    "use": ("href", "xlink:href"),
    "feimage": ("href", "xlink:href"),
    **dict.fromkeys(("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"), ("background",)),
}
_CANDIDATES = f":is([{LINE}], [style], [background], style)"


def read_page(body: bytes, url: str, content_type: str, refresh: str = "") -> Document:
    trees, codec = parse_page(body, content_type)
    tree = next(trees)
    title_node = tree.css_first("title:not(svg title)")
    title = _tidy(title_node.text()) if title_node else ""
    anchors: set[str] = set()
    collector = Collector(url, urls.Resolver(_base(tree, url), codec), anchors)
    reader = _Reader(collector)
    if (href := attributes.refresh_url(refresh)) and (target := urls.parse(href, url)):
        collector.add(target[0], "meta", Role.CLICK, None)
    for piece in chain([tree], trees):
        anchors |= _anchors(piece)
        reader.read(piece)
    return Document(
        links=collector.links,
        fragment_links=list(collector.fragment_links.values()),
        anchors=anchors,
        title=title,
        digest=hashlib.sha256(body).hexdigest()[:24],
    )


def _anchors(tree: LexborHTMLParser) -> set[str]:
    names = {node.id for node in tree.css("[id]")}
    names.update(node.attributes["name"] for node in tree.css("a[name]"))
    return {name for name in names if name}


def _base(tree: LexborHTMLParser, url: str) -> str:
    node = tree.css_first("base[href]")
    parsed = node and urls.parse(node.attributes["href"] or "", url)
    return parsed[0] if parsed and not parsed[0].startswith(("data:", "javascript:")) else url


def _tidy(text: str) -> str:
    return urls.without_credentials(" ".join(unmarked(text).split()), in_prose=True)[:_LONGEST_TEXT]


def _text_of(node: LexborNode, found: Attributes) -> str:
    if text := _tidy(node.text()):
        return text
    image = node.css_first("img[alt]")
    return _tidy((image and image.attributes["alt"]) or found.get("aria-label") or found.get("title") or "")


def _live_nodes(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    """The elements that may hold a link. A template is inert, unless it declares a shadow root."""
    roots: list[LexborHTMLParser | LexborNode] = [tree]
    while roots:
        root = roots.pop()
        yield from root.css(_CANDIDATES)
        for template in root.css("template[shadowrootmode]"):
            roots.extend(template.template_fragments()[:1])


class _Reader:
    def __init__(self, collector: Collector, srcdoc_depth: int = 0, line: int | None = None) -> None:
        self._collector = collector
        self._srcdoc_depth = srcdoc_depth
        self._frame_line = line
        self._refreshed = False

    def read(self, tree: LexborHTMLParser) -> None:
        add = self._collector.add
        for node in _live_nodes(tree):
            tag, found = node.tag, node.attributes
            mark = found.get(LINE)
            line = self._frame_line if self._srcdoc_depth else int(mark) if mark and mark.isdecimal() else None
            if tag != "a":
                for link in self._read_element(node, (tag or "").lower(), found, line):
                    link.text = _tidy(found.get("alt") or found.get("title") or "")
            elif "href" in found or "xlink:href" in found:
                for link in add(unmarked(found.get("href") or found.get("xlink:href") or ""), "a", Role.CLICK, line):
                    link.text = _text_of(node, found)
            if style := found.get("style"):
                for href, _ in css_urls(style):
                    self._collector.add_resource(unmarked(href), "css", line)

    def _read_element(self, node: LexborNode, tag: str, found: Attributes, line: int | None) -> Iterator[Link]:
        def value(name: str) -> str:
            return unmarked(found.get(name) or "")

        collector = self._collector
        loaded = [value(name) for name in _RESOURCES.get(tag, ())]
        if tag in ("img", "source"):
            loaded += attributes.srcset_urls(value("srcset"))
        elif tag in ("script", "input") and attributes.loads_src(tag, value("type")):
            in_svg = tag == "script" and "src" not in found and node.parent and node.parent.tag in ("svg", "defs", "g")
            loaded.append(value("href") or value("xlink:href") if in_svg else value("src"))
        elif tag == "area" and "href" in found:
            yield from collector.add(value("href"), tag, Role.CLICK, line)
        elif tag == "iframe" and "srcdoc" in found:
            if self._srcdoc_depth < _DEEPEST_SRCDOC:
                for inner in parse_page(value("srcdoc").encode(), "text/html; charset=utf-8")[0]:
                    _Reader(collector, self._srcdoc_depth + 1, line).read(inner)
        elif tag in ("frame", "iframe") and value("src").strip():
            yield from collector.add(value("src"), tag, Role.FRAME, line)
        elif tag == "link" and (relations := attributes.requested_relations(value("rel"))):
            if attributes.is_loaded(relations):
                loaded += [value("href"), *attributes.srcset_urls(value("imagesrcset"))]
            elif value("href").strip():
                roles = Role.RELATED | (Role.CANONICAL if "canonical" in relations else 0)
                yield from collector.add(value("href"), tag, roles, line)
        elif tag == "meta" and not self._refreshed and value("http-equiv").lower() == "refresh":
            href = attributes.refresh_url(value("content"))
            self._refreshed = href is not None
            if href:
                yield from collector.add(href, tag, Role.CLICK, line)
        elif tag == "style" and value("type").lower() in ("", "text/css"):
            for href, offset in css_urls(unmarked(node.text())):
                collector.add_resource(href, "css", line if self._srcdoc_depth else line and line + offset - 1)
        for href in loaded:
            yield from collector.add_resource(href, tag, line)
