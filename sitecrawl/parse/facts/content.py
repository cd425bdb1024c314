"""Facts about a page's title, headings and main text, for the rules that judge them."""

import unicodedata

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.facts.page import ParsedPage
from sitecrawl.parse.facts.signature import signature_of
from sitecrawl.parse.facts.values import WIDEST_TITLE
from sitecrawl.parse.page.refresh import read_refresh

_TITLE_SEPARATOR = lazy_regex(r" (?:[-|:/\u2013\u2014\u00b7\u00bb\u2022]|::) |\uff5c")
# Generous, since it may hold a menu that is not marked as one.
_LITTLE_TEXT = 3000
_PLAYERS_AND_FORMS = (
    "video, audio, iframe[src]:not(noscript *), frame, embed, object, canvas, textarea, [type=password i]"
)
# Outside the main content, an image is likely a logo.
_MAIN_IMAGES = "main img, [role=main] img, article img"


def long_title(page: ParsedPage) -> dict[str, object] | None:
    """The width of a title that is too wide, and its last part, such as the site's name, if only that makes it so."""
    if _width(page.title) <= WIDEST_TITLE:
        return None
    cuts = [found.start() for found in _TITLE_SEPARATOR.finditer(page.title)]
    fits_without_ending = bool(cuts) and _width(page.title[: cuts[-1]]) <= WIDEST_TITLE
    return {"width": _width(page.title), "ending": page.title[cuts[-1] :] if fits_without_ending else None}


def _width(text: str) -> int:
    """A Chinese, Japanese or Korean character takes the room of two letters, and an accent takes none."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def signature(page: ParsedPage) -> str:
    return signature_of(page.main_text).hex()


def has_more_than_text(page: ParsedPage) -> bool | None:
    """True if a page with little text has a picture, a player or a form to make up for it."""
    if len(page.main_text) >= _LITTLE_TEXT:
        return None
    return any(page.select(f"{_PLAYERS_AND_FORMS}, {_MAIN_IMAGES}")) or None


def forwards(page: ParsedPage) -> bool | None:
    """True if the page only sends its visitors on, as generators leave at a moved page's old address."""
    if len(page.main_text) >= _LITTLE_TEXT:
        return None
    metas = page.select("meta[http-equiv=refresh i]:not(noscript *)")
    refreshes = (read_refresh(meta.attributes.get("content") or "") for meta in metas)
    return any(refresh and refresh.forwards for refresh in refreshes) or None
