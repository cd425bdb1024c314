"""Gathers a document's links, one for each target."""

from collections.abc import Container

from sitecrawl import urls
from sitecrawl.extract.fragments import has_anchor, wanted_anchor
from sitecrawl.model import Link, Role

_LONGEST_DATA_HREF = 200


class Collector:
    def __init__(self, url: str, resolver: urls.Resolver, anchors: Container[str] = ()) -> None:
        self.links: dict[str, Link] = {}
        self.fragment_links: dict[tuple[str, str], Link] = {}
        self.resolver = resolver
        self._url = url
        self._anchors = anchors

    def add(self, href: str, kind: str, roles: int, line: int | None) -> tuple[Link, ...]:
        """Count one link. Returns the records that it is the first occurrence of, which still lack their text."""
        resolved = self.resolver.resolve(href)
        if "@" in href:
            href = urls.without_credentials(href)
        if resolved:
            url, fragment = resolved
        else:
            url, fragment, roles = href, None, roles | Role.INVALID

        if link := self.links.get(url):
            link.count += 1
            link.roles |= roles
            firsts: tuple[Link, ...] = ()
        else:
            if len(href) > _LONGEST_DATA_HREF and url.startswith("data:"):
                href = url
            link = self.links[url] = Link(url, kind, "", href, line, roles)
            firsts = (link,)

        if not (fragment and roles & Role.NAVIGATION):
            return firsts
        if link := self.fragment_links.get((url, fragment)):
            link.count += 1
            return firsts
        # Most fragments point into their own page, and those that hold need no record.
        if (url == self._url and has_anchor(self._anchors, fragment)) or not (name := wanted_anchor(fragment)):
            return firsts
        if link := self.fragment_links.get((url, name)):
            link.count += 1
            return firsts
        link = self.fragment_links[url, name] = Link(url, kind, "", href, line, roles, 1, name)
        return (*firsts, link)

    def add_resource(self, href: str, kind: str, line: int | None) -> tuple[Link, ...]:
        """A browser loads nothing for an empty address, or for a fragment of the same document."""
        if href.lstrip(" \t\n\r\f")[:1] in ("", "#"):
            return ()
        return self.add(href, kind, Role.RESOURCE, line)
