"""Cookies, kept in memory only.

Scrapy's own middleware would share a login with other ports, and downloads a list of domain suffixes.
"""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from sitecrawl.components import Component


class CookiesMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (crawler.settings.getbool("COOKIES_ENABLED") or self.run.cookies):
            raise NotConfigured
        options = self.run.options
        self._start_origin = f"{options.origin}/"
        self._shared = CookieJar()
        # What a site sets for a logged-in visitor is as secret as the login.
        self._start = CookieJar() if options.logged_in else self._shared
        for cookie in self.run.cookies:
            self._start.set_cookie(cookie)
        self._any = bool(self.run.cookies)

    def process_request(self, request: Request) -> None:
        if not self._any:
            return
        typed = request.headers.pop(b"Cookie", [])
        self._jar_for(request).add_cookie_header(request)
        if typed:
            pairs = b"; ".join([*typed, *request.headers.getlist(b"Cookie")]).split(b";")
            newest = {pair.strip().partition(b"=")[0]: pair.strip() for pair in pairs}
            request.headers[b"Cookie"] = b"; ".join(newest.values())

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers:
            jar, self._any = self._jar_for(request), True
            for cookie in jar.make_cookies(response, request):
                jar.set_cookie_if_ok(cookie, request)
        return response

    def _jar_for(self, request: Request) -> CookieJar:
        return self._start if request.url.startswith(self._start_origin) else self._shared
