import asyncio
import logging
import os
import re
import signal
import sys

import pytest

import sitecrawl
from tests.support.runs import Reports, run
from tests.support.server import PAGE, after, anchors
from tests.support.systems import needs_signals


@pytest.fixture
def site(serve):
    return serve({"/": anchors("a", "gone"), "/a": PAGE})


def test_twice_in_one_process_quietly_and_with_logging_left_alone(site, capfd):
    before = logging.root.level, list(logging.root.handlers), signal.getsignal(signal.SIGINT)
    first, second = sitecrawl.crawl(site.url), sitecrawl.crawl(site.url, linklimit=1)
    assert (first.files_found, first.exit_status, first.cant_get_home) == (2, 1, [f"{site.url}/a"])
    assert [row["target"] for row in first.broken] == [f"{site.url}/gone"]
    assert (second.outcome, second.complete, second.counts["unchecked"]) == ("limit", False, 2)
    assert before == (logging.root.level, logging.root.handlers, signal.getsignal(signal.SIGINT))
    assert capfd.readouterr() == ("", "")


def test_link_items_are_made_only_where_something_could_read_them(site, caplog):
    def items(**keywords):
        caplog.clear()
        sitecrawl.crawl(site.url, **keywords)
        return int(re.search(r"'item_scraped_count': (\d+)", caplog.text)[1])

    caplog.set_level(logging.INFO, "scrapy.statscollectors")
    assert items() == 3
    assert items(linkitems=True) == items(spider=type("Mine", (sitecrawl.SiteSpider,), {})) == 5
    assert items(settings={"CLOSESPIDER_ITEMCOUNT": 9}) == 5


def test_callbacks_run_in_the_callers_process_inside_a_running_loop(site):
    calls = []

    class Mine(sitecrawl.SiteSpider):
        def on_page(self, page):
            calls.append(("page", page["status"]))

        def on_link(self, link):
            calls.append(("link", link["href"]))

        def on_broken(self, link):
            calls.append(("broken", link["reason"]))

        def on_finish(self, result):
            calls.append(("finish", (result.reports / "broken.csv").exists()))

    async def notebook_cell():
        sitecrawl.crawl(site.url, spider=Mine, concurrency=1, linkitems=False)

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        runner.run(notebook_cell())
    assert calls == [
        ("page", 200),
        ("link", "a"),
        ("link", "gone"),
        ("page", 200),
        ("page", 404),
        ("broken", "http-404"),
        ("finish", True),
    ]


@pytest.mark.parametrize("name", ["on_page", "on_link", "on_broken", "on_finish"])
def test_a_callback_that_raises_fails_the_run(site, name):
    spider = type("Faulty", (sitecrawl.SiteSpider,), {name: lambda self, _: 1 / 0})
    with pytest.raises(sitecrawl.CrawlError, match=f"ZeroDivisionError in {name}") as failure:
        sitecrawl.crawl(site.url, spider=spider, reports="out")
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    assert Reports("out").summary["outcome"] == "failed"


@needs_signals
def test_ctrl_c_saves_and_raises(site):
    class Impatient(sitecrawl.SiteSpider):
        def on_page(self, page):
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        sitecrawl.crawl(site.url, spider=Impatient, reports="out")
    assert set(Reports("out", site.url).unverified.values()) == {"unchecked interrupted"}


def test_under_a_users_own_runner_and_after_its_reactor(site):
    program = f"""
import sitecrawl
from scrapy.crawler import CrawlerProcess
process = CrawlerProcess({{"LOG_ENABLED": False}})
process.crawl(sitecrawl.SiteSpider, start="{site.url}", reports="out")
process.start()
print(sitecrawl.crawl("{site.url}", reports="out", formats="graph").files_found)
"""
    done = run(sys.executable, "-c", program)
    assert (done.stdout.splitlines()[-1], list(Reports("out", site.url).broken)) == ("2", ["/gone"])


def test_in_a_thread_that_outlives_the_main_one(serve):
    program = "import sys, threading; from sitecrawl import crawl; threading.Thread(target=crawl, args=sys.argv[1:2], kwargs={'reports': 'out', 'webhook': sys.argv[2]}).start()"
    site, hook = serve({"/": after(0.3, anchors("gone"))}), serve({"/": anchors()})
    run(sys.executable, "-c", program, site.url, hook.url)
    assert list(Reports("out", site.url).broken) == ["/gone"]
    assert [hit.method for hit in hook.hits] == ["POST"]
