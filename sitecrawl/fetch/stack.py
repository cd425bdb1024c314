"""Stacks the fetchers that the options ask for."""

from sitecrawl.core.errors import needs_extra
from sitecrawl.core.options import Options
from sitecrawl.fetch.audited import AuditFetcher
from sitecrawl.fetch.fetcher import Fetcher
from sitecrawl.fetch.folder.fetcher import FolderFetcher
from sitecrawl.fetch.network import NetworkFetcher
from sitecrawl.fetch.render import SkipReason
from sitecrawl.fetch.session import Session
from sitecrawl.parse.workers.parser_pool import ParserPool


def local_fetcher(options: Options, session: Session, parser: ParserPool, skip_reason: SkipReason) -> Fetcher:
    """Return the fetcher for a crawl on this machine, or for a cluster's worker.

    `skip_reason` judges the URLs that a rendered page wants to load.
    """
    fetcher: Fetcher = NetworkFetcher(session, parser)
    if options.folder:
        fetcher = FolderFetcher(fetcher, options)
    if options.render != "off":
        with needs_extra("render", "playwright", "Rendering"):
            from sitecrawl.fetch.render.fetcher import BrowserFetcher
        # The frontier does not count the requests that pages make.
        session.client.limit_per_host(options.concurrency)
        fetcher = BrowserFetcher(fetcher, options, parser, skip_reason)
    return AuditFetcher(fetcher, session)
