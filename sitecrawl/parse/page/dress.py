"""What a link's own markup, and that of the elements around it, makes it look like."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from sitecrawl.parse.page import context


class Dress:
    """Bits. They are plain integers, since an enum's operators are slow."""

    PLAIN = 0
    BUTTON = 1
    ICON = 2
    SWITCH = 4
    """It says that it is on or off."""
    MENU = 8
    """It is in a menu that opens, or in a bar of tools."""
    FORM = 16
    NAVIGATION = 32
    PAGER = 64
    """It is in a pager or a breadcrumb."""
    CONTROL = BUTTON | ICON | MENU | FORM


# The margins of a page hold its navigation, and often the actions on what it shows.
_MARGIN = Dress.NAVIGATION | Dress.MENU
# The names of HTML and ARIA, which authors also give to their classes. A page that uses none is judged by its layout.
_AROUND = {
    **dict.fromkeys(("nav", "navigation", "navbar", "tablist", "tabs", "menubar"), Dress.NAVIGATION),
    **dict.fromkeys(("banner", "sidebar"), _MARGIN),
    **dict.fromkeys(("pagination", "pager", "breadcrumb", "breadcrumbs"), Dress.PAGER),
    **dict.fromkeys(("dropdown", "toolbar", "actions"), Dress.MENU),
}
_BY_TAG = {"nav": Dress.NAVIGATION, "menu": Dress.MENU, "form": Dress.FORM, "button": Dress.BUTTON}
_NAMES = re.compile(r"[A-Z]?[a-z]+").findall
_IS_BUTTON = re.compile(r"btn|button", re.IGNORECASE).search
_HAS_TEXT = re.compile(r"[^\W_]").search
_LARGEST_ICON = 32
_NEAR, _FARTHEST = 4, 12
_ROWS = ("tr", "article")


def dress_of(link: LexborNode, known: dict[int, int]) -> int:
    """`known` keeps what was found of the elements of one tree."""
    dress = _own_dress(link)
    for distance, holder in enumerate(context.ancestors(link, _FARTHEST)):
        if holder.tag in _ROWS:
            break  # a table in a form or in a tab has links of its own
        lent = known.get(holder.mem_id)
        if lent is None:
            lent = known[holder.mem_id] = _lent_by(holder)
        # From far away, only navigation counts: a form may hold a whole page.
        if lent and (distance < _NEAR or lent & Dress.NAVIGATION):
            dress |= lent
    return dress


def _own_dress(link: LexborNode) -> int:
    attrs = link.attributes
    role = attrs.get("role")
    if role in ("switch", "menuitemcheckbox", "menuitemradio") or "aria-pressed" in attrs or "aria-checked" in attrs:
        return Dress.SWITCH
    if {"next", "prev"} & set((attrs.get("rel") or "").split()):
        return Dress.PAGER
    if role == "tab":
        return Dress.NAVIGATION
    if role == "button" or _IS_BUTTON(attrs.get("class") or "") or _holds_button(link):
        return Dress.BUTTON
    if not (_HAS_TEXT(link.text()) or _has_picture(link)):
        return Dress.ICON
    return Dress.MENU if role == "menuitem" or "dropdown" in (attrs.get("class") or "") else Dress.PLAIN


def _holds_button(link: LexborNode) -> bool:
    return any(part.tag in ("button", "input") for part in context.parts_of(link))


def _has_picture(link: LexborNode) -> bool:
    image = link.css_first("img")
    width = (image.attributes.get("width") or "") if image else "0"
    return not (width.isdecimal() and len(width) < 3 and int(width) <= _LARGEST_ICON)


def _lent_by(holder: LexborNode) -> int:
    """Return what an element makes of the links in it."""
    attrs = holder.attributes
    dress = _BY_TAG.get(holder.tag or "", Dress.PLAIN)
    if holder.tag in ("header", "footer", "aside") and _is_outside_content(holder):
        dress = _MARGIN
    if attrs.get("role") == "menu" or "popover" in attrs:
        dress |= Dress.MENU
    if attrs:
        dress |= _named_by(" ".join(attrs.get(each) or "" for each in ("class", "id", "role")))
    # A list whose items open is a site's menu.
    return _MARGIN if holder.tag == "li" and dress == Dress.MENU and holder.css_first("ul") else dress


@lru_cache(maxsize=1024)
def _named_by(names: str) -> int:
    """In `nav-item` and `main-nav` the telling word is first or last. In `page-with-sidebar-left` it says nothing."""
    dress = Dress.PLAIN
    for words in map(_NAMES, names.split()):
        for word in words if len(words) < 3 and words[:1] not in (["has"], ["with"], ["no"]) else ():
            dress |= _AROUND.get(word.lower(), Dress.PLAIN)
    return dress


def _is_outside_content(holder: LexborNode) -> bool:
    outermost = [holder, *context.ancestors(holder, 3)][-1]
    return bool(outermost.parent and outermost.parent.tag == "body")
