"""The usual proxy variables."""

from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitecrawl import urls
from sitecrawl.components import Component


class ProxyMiddleware(Component):
    """Unlike Scrapy's, it knows `all_proxy`, and ports in `no_proxy`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        named = getproxies()
        self._proxies = {scheme: url for scheme in ("http", "https") if (url := named.get(scheme, named.get("all")))}
        if not (self._proxies and crawler.settings.getbool("HTTPPROXY_ENABLED")):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        scheme, host, _ = urls.split(request.url)
        if scheme in self._proxies and not proxy_bypass(host):
            request.meta.setdefault("proxy", self._proxies[scheme])
