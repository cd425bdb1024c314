"""From bytes to links and anchors, as a browser reads them."""

import logging
from dataclasses import replace

from sitecrawl.extract.css import read_stylesheet
from sitecrawl.extract.html import read_page
from sitecrawl.extract.notfound import NotFoundPage
from sitecrawl.model import Cut, Document, Media, Observation

logger = logging.getLogger(__name__)


def read_document(media: Media, body: bytes, url: str, content_type: str, cut: bool = False) -> Document:
    if cut and media is Media.CSS:
        # CSS takes an unfinished `url(` as whole, which would be a broken link that nobody wrote.
        body = body[: max(body.rfind(b";"), body.rfind(b"}")) + 1]
    read = read_page if media is Media.HTML else read_stylesheet
    return read(body, url, content_type)


def with_document(
    seen: Observation, body: bytes, url: str, inside: bool, not_found: NotFoundPage | None
) -> Observation:
    """Of a page outside the search space only the anchors count."""
    assert seen.media
    try:
        document = read_document(seen.media, body, url, seen.content_type, seen.cut is not None)
        if not inside:
            return replace(seen, document=Document(anchors=document.anchors, title=document.title))
        soft404 = (
            seen.media is Media.HTML and not_found and not_found.matches(url, document.title, body, seen.content_type)
        )
    except Exception:
        # One bad page never costs another.
        logger.info("Could not read %s", url, exc_info=True)
        return replace(seen, document=Document(), cut=Cut.UNREADABLE)
    return replace(seen, document=document, soft404=bool(soft404))
