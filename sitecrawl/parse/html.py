"""The links, anchors and title of a page."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import chain
from operator import attrgetter

import orjson
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_fragment
from sitecrawl.core.records import Document, Link, Role
from sitecrawl.core.scope import Scope
from sitecrawl.parse.collector import Collector, Describe, at_line
from sitecrawl.parse.css import css_urls
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.notfound import NotFoundPage
from sitecrawl.parse.page import attributes, forms, indexing, lazy, previews, remains
from sitecrawl.parse.page.controls import Controls
from sitecrawl.parse.page.link_attributes import LAZY_ELEMENTS, LINK_ATTRIBUTES, SRCSETS
from sitecrawl.parse.page.marks import MARKING_ATTRIBUTES, PageIgnores, marks_of
from sitecrawl.parse.page.markup import LINE, MOST_KEPT_TREES, Piece, name_unless_utf8, parse_page, unmarked
from sitecrawl.parse.page.refresh import due_first, read_refresh
from sitecrawl.parse.page.shell import looks_like_shell
from sitecrawl.parse.page.text import short_digest, tidy, title_of
from sitecrawl.parse.page.text_digest import TextDigest
from sitecrawl.parse.page.vocabulary import vocabulary_of
from sitecrawl.parse.source.ignores import MARK

Attributes = dict[str, str | None]

_DEEPEST_SRCDOC = 3
_MARKED = f"[{LINE}]"
_MARKED_OR_STYLED = f":is([{LINE}], [style], [background])"


def read(source: ParseInput, body: bytes) -> Document:
    """Return what the crawl wants of a page: its links, anchors and title and, for an audit, its facts."""
    url, address = source.url, without_fragment(source.rendered_at or source.url)
    routes = Scope(*source.routes_within) if source.routes_within else None
    pieces, encoding = parse_page(body, source.content_type)
    first = next(pieces)
    title = title_of(first.tree)
    base = _base(first.tree, address) if b"base" in first.tags else address
    anchors: set[str] = set()
    collector = Collector(url, source.resolver(base, encoding.codec_info.name), anchors, routes)
    reader = _ElementReader(collector, anchors, has_lines=not source.rendered_at)
    if source.logged_in and not source.anchors_only:
        reader.find_controls = partial(Controls, source.rendered_at or url, source.resolver(base))
    if MARK.encode() in body:
        reader.ignores = PageIgnores(body)
    if source.refresh:
        reader.follow_refresh(first.tree, source.refresh, url)
    trees: list[LexborHTMLParser] = []
    first_nodes = _live_nodes(first)
    for piece in chain([first], pieces):
        if source.audit and len(trees) < MOST_KEPT_TREES:
            trees.append(piece.tree)
        anchors.update(filter(None, map(attrgetter("id"), piece.tree.css("[id]"))))
        reader.read(first_nodes if piece is first else _live_nodes(piece), piece.has_styles)
    stored_anchors = unmarked(orjson.dumps(sorted(anchors)).decode()) if anchors else ""
    if source.anchors_only:
        return Document(anchors=stored_anchors, title=title)
    _note_forwarding_without_scripts(collector.links.values(), reader.refreshes_without_scripts)
    for href, kind, describe, why_ignored in reader.named_files:
        collector.why_ignored = why_ignored
        collector.add_named_file(href, kind, describe)
    ignored = collector.add_ignored()
    document = Document(
        collector.links,
        *collector.fragments_json(),
        anchors=stored_anchors,
        title=title,
        digest=short_digest(body),
        soft404=_likeness_to_not_found(source, title, body),
        noindex=reader.noindex,
        encoding=name_unless_utf8(encoding),
        notes=[*map(list, dict.fromkeys(reader.notes)), *ignored],
    )
    if reader.has_password_field:
        document.login_form = forms.login_form_of(document, body, source.content_type)
    if source.audit:
        # Imported here, so that a plain crawl does not wait for it.
        from sitecrawl.parse.facts.table import add_facts

        add_facts(document, source, trees, base, body)
    # These come last, since they take elements out of the tree.
    links, shown = collector.links.values(), ""
    if b"script" in first.tags:
        document.is_shell = looks_like_shell(first.tree, sum(link.roles & Role.CLICK for link in links))
    if "?" in url:
        words = indexing.shown_words(first.tree)
        shown, document.vocabulary = indexing.shown_digest(words, links), vocabulary_of(words, links)
    document.text_digest = TextDigest(shown, indexing.content_digest(first.tree, title, first_nodes)).stored
    return document


def _note_forwarding_without_scripts(links: Collection[Link], has_refresh: bool) -> None:
    """A moved page may leave the work to a script, and keep its refresh in `<noscript>`. It has no other link."""
    if has_refresh and len(links) == 1 and (link := next(iter(links))).count > 1:
        link.roles |= Role.FORWARD


def _likeness_to_not_found(source: ParseInput, title: str, body: bytes) -> int:
    for known in map(NotFoundPage._make, reversed(source.not_found)):
        is_comparable = known.rendered == bool(source.rendered_at)
        if is_comparable and known.matches(source.url, title, body, source.content_type):
            return Document.SURELY_NOT_FOUND if known.is_certain else Document.LIKE_NOT_FOUND
    return 0


def _base(tree: LexborHTMLParser, url: str) -> str:
    node = tree.css_first("base[href]")
    parsed = node and urls.parse(unmarked(node.attributes["href"] or ""), url)
    return parsed.url if parsed and not parsed.url.startswith(("data:", "javascript:")) else url


def _label_of(node: LexborNode, attrs: Attributes) -> str:
    image = node.css_first("img[alt]")
    return tidy((image and image.attributes["alt"]) or attrs.get("aria-label") or attrs.get("title") or "")


def _live_nodes(piece: Piece) -> list[LexborNode]:
    """The elements that may hold a link. A template is inert, unless it declares a shadow root."""
    roots: list[LexborHTMLParser | LexborNode] = [piece.tree]
    nodes: list[LexborNode] = []
    for root in roots:
        nodes += root.css(_MARKED_OR_STYLED if piece.has_styles else _MARKED)
        for template in root.css("template[shadowrootmode]") if b"template" in piece.tags else ():
            roots += template.template_fragments()[:1]
    return nodes


class _ElementReader:
    def __init__(
        self, collector: Collector, anchors: set[str], has_lines: bool, srcdoc_depth: int = 0, line: int | None = None
    ) -> None:
        """Markup that is not the file's own has no lines, but for the `line` of the frame that holds it."""
        self._has_lines = has_lines
        self._collector = collector
        self._anchors = anchors
        self._srcdoc_depth = srcdoc_depth
        self._frame_line = line
        self._refreshed = False
        self.find_controls: Callable[[list[LexborNode]], Controls] | None = None
        self.refreshes_without_scripts = False
        self.named_files: list[tuple[str, str, Describe, str]] = []
        """The href and kind of each preview, and of each file in JSON-LD, and why it is ignored."""
        self.ignores: PageIgnores | None = None
        self.notes: list[tuple[str, str]] = []
        self.noindex = False
        self.has_password_field = False

    def read(self, nodes: list[LexborNode], has_styles: bool) -> None:
        def describe_click() -> tuple[int | None, str]:
            return self._line(attrs), tidy(node.text_lexbor()) or _label_of(node, attrs)

        # This loop runs for every link of a site. So <a> is handled in place, without a call, and one
        # `describe_click` serves all links: it reads the loop's current `node` and `attrs`.
        add, is_plain = self._collector.add, MARKING_ATTRIBUTES.isdisjoint
        controls = self.find_controls(nodes) if self.find_controls else None
        for node in nodes:
            tag, attrs = node.tag, node.attributes
            if self.ignores:
                self._collector.why_ignored = self.ignores.why(node)
            if tag == "a":
                name = attrs.get("name")
                if name:
                    self._anchors.add(name)
                href = attrs.get("href")
                if href or "href" in attrs or "xlink:href" in attrs:
                    href = href or attrs.get("xlink:href") or ""
                    roles = Role.CLICK if is_plain(attrs) else Role.CLICK | marks_of(attrs)
                    if controls:
                        roles = controls.roles_of(node, roles)
                    add(unmarked(href) if LINE in href else href, "a", roles, describe_click)
                elif not name:
                    self._note_lost_address(node, attrs)
            elif tag != "style" or has_styles:
                self._read_element(node, (tag or "").lower(), attrs)
            style = has_styles and attrs.get("style")
            if style:
                for href, _ in css_urls(style):
                    self._collector.add_resource(unmarked(href), "css", at_line(self._line(attrs)))

    def follow_refresh(self, tree: LexborHTMLParser, header: str = "", url: str = "") -> None:
        """Add the one refresh that a browser follows. That of the `header` starts from `url`, not from the base."""
        self._refreshed = True
        refresh = due_first(tree, header)
        if not refresh or not refresh.href:
            return
        roles = Role.CLICK | (Role.FORWARD if refresh.forwards and not self._srcdoc_depth else 0)
        if refresh.node:
            self._collector.add(refresh.href, "meta", roles, at_line(self._line(refresh.node.attributes)))
        elif target := urls.parse(refresh.href, url):
            self._collector.add(target.url, "meta", roles, at_line(None))

    def _line(self, attrs: Attributes) -> int | None:
        if not self._has_lines:
            return self._frame_line
        mark = attrs.get(LINE)
        return int(mark) if mark and mark.isdecimal() else None

    def _read_element(self, node: LexborNode, tag: str, attrs: Attributes) -> None:
        def describe() -> tuple[int | None, str]:
            return self._line(attrs), tidy(attrs.get("alt") or attrs.get("title") or "")

        names, roles = LINK_ATTRIBUTES.get(tag, ()), Role.RESOURCE
        of_type = attrs.get("type") or ""
        if tag == "meta":
            self._read_meta(node, attrs, describe)
        elif tag == "link":
            roles = attributes.link_roles(attrs.get("rel") or "")
            if roles & Role.CANONICAL and not self._counts_as_canonical(node):
                roles &= ~Role.CANONICAL
        elif tag == "img" and not (attrs.get("src") or "").strip():
            self._note_lost_address(node, attrs)
        elif tag in ("script", "input") and not attributes.loads_src(tag, of_type):
            names = ()
            self._read_without_src(node, attrs, of_type.strip().lower())
        elif tag == "script" and "src" not in attrs and node.parent and node.parent.tag in ("svg", "defs", "g"):
            names = LINK_ATTRIBUTES["use"]
        elif tag == "area":
            roles = Role.CLICK | marks_of(attrs)
        elif tag in ("frame", "iframe"):
            roles = Role.FRAME
            if tag == "iframe" and "srcdoc" in attrs:
                names = ()
                self._read_srcdoc(unmarked(attrs["srcdoc"] or ""), self._line(attrs))
        elif tag == "style" and of_type.lower() in ("", "text/css"):
            self._read_style(node, self._line(attrs))

        hrefs: list[str] = []
        for name in names:
            if name in attrs and roles:
                value = unmarked(attrs[name] or "")
                hrefs += attributes.srcset_urls(value) if name in SRCSETS else [value]
        if tag in LAZY_ELEMENTS:
            hrefs += [href for href in lazy.lazy_urls(attrs) if href not in hrefs]
        for href in hrefs:
            if roles == Role.RESOURCE:
                self._collector.add_resource(href, tag, describe)
            elif tag == "area" or href.strip():
                self._collector.add(href, tag, roles, describe)

    def _counts_as_canonical(self, link: LexborNode) -> bool:
        why_not = indexing.why_no_canonical(link)
        if why_not:
            self.notes.append(("bad-canonical", f"The canonical {why_not}, so search engines ignore it"))
        return not (why_not or self._srcdoc_depth)

    def _read_meta(self, node: LexborNode, attrs: Attributes, describe: Describe) -> None:
        content = unmarked(attrs.get("content") or "")
        if (attrs.get("http-equiv") or "").lower() == "refresh":
            if node.parent and node.parent.tag == "noscript":
                if (refresh := read_refresh(content)) and refresh.href:
                    self.refreshes_without_scripts |= refresh.forwards
                    self._collector.add(refresh.href, "meta", Role.CLICK, describe)
            elif not self._refreshed:
                self.follow_refresh(node.parser)
        elif (attrs.get("name") or "").strip().lower() in indexing.ROBOT_NAMES:
            self.noindex |= indexing.says_noindex(content)
        elif name := previews.preview_name(attrs):
            self.named_files.append((content, "meta", at_line(self._line(attrs), name), self._collector.why_ignored))

    def _read_without_src(self, node: LexborNode, attrs: Attributes, of_type: str) -> None:
        """Read a `<script>` or an `<input>` that loads nothing."""
        if node.tag == "input":
            self.has_password_field |= of_type == "password"
        elif of_type.startswith("application/ld+json"):
            in_script = at_line(self._line(attrs))
            hrefs = previews.json_ld_urls(unmarked(node.text()))
            self.named_files += ((href, "json-ld", in_script, self._collector.why_ignored) for href in hrefs)

    def _note_lost_address(self, node: LexborNode, attrs: Attributes) -> None:
        if note := remains.lost_address(node, attrs, self._line(attrs)):
            self.notes.append(note)

    def _read_srcdoc(self, markup: str, frame_line: int | None) -> None:
        if self._srcdoc_depth >= _DEEPEST_SRCDOC:
            return
        pieces, _ = parse_page(markup.encode(), "text/html; charset=utf-8")
        reader = _ElementReader(self._collector, set(), False, self._srcdoc_depth + 1, frame_line)
        reader.find_controls = self.find_controls
        for piece in pieces:
            reader.read(_live_nodes(piece), piece.has_styles)

    def _read_style(self, node: LexborNode, tag_line: int | None) -> None:
        for href, line_in_css in css_urls(unmarked(node.text())):
            line = tag_line + line_in_css - 1 if tag_line and self._has_lines else tag_line
            self._collector.add_resource(href, "css", at_line(line))
