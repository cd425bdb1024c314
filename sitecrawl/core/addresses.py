"""The parts of an address, and what its name says that it is: an index, a home page, a login or a "not found" page.

An address is a URL, or a link as it is written. `core/urls.py` parses and resolves them.
"""

import re
from urllib.parse import parse_qsl, unquote

from sitecrawl.core.languages import is_language
from sitecrawl.core.system.lazy_regex import lazy_regex

_ORIGIN = lazy_regex(r"[a-zA-Z][\w+.-]*://[^/?#]*")
_PATH = lazy_regex(rf"(?:{_ORIGIN.pattern})?([^?#]*)")
_SCHEME_OR_HOST = lazy_regex(r"\s*(?:[a-z][a-z\d+.-]*:|[/\\]{2})", re.IGNORECASE)
_INDEX_FILE = lazy_regex(r"/index\.\w+$", re.IGNORECASE)
_HOME = lazy_regex(r"(?:/(?P<folder>[a-z]{2,3}(?:[-_]\w{2,4})?))?(/(index|home|default)(\.\w+)?){0,2}/?", re.IGNORECASE)
_NAMES_A_PAGE = frozenset({"p", "id", "page", "page_id", "title", "q"})
_NOT_FOUND = lazy_regex(
    r"/((error|page)?[-_]?(404|410|not[-_]?found)([-_](error|page|not-found))?|error)(\.\w+)?/?$", re.IGNORECASE
)


def _whole_part(words: str) -> re.Pattern[str]:
    """Whole path segments, parameter values and host labels only: /how-to-log-in is an article."""
    return lazy_regex(rf"(?:^|[/=:.])(?:wp-|service|users?[-_]?)?(?:{words})(?:[-_]?(?:form|page))?(?:$|[/;.])", re.I)


_LOGIN = _whole_part(r"(?:log|sign)[-_]?[io]n|sessions?/new|anmelden|connexion")
# These also name chapters of manuals.
_GATE = _whole_part(r"sso|saml2?|o?auth2?|authori[sz]e|authenticate")
_ACCOUNT = _whole_part(r"accounts?|consent")


def without_fragment(address: str) -> str:
    return address.partition("#")[0]


def fragment_of(address: str) -> str:
    return address.partition("#")[2]


def names_host(address: str) -> bool:
    """Return whether a link has a scheme or a host of its own, and so takes no path from its page."""
    return bool(_SCHEME_OR_HOST.match(address))


def without_query(address: str) -> str:
    """Return what stands before the `?`."""
    return address.partition("?")[0]


def split_query(address: str) -> tuple[str, str]:
    """Return what stands before the `?`, and what follows it."""
    before, _, query = address.partition("?")
    return before, query


def query_of(address: str) -> str:
    return split_query(address)[1]


def query_suffix(address: str) -> str:
    """Return the query with its `?`, which may stand alone, or nothing."""
    return address[len(without_query(address)) :]


def parameters_of(address: str) -> list[tuple[str, str]]:
    """Return the decoded names and values of the query."""
    return parse_qsl(query_of(without_fragment(address)), keep_blank_values=True)


def host_in(address: str) -> str:
    """Return the host with its port, or nothing if the address names none."""
    origin = _ORIGIN.match(address)
    return origin[0].partition("://")[2] if origin else ""


def path_of(address: str) -> str:
    """Return the path as it is written, without a host, a query or a fragment."""
    found = _PATH.match(address)
    return found[1] if found else ""


def folder_of(url: str) -> str:
    """Return the URL up to the last slash of its path."""
    return without_query(url).rpartition("/")[0] + "/"


def without_index(url: str) -> str:
    """Return `/docs/` for `/docs/index.html`, and any other URL as it is."""
    return _INDEX_FILE.sub("/", url)


def query_names_a_page(url: str) -> bool:
    """Return whether a query such as `?p=12` makes the same path another page."""
    return any(name.lower() in _NAMES_A_PAGE and value for name, value in parameters_of(url))


def looks_like_home(url: str) -> bool:
    """Return whether it is a host's first page, also in one language and by a name such as `index.php`."""
    home = _HOME.fullmatch(path_of(url))
    if not home or (home["folder"] and not is_language(home["folder"])):
        return False
    return not query_names_a_page(url)


def looks_like_not_found(url: str) -> bool:
    return bool(_NOT_FOUND.search(path_of(url)))


def names_login(url: str, site: str = "") -> bool:
    """Return whether `url` is named as only a place to log in is. The name of the host `site` itself says nothing."""
    host = "" if host_in(url) == site else host_in(url)
    path, parameters = path_of(url), list(map(unquote, query_of(url).split("&")))
    # A value with a slash is where to go afterwards.
    own_parameters = [each for each in parameters if "/" not in each]
    if any(map(_LOGIN.search, (host, path, *own_parameters))) or _GATE.search(host) or _ACCOUNT.match(host):
        return True
    has_way_back = own_parameters != parameters
    return bool((query_of(url) and _GATE.search(path)) or (has_way_back and _ACCOUNT.search(path)))


def looks_like_login(url: str, site: str) -> bool:
    """Like `names_login`, for where a member is sent. There `/sso/start` counts too, which might be a manual's."""
    parameters = (each for each in map(unquote, query_of(url).split("&")) if "/" not in each)
    return bool(host_in(url)) and (names_login(url, site) or any(map(_GATE.search, (path_of(url), *parameters))))
