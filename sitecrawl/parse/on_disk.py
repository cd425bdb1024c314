"""Keeps the addresses that only look like a folder's own apart from those that are."""

import posixpath
import re
from collections.abc import Hashable

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_fragment, without_query
from sitecrawl.core.folders import FOLDER_START, ONE_UP, REAL_LOCALHOST
from sitecrawl.core.system.lazy_regex import lazy_regex

_NAMES_LOCALHOST = re.compile(r"\s*(http:)?//([^/]*@)?localhost\b", re.IGNORECASE).match
_HAS_PLACEHOLDER = re.compile(r"\{[{%]|%7B(%7B|%25)|<%|<\?(php|=)", re.IGNORECASE).search
_IS_NOT_RELATIVE = re.compile(r"[a-z][a-z0-9+.-]*:|/", re.IGNORECASE).match
_ABOVE_ROOT = re.compile(r"((?:\.\./)+)(.*)", re.DOTALL).fullmatch
# GitHub shows a repository's root at /OWNER/NAME/blob/BRANCH/, so its other pages are two or more folders up.
_ON_CODE_HOST = lazy_regex(
    r"(\.\./){2,}($|([^/]+/){0,2}(-|actions|archive|blame|blob|branches|commits?|compare|contributors|discussions"
    r"|edit|fork|forks|graphs|issues|labels|milestones?|network|packages|projects|pulls?|pulse|raw|releases"
    r"|security|settings|stargazers|tags|tree|watchers|wiki)(/|$))"
)


class DiskResolver(urls.Resolver):
    """For a document on disk. See `ParseInput` for `is_unpublished` and `is_source`.

    An address that cannot be checked gets a scheme that says why, so that it is listed as skipped.
    """

    def __init__(
        self, base: str, query_codec: str, is_unpublished: bool, is_source: bool, is_wiki: bool = False
    ) -> None:
        super().__init__(base, query_codec)
        self._is_unpublished, self._is_source = is_unpublished, is_source
        self._is_wiki = is_wiki

    @property
    def place(self) -> Hashable:
        return self._folder, self._is_unpublished, self._is_source

    def resolve(self, href: str) -> tuple[str, str | None] | None:
        if self._is_source and _HAS_PLACEHOLDER(href):
            return urls.parse("template:" + urls.without_credentials(href.strip()).replace("#", "%23"))
        resolved = super().resolve(self._above_root(href) or href)
        if resolved and self._is_unpublished and _NAMES_LOCALHOST(href) and resolved[0].startswith(FOLDER_START):
            return REAL_LOCALHOST + resolved[0].removeprefix(FOLDER_START), resolved[1]
        return resolved

    def resolve_plain(self, address: str) -> str | None:
        is_doubtful = self._is_source and (_HAS_PLACEHOLDER(address) or self._above_root(address))
        return None if is_doubtful or _NAMES_LOCALHOST(address) else super().resolve_plain(address)

    def _above_root(self, href: str) -> str | None:
        """Return the address for a link that climbs above the root, where a browser would stop at the root."""
        href = href.strip()
        if ".." not in href or not (self._is_source and self._is_unpublished) or _IS_NOT_RELATIVE(href):
            return None
        if not self._folder.startswith(FOLDER_START):
            return None
        written = without_query(without_fragment(href))
        path = posixpath.normpath(self._folder.removeprefix(FOLDER_START) + written)
        if written.endswith("/") or path.endswith(".."):
            path += "/"
        above = _ABOVE_ROOT(path)
        if not above:
            return None
        ending = href.removeprefix(written)
        # A wiki's pages are at /OWNER/NAME/wiki/, which is one folder less.
        is_beside_wiki = self._is_wiki and not path.startswith("../wiki/") and _ON_CODE_HOST.match(f"../{path}")
        if is_beside_wiki or _ON_CODE_HOST.match(path):
            return f"repository:{path}{ending}"
        return FOLDER_START + ONE_UP * above[1].count("/") + above[2] + ending
