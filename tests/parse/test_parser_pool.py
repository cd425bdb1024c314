import asyncio
import signal

import pytest

from sitecrawl.core.records import Document, FetchResult
from sitecrawl.parse.input import ParseInput
from sitecrawl.parse.workers import child_process, parser_process
from sitecrawl.parse.workers.job import parsing
from sitecrawl.parse.workers.parser_pool import ParserPool
from tests.support.systems import needs_signals


def page(number, links=1):
    markup = "".join(f"<a href=/{number}/{link}>x</a>" for link in range(links))
    return markup.encode() + b"<p>filler" * 20_000


STARTED = []


@pytest.fixture(autouse=True)
def started_processes_noted(monkeypatch):
    STARTED.clear()
    start = child_process._start
    monkeypatch.setattr(child_process, "_start", lambda channel: STARTED.append(start(channel)) or STARTED[-1])


def parsers():
    return {process for process in STARTED if process.poll() is None}


def read_all(pages, cores):
    """Return the links of each page, and how many child processes were running at the end."""

    async def read():
        pool = ParserPool(cores)
        source = ParseInput("http://site.test/", "html", "text/html")
        results = await asyncio.gather(*(pool.parse_into(FetchResult(200), source, body) for body in pages))
        children = parsers()
        await pool.close()
        assert not parsers()
        return [list(result.document.links) for result in results], len(children)

    return asyncio.run(read())


@pytest.mark.parametrize(("pages", "cores", "processes"), [(3, 4, 1), (30, 1, 1), (30, 3, 3)])
def test_processes_are_added_for_a_backlog_up_to_the_cores(pages, cores, processes):
    links, children = read_all(map(page, range(pages)), cores)
    assert links == [[f"http://site.test/{number}/0"] for number in range(pages)]
    assert children == processes


def test_no_page_is_lost_when_a_process_is_replaced_after_a_huge_one(monkeypatch):
    monkeypatch.setattr(parser_process, "_HUGE_REPLY", 100_000)
    links, _children = read_all([page(0), page(1, links=12_000), page(2)], cores=1)
    assert list(map(len, links)) == [1, 12_000, 1]


@pytest.mark.parametrize(
    ("signals", "is_read"),
    [(["SIGTERM"], True), (["SIGTERM", "SIGTERM"], False), pytest.param(["SIGPROF"], False, marks=needs_signals)],
    ids=["killed once", "killed twice", "ended by its watchdog"],
)
def test_a_page_gets_a_second_process_unless_it_took_too_long(signals, is_read):
    async def read():
        seen = set()
        parser = parser_process.ParserProcess()
        reading = asyncio.ensure_future(
            parser.run(parsing(ParseInput("http://site.test/", "html", "text/html"), page(0, 50_000)))
        )
        for name in signals:
            while not (parser.is_ready and (new := parsers() - seen)):
                await asyncio.sleep(0.001)
            seen |= new
            new.pop().send_signal(signal.Signals[name])
        document = await reading
        await parser.close()
        return document

    assert isinstance(asyncio.run(read()), Document) == is_read


def test_pages_are_read_in_this_process_if_no_other_can_be_started(monkeypatch):
    monkeypatch.setattr("sys.executable", "no-such-python")
    monkeypatch.setattr("sys._base_executable", "no-such-python")
    assert read_all([page(0), page(1)], cores=1) == ([["http://site.test/0/0"], ["http://site.test/1/0"]], 0)
