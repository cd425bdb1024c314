"""Gathers a document's links, one for each target."""

import re
from collections.abc import Callable, Container, Hashable
from functools import lru_cache
from typing import Any

import orjson

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_fragment, without_query
from sitecrawl.core.records import Link, Role
from sitecrawl.core.scope import Scope
from sitecrawl.parse.fragments import wanted_anchor
from sitecrawl.parse.page.marks import merged_roles
from sitecrawl.parse.source.ignores import NOTE

Describe = Callable[[], tuple[int | None, str]]
"""Gives a link's line and text, and is called only for the first link to a target or an anchor: text is slow to get."""

PROTECTED_EMAIL = "mailto:[email%20protected]"
"""Stands for an address that Cloudflare has hidden. Its script turns the link back into a mailto: link."""

_EMAIL_PROTECTION = "/cdn-cgi/l/email-protection"
_LONGEST_DATA_HREF = 200
_MOST_REMEMBERED = 2000
_COUNT = 1  # its place in the list that describes a link to an anchor
# A fragment that needs no decoding and has no special meaning.
_IS_ITS_OWN_ANCHOR = re.compile(r"[A-Za-z0-9_.-]++(?<!^[Tt][Oo][Pp])").fullmatch


class Collector:
    def __init__(
        self, url: str, resolver: urls.Resolver, anchors: Container[str] = (), routes: Scope | None = None
    ) -> None:
        self.links: dict[str, Link] = {}
        # By target and anchor: [kind, count, line, text, href]. Plain lists, which go into JSON as they are.
        self._fragment_links: dict[str, dict[str, list[Any]]] = {}
        self._resolver = resolver
        self._url = url
        self._routes = routes
        self._anchors = anchors
        self._recall_addresses()
        self.why_ignored = ""
        """While this is set, links are put aside for `add_ignored`."""
        self._ignored: list[tuple[str, tuple[str, str, int, Describe, str | None]]] = []

    def add(self, href: str, kind: str, roles: int, describe: Describe, needs: str | None = None) -> tuple[str, str]:
        """Record one link, and return its target and the anchor that it needs.

        `kind` names the element, and `roles` are bits of `Role`.
        `needs` is the anchor that the target must have, where that is not what the fragment says.
        """
        if self.why_ignored:
            self._ignored.append((self.why_ignored, (href, kind, roles, at_line(*describe()), needs)))
            return "", ""
        # This runs for every link of a site, so an ordinary one takes no further call.
        address, _, anchor = href.partition("#")
        url = (self._plain.get(address) or self._resolve_plain(address)) if address else self._base
        if not url or (anchor and not _IS_ITS_OWN_ANCHOR(anchor)):
            href, url, anchor, roles = self._resolve(href, roles)
        if needs is not None and anchor:
            anchor = needs

        described = None
        link = self.links.get(url)
        if link:
            link.count += 1
            if link.roles != roles:
                link.roles = merged_roles(link.roles, roles)
        else:
            line, text = described = describe()
            self.links[url] = Link(url, kind, text, href, line, roles)

        # Many fragments point into their own page, and those that hold need no record.
        if not (anchor and roles & Role.NAVIGATION) or (anchor in self._anchors and url == self._url):
            return url, ""
        by_name = self._fragment_links.get(url) or self._fragment_links.setdefault(url, {})
        to_anchor = by_name.get(anchor)
        if to_anchor:
            to_anchor[_COUNT] += 1
        else:
            line, text = described or describe()
            by_name[anchor] = [kind, 1, line, text, href]
        return url, anchor

    def add_ignored(self) -> list[list[str]]:
        """Record the links that were put aside, and return a note for each target that only they lead to.

        They come last, so that a target which is also linked plainly is reported at that link.
        """
        self.why_ignored = ""
        if not self._ignored:
            return []
        plain = {*self.links, *(f"{url}#{name}" for url, names in self._fragment_links.items() for name in names)}
        reasons: dict[str, str] = {}
        for why, link in self._ignored:
            url, anchor = self.add(*link)
            for target in (url, f"{url}#{anchor}") if anchor else (url,):
                reasons.setdefault(target, why)
        return [[NOTE, f"{target}\n{why}"] for target, why in reasons.items() if target not in plain]

    def add_resource(self, href: str, kind: str, describe: Describe) -> None:
        """Record something that the document loads. Like a browser, ignore an empty address or a bare fragment."""
        if href.lstrip(" \t\n\r\f")[:1] not in ("", "#"):
            self.add(href, kind, Role.RESOURCE, describe)

    def add_named_file(self, href: str, kind: str, describe: Describe) -> None:
        """Record a file that the document names but does not load, unless it links to that file anyway.

        Call this after the other links, so that `kind` tells the rules which files are only named.
        """
        resolved = self._resolver.resolve(href)
        if not (resolved and resolved[0] in self.links):
            self.add_resource(href, kind, describe)

    def use_base(self, base: str) -> None:
        """Resolve the next links against another base."""
        self._resolver.use_base(base)
        self._recall_addresses()

    def fragments_json(self) -> tuple[str, str]:
        """Return the JSON for the ledger's columns `fragments.links` and `fragments.details`.

        Manuals have several times more fragments than links, so a page's are stored as one row.
        """
        by_url = self._fragment_links
        if not by_url:
            return "", ""
        names = {url: list(by_name) for url, by_name in by_url.items()}
        details = [list(by_name.values()) for by_name in by_url.values()]
        return orjson.dumps(names).decode(), orjson.dumps(details).decode()

    def _recall_addresses(self) -> None:
        self._plain = {} if self._routes else _plain_addresses(self._resolver.place)
        self._base = None if self._routes else self._resolver.resolve_plain("")

    def _resolve_plain(self, address: str) -> str | None:
        if self._routes or _EMAIL_PROTECTION in address or not (url := self._resolver.resolve_plain(address)):
            return None
        if len(self._plain) >= _MOST_REMEMBERED:
            self._plain.clear()
        self._plain[address] = url
        return url

    def _resolve(self, href: str, roles: int) -> tuple[str, str, str, int]:
        """The href as it is stored, its URL, the anchor that it needs, and its roles."""
        resolved = self._resolver.resolve(href)
        href = urls.without_credentials(href)
        if not resolved:
            return href, href, "", roles | Role.INVALID
        url, fragment = resolved
        if without_query(url).endswith(_EMAIL_PROTECTION):
            return href, PROTECTED_EMAIL, "", roles
        if self._routes and fragment is not None and roles & Role.NAVIGATION:
            url, fragment = self._as_route(url, fragment, href, self._routes)
        if len(href) > _LONGEST_DATA_HREF and url.startswith("data:"):
            href = url
        return href, url, wanted_anchor(fragment or ""), roles

    def _as_route(self, url: str, fragment: str, href: str, routes: Scope) -> tuple[str, str]:
        if not fragment.startswith(("/", "!")):
            # An anchor within the page belongs to the route that shows it.
            is_within_route = href.startswith("#") and url in routes and "#" in self._url
            return (self._url if is_within_route else url), fragment
        route = without_fragment(fragment)
        return f"{url}#{route}" if url in routes and route.strip("!/") else url, ""


@lru_cache(maxsize=16)
def _plain_addresses(place: Hashable) -> dict[str, str]:
    """The URLs of ordinary addresses, which the documents of one folder share, since most are a template's."""
    return {}


def at_line(line: int | None, text: str = "") -> Describe:
    """Describes a link whose text, if it has any, is at hand."""
    return lambda: (line, text)
