"""The cookie jar: RFC 6265, bounded, and in memory only.

Neither http.cookiejar nor aiohttp's jar will do. The first follows older rules and has no bounds.
The second holds text in place of bytes. Neither knows public suffixes or a server's header limit.
"""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from statistics import median

from sitecrawl.core import urls
from sitecrawl.core.addresses import path_of
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.setcookie import Cookie, parse_set_cookie, site_of

_HEADER_BYTES = 7900  # nginx and Apache refuse a header line of 8 KB
_COOKIES_OF_A_SITE = 180  # as in Chromium
_BYTES_OF_A_SITE = 64 << 10
_OTHER_SITES = 1000
_FIRST_WORD = lazy_regex(rb"[_.]*[A-Za-z]*")


class Cookies:
    """Each site has a short list of cookies, oldest first, so no step slows down as a crawl grows."""

    def __init__(
        self,
        start: str,
        logged_in: bool = False,
        given: Iterable[Cookie] = (),
        now: Callable[[], float] = time.time,
    ) -> None:
        """With a login, the cookies of the start's origin are secret: no other host, port or scheme shares them."""
        self._start, self._now = start, now
        self._secret_origin = urls.origin_of(start) if logged_in else None
        self._own: list[Cookie] = []
        self._others: OrderedDict[str, list[Cookie]] = OrderedDict()
        for cookie in given:
            _put(self._own, cookie)

    def header_for(self, url: str, explicit: bytes = b"") -> bytes:
        """Return the value of the Cookie header for `url`, which may be empty.

        `explicit` is a Cookie header that the request already has. The jar's values renew its own.
        """
        # Most crawls have no cookies, and skip working out the site.
        held = self._held_for(url) if self._own or self._others else []
        if not held:
            return explicit
        sent = self._matching(held, url)
        while True:
            header = _header(sent, explicit)
            surplus = _least_needed(sent) if len(header) > _HEADER_BYTES else None
            if not surplus:
                return header
            sent.remove(surplus)
            held.remove(surplus)

    def own_values(self) -> list[bytes]:
        """Return the values of the start's cookies."""
        return [cookie.value for cookie in self._own]

    def store(self, url: str, set_cookie: Iterable[bytes]) -> None:
        """Store the cookies of a response's Set-Cookie headers."""
        held, now = self._held_for(url, create=True), self._now()
        for header in set_cookie:
            cookie = parse_set_cookie(header, url, now)
            if not cookie:
                continue
            if cookie.expires > now:
                _put(held, cookie)
            else:
                held[:] = [old for old in held if not _is_same(old, cookie)]
            if _is_overfull(held):
                held[:] = [old for old in held if old.expires > now]
            while _is_overfull(held):
                surplus = _least_needed(held)
                if not surplus:
                    break
                held.remove(surplus)

    def adopt(self, url: str, header: bytes) -> None:
        """Take over the Cookie header that another jar made for `url`, for the whole of its host."""
        pairs = _pairs(header)
        held = self._held_for(url)
        for cookie in self._matching(held, url):
            if any(pair.startswith(cookie.name + b"=") for pair in pairs):
                held.remove(cookie)
        # Of two values for a name, the first is the more specific.
        self.store(url, (pair + b"; Path=/" for pair in reversed(pairs)))

    def _matching(self, held: list[Cookie], url: str) -> list[Cookie]:
        host, path, now = urls.name_and_port(url)[0], path_of(url), self._now()
        is_secure = url.startswith("https:") or urls.is_loopback(host)
        return [
            cookie
            for cookie in held
            if cookie.covers_path(path)
            and cookie.covers_host(host)
            and cookie.expires > now
            and (is_secure or not cookie.secure)
        ]

    def _held_for(self, url: str, create: bool = False) -> list[Cookie]:
        """Return the list of the URL's site. Of the sites besides the start's, the longest unused is forgotten."""
        if urls.origin_of(url) == self._secret_origin:
            return self._own
        site = site_of(urls.name_and_port(url)[0])
        if not self._secret_origin and site == site_of(urls.name_and_port(self._start)[0]):
            return self._own
        if site in self._others:
            self._others.move_to_end(site)
        elif create:
            self._others[site] = []
            if len(self._others) > _OTHER_SITES:
                self._others.popitem(last=False)
        return self._others.get(site, [])


def _is_same(old: Cookie, new: Cookie) -> bool:
    return old.name == new.name and old.path == new.path and old.domain == new.domain


def _put(held: list[Cookie], cookie: Cookie) -> None:
    """A renewed cookie keeps its place in the list."""
    for place, old in enumerate(held):
        # A cookies.txt file is often wrong about whether a cookie is for subdomains too.
        renews_given = old.given and (old.name, old.path) == (cookie.name, cookie.path)
        if renews_given or _is_same(old, cookie):
            held[place] = cookie._replace(given=old.given)
            return
    held.append(cookie)


def _is_overfull(held: list[Cookie]) -> bool:
    size = sum(len(cookie.name) + len(cookie.value) + len(cookie.path) for cookie in held)
    return len(held) > _COOKIES_OF_A_SITE or size > _BYTES_OF_A_SITE


def _least_needed(cookies: list[Cookie]) -> Cookie | None:
    """Return the cookie to drop, which is never one that the user gave.

    A jar fills up with a series, such as `seen_1`, `seen_2` and so on, so the longest series pays.
    Its middle goes, because the oldest may be the session, and a redirect may need the newest.
    """
    droppable = [cookie for cookie in cookies if not cookie.given]
    if not droppable:
        return None
    series: defaultdict[bytes, list[Cookie]] = defaultdict(list)
    for cookie in droppable:
        first_word = _FIRST_WORD.match(cookie.name)
        series[first_word[0] if first_word else b""].append(cookie)
    longest = max(series.values(), key=len)
    candidates = longest if len(longest) > 2 else droppable
    # Dropping one that is far smaller than the rest would make no room.
    usual_size = median(len(cookie.pair) for cookie in candidates)
    candidates = [cookie for cookie in candidates if len(cookie.pair) >= usual_size / 2]
    return candidates[len(candidates) // 2]


def _header(cookies: list[Cookie], explicit: bytes) -> bytes:
    names = {cookie.name for cookie in cookies}
    kept = [pair for pair in _pairs(explicit) if pair.partition(b"=")[0] not in names]
    longest_path_first = sorted(cookies, key=lambda cookie: -len(cookie.path))
    return b"; ".join(kept + [cookie.pair for cookie in longest_path_first])


def _pairs(header: bytes) -> list[bytes]:
    return [pair.strip() for pair in header.split(b";") if pair.strip()]
