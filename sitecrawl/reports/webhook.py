"""One JSON POST when something changed or the run failed. Its URL is a secret, so no message shows it."""

import asyncio
import json
import re
import sqlite3
import time
from concurrent.futures import Future
from contextlib import closing, suppress
from pathlib import Path
from threading import Thread
from urllib.parse import unquote_to_bytes

from ada_url import URL

from sitecrawl.core import urls
from sitecrawl.core.errors import CrawlError
from sitecrawl.core.fetch_spec import Body, FetchSpec
from sitecrawl.core.options import Options
from sitecrawl.core.records import Outcome
from sitecrawl.fetch.http.errors import FetchError
from sitecrawl.fetch.http.headers import basic_authorization
from sitecrawl.fetch.response import HttpResponse
from sitecrawl.fetch.session import Extras, Session
from sitecrawl.reports import chats
from sitecrawl.reports.chats import Payload, Quote
from sitecrawl.reports.headline import State
from sitecrawl.reports.report import Report

_MOST_CHANGES = 10
_MOST_UNSENT = 10
_WAITS = (0.5, 1, 2)
_LONGEST_WAIT = 10
_TIMEOUT = 10


def tell(options: Options, report: Report | None, error: CrawlError | None, pause: str = "") -> str | None:
    """Post what there is to tell, after what earlier runs could not deliver. Returns why that failed, if it did.

    `pause` says why the crawl has stopped by itself, of which nobody would learn otherwise.
    """
    if error or pause:
        outcome = Outcome.FAILED if error else Outcome.INTERRUPTED
        return _post(options, _about_failure(options, str(error or pause), outcome))
    if not report or report.judgement.outcome is Outcome.INTERRUPTED:
        return None
    judgement = report.judgement
    # The history has moved on, so news that is not kept until it is delivered would never be told.
    unsent, payloads = options.reports / ".unsent", []
    with suppress(OSError, ValueError):
        payloads = [json.loads(line) for line in unsent.read_text().splitlines()]
    digest = judgement.changes.digest()
    # A finished job that is run again has the same news, which is told once.
    if judgement.changes.news_count and judgement.ledger.meta.told != digest:
        payloads = [*payloads, _about_changes(report)][-_MOST_UNSENT:]
        with suppress(OSError, sqlite3.Error):
            _keep(unsent, payloads)
            judgement.ledger.meta.told = digest
            judgement.ledger.commit()
    while payloads:
        problem = _post(options, payloads.pop(0))
        if problem:
            return problem
        with suppress(OSError):
            _keep(unsent, payloads)
    return None


def _keep(path: Path, payloads: list[Payload]) -> None:
    if payloads:
        path.write_text("".join(f"{json.dumps(payload)}\n" for payload in payloads))
    else:
        path.unlink(missing_ok=True)


def _about_changes(report: Report) -> Payload:
    judgement, headline = report.judgement, report.headline
    changes = judgement.changes.first(_MOST_CHANGES, only_news=True)
    news = judgement.changes.news_count

    def text(quote: Quote, shown: int) -> str:
        lines = [f"Links on {quote(judgement.options.start)}: {judgement.changes.sentence}."]
        if headline.state in (State.UNVERIFIED, State.NONE_CHECKED):
            lines[0] += f" {headline.state.value}."
        if not headline.is_complete:
            lines[0] += " The run is incomplete: some links were not checked."
        for row in changes[:shown]:
            why = f" ({row.reason})" if row.change != "fixed" else ""
            lines.append(f"{row.label}: {quote(row.target)}{why} on {quote(row.source)}")
        if news > shown:
            lines.append(f"and {news - shown:,} more")
        return "\n".join(lines)

    return {
        **chats.message(text, len(changes)),
        "start": judgement.options.start,
        "outcome": judgement.outcome,
        "error": None,
        "counts": {**judgement.counts, **judgement.changes.counts, **judgement.changes.parts_of_still},
        "changes": [row._asdict() for row in changes],
    }


def _about_failure(options: Options, error: str, outcome: Outcome) -> Payload:
    message = chats.message(lambda quote, _: f"sitecrawl {quote(options.start)} failed: {quote(error)}")
    return {**message, "start": options.start, "outcome": outcome, "error": error, "counts": {}, "changes": []}


def _post(options: Options, payload: Payload) -> str | None:
    """Returns why it could not be delivered, if it could not."""
    problem = None
    for wait in (*_WAITS, 0):
        asked = ""
        try:
            response = _send_from_a_thread(options, payload)
        except CrawlError as error:
            return str(error).removesuffix(".")
        except FetchError as error:
            problem = str(error).removesuffix(".")
        else:
            status, asked = response.status, response.header(b"retry-after")
            problem = None if 200 <= status < 300 else f"status {status}"
            if status < 500 and status not in (408, 429):
                break
        server_named_a_wait = wait and re.fullmatch(r"[0-9]{1,9}", asked)
        time.sleep(min(int(asked), _LONGEST_WAIT) if server_named_a_wait else wait)
    return problem


def _send_from_a_thread(options: Options, payload: Payload) -> HttpResponse:
    """This thread may be inside Scrapy's event loop. An executor would refuse once the main thread has ended."""
    response: Future[HttpResponse] = Future()

    def send() -> None:
        try:
            response.set_result(asyncio.run(_send(options, payload)))
        except BaseException as error:
            response.set_exception(error)

    Thread(target=send, name="sitecrawl webhook").start()
    return response.result()


async def _send(options: Options, payload: Payload) -> HttpResponse:
    """Post once. The session is the webhook's own, so neither the crawl's login nor `insecure` applies."""
    assert options.webhook
    url, parsed = urls.normalize(options.webhook) or "", URL(options.webhook)
    headers = {b"Content-Type": b"application/json", b"Accept": b"*/*"}
    if parsed.username or parsed.password:
        headers[b"Authorization"] = basic_authorization(unquote_to_bytes(f"{parsed.username}:{parsed.password}"))
    extras = Extras(headers, "POST", chats.body_for(parsed, payload), timeout=min(_TIMEOUT, options.timeout))
    session = Session(Options(start=url, useragent=options.useragent, authorities=options.authorities))
    with closing(session.client):
        return await session.fetch(FetchSpec(url, 0, Body.NONE), extras)
