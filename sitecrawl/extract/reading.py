"""One document to read, in a form that can go to another process and come back."""

import traceback
from typing import Any, NamedTuple

from sitecrawl.extract.css import read_stylesheet
from sitecrawl.extract.html import read_page
from sitecrawl.extract.notfound import NotFoundPage
from sitecrawl.model import Document, Media


class Reading(NamedTuple):
    url: str
    media: str
    content_type: str
    refresh: str = ""
    """The Refresh header, which a browser follows like the meta element."""
    is_cut: bool = False
    anchors_only: bool = False
    not_found: tuple[Any, ...] | None = None

    def read(self, body: bytes) -> Document:
        if self.media == Media.CSS:
            if self.is_cut:
                # CSS takes an unfinished `url(` as whole, which would be a broken link that nobody wrote.
                body = body[: max(body.rfind(b";"), body.rfind(b"}")) + 1]
            return read_stylesheet(body, self.url, self.content_type)
        page = read_page(body, self.url, self.content_type, self.refresh)
        if self.anchors_only:
            return Document(anchors=page.anchors, title=page.title)
        if self.not_found:
            page.soft404 = NotFoundPage(*self.not_found).matches(self.url, page.title, body, self.content_type)
        return page

    def attempt(self, body: bytes) -> Document | str:
        """The document, or what went wrong. One bad page never costs another."""
        try:
            return self.read(body)
        except Exception:
            return traceback.format_exc()
