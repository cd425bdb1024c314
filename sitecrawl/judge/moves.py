"""Tells a page that has moved from a redirect that only looks like one."""

import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from sitecrawl.core.addresses import looks_like_home, looks_like_not_found, names_login, query_names_a_page, split_query
from sitecrawl.core.languages import is_language
from sitecrawl.core.masking import tokens
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.store.ledger import Ledger

IS_BEHIND_LOGIN = "(ends_on IS 'a login' AND inside)"
"""An SQL condition over `results.urls` and `results.dead_ends`."""
NOT_FOUND_PAGE = 'a "not found" page'
# Below a folder, these are other names for its first page.
_FIRST_PAGE = lazy_regex(
    r"(index|home|default|readme|overview|intro(duction)?|latest|stable|current|amp|page|1)(\.\w+)?", re.I
)
_SESSION_PART = lazy_regex(r";\w*(sess|sid)\w*=[^/]*|/\(S\(\w+\)\)", re.I)
_TRACKING = lazy_regex(r"utm_.*|.*clid|_ga|_gl|mc_[ce]id|[mp]k_.*", re.I)
_VISITOR_PARAMETER = lazy_regex(
    rf"{_TRACKING.pattern}|.*sess.*|sid|.*token|.*signature|hl|lang|language|locale|ref", re.I
)
_SEARCH = lazy_regex(r"/search(\.\w+)?/?$", re.I)
_ALIAS = lazy_regex(r"\b(latest|stable|current|lts)\b", re.I)
_IDENTIFIER_HOST = lazy_regex(
    r"(.+\.)?(doi\.org|handle\.net|purl\.(org|oclc\.org|archive\.org)|w3id\.org|n2t\.net|identifiers\.org|orcid\.org"
    r"|perma\.cc|nbn-resolving\.(org|de)|aka\.ms|go\.microsoft\.com)"
)
_IDENTIFIER_PATH = lazy_regex(r"/(ark:|urn:|10\.\d{4,}/)")


def find_dead_ends(ledger: Ledger) -> None:
    """Fill `results.dead_ends`, which the rule `link-rot` and `sitecrawl fix` both read."""
    db, probe = ledger.db, ledger.meta.probe
    _, not_found_page = (probe and probe["redirect"]) or (None, None)
    query = """
        SELECT url, final_url, final_url IN (SELECT url FROM results.pages WHERE soft404) OR final_url IS ?
        FROM results.redirects WHERE verdict = 'ok' AND final_url IS NOT NULL
    """
    moved = db.execute(query, (not_found_page,))
    ends = ((old, dead_end(old, new) or (is_soft404 and NOT_FOUND_PAGE)) for old, new, is_soft404 in moved)
    db.executemany("INSERT OR IGNORE INTO results.dead_ends VALUES (?, ?)", [(url, end) for url, end in ends if end])


def dead_end(old_url: str, new_url: str) -> str | None:
    """Return what a redirect ends on, if its address shows that to be no substitute for the page."""
    old, new = urlsplit(old_url), urlsplit(new_url)
    if _is_identifier(old) and not looks_like_not_found(new_url):
        return None  # it may well stand for a home page
    if names_login(new_url) and not names_login(old_url):
        return "a login"
    if looks_like_not_found(new_url) and not looks_like_not_found(old_url):
        return NOT_FOUND_PAGE
    is_now_home = looks_like_home(new_url) and not looks_like_home(old_url)
    return "a home page" if is_now_home or _is_home_above(old, new) else None


def without_tracking(url: str) -> str:
    """Return the URL without the parameters that only say where a visitor came from."""
    address, query = split_query(url)
    kept = "&".join(part for part in query.split("&") if not _TRACKING.fullmatch(part.partition("=")[0]))
    return f"{address}?{kept}" if kept else address


def doubt_about_redirect(old_url: str, new_url: str) -> str | None:
    """Return why a link should keep `old_url` although that redirects permanently to a real page, if it should."""
    old, new = urlsplit(old_url), urlsplit(new_url)
    if _is_identifier(old):
        return "it is a permanent identifier"
    if set(_ALIAS.findall(f"{old.path}?{old.query}")) - set(_ALIAS.findall(f"{new.path}?{new.query}")):
        return "it is an alias for the latest version"
    added = {name for name, _ in set(parse_qsl(new.query, True)) - set(parse_qsl(old.query, True))}
    is_same_page = old.path.rstrip("/") == new.path.rstrip("/")
    if (added and is_same_page) or any(map(_VISITOR_PARAMETER.fullmatch, added)) or _SESSION_PART.search(new.path):
        return "the redirect adds a session, language or tracking part"
    if any(tokens.looks_random(value) and value not in unquote(old_url) for _, value in parse_qsl(new.query)):
        return "the redirect adds what may be a secret"
    if new.query and not old.query and _SEARCH.search(new.path) and not _SEARCH.search(old.path):
        return "it redirects to a search"
    if _adds_language(old, new):
        return "the redirect only adds a language"
    if (old.scheme, new.scheme) == ("https", "http"):
        return "it redirects from https to http"
    return None


def _is_identifier(url: SplitResult) -> bool:
    return bool(_IDENTIFIER_HOST.fullmatch(url.hostname or "") or _IDENTIFIER_PATH.match(url.path))


def _is_home_above(old: SplitResult, new: SplitResult) -> bool:
    """Whether `new` is a top folder of `old`, or one far above it, as the home of a project is."""
    old_names, new_names = (
        [
            name
            for name in url.path.lower().split("/")
            if name and not (_FIRST_PAGE.fullmatch(name) or is_language(name))
        ]
        for url in (old, new)
    )
    dropped = len(old_names) - len(new_names)
    if not new_names or dropped < 1 or old_names[:-dropped] != new_names or query_names_a_page(new.geturl()):
        return False
    # An id needs no title after it.
    return not new_names[-1].isdigit() and (len(new_names) == 1 or dropped > 1)


def _adds_language(old: SplitResult, new: SplitResult) -> bool:
    """Whether one more part of the host or path, a language, is all that differs in it."""
    old_path, new_path = (re.findall(r"[^/.]+", url.path) for url in (old, new))
    if old_path == new_path:
        first, _, rest = new.netloc.partition(".")
        return is_language(first) and rest == old.netloc.removeprefix("www.")
    return any(
        is_language(name) and new_path[:place] + new_path[place + 1 :] == old_path
        for place, name in enumerate(new_path)
    )
