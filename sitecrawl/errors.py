"""The errors that users see. Each message is one sentence that names the cause."""


class CrawlError(Exception):
    """The crawl could not run, or failed inside."""


class OptionError(CrawlError, ValueError):
    """An option is unknown or has a bad value. Nothing was requested or written."""
