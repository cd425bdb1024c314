"""Reasons and causes, in words for whoever keeps the site."""

from sitecrawl.core import urls
from sitecrawl.core.display import has_decomposed_accents
from sitecrawl.core.records import GONE, Reason
from sitecrawl.judge.causes.ranking import Cause

LOGIN = "login"
"""Stands for the reason of links that only reach a login page. They are `ok`, but are shown as not checked."""

KINDS = {
    "host": "Dead host",
    "folder": "Missing folder",
    "template": "Shared template",
    "redirect": "Bad redirect",
    "relative": "Relative link",
    "query": "Shared template",
}

_SERVER_ERROR = "http-5xx"
# What whoever wrote the link can do.
_ADVICE = {
    **dict.fromkeys(("http-404", "http-410"), "Nothing is there. Correct or remove the link."),
    _SERVER_ERROR: "The server failed on every try. Try it again later, and replace the link if it stays so.",
    Reason.MISSING_FRAGMENT: "The page has no such anchor. Correct the link.",
    Reason.SOFT_404: "It shows the “not found” page. Correct or remove the link.",
    Reason.DNS: "The host name does not exist. Correct the name, or drop the link.",
    Reason.CONNECTION: "The server refused or dropped the connection. Check the host and port.",
    Reason.TIMEOUT: "No answer came in time. Try it by hand, and raise --timeout for a slow server.",
    Reason.TLS: "No secure connection could be made. Try it in a browser, and replace the link if that warns too.",
    Reason.REDIRECT_LOOP: "The redirects never end. Link to another address, or remove the link.",
    Reason.INVALID_URL: "A browser cannot parse this address, or the one it redirects to. Correct it.",
}
# What only the owner of the target can do.
_OWNERS_ADVICE = {
    **dict.fromkeys(("http-404", "http-410"), "Nothing is there. Correct or remove the link, or add a redirect."),
    "http-403": "Your own site refuses it. Fix the permissions, or crawl with --auth.",
    _SERVER_ERROR: "The server failed on every try. Look at its log.",
    Reason.MISSING_FRAGMENT: "The page has no such anchor. Correct the link, or restore the anchor.",
    Reason.SOFT_404: "It shows the “not found” page. Correct the link, or add a redirect or the route.",
    Reason.TLS: "No secure connection could be made. Renew the certificate, or name your authority with --cacert.",
    Reason.REDIRECT_LOOP: "The redirects never end. Fix the redirect rules.",
}
_WHY_NOT_CHECKED = {
    LOGIN: "redirect to a login page; give --login or --cookies",
    "http-401": "want a login; give --auth, --header or --cookies",
    "http-403": "turn crawlers away; check them by hand",
    "http-999": "turn crawlers away; check them by hand",
    "http-429": "said “too many requests”; raise --delay",
    Reason.CHALLENGE: "stand behind a bot wall; check them by hand",
    Reason.TLS_CHAIN: "have a certificate of unknown issuer; see --cacert",
    Reason.PROXY: "your proxy refused to connect to; ask for the host to be allowed, or name it in no_proxy",
    Reason.PROTOCOL: "lead to a server that speaks only HTTP/2; check them by hand",
    Reason.RETRY_AFTER: "lead to a host that asked for a long pause; crawl again when it is over",
    Reason.NETWORK: "this machine could not ask for; check its network and resolver, and crawl again",
    Reason.SCHEME: "are not http or https, such as mailto:",
    Reason.EXCLUDED: "match --exclude, or no rule follows them",
    Reason.ROBOTS: "are forbidden by robots.txt; see --robots",
    Reason.EXTERNAL: "lead to other sites; see --external",
    Reason.PRIVATE_ADDRESS: "lead to private addresses; see --allowprivate",
    Reason.TRAP: "look like a crawler trap; see --maxrepeat and --maxdepth",
    Reason.LOGOUT: "look like logging out",
    Reason.UNSAFE: "may change the site while logged in; see --allow",
    Reason.VARIANT: "are more of a kind of address that led to nothing new; see --maxvariants",
    Reason.GENERATOR: "only the site's build can resolve; check the folder that it builds",
    Reason.LIMIT: "lie beyond --linklimit",
    Reason.INTERRUPTED: "still waited when the crawl was stopped",
    Reason.IMPORTED: "are ruled out in the job's text files",
}


def advice_on(cause: Cause, is_site_read: bool) -> str:
    """What to do about a cause. Only what is on the site is advised to be restored, redirected or renewed."""
    if cause.kind == "relative":
        return _on_relative_link(cause)
    if cause.kind == "host" and cause.redirected and cause.starts_inside:
        return "Your redirects lead to this host. Point them elsewhere, or bring the host back if it is yours."
    by_reason = advice_for(cause.reason, cause.ends_inside)
    if cause.final_url and cause.reason in GONE and cause.starts_inside:
        return f"Point the redirect at a page that exists{', or restore that page' * cause.ends_inside}."
    if cause.final_url and cause.reason != Reason.MISSING_FRAGMENT:
        return f"The fault lies where the redirect leads. {by_reason}"
    if cause.reason in GONE and cause.listed and not cause.pages:
        who_comes = (
            "No page links there, but visitors may still come."
            if is_site_read
            else "None of the pages that were read links there, but others may."
        )
        add = "Add" if cause.ends_inside else "If the address is yours, add"
        return f"{who_comes} {add} a redirect; sitecrawl redirects writes the rules."
    if cause.kind == "folder" and cause.ends_inside and not cause.pattern:
        return "Restore the folder, redirect all of it with one rule, or correct the links."
    return by_reason


def _on_relative_link(cause: Cause) -> str:
    if cause.reason == Reason.MISSING_FRAGMENT:
        return "These pages lack the anchor. Add it, or correct the link where they get it from."
    # A suggestion is an address that works.
    from_root = urls.normalize(f"/{cause.pattern}", cause.subject)
    cure = "Begin it with /" if cause.suggestion and cause.suggestion == from_root else "Give its whole path"
    return f"It leads somewhere else from each folder. {cure} where the pages get it from."


def repair_of(cause: Cause) -> str:
    """The suggestion, and a word on accents that are written apart, since those look like the usual ones."""
    parts = [cause.repair]
    if cause.reason in GONE and has_decomposed_accents(cause.subject):
        parts.append("The link has its accents as separate characters (NFD), which makes it another address.")
    elif has_decomposed_accents(cause.suggestion or ""):
        parts.append("That address has its accents as separate characters (NFD).")
    return " ".join(filter(None, parts))


def advice_for(reason: str, is_own: bool) -> str:
    """What to do about a link that is broken for this reason. `is_own` says that it leads to the user's site."""
    advice = _ADVICE | _OWNERS_ADVICE if is_own else _ADVICE
    otherwise = "The server did not serve it. Try it by hand; --accept takes a status as fine."
    return advice.get(_SERVER_ERROR if reason.startswith("http-5") else reason, otherwise)


def why_not_checked(reason: str, logged_in: bool = False) -> str:
    """Completes "Links that ..."."""
    if logged_in and reason == Reason.ROBOTS:
        return "are forbidden by robots.txt"
    return _WHY_NOT_CHECKED.get(reason, f"were not checked ({reason})")
