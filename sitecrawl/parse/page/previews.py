"""Files that a page names for others to load: previews for social networks, and images for search engines."""

from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.attributes import is_address, is_placeholder

_PREVIEW = lazy_regex(
    r"og:(image|video|audio)(:url|:secure_url)?|twitter:(image[0-3]?(:src)?|player(:stream)?)"
    r"|msapplication-tileimage|thumbnail"
)
_FILE_PROPERTIES = frozenset({"image", "logo", "thumbnail", "thumbnailUrl", "contentUrl"})


def preview_name(attrs: Mapping[str, str | None]) -> str | None:
    """Return the name, such as `og:image`, of a `<meta>` whose content is the address of a preview."""
    content = attrs.get("content") or ""
    for name in f"{attrs.get('property') or ''} {attrs.get('name') or ''}".lower().split():
        if _PREVIEW.fullmatch(name) and not is_placeholder(content):
            is_one_word = len(content.split()) == 1
            if is_address(content) or (is_one_word and ":" in name):
                return name
    return None


def json_ld_urls(script: str) -> Iterator[str]:
    """The images and media files in JSON-LD, in order. Nothing if it is not JSON."""
    try:
        data = orjson.loads(script)
    except orjson.JSONDecodeError:
        return
    # Each value with whether it stands for a file. A stack, not recursion: nesting is the site's to choose.
    stack: list[tuple[Any, bool]] = [(data, False)]
    while stack:
        value, is_file = stack.pop()
        if isinstance(value, list):
            stack += ((item, is_file) for item in reversed(value))
        elif isinstance(value, dict):
            stack += reversed(list(_properties(value, is_file)))
        # With a fragment, as in `/#logo`, it is the id of another object.
        elif is_file and isinstance(value, str) and "#" not in value and is_address(value):
            yield value


def _properties(thing: dict[str, Any], is_file: bool) -> Iterator[tuple[Any, bool]]:
    types = thing.get("@type")
    is_image = is_file or "ImageObject" in (types if isinstance(types, list) else [types])
    for name, value in thing.items():
        # A context defines words such as "image" by addresses that are only names.
        if name != "@context":
            yield value, name in _FILE_PROPERTIES or (is_image and name == "url")
