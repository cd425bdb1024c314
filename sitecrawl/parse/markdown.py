"""The links, anchors and title of a Markdown file, as GitHub shows it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import orjson
from selectolax.lexbor import LexborHTMLParser

from sitecrawl.core import files
from sitecrawl.core.addresses import names_host, without_query
from sitecrawl.core.records import Document, Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.collector import Collector, at_line
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.media import decode_body
from sitecrawl.parse.page.indexing import content_digest
from sitecrawl.parse.page.text import short_digest, tidy
from sitecrawl.parse.page.text_digest import TextDigest
from sitecrawl.parse.source.ignores import Ignores
from sitecrawl.parse.source.markdown import MarkdownText
from sitecrawl.parse.source.occurrence import Occurrence, Syntax

_HEADINGS = "h1, h2, h3, h4, h5, h6"
# GitHub puts this before every id, and its script finds the anchor with or without it.
_PREFIX = "user-content-"
_LINES = lazy_regex(r"L\d+(C\d+)?(-L?\d+(C\d+)?)?")
_FOOTNOTE = lazy_regex(r"(fn(?:ref)?-.+)-[0-9a-f]{32}")
# The file itself has an empty address.
_SHOWN_AS_MARKDOWN = lazy_regex(r"\.(mdx?|markdown)$|^$", re.IGNORECASE)


def read(source: ParseInput, body: bytes) -> Document:
    is_mdx = without_query(source.url).lower().endswith(files.MDX)
    text = decode_body(body, source.content_type)
    markdown, ignores = MarkdownText(text, is_mdx, source.dialect, source.anchors_only), Ignores(text)
    page = LexborHTMLParser(markdown.html(plain_prose=True))
    headings = [heading.text() for heading in page.css(_HEADINGS)]
    anchors = {"readme", *_heading_anchors(headings), *_named_anchors(page), *_footnote_anchors(markdown)}
    anchors.discard("")

    collector = Collector(source.url, source.resolver(source.url, "utf-8"), anchors)
    as_written = {}
    for link in () if source.anchors_only else markdown.links():
        href, describe = rendered_href(link.occurrence), at_line(link.occurrence.line, tidy(link.occurrence.text))
        as_written[href] = link.occurrence.href
        collector.why_ignored = link.why_ignored(ignores)
        if link.is_shown and link.kind in ("a", "area"):
            collector.add(href, link.kind, Role.CLICK, describe, needs=needed_anchor(href))
        elif link.is_shown:
            collector.add_resource(href, link.kind, describe)
    notes = collector.add_ignored()
    for collected in collector.links.values():
        collected.href = as_written.get(collected.href, collected.href)
    document = Document(
        collector.links,
        *collector.fragments_json(),
        anchors=orjson.dumps(sorted(anchors)).decode(),
        title=tidy(headings[0]) if headings else "",
        digest=short_digest(body),
        notes=notes,
    )
    for line, written in () if source.anchors_only else markdown.undefined_references():
        document.notes.append(["undefined-reference", f"Line {line}: {tidy(written)} has no definition"])
    if source.audit and not source.anchors_only:
        from sitecrawl.parse.facts.table import add_facts

        html = markdown.html()
        shown = LexborHTMLParser(html)
        _give_headings_anchors(shown)
        add_facts(document, source, [shown], source.url, html.encode(errors="replace"))
    document.text_digest = TextDigest(content=content_digest(page, document.title)).stored
    return document


def rendered_href(occurrence: Occurrence) -> str:
    """Return an address as GitHub hands it to a browser, which would take a plain backslash for a slash."""
    return occurrence.href if occurrence.syntax is Syntax.HTML else occurrence.href.replace("\\", "%5C")


def slug(heading: str) -> str:
    """Return the anchor that GitHub makes of a heading's text: `Tea & Cake` is `tea--cake`."""
    return "".join(filter(_stays_in_slug, heading.lower())).replace(" ", "-")


def _stays_in_slug(character: str) -> bool:
    category = unicodedata.category(character)
    is_framed_letter = category == "So" and (character.islower() or character.isupper())  # such as ⓐ
    return character in " -" or category[0] in "LM" or category in ("Nd", "Nl", "Pc") or is_framed_letter


def _give_headings_anchors(page: LexborHTMLParser) -> None:
    """A search names a section by its heading's id."""
    headings = page.css(_HEADINGS)
    for heading, anchor in zip(headings, _heading_anchors([each.text() for each in headings]), strict=True):
        heading.attrs["id"] = heading.id or anchor


def _heading_anchors(headings: Iterable[str]) -> Iterator[str]:
    anchors: set[str] = set()
    repeats: Counter[str] = Counter()
    for heading in headings:
        anchor = first = slug(heading)
        while anchor in anchors:
            repeats[first] += 1
            anchor = f"{first}-{repeats[first]}"
        anchors.add(anchor)
        yield anchor


def _named_anchors(page: LexborHTMLParser) -> Iterator[str]:
    for node in page.css("[id], a[name]"):
        for name in (node.id or "", node.attributes.get("name") or ""):
            yield name
            yield name.lower().removeprefix(_PREFIX)


def _footnote_anchors(markdown: MarkdownText) -> Iterator[str]:
    for token in markdown.tokens:
        if token.type == "footnote_reference_open":
            label = token.meta["label"].lower()
            yield from (f"fn-{label}", f"fnref-{label}")


def needed_anchor(href: str) -> str | None:
    """Return the anchor that a link to a Markdown file needs, if any; None for a link to a web page."""
    address, _, fragment = href.partition("#")
    if _LINES.fullmatch(fragment) and not names_host(address):
        return ""
    if names_host(address) or not _SHOWN_AS_MARKDOWN.search(without_query(address)):
        return None
    name = unquote(fragment.partition(":~:")[0]).lower().removeprefix(_PREFIX)
    footnote = _FOOTNOTE.fullmatch(name)
    return footnote[1] if footnote else name
