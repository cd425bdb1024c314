"""Recognises the page that a site shows, with status 200, for an address that does not exist."""

import re
from typing import NamedTuple

from sitecrawl.core.records import FetchResult
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.markup import parse_page, unmarked
from sitecrawl.parse.page.shell import looks_like_shell
from sitecrawl.parse.page.text import title_of

MADE_UP_NAME = "sitecrawl-no-such-page"
# Times, request ids and counters differ between two showings of one page.
_VARIABLE_WORD = lazy_regex(r"(?<!\S)[^\s\d]*+\d\S*")
_ECHOED_ADDRESS = lazy_regex(rf"(?<!\S)\S*?{MADE_UP_NAME}\S*")
_SAYS_NOT_FOUND = lazy_regex(r"\b404\b|not (be )?found|does(n.t| not) exist", re.IGNORECASE)


class NotFoundPage(NamedTuple):
    title: str
    parts: list[str]
    """The page's text, split where it repeats the address that was requested."""
    size: int
    rendered: bool
    is_certain: bool
    """Whether a page that is like it is surely no page."""

    @classmethod
    def learn(cls, result: FetchResult) -> "NotFoundPage":
        """Describe the page that came back for a made-up address."""
        title, text = _title_and_text(result.body, result.content_type)
        parts = [_without_variable_words(part) for part in _ECHOED_ADDRESS.split(text)]
        # Unless it says so, it may be real: a login, an app that has yet to run, or an app's view that takes any
        # name or that strays are sent to.
        may_be_real = b'type="password"' in result.body or (
            len(parts) > 1 or result.rerouted if result.rendered else _awaits_scripts(result)
        )
        is_certain = bool(not may_be_real or _SAYS_NOT_FOUND.search(text))
        return cls(title, parts, len(result.body), result.rendered, is_certain)

    def matches(self, url: str, title: str, body: bytes, content_type: str) -> bool:
        """Return whether a page has this one's "not found" title, or the same text but for the address.

        Being similar is not enough, since every page of a site shares its template.
        """
        if title == self.title and _SAYS_NOT_FOUND.search(title):
            return True
        if abs(len(body) - self.size) > 4096 + self.size // 5:
            return False
        text = _without_variable_words(_title_and_text(body, content_type)[1])
        echoes = len(self.parts) - 1
        longest = sum(map(len, self.parts)) + echoes * (len(url) + 4)
        if len(text) > longest or not text.startswith(self.parts[0]):
            return False
        position = 0
        for part in self.parts:
            position = text.find(part, position)
            if position < 0:
                return False
            position += len(part)
        return text.endswith(self.parts[-1])


def _awaits_scripts(result: FetchResult) -> bool:
    tree = next(parse_page(result.body, result.content_type)[0]).tree
    return looks_like_shell(tree, len(tree.css("a[href]")))


def _title_and_text(body: bytes, content_type: str) -> tuple[str, str]:
    tree = next(parse_page(body, content_type)[0]).tree
    tree.strip_tags(["script", "style"])
    # Pages without words of their own may still differ in what they show.
    media = "".join(f" <{node.tag}>" for node in tree.css("img, svg, video, canvas, iframe, input"))
    roots = [tree.root, *(root for host in tree.css("template[shadowrootmode]") for root in host.template_fragments())]
    text = " ".join(root.text(separator=" ") for root in roots if root) + media
    return title_of(tree), " ".join(unmarked(text).split())


def _without_variable_words(text: str) -> str:
    return _VARIABLE_WORD.sub("0", text).strip()
