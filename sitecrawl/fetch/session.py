"""What a request carries besides its URL. Each hop of a redirect is a request of its own, so nothing travels along."""

import re
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote_plus

from sitecrawl.core import urls
from sitecrawl.core.addresses import without_fragment
from sitecrawl.core.fetch_spec import FetchSpec
from sitecrawl.core.masking.tokens import is_jumbled, looks_random
from sitecrawl.core.options import Options
from sitecrawl.core.scope import Scope
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.http.headers import basic_authorization
from sitecrawl.fetch.proxies import Proxies
from sitecrawl.fetch.response import HttpResponse

if TYPE_CHECKING:
    from sitecrawl.fetch.cookies import Cookies
    from sitecrawl.fetch.http.client import Client

Headers = Mapping[bytes, bytes]
_LONGEST_REFERER = 4096
_ADDRESS = lazy_regex(r"(https?(:|%3A))?(/|%2F)", re.IGNORECASE)
_BETWEEN_WORDS = lazy_regex(r'[\s;,="]+')


class Extras(NamedTuple):
    """What a browser or a user's middleware adds to a request."""

    headers: Headers = MappingProxyType({})
    method: str = "GET"
    body: bytes = b""
    proxy: str | None = None
    timeout: float | None = None
    referrer: str | None = None
    """The URL of the document that asks. The session decides how much of it is told."""


NO_EXTRAS = Extras()


class Session:
    """Secret headers and cookies go to the start's exact origin only, and a `hostheader` to its own host.

    The client and the cookies are loaded when they are first needed, which in a folder may be never.
    """

    def __init__(self, options: Options) -> None:
        self._options = options
        self.keeps_cookies = True
        self.sends_referer = True
        self.proxies = Proxies()
        self._start_origin = f"{options.origin}/"
        self._password = (options.auth or "").partition(":")[2]
        self._for_all = {
            b"User-Agent": options.useragent.encode(),
            b"Accept": b"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            b"Accept-Language": b"en,*;q=0.5",
            b"Accept-Encoding": b"gzip, deflate, br",
        }
        self._for_start: dict[bytes, bytes] = {}
        if options.auth and not options.login:
            self._for_start[b"Authorization"] = basic_authorization(options.auth.encode())
        for name, value in options.header:
            self.add_secret_header(name, value)
        options.secrets.add([*self.secrets(), *self.proxies.passwords()])

    @cached_property
    def client(self) -> "Client":
        from sitecrawl.fetch.http.client import Client

        return Client(self._options)

    @property
    def has_client(self) -> bool:
        return "client" in vars(self)

    @cached_property
    def cookies(self) -> "Cookies":
        from sitecrawl.fetch.cookiefile import read_cookies
        from sitecrawl.fetch.cookies import Cookies

        options = self._options
        given = read_cookies(options.cookies, urls.name_and_port(options.start)[0]) if options.cookies else []
        return Cookies(options.start, options.logged_in, given)

    def add_secret_header(self, name: str, value: str) -> None:
        self._for_start.setdefault(name.title().encode(), value.encode())
        self._options.secrets.add(_keys_in(value))

    def secrets(self) -> set[str]:
        """Return the password, and the parts of the login's headers and cookies that are no ordinary words."""
        for_hosts = {key for header in self._options.hostheader for key in _keys_in(header.value)}
        if not self._options.logged_in:
            return for_hosts
        sent = b" ".join([*self._for_start.values(), *self.cookies.own_values()]).decode(errors="replace")
        return {*for_hosts, *_keys_in(sent), self._password}

    async def fetch(self, spec: FetchSpec, extras: Extras = NO_EXTRAS) -> HttpResponse:
        """Send the request, and keep the response's cookies. Raises FetchError if no response comes."""
        from sitecrawl.fetch.http.client import HttpRequest
        from sitecrawl.fetch.http.connections import Proxy

        url = without_fragment(spec.url)
        if spec.login_form and url.startswith(self._start_origin):
            extras = self._with_login_form(spec.login_form, extras)
        proxy = extras.proxy or self.proxies.for_url(url)
        request = HttpRequest(
            url,
            list(self._headers_for(url, spec, extras).items()),
            extras.timeout or self._options.timeout,
            spec.maxsize,
            spec.body,
            Proxy.parse(proxy) if proxy else None,
            extras.method,
            extras.body,
            spec.also_reads,
            measures=spec.audit and spec.url in Scope(*spec.scope),
        )
        response = await self.client.fetch(request)
        if self.keeps_cookies and not spec.as_guest and b"set-cookie" in response.headers:
            self.cookies.store(url, response.headers[b"set-cookie"])
        return response

    def _with_login_form(self, form: str, extras: Extras) -> Extras:
        """Return `extras` for posting a form that ends where the password belongs."""
        headers = {b"Content-Type": b"application/x-www-form-urlencoded", b"Origin": self._options.origin.encode()}
        body = (form + quote_plus(self._password)).encode()
        return extras._replace(method="POST", headers={**extras.headers, **headers}, body=body)

    def _headers_for(self, url: str, spec: FetchSpec, extras: Extras) -> Headers:
        if spec.as_guest:
            return self._for_all  # a middleware's headers may be a login too
        secret = self._for_start if url.startswith(self._start_origin) else {}
        for_host = {name.encode(): value.encode() for name, value in self._options.headers_of_host(url).items()}
        headers = {**self._for_all, **for_host, **secret, **extras.headers}
        if spec.condition:
            name, _, value = spec.condition.encode("latin-1").partition(b": ")
            headers[name] = value
        referer = self._referer_for(url, spec.referrer or extras.referrer)
        if referer:
            headers.setdefault(b"Referer", referer.encode())
        cookie = self.cookies.header_for(url, headers.get(b"Cookie", b""))
        if cookie:
            headers[b"Cookie"] = cookie
        return headers

    def _referer_for(self, url: str, referrer: str | None) -> str | None:
        """Follow the browsers' default, strict-origin-when-cross-origin, but keep a private site's name private."""
        if not (self.sends_referer and referrer and urls.is_web(referrer)):
            return None
        if self._options.logged_in and not url.startswith(self._start_origin):
            return None
        origin = f"{urls.origin_of(referrer)}/"
        if url.startswith(origin):
            return without_fragment(referrer) if len(referrer) <= _LONGEST_REFERER else origin
        is_downgrade = referrer.startswith("https:") and url.startswith("http:")
        is_from_folder = self._options.folder and origin == self._start_origin
        is_made_up = is_from_folder and urls.is_loopback(urls.name_and_port(referrer)[0])
        return None if is_downgrade or is_made_up else origin


def _keys_in(header: str) -> list[str]:
    """A cookie may remember the address of a page, which is no secret."""
    words = (word for word in _BETWEEN_WORDS.split(header) if not _ADDRESS.match(word))
    return [word for word in words if looks_random(word) or is_jumbled(word)]
