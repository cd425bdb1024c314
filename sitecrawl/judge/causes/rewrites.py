"""Infers the rule behind a redirect, such as `/blog/*` to `/news/*`."""

import re
from typing import NamedTuple

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_query
from sitecrawl.core.system.lazy_regex import lazy_regex

# The last name in a path, then its extension, slash and query.
_LAST_NAME = lazy_regex(r"/([^/?]+?)((?:\.\w{1,5})?/?(?:\?.*)?)$", re.DOTALL)
_LONGEST_URL = 2_000


class Rewrite(NamedTuple):
    """Two URLs, with `*` for the part that the redirect keeps."""

    old: str
    new: str

    @property
    def is_cosmetic(self) -> bool:
        """Whether it changes only the scheme, `www.` or a final slash, as sound sites do to any address."""
        old, new = (url.partition("://")[2].removeprefix("www.").removesuffix("/") for url in self)
        return old == new


def rewrite_of(old_url: str, new_url: str) -> Rewrite | None:
    """Return the rule that leads from one URL to the other, or None if it keeps nothing of the name."""
    if not urls.is_web(new_url) or max(len(old_url), len(new_url)) > _LONGEST_URL:
        return None
    old, new = urls.split(old_url)[2], urls.split(new_url)[2]
    last = _LAST_NAME.search(old)
    if not last:
        return None
    name, ending = last.groups()
    if new.endswith(name + ending):
        place = len(new) - len(name + ending)
    else:
        found = list(re.finditer(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", new))
        if not found:
            return None
        place = found[-1].start()
    old_head, new_head = _without_shared_folders(old[: last.start(1)], new[:place])
    old_tail, new_tail = _without_shared_ending(ending, new[place + len(name) :])
    return Rewrite(f"{urls.origin_of(old_url)}{old_head}*{old_tail}", f"{urls.origin_of(new_url)}{new_head}*{new_tail}")


def _without_shared_folders(old: str, new: str) -> tuple[str, str]:
    old_parts, new_parts = old.split("/"), new.split("/")
    # The first part is the empty one before the root, and the last what stands right before the name.
    while min(len(old_parts), len(new_parts)) > 2 and old_parts[-2:] == new_parts[-2:]:
        del old_parts[-2], new_parts[-2]
    return "/".join(old_parts), "/".join(new_parts)


def _without_shared_ending(old: str, new: str) -> tuple[str, str]:
    old, new = without_query(old), without_query(new)
    return ("", "") if old == new else (old, new)
