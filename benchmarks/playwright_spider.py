"""A plain scrapy-playwright spider that waits for a page's links. Usage: playwright_spider.py URL"""

import shutil
import sys
from collections.abc import AsyncIterator, Iterator

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import TextResponse
from scrapy_playwright.page import PageMethod


def _rendered(url: str) -> Request:
    return Request(url, meta={"playwright": True, "playwright_page_methods": [PageMethod("wait_for_selector", "li a")]})


class Plain(Spider):
    name = "plain"

    async def start(self) -> AsyncIterator[Request]:
        yield _rendered(sys.argv[1])

    def parse(self, response: TextResponse) -> Iterator[Request]:
        print(response.url)
        for href in response.css("a::attr(href)").getall():
            yield _rendered(response.urljoin(href))


if __name__ == "__main__":
    flags = [
        "--disable-background-networking",
        "--disable-gpu",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    process = AsyncCrawlerProcess(
        {
            "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": shutil.which("chromium"), "args": flags},
            **dict.fromkeys(
                ("LOG_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "COOKIES_ENABLED"), False
            ),
        }
    )
    process.crawl(Plain)
    process.start()
