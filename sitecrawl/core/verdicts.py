"""The verdict on one response."""

from sitecrawl.core.options import Options
from sitecrawl.core.records import Reason, Verdict

_NOT_REQUESTED = {
    *(Reason.SCHEME, Reason.EXCLUDED, Reason.ROBOTS, Reason.EXTERNAL),
    *(Reason.PRIVATE_ADDRESS, Reason.TRAP, Reason.LOGOUT, Reason.UNSAFE, Reason.VARIANT),
}
_BLOCKED = {Reason.TLS_CHAIN, Reason.PROXY, Reason.PROTOCOL, Reason.RETRY_AFTER}


def verdict_of(
    url: str, status: int | None, reason: str | None, inside: bool, options: Options
) -> tuple[Verdict, str | None]:
    """Return the verdict and its reason for a URL that does not redirect.

    Without a status, `reason` says why there is none.
    """
    if status is None:
        if reason in _NOT_REQUESTED:
            return Verdict.SKIPPED, reason
        if reason == Reason.NETWORK:
            return Verdict.UNCHECKED, reason
        return Verdict.BLOCKED if reason in _BLOCKED else Verdict.BROKEN, reason
    if reason in (Reason.INVALID_URL, Reason.SOFT_404):
        return Verdict.BROKEN, reason
    # An error on the site itself is its owner's to mend, whatever the error page looks like.
    is_challenge = reason == Reason.CHALLENGE and (not inside or 200 <= status < 300)
    if (200 <= status < 300 and not is_challenge) or options.accepts(status, url):
        return Verdict.OK, None
    if status in (401, 429, 999) or (status == 403 and not inside):
        return Verdict.BLOCKED, f"http-{status}"
    return (Verdict.BLOCKED, reason) if is_challenge else (Verdict.BROKEN, f"http-{status}")
