"""Follows the start URL to its page, and says why if there is none."""

from http import HTTPStatus

from sitecrawl.ledger import State
from sitecrawl.ledger.url_table import Hop
from sitecrawl.model import Media, Reason
from sitecrawl.options import Options

_SKIPPED = {
    Reason.ROBOTS: "is forbidden by robots.txt{detail}; if the site is yours, add --robots ignore",
    Reason.EXCLUDED: "is ruled out by the exclude option",
    Reason.TRAP: "is too long, or repeats path segments more often than maxrepeat allows",
    Reason.LOGOUT: "looks like logging out",
    Reason.SCHEME: "is not an http or https URL",
}


def is_settled(last: Hop) -> bool:
    return last.state not in (State.WAITING, State.TAKEN)


def complaint(chain: list[Hop], options: Options) -> str | None:
    """What is wrong with the start, given the whole of its chain of redirects."""
    last = chain[-1]
    subject = f"The start page {options.start}"
    if last.location or last.reason == Reason.REDIRECT_LOOP:
        return f"{subject} redirects in a loop."
    if len(chain) > 1:
        subject += f" redirects to {last.url}, which"
    if last.state == State.SKIPPED:
        why = _SKIPPED.get(Reason(last.reason or ""), f"is skipped ({last.reason})")
        return f"{subject} {why.format(detail=f', because that file {last.detail}' if last.detail else '')}."
    if last.state != State.DONE:
        return None
    if last.detail:
        advice = "; see --cacert and --insecure" if "certificate" in last.detail else ""
        if "does not speak TLS" in last.detail:
            advice = "; try it with http://"
        return f"{subject} cannot be reached ({last.reason}: {last.detail}){advice}."
    status = last.status or 0
    if not 200 <= status < 300 or last.reason == Reason.CHALLENGE:
        name = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        advice = "; see --auth, --header and --cookies" if status in (401, 403) else ""
        if options.folder and status == 404:
            advice = f", because {options.folder} holds no index.html"
        return f"{subject} answered {status}{name}{advice}."
    return None if last.media == Media.HTML else f"{subject} is not an HTML page."
