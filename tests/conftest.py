import gc
import os
import shutil
import signal
import socket
import sys
import tempfile

import pytest
from hypothesis import settings

import sitecrawl
from sitecrawl.core.urls import is_loopback
from tests.support.browser import launched
from tests.support.runs import Process, Reports, interpreter_restored
from tests.support.server import Server
from tests.support.systems import folder_in_memory, require

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")


def pytest_configure():
    # Without bytecode, every worker and every process that a test starts would compile the whole package.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    # Each crawl syncs its files several times, and on a disk the tests would wait for that longer than they work.
    if "TMPDIR" not in os.environ and (folder := folder_in_memory()):
        os.environ["TMPDIR"] = tempfile.tempdir = folder
    # A script's background job ignores Ctrl-C, and children inherit that. A handler is reset in each child.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """The modules and the tests live for good, so the collector need not go through them again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """An empty working folder, no proxy or secret from outside, and a resolver that knows only loopback."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SITECRAWL_"):
            monkeypatch.delenv(name)
    real = socket.getaddrinfo

    def stand_in(name, *args, **keywords):
        if name and name.endswith("site.test"):
            name = "127.0.0.1"
        if name and not is_loopback(name):
            raise socket.gaierror(socket.EAI_NONAME, "not known to the tests")
        return real(name, *args, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", stand_in)


@pytest.fixture(autouse=True)
def nothing_left_behind():
    with interpreter_restored():
        yield
    Process.kill_all()


@pytest.fixture
def serve():
    servers = []

    def start(*args, **keywords):
        servers.append(Server(*args, **keywords))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def crawl():
    def run(site, path="/", reports="out", **options):
        url = site if isinstance(site, str) else site.url
        result = sitecrawl.crawl(url + path, reports=reports, **options)
        found = Reports(result.reports, url)
        found.result = result
        return found

    return run


@pytest.fixture(scope="session")
def light_chromium():
    """Chromium's headless shell if there is one: the same engine, without the window that is most of a page's cost."""
    return shutil.which("chromium-headless-shell") or require("chromium")


@pytest.fixture
def chromium(request, light_chromium, tmp_path_factory, monkeypatch):
    """Puts a browser for rendering on PATH: the light one, unless the test is marked `full_chromium`."""
    program = require("chromium") if request.node.get_closest_marker("full_chromium") else light_chromium
    folder = tmp_path_factory.mktemp("bin")
    (folder / "chromium").symlink_to(program)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.fixture(scope="module")
def browser(light_chromium):
    """Not for the whole session, since Playwright's event loop occupies the main thread for as long as it runs."""
    with launched(light_chromium) as browser:
        yield browser
