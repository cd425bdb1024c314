import asyncio
import errno
import socket
import threading

import pytest

from sitecrawl.core import urls
from sitecrawl.core.options import Options
from sitecrawl.fetch.http import connections
from sitecrawl.fetch.http.client import Client, HttpRequest
from sitecrawl.fetch.http.errors import FetchError
from tests.support.clock import FakeClock
from tests.support.server import PAGE, HangUp, answer, in_turn

SETTINGS_FRAME = b"\0\0\x06\x04\0\0\0\0\0" + b"\0\x03\0\0\0\x64"


class Visitor:
    """A client that is driven one request at a time."""

    def __init__(self, runner):
        self.clock = FakeClock()
        self.client = Client(Options(start="http://127.0.0.1/"), self.clock)
        self._runner = runner

    def get(self, url, times=1, timeout=5):
        """The status or the reason of the last of several simultaneous requests."""

        async def run():
            return await asyncio.gather(*(self._one(url, timeout) for _ in range(times)))

        return self._runner.run(run())[-1]

    async def _one(self, url, timeout):
        try:
            return (await self.client.fetch(HttpRequest(url, [], timeout, 10_000))).status
        except FetchError as error:
            return "lost" if error.network_error.network_lost else error.network_error.reason


@pytest.fixture
def visitor():
    with asyncio.Runner() as runner:
        visitor = Visitor(runner)
        yield visitor
        visitor.client.close()


@pytest.fixture
def connector(monkeypatch):
    """Keeps the sockets that the client opens, and first raises the errors that a test queues."""
    real = connections.start_connection

    async def connect(*args, **keywords):
        if connect.errors:
            raise connect.errors.pop()
        connect.sockets.append(await real(*args, **keywords))
        return connect.sockets[-1]

    connect.sockets, connect.errors = [], []
    connect.still_open = lambda: sum(sock.fileno() != -1 for sock in connect.sockets)
    monkeypatch.setattr(connections, "start_connection", connect)
    return connect


def test_a_resolver_that_stops_blames_no_name(serve, visitor, monkeypatch):
    site = serve({"/": PAGE})
    assert visitor.get(f"http://www.site.test:{site.port}/") == 200
    assert visitor.get("http://gone.test/") == "dns"

    def no_resolver(*args, **keywords):
        raise socket.gaierror(socket.EAI_NONAME, "")

    monkeypatch.setattr(socket, "getaddrinfo", no_resolver)
    visitor.clock.advance(2)
    assert visitor.get(f"http://other.site.test:{site.port}/") == "lost"


def test_a_timeout_or_a_cut_body_is_the_hosts_only_while_another_host_connects(serve, visitor, monkeypatch):
    monkeypatch.setattr(urls, "is_loopback", lambda name: False)
    witness = serve({"/": PAGE}, host="127.0.0.2")
    assert visitor.get(f"{witness.url}/") == 200
    with socket.create_server(("127.0.0.3", 0)) as silent:
        url = f"http://127.0.0.3:{silent.getsockname()[1]}/"
        assert visitor.get(url, timeout=0.1) == "timeout"
        witness.stop()
        visitor.clock.advance(2)
        assert visitor.get(url, timeout=0.1) == "lost"
    with_a_cut = serve({"/": lambda _: HangUp(answer(PAGE)[:-3], stream=stalled())}, host="127.0.0.3")
    assert visitor.get(f"{with_a_cut.url}/", timeout=0.2) == "lost"


def stalled():
    threading.Event().wait(1)
    yield b""


def test_idle_connections_make_room_when_descriptors_run_out(serve, visitor, connector):
    first, second, third = (serve({"/": PAGE}).url + "/" for _ in range(3))
    visitor.get(first, times=3)
    connector.errors = [OSError(errno.EMFILE, "")]
    assert (visitor.get(second), connector.still_open()) == (200, 1)
    connector.errors = [OSError(errno.EMFILE, "")] * 2
    assert visitor.get(third) == "network"


def test_idle_connections_take_a_quarter_of_the_spare_descriptors(serve, connector, monkeypatch, request):
    monkeypatch.setattr(connections, "spare_descriptors", lambda: 8)
    request.getfixturevalue("visitor").get(serve({"/": PAGE}).url + "/", times=6)
    assert (len(connector.sockets), connector.still_open()) == (6, 2)


def test_idle_connections_age(serve, visitor, connector):
    url = serve({"/": PAGE}).url + "/"
    for pause, opened in ((0, 1), (1, 1), (5, 2)):
        visitor.clock.advance(pause)
        assert (visitor.get(url), len(connector.sockets)) == (200, opened)


@pytest.mark.parametrize("dead", [b"", HangUp(), HangUp(answer(status=408))], ids=["hangs", "closes", "408"])
def test_a_dead_connection_costs_no_verdict_and_its_siblings_are_dropped(serve, visitor, connector, dead):
    site = serve({"/": PAGE, "/next": in_turn(dead, PAGE)})
    visitor.get(f"{site.url}/", times=3)
    assert visitor.get(f"{site.url}/next", timeout=0.3) == 200
    assert (len(connector.sockets), connector.still_open()) == (4, 1)


def test_a_url_that_hangs_is_asked_twice_only_the_first_time(serve, visitor):
    site = serve({"/": PAGE, "/hangs": b""})
    for hits in (2, 3):
        visitor.get(f"{site.url}/")
        assert (visitor.get(f"{site.url}/hangs", timeout=0.15), len(site.hits_on("/hangs"))) == ("timeout", hits)


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        (b"\r\n\n \r\n" + answer(PAGE), 200),
        (b"\0" + answer(PAGE), 200),
        (answer(status=408), 408),
        (SETTINGS_FRAME, "protocol"),
        (HangUp(b"\0\0"), "connection"),
        (b"\n" * 1000, "connection"),
    ],
    ids=["blank lines", "a stray byte", "408", "HTTP/2", "junk", "only blank lines"],
)
def test_how_an_answer_may_begin(serve, visitor, sent, expected):
    assert visitor.get(serve({"/": sent}).url + "/") == expected
