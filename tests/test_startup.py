"""The command puts imports off, and starts its helper early."""

import sys
import threading
import time
from importlib.resources import files

import psutil

from tests.support.runs import SITECRAWL, Reports, launch, run
from tests.support.server import PAGE, after, anchors

LISTS_MODULES = "import sys; from sitecrawl.cli import main; main(); print(*sys.modules)"

USES_WHAT_WAS_PUT_OFF = """
import sys
from sitecrawl.lateimports import sparing
with sparing():
    import scrapy.crawler
assert "OpenSSL" not in sys.modules
from scrapy.utils import log, reactor, response
print(response.response_status_message(404), log.get_versions(["Scrapy"])[0][0])
print(reactor.asyncioreactor.AsyncioSelectorReactor.__name__)
import rfc3987, twisted.web.http
print(twisted.web.http.NOT_FOUND)
"""

INTERRUPTED_WHILE_IMPORTING = """
import signal, sys
from sitecrawl.cli import main
sys.addaudithook(lambda event, details: event == "import" and details[0] == "scrapy" and signal.raise_signal(2))
sys.exit(main())
"""


def test_the_command_does_not_import_what_it_has_no_use_for(serve):
    modules = run(sys.executable, "-c", LISTS_MODULES, serve({"/": PAGE}).url).stdout.split()
    assert "scrapy_jsonschema" in modules
    assert not {"cryptography", "charset_normalizer", "twisted.web.http", "isoduration", "rfc3987"} & set(modules)


def test_what_was_put_off_works_when_it_is_used():
    done = run(sys.executable, "-c", USES_WHAT_WAS_PUT_OFF)
    assert done.stdout.splitlines() == ["404 Not Found Scrapy", "AsyncioSelectorReactor", "404"], done.stderr


def test_the_item_schemas_need_no_format_checker():
    for name in ("page-item", "link-item"):
        assert '"format"' not in files("sitecrawl").joinpath(f"schemas/{name}.json").read_text()


def test_ctrl_c_while_scrapy_is_imported_leaves_the_earlier_reports(serve):
    site = serve({"/": anchors("gone")})
    run(*SITECRAWL, "--reports", "out", site.url)
    before = Reports("out").contents()
    site.hits.clear()
    stopped = run(sys.executable, "-c", INTERRUPTED_WHILE_IMPORTING, "--reports", "out", site.url)
    assert (stopped.returncode, site.hits, Reports("out").contents()) == (130, [], before)


def test_a_helper_that_was_never_needed_ends_with_the_command(serve):
    site = serve({"/": after(1, PAGE)})
    process = launch(*SITECRAWL, site.url)
    site.wait_for(1, process)
    (helper,) = psutil.Process(process.pid).children()
    process.communicate()
    assert not helper.is_running()


def test_a_helper_that_died_before_it_was_needed_costs_no_page(serve):
    killed = threading.Event()
    site = serve({"/": lambda _: killed.wait(60) and "<p>text" * 30_000 + anchors("gone")})
    process = launch(*SITECRAWL, "--reports", "out", site.url)
    site.wait_for(1, process)
    (helper,) = psutil.Process(process.pid).children()
    time.sleep(1)  # so that it has said that it is ready
    helper.kill()
    while helper.status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    killed.set()
    process.communicate()
    assert list(Reports("out", site.url).broken) == ["/gone"]
