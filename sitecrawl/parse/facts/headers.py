"""What a Link header tells search engines."""

from collections.abc import Iterator

from sitecrawl.core import urls
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.parse.page.indexing import NOT_ON_A_CANONICAL

_LINK = lazy_regex(r'<([^<>]*)>((?:[^,"<]|"[^"]*+")*+)')
_PARAMETER = lazy_regex(r';\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*+)"|([^\s;]*+))')


def canonicals_in(link_header: str, url: str) -> list[str]:
    """Return the canonical addresses that the Link header of the response for `url` names."""
    links = _links(link_header, "canonical", url)
    named = (target for target, parameters in links if target and not any(map(parameters.get, NOT_ON_A_CANONICAL)))
    return list(dict.fromkeys(named))


def translations_in(link_header: str, url: str) -> list[tuple[str, str | None]]:
    """Return the language code and the address of each translation that the header names."""
    links = _links(link_header, "alternate", url)
    return [(parameters["hreflang"], target) for target, parameters in links if "hreflang" in parameters]


def _links(link_header: str, relation: str, url: str) -> Iterator[tuple[str | None, dict[str, str]]]:
    """Yield the address, or None for a malformed one, and the parameters of each link with that `rel`."""
    for href, written in _LINK.findall(link_header):
        parameters = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(written)}
        # With an anchor, the link speaks of another resource.
        if relation in parameters.get("rel", "").lower().split() and not parameters.get("anchor"):
            parsed = urls.parse(href.encode("latin-1").decode(errors="replace"), url)
            yield parsed.url if parsed else None, parameters
