"""Recognises a bot defence that answers in a page's place. A proof-of-work wall often does so with status 200."""

import re

from selectolax.lexbor import LexborHTMLParser

from sitecrawl.core.records import Media
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.fetch.response import HttpResponse

_CHALLENGE_HEADERS = (b"cf-mitigated", b"x-vercel-mitigated", b"x-amzn-waf-action", b"x-vercel-challenge-token")
_CHALLENGE_PAGE = lazy_regex(
    rb"<title>\s*(just a moment|attention required|robot check|ddos-guard|making sure you)"
    rb"|cf[-_]chl[-_]|cf-browser-verification|captcha-delivery\.com|_incapsula_resource|px-captcha|awswaf"
    rb"|checking your browser|validatecaptcha|automated access to amazon",
    re.IGNORECASE,
)
_LARGEST_WALL = 256 << 10
# Each wall's elements, under a word that they all hold. The word spares most pages the parsing.
_ELEMENTS = {
    b"anubis": (
        "script#anubis_challenge, script#anubis_version,"
        'script[src*="/.within.website/x/cmd/anubis/"], img#image[src*="/.within.website/x/cmd/anubis/"]'
    ),
    b"/go-away/challenge/": 'script[src*="/cmd/go-away/challenge/"]',
    b"/.basedflare/": 'script[src*="/.basedflare/js/challenge"]',
}


def is_challenge(response: HttpResponse, media: Media | None) -> bool:
    """Return whether a response that is no redirect came from a bot defence. A success needs the surest signs."""
    status, headers, body = response.status, response.headers, response.body
    if 200 <= status < 300:
        is_aws_wall = status == 202 and b"x-amzn-waf-action" in headers
        return is_aws_wall or (media is Media.HTML and not response.is_from_disk and _is_wall(body))
    if any(name in headers for name in _CHALLENGE_HEADERS):
        return True
    # An ordinary "not found" page may carry a bot defence's script too.
    return status not in (404, 410) and bool(_CHALLENGE_PAGE.search(body) or _is_wall(body))


def _is_wall(html: bytes) -> bool:
    """Only real elements count, so an article that quotes a wall's words or markup is no wall."""
    if len(html) > _LARGEST_WALL:
        return False
    selectors = [selector for word, selector in _ELEMENTS.items() if word in html]
    return bool(selectors) and LexborHTMLParser(html.decode("latin-1")).css_first(",".join(selectors)) is not None
