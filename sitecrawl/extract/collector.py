"""Gathers a document's links, one for each target."""

from collections.abc import Container

import orjson

from sitecrawl import urls
from sitecrawl.extract.fragments import wanted_anchor
from sitecrawl.model import Link, Role
from sitecrawl.scope import Scope

_LONGEST_DATA_HREF = 200


class Collector:
    def __init__(
        self, url: str, resolver: urls.Resolver, anchors: Container[str] = (), routes: Scope | None = None
    ) -> None:
        self.links: dict[str, Link] = {}
        self._fragment_links: dict[str, dict[str, Link]] = {}
        self._resolve = resolver.resolve
        self._url = url
        self._routes = routes
        self._anchors = anchors

    def add(self, href: str, kind: str, roles: int, line: int | None) -> tuple[Link, ...]:
        """Count one link. Returns the records that count it; one whose count is 1 still lacks its text."""
        resolved = self._resolve(href)
        if "@" in href:
            href = urls.without_credentials(href)
        if resolved:
            url, fragment = resolved
            if self._routes and fragment is not None and roles & Role.NAVIGATION:
                url, fragment = self._as_route(url, fragment, href, self._routes)
        else:
            url, fragment, roles = href, None, roles | Role.INVALID

        if link := self.links.get(url):
            link.count += 1
            link.roles |= roles
        else:
            if len(href) > _LONGEST_DATA_HREF and url.startswith("data:"):
                href = url
            link = self.links[url] = Link(url, kind, "", href, line, roles)

        # Many fragments point into their own page, and those that hold need no record.
        if not (fragment and roles & Role.NAVIGATION) or (fragment in self._anchors and url == self._url):
            return (link,)
        if not (name := wanted_anchor(fragment)):
            return (link,)
        by_name = self._fragment_links.get(url) or self._fragment_links.setdefault(url, {})
        if to_anchor := by_name.get(name):
            to_anchor.count += 1
        else:
            to_anchor = by_name[name] = Link(url, kind, "", href, line, roles)
        return link, to_anchor

    def _as_route(self, url: str, fragment: str, href: str, routes: Scope) -> tuple[str, str]:
        if not fragment.startswith(("/", "!")):
            # An anchor within the page belongs to the route that shows it.
            return self._url if href.startswith("#") and url in routes and "#" in self._url else url, fragment
        route = fragment.partition("#")[0]
        return f"{url}#{route}" if url in routes and route.strip("!/") else url, ""

    def add_resource(self, href: str, kind: str, line: int | None) -> tuple[Link, ...]:
        """A browser loads nothing for an empty address, or for a fragment of the same document."""
        if href.lstrip(" \t\n\r\f")[:1] in ("", "#"):
            return ()
        return self.add(href, kind, Role.RESOURCE, line)

    def fragment_links_json(self) -> str:
        described = {
            url: {name: (link.kind, link.count, link.line, link.text, link.href) for name, link in by_name.items()}
            for url, by_name in self._fragment_links.items()
        }
        return orjson.dumps(described).decode() if described else ""
