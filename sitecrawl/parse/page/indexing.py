"""Whether a page is meant for search engines, and whether it shows the same as another."""

from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawl.core.records import Link, Role
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.markup import AROUND_CONTENT, unmarked
from sitecrawl.parse.page.text import short_digest

ROBOT_NAMES = ("robots", "googlebot")
# In the header, a crawler's name and a colon begin the directives that are meant for it alone.
_CRAWLER = lazy_regex(r"(?:^|,)\s*+(?!max-|unavailable_after)([a-z][\w-]*+)\s*+:")
_WITH_VALUE = lazy_regex(r"max-[\w-]++\s*+:\s*+[\w-]++")
_DIRECTIVE_BREAK = lazy_regex(r"[,;\s]+")
NOT_ON_A_CANONICAL = ("hreflang", "lang", "media", "type")
"""Attributes that make a link one to another version of the page. Google then takes it for no canonical."""

_NEVER_CONTENT = frozenset(("a", "script", "style", "nav"))
_NO_CONTENT_WITHOUT_MAIN = _NEVER_CONTENT.union(AROUND_CONTENT)
# Space, and what stands between the links of a menu. Bytes are deleted many times faster than characters,
# and a digest can spare the few that other letters lose.
_SEPARATORS = " \t\n|/>,-\u00a0\u00b7\u00bb\u203a".encode()
_FEWEST_BYTES = 80


def says_noindex(directives: str) -> bool:
    """Return whether a robots meta element's content, or one X-Robots-Tag header, forbids indexing."""
    parts = ["robots", *_CRAWLER.split(directives.lower())]
    ours = " ".join(said for name, said in zip(parts[::2], parts[1::2], strict=True) if name in ROBOT_NAMES)
    # `none` alone is short for "noindex, nofollow", but it is also a value of `max-image-preview`.
    return not {"noindex", "none"}.isdisjoint(_DIRECTIVE_BREAK.split(_WITH_VALUE.sub(" ", ours)))


def is_outside_head(link: LexborNode) -> bool:
    """Whether a `<link>` surely stands in the body, where search engines take no canonical or hreflang."""
    head = link.parser.head
    if head is None or link.parent is None or link.parent.tag == "head":
        return False
    # A counting pixel in <noscript> ends the head for our parser, but not for one that runs scripts.
    return head.css_first("head > noscript:last-child") is None


def why_no_canonical(link: LexborNode) -> str | None:
    """Return the end of a sentence about a `<link rel=canonical>` that search engines ignore, or else None."""
    if name := next(filter(link.attributes.get, NOT_ON_A_CANONICAL), None):
        return f"has the attribute {name}"
    return "is outside the head" if is_outside_head(link) else None


def shown_words(tree: LexborHTMLParser) -> list[str]:
    """Takes scripts out of `tree`."""
    tree.strip_tags(["script", "style"])
    return unmarked(tree.root.text(separator=" ")).split() if tree.root else []


def shown_digest(words: list[str], links: Iterable[Link]) -> str:
    """Return a digest of a page's words and of the files it shows, in any order."""
    files = sorted(link.url for link in links if link.roles & (Role.RESOURCE | Role.FRAME))
    return short_digest(" ".join([*sorted(words), *files]).encode(errors="replace"))


def content_digest(tree: LexborHTMLParser, title: str, marked: Iterable[LexborNode] | None = None) -> str:
    """Return a digest of the title and the page's own text, which a move leaves as they are. Spoils `tree`.

    No link's words count, since few menus are marked as such. With too little text to know the page by, it is empty.
    The tree's `marked` elements, if it has such, spare a search.
    """
    main = tree.body and tree.body.css_first("main, [role=main]")
    content = main or tree.body
    if not content:
        return ""
    left_out = _NEVER_CONTENT if main else _NO_CONTENT_WITHOUT_MAIN
    for node in content.css(",".join(left_out)) if marked is None else marked:
        if node.tag in left_out:
            node.decompose(False)
    text = unmarked(content.text()).encode(errors="replace").translate(None, _SEPARATORS)
    if len(text) < _FEWEST_BYTES:
        return ""
    return short_digest(title.encode(errors="replace") + b"\n" + text)
