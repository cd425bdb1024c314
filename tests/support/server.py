"""A loopback web server that answers by raw request target, as badly as a test likes."""

import socket
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

PAGE = "<title>A page</title><p>Text"


@dataclass
class Hit:
    method: str
    target: str
    headers: dict
    body: bytes
    time: float
    earlier: int


class HangUp:
    """Sends the blocks as they are, then closes the connection."""

    def __init__(self, *blocks, stream=()):
        self.blocks, self.stream = blocks, stream

    def __iter__(self):
        yield from self.blocks
        yield from self.stream


def answer(body="", status=200, content_type="text/html; charset=utf-8", **headers):
    body = body.encode() if isinstance(body, str) else body
    headers = {"content_type": content_type, "content_length": len(body), **headers}
    head = "".join(
        f"{name.replace('_', '-').title()}: {value}\r\n" for name, value in headers.items() if value is not None
    )
    return f"HTTP/1.1 {status} X\r\n{head}\r\n".encode("latin-1") + body


def moved(location, status=301, **headers):
    return answer(status=status, location=location, **headers)


def text(body, content_type="text/plain"):
    return answer(body, content_type=content_type)


def anchors(*hrefs):
    return "".join(f'<a href="{href}">to {number}</a>\n' for number, href in enumerate(hrefs))


def after(seconds, route):
    def slow(_):
        time.sleep(seconds)
        return route

    return slow


def in_turn(*routes):
    return lambda hit: routes[min(hit.earlier, len(routes) - 1)]


def free_port(host="127.0.0.1"):
    with socket.create_server((host, 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """A route is HTML text, raw bytes, a HangUp, or a function from a Hit to one of those."""

    def __init__(self, routes=None, host="127.0.0.1", tls=None, latency=0.0, otherwise=None):
        self.routes = dict(routes or {})
        self.otherwise = otherwise or answer("<title>Not found</title>", 404)
        self.latency = latency
        self.hits = []
        self.busiest = self._busy = 0
        self._tls, self._address = tls, (host, 0)
        self._counts, self._lock, self._open = Counter(), threading.Lock(), set()
        self.start()
        self.port = self._address[1]
        self.host = f"{host}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    def start(self):
        self._is_stopped = False
        self._listener = socket.create_server(self._address, backlog=256)
        self._address = self._listener.getsockname()
        threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()

    def stop(self):
        self._is_stopped = True  # for a connection that is accepted, but not yet among the open ones
        for sock in (self._listener, *self._open):
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    @property
    def targets(self):
        """What was requested, without the crawler's own errands."""
        errands = ("/robots.txt", "/sitemap.xml")
        return [hit.target for hit in self.hits if hit.target not in errands and "sitecrawl-no-such" not in hit.target]

    def hits_on(self, target):
        return [hit for hit in self.hits if hit.target == target]

    def wait_for(self, count, process=None):
        deadline = time.monotonic() + 60
        while len(self.hits) < count:
            assert time.monotonic() < deadline and not (process and process.poll() is not None), len(self.hits)
            time.sleep(0.002)

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(listener.accept()[0],), daemon=True).start()

    def _serve(self, sock):
        with suppress(OSError, ValueError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock = self._tls.wrap_socket(sock, server_side=True) if self._tls else sock
            self._open.add(sock)
            with sock.makefile("rb") as stream:
                while not self._is_stopped and self._exchange(sock, stream):
                    pass
        self._open.discard(sock)
        sock.close()

    def _exchange(self, sock, stream):
        if stream.peek(1)[:1] == b"\x16":
            sock.sendall(answer(status=400))
            return False
        method, target, _ = stream.readline().decode("latin-1").split(" ")
        fields = (line.decode("latin-1").partition(":") for line in iter(lambda: stream.readline().strip(), b""))
        headers = {name.lower(): value.strip() for name, _, value in fields}
        body = stream.read(int(headers.get("content-length", 0)))
        with self._lock:
            hit = Hit(method, target, headers, body, time.monotonic(), self._counts[target])
            self._counts[target] += 1
            self.hits.append(hit)
            self._busy += 1
            self.busiest = max(self.busiest, self._busy)
        time.sleep(self.latency)
        route = self.routes.get(target, self.otherwise)
        while callable(route):
            route = route(hit)
        with self._lock:
            self._busy -= 1
        if isinstance(route, HangUp):
            for block in route:
                sock.sendall(block)
            return False
        sock.sendall(answer(f"<!doctype html>{route}") if isinstance(route, str) else route)
        return True
