"""Finds the addresses that are on a staging or private host, and not the site's own."""

import sqlite3
from functools import cache
from ipaddress import ip_address

from sitecrawl.core import urls
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.http.addresses import is_private
from sitecrawl.fetch.setcookie import site_of

_PRIVATE_NAME = lazy_regex(r"[^.]*|.*\.(localhost|local|localdomain|internal|intranet|lan|corp|test|home\.arpa)")
_STAGING = lazy_regex(r"(^|[.-])(staging|stg|preprod|uat)\d*[.-]")
# Other sites publish under these names, as dev.mysql.com does.
_STAGING_IF_OURS = lazy_regex(r"(^|[.-])(stage|dev|develop|test|testing|qa|preview)\d*\.|^(stage|dev|test)-")
_HOSTED = lazy_regex(r"[^.]+\.[^.]{4,}\..+")


def find_private_urls(db: sqlite3.Connection) -> None:
    """Fill `private_urls`."""
    (start,) = db.execute("SELECT start FROM results.run").fetchone()
    if not start or not urls.is_web(start):
        return
    kind_of = cache(lambda origin: foreign_kind(origin + "/", start))
    outside = db.execute(
        "SELECT url FROM results.urls WHERE NOT inside AND (url GLOB 'http://*' OR url GLOB 'https://*')"
    )
    rows = [(url, kind) for (url,) in outside if "/" in url[8:] and (kind := kind_of(urls.origin_of(url)))]
    db.executemany("INSERT OR IGNORE INTO results.private_urls VALUES (?, ?)", rows)


def foreign_kind(url: str, start: str) -> str | None:
    """Return "local", "private" or "staging" if the visitors of the site at `start` should not be sent to `url`."""
    try:
        (name, port), (own_name, own_port) = urls.name_and_port(url), urls.name_and_port(start)
    except ValueError:
        return None
    kind = _kind(name.removesuffix("."), own_name)
    if kind is None:
        return None
    if urls.is_loopback(own_name):
        # A preview on this computer is yet to be published. A folder has no port, so any port is a leftover there.
        is_own = kind == "local" and (port == own_port or (name == own_name and own_port not in (80, 443)))
        return None if is_own else kind
    own_kind = _kind(own_name, own_name)
    # Whoever reaches an intranet reaches its other hosts.
    is_own = kind == own_kind == "private" or (kind == own_kind and site_of(name) == site_of(own_name))
    return None if is_own else kind


def _kind(name: str, own_name: str) -> str | None:
    if urls.is_loopback(name) or name == "0.0.0.0":
        return "local"
    if _is_ip_address(name):
        return "private" if is_private(name) else None
    if _PRIVATE_NAME.fullmatch(name):
        return "private"
    # The list of public suffixes is slow to load, so it is asked last.
    if not (_STAGING.search(name) or _STAGING_IF_OURS.search(name)):
        return None
    site = site_of(name)
    # Under a hosting service's name, unlike under co.uk, the customer's own label is a subdomain too.
    subdomain = name if _HOSTED.fullmatch(site) else name.removesuffix(site)
    is_ours = f".{own_name}".endswith(f".{site}")
    is_staging = _STAGING.search(subdomain) or (is_ours and _STAGING_IF_OURS.search(name.removesuffix(site)))
    return "staging" if is_staging else None


def _is_ip_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
