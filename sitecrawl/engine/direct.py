"""The command's way to crawl: without Scrapy, whose import and requests would take a quarter of the time.

The command has no rules, middlewares or pipelines of a user's to run.
"""

import asyncio

from sitecrawl.engine.event_loop import run_on_new_loop
from sitecrawl.engine.progress import ProgressMeter
from sitecrawl.engine.run import Run
from sitecrawl.reports import writers


def crawl_directly(run: Run) -> None:
    """Crawl, and publish the reports. Errors fail the run, and are not raised."""
    with run.stop.guard():
        if run.options.takes_files:
            writers.load(run.options.formats)  # while a child process parses Markdown, which is slow
        run_on_new_loop(_crawl(run), uses_network=not (run.options.takes_files and run.options.external == "list"))


async def _crawl(run: Run) -> None:
    progress = asyncio.create_task(ProgressMeter(run).keep_showing())
    await run.driver.crawl(run.parser)
    progress.cancel()
    run.reporting.publish(writers.ALL)
    await run.driver.fetcher.close()
