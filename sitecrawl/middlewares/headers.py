"""Request headers. Secret ones go to the start's exact origin only."""

from base64 import b64encode

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers

from sitecrawl.components import Component
from sitecrawl.net.decoding import ACCEPT_ENCODING
from sitecrawl.wiring import own_headers


class HeadersMiddleware(Component):
    """Every hop of a redirect is a request of its own, so no header travels along one."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.run.options
        self._start_origin = f"{options.origin}/"
        self._for_all = Headers(
            {
                "User-Agent": options.useragent,
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                "Accept-Language": "en,*;q=0.5",
                "Accept-Encoding": ACCEPT_ENCODING,
            }
        )
        self._for_start = self._for_all.copy()
        self._for_start.update(own_headers(crawler.settings))
        if options.auth:
            self._for_start["Authorization"] = b"Basic " + b64encode(options.auth.encode())
        self._for_start.update(options.header)

    def process_request(self, request: Request) -> None:
        headers = self._for_start if request.url.startswith(self._start_origin) else self._for_all
        # The names are in Scrapy's form already, and its own setdefault would convert each again.
        for name, values in dict.items(headers):
            dict.setdefault(request.headers, name, values[:])
        if (visit := request.meta.get("visit")) and visit.stored:
            header, _, value = visit.stored.condition.partition(": ")
            request.headers[header] = value.encode("latin-1")
