"""Tells a page's controls from the links that are for reading, by structure alone.

Three things speak: how a link is dressed, where it stands, and how its address relates to the others.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from sitecrawl.core import actions, urls
from sitecrawl.core.languages import is_language
from sitecrawl.core.records import Role
from sitecrawl.parse.page import context
from sitecrawl.parse.page.dress import Dress, dress_of
from sitecrawl.parse.page.link_address import Address, is_id
from sitecrawl.parse.page.markup import unmarked

_WORDS = re.compile(r"[^\W_]+").findall
_IS_PAGER_LABEL = re.compile(r"^\d+$|^[<«\u2039←]|[>»\u203a→]$").search
_LONGEST_COMMAND = 3  # in words


class _Link(NamedTuple):
    node: LexborNode
    url: str
    address: Address
    label: str
    """Its text, or the address of its picture."""


class Controls:
    """Judges the links of one page to its own site."""

    def __init__(self, page_url: str, resolver: urls.Resolver, nodes: list[LexborNode]) -> None:
        self._page = Address.of(page_url)
        self._links = {link.node.mem_id: link for link in _read(nodes, resolver, f"{urls.origin_of(page_url)}/")}
        self._dresses: dict[int, int] = {}
        self._targets_by_label: defaultdict[str, set[str]] = defaultdict(set)
        self._labels_by_key: defaultdict[str, set[str]] = defaultdict(set)
        self._tab_bars: set[int] = set()
        for link in self._links.values():
            self._targets_by_label[link.label].add(link.url)
            for key in link.address.keys:
                self._labels_by_key[key].add(link.label)
            if link.address == self._page and (bar := context.list_of(link.node)):
                self._tab_bars.add(bar.mem_id)
        targets = {link.url: link.address for link in self._links.values()}.values()
        self._paths = {address.segments for address in targets}
        # /remove/7 does not make /remove a folder.
        self._folders = {path[:-1] for path in self._paths if path and not is_id(path[-1])}
        self._kin = Counter(address.kind for address in targets)
        # Beside /teams/sales, /teams/it is no language.
        self._kinds_of_page = {address.kind for address in targets if not self._sets_a_switch(address)}
        self._uses_of_id = Counter(each for address in targets for each in address.ids)

    def roles_of(self, node: LexborNode, roles: int) -> int:
        """Return the roles of an `<a>`: with `CONTROL` if it is one, and without `NOFOLLOW` if a person wrote it."""
        link = self._links.get(node.mem_id)
        if not link:
            return roles
        if not self._is_for_reading(link, dress_of(node, self._dresses)):
            return roles | Role.CONTROL
        if roles & Role.NOFOLLOW and (context.in_running_text(node) or context.in_document(node)):
            return roles & ~Role.NOFOLLOW
        return roles

    def _is_for_reading(self, link: _Link, dress: int) -> bool:
        """The strongest signs come first."""
        node, address, page = link.node, link.address, self._page
        is_dressed = bool(dress & (Dress.BUTTON | Dress.ICON))
        if dress & Dress.SWITCH or address.leads_back_to(page):
            return False
        if self._is_folder_or_item(address) or _is_named_as_it_reads(link) or self._is_heading(link, is_dressed):
            return True
        if self._is_row_action(link):
            is_prose = address.names_a_thing and not dress & Dress.CONTROL and context.in_sentence(node)
            return is_prose or self._opens_card(link)
        if self._turns_page(link, dress) or (not is_dressed and context.in_sentence(node)):
            return True
        if self._changes_a_setting(link):
            return False
        if (bar := context.list_of(node)) and bar.mem_id in self._tab_bars:
            return True
        if dress & (Dress.NAVIGATION | Dress.PAGER) and not is_dressed:
            return not (dress & Dress.MENU and address.ids and address.operates(page))
        if dress & Dress.CONTROL:
            return self._opens_card(link)
        return self._names_row(link) if address.operates(page) else not self._ends_row(link)

    def _is_folder_or_item(self, address: Address) -> bool:
        """Whether other links lie below it, or it is one of a collection that the page knows, as /orders/7 is."""
        if address.parameters:
            return False
        if self._page.is_within(address) or (address.segments in self._folders and address.names_a_thing):
            return True
        folder = address.segments[:-1]
        is_known = folder == self._page.segments[: len(folder)] or folder in self._paths
        return bool(folder and is_known and is_id(address.segments[-1]) and not is_id(folder[-1]))

    def _is_heading(self, link: _Link, is_dressed: bool) -> bool:
        """Whether the link holds a heading, or begins one."""
        heading = next((each for each in context.ancestors(link.node, 2) if each.tag in context.HEADINGS), None)
        if heading and not is_dressed:
            return self._first_in(heading) is link and not context.words_around(link.node, heading, "prev")
        return any(part.tag in context.HEADINGS for part in context.parts_of(link.node))

    def _is_row_action(self, link: _Link) -> bool:
        """A name differs from row to row. An action reads the same in each, and leads elsewhere."""
        if len(self._targets_by_label[link.label]) < 2:
            return False
        if any(len(self._labels_by_key[key]) > 1 for key in link.address.keys):
            return True  # another link has the thing's name
        row = context.row_of(link.node)
        if row.tag == "tr" or context.has_words_beside(link.node, row) or context.in_running_text(link.node):
            return True
        names = (self._first_in(each) for each in context.ancestors(link.node, 2) if each.tag not in ("ul", "ol"))
        return any(name and name.label != link.label and link.address.is_within(name.address) for name in names)

    def _opens_card(self, link: _Link) -> bool:
        """Whether it is a card's only link to the thing that its title names: "Read more"."""
        address = link.address
        if address.operates(self._page):
            return False
        for card in context.ancestors(link.node, 3):
            if title := context.title_of_card(card):
                name = "" if address.parameters else address.segments[-1]
                is_named_so = bool(name) and set(_WORDS(name.lower())) <= set(_WORDS(title.text().lower()))
                is_one_of_many = len(self._targets_by_label[link.label]) > 1 or bool(is_id(name))
                return (is_named_so or is_one_of_many) and not title.css_first("a") and self._is_only_link(link, card)
        return False

    def _turns_page(self, link: _Link, dress: int) -> bool:
        address, page = link.address, self._page
        if dress & Dress.PAGER and address.names_a_thing:
            return True
        if address.segments == page.segments and (dress & Dress.PAGER or _IS_PAGER_LABEL(link.label)):
            return True
        return address.comes_after(page) and self._has_own_ids(address)

    def _changes_a_setting(self, link: _Link) -> bool:
        """Whether it sets a language or a flag, or is this page with a word added. Tabs come several to a word."""
        address = link.address
        values = list(address.changes(self._page).values())
        if self._sets_a_switch(address) and address.kind not in self._kinds_of_page:
            return True
        if len(values) != 1 or address.segments != self._page.segments:
            return False
        return self._kin[address.kind] < 2 and (values[0] in ("0", "1") or not is_id(values[0]))

    def _sets_a_switch(self, address: Address) -> bool:
        """As in ?lang=de, /language/de and ?dark=on."""
        values = list(address.changes(self._page).values() if address.parameters else address.segments[1:])
        return len(values) == 1 and (is_language(values[0]) or values[0] in ("true", "false", "on", "off"))

    def _names_row(self, link: _Link) -> bool:
        """Whether it is what a row or a list has to say of one thing."""
        if link.address.is_about(self._page):
            return any(each.tag == "ol" for each in context.ancestors(link.node, 2))
        row = context.row_of(link.node)
        if context.words_around(link.node, row, "prev"):
            return self._kin[link.address.kind] > 1 and self._is_only_link(link, row)
        is_first = self._first_in(row) is link
        if is_first and (row.tag == "tr" or context.has_words_beside(link.node, row)):
            return True
        return self._has_own_ids(link.address) or (is_first and self._kin[link.address.kind] > 1)

    def _has_own_ids(self, address: Address) -> bool:
        return all(self._uses_of_id[each] == 1 for each in address.ids - self._page.ids)

    def _ends_row(self, link: _Link) -> bool:
        """Whether it is a few words after a row's name, with no like in other rows to show that they are a name too."""
        node, ids = link.node, link.address.ids
        if len(link.label.split()) > _LONGEST_COMMAND or self._kin[link.address.kind] > (1 if ids else 2):
            return False
        row = context.row_of(node)
        card = row if row.tag in ("tr", "li") else next(filter(context.title_of_card, context.ancestors(node, 3)), None)
        if card and (name := self._first_in(card)) and name.url != link.url and name.address.ids & ids:
            return True
        is_last = context.words_around(node, row, "prev") and not context.words_around(node, row, "next")
        return is_last and (row.tag == "tr" or (row.tag == "li" and bool(ids)))

    def _is_only_link(self, link: _Link, holder: LexborNode) -> bool:
        """Whether no other link in `holder` is about the same thing."""
        keys = link.address.keys
        return all(other.url == link.url for other in self._links_in(holder) if other.address.keys == keys)

    def _first_in(self, holder: LexborNode) -> _Link | None:
        return next(self._links_in(holder), None)

    def _links_in(self, holder: LexborNode) -> Iterator[_Link]:
        return (self._links[part.mem_id] for part in context.parts_of(holder) if part.mem_id in self._links)


def _read(nodes: list[LexborNode], resolver: urls.Resolver, origin: str) -> Iterator[_Link]:
    for node in nodes:
        href = unmarked(node.attributes.get("href") or "") if node.tag == "a" else ""
        if not href or (href[0] == "#" and href[1:2].isalnum()):
            continue  # half of a manual's links stay in their page, and need no resolving
        url, fragment = resolver.resolve(href) or ("", "")
        is_route = bool(fragment and fragment.startswith(("/", "!")))
        if url.startswith(origin) and (is_route or href.partition("#")[0]):
            url = f"{url}#{fragment}" if is_route else url
            label = " ".join(node.text().split())
            picture = None if label else node.css_first("img")
            yield _Link(node, url, Address.of(url), (picture.attributes.get("src") or "") if picture else label)


def _is_named_as_it_reads(link: _Link) -> bool:
    """Whether the text or the picture is the address itself, or the title or the file in it."""
    title = actions.title_in(link.url)
    if link.label == link.url or (title and not link.address.ids and _WORDS(title) == _WORDS(link.label)):
        return True
    return any(actions.is_file(value) and value in unquote(link.label) for value in link.address.parameters.values())
