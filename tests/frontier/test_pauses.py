"""A host that asks for a pause with Retry-After gets no request before its time, from this run or a later one."""

import shutil

import pytest

from sitecrawl.core.records import FetchResult
from sitecrawl.store.pauses import PAUSES
from tests.support.simulation import NOT_FOUND, Simulation, page

HOUR, DAY = 3600, 86_400
OWN = [f"/{n}" for n in range(4)]
OUTSIDE = [f"http://other.test/{n}" for n in range(4)]
OPTIONS = {"concurrency": 1, "delay": 0, "external": "check"}


def site_where(is_busy, status=503, seconds=HOUR, **keywords):
    def server(now, address):
        if is_busy(now, address):
            return FetchResult(status=status, retry_after=seconds)
        if address == "/robots.txt":
            return NOT_FOUND
        return page("Home", *OWN, *OUTSIDE) if address == "/" else page(address, "/")

    return Simulation(server, **keywords)


def run_again(simulation, after=0, anew=False):
    """Return what the run requested."""
    simulation.clock.advance(after)
    simulation.requests.clear()
    if anew:
        shutil.move("ledger.sqlite", "previous.sqlite")
    return [address for _, address in simulation.run(**OPTIONS).requests]


def once_at(busy):
    return lambda now, address: address == busy and now < 1


@pytest.mark.parametrize("status", [429, 503])
def test_the_sites_urls_wait_for_a_run_after_its_long_pause(status, capsys):
    simulation = site_where(once_at("/1"), status).run(**OPTIONS)
    assert simulation.faults == dict.fromkeys(OWN[1:], "waiting")
    assert simulation.clock.now() < 1 and not simulation.errors and not simulation.frontier.state.drained
    assert run_again(simulation, after=HOUR - 5) == []
    assert capsys.readouterr().out.count("site.test has asked for no requests until 2027-01-15 09:00:00 UTC") == 2
    assert run_again(simulation, after=5) == ["/robots.txt", "/2", "/3", "/1"]
    assert simulation.faults == {}


@pytest.mark.parametrize(("status", "first"), [(429, "blocked http-429"), (503, "blocked retry-after")])
def test_the_crawl_does_without_another_host_in_its_long_pause(status, first):
    simulation = site_where(once_at(OUTSIDE[0]), status).run(**OPTIONS)
    assert simulation.faults == {**dict.fromkeys(OUTSIDE, "blocked retry-after"), OUTSIDE[0]: first}
    assert simulation.clock.now() < 10 and simulation.frontier.state.drained
    assert not set(run_again(simulation, anew=True)) & set(OUTSIDE)
    assert sorted(run_again(simulation, after=HOUR)) == OUTSIDE
    assert simulation.faults == {}


def test_the_site_is_taken_up_again_if_its_pause_ends_while_others_keep_the_crawl_busy():
    simulation = site_where(once_at("/1"), seconds=130, latency=lambda address: 50 * (address in OUTSIDE))
    assert simulation.run(**OPTIONS).faults == {}
    assert simulation.times_of("/1") == [0, 130] and simulation.times_of("/2") == [130]


@pytest.mark.parametrize("busy", ["/robots.txt", "/"])
def test_a_long_pause_before_the_first_page_fails_the_run(busy):
    simulation = site_where(once_at(busy)).run(**OPTIONS)
    assert "until 2027-01-15 09:00:00 UTC" in str(simulation.errors[0])
    assert run_again(simulation, anew=True) == [] and simulation.errors
    run_again(simulation, after=HOUR)
    assert simulation.faults == {} and not simulation.errors


def test_a_short_pause_outlasts_the_run():
    simulation = site_where(once_at("/3"), 429, seconds=90).run(**OPTIONS, retries=0)
    assert simulation.clock.now() < 30
    run_again(simulation, after=30)
    assert simulation.requests[0][0] == 90 and simulation.faults == {}


@pytest.mark.parametrize("anew", [False, True])
@pytest.mark.parametrize("busy", ["/1", OUTSIDE[1]])
def test_one_url_that_always_asks_costs_one_pause(busy, anew):
    simulation = site_where(lambda now, address: address == busy).run(**OPTIONS)
    run_again(simulation, after=HOUR, anew=anew)
    assert simulation.faults == {busy: "broken http-503"}
    assert set(run_again(simulation, anew=True)) >= {*OWN, *OUTSIDE}


def test_a_host_that_asks_again_for_another_url_is_paused_again():
    simulation = site_where(lambda now, address: address in OWN).run(**OPTIONS)
    assert run_again(simulation, after=HOUR) == ["/robots.txt", "/1"]
    assert simulation.faults == dict.fromkeys(OWN, "waiting")


@pytest.mark.parametrize(
    ("seconds", "set_back", "kept"), [(1e12, 0, DAY), (float("inf"), 0, DAY), (HOUR, 365 * DAY, HOUR)]
)
def test_no_absurd_value_and_no_clock_that_was_set_back_ends_all_crawls(seconds, set_back, kept):
    simulation = site_where(once_at("/1"), seconds=seconds).run(**OPTIONS)
    simulation.clock.first_date -= set_back
    assert run_again(simulation) == run_again(simulation, after=kept - 1) == []
    assert "/1" in run_again(simulation, after=1)


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "[" * 5000,
        *(f'{{"site.test": [{each}]}}' for each in ("1", "NaN, NaN, []", "1, 1, [[]]", f"1, {10**400}, []")),
    ],
    ids=range(7),
)
def test_a_damaged_file_of_pauses_is_passed_over(content):
    simulation = site_where(once_at("/1")).run(**OPTIONS)
    (simulation.options.default_jobdir / PAUSES).write_text(content)
    run_again(simulation, after=1)
    assert simulation.faults == {}
