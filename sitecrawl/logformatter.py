"""Keeps Scrapy's log short, and free of work when nobody reads it."""

from typing import Any

from scrapy import logformatter


class LogFormatter(logformatter.LogFormatter):
    def scraped(self, *args: Any, **kwargs: Any) -> None:  # type: ignore[override]
        """The items are in the feeds and the reports."""
