"""The obvious build: a stock CrawlSpider with an item for each link. Usage: stock_spider.py URL"""

import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Stock(CrawlSpider):
    name = "stock"
    rules = (Rule(LinkExtractor(allow=f"^{sys.argv[1]}"), "parse_start_url", follow=True),)
    every_link = LinkExtractor(unique=False)

    def parse_start_url(self, response: Response, **_: object) -> Iterator[dict[str, str]]:
        if isinstance(response, TextResponse):
            for link in self.every_link.extract_links(response):
                yield {"source": response.url, "target": link.url}


if __name__ == "__main__":
    quiet = {"LOG_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess({**quiet, "COOKIES_ENABLED": False})
    process.crawl(Stock, start_urls=[sys.argv[1]], allowed_domains=[urlsplit(sys.argv[1]).hostname])
    process.start()
