"""Asks once for a made-up address, to learn what the site's "not found" looks like."""

from sitecrawl import urls
from sitecrawl.extract.notfound import MADE_UP_NAME, NotFoundPage
from sitecrawl.frontier.errands import Errands
from sitecrawl.frontier.screen import Screen
from sitecrawl.ledger import Ledger
from sitecrawl.model import Media
from sitecrawl.options import Options

_LARGEST_PAGE = 2 << 20


class Probe:
    def __init__(self, options: Options, ledger: Ledger, screen: Screen, errands: Errands) -> None:
        self._ledger, self._screen, self._errands = ledger, screen, errands
        known = ledger.get("probe")
        # A folder is served by us, and its 404 is an honest one.
        self.is_due = options.soft404 == "on" and not options.folder and known is None
        self.not_found = NotFoundPage(*known["page"]) if known and known["page"] else None

    async def run(self, home: str) -> None:
        origin, path = urls.origin_of(home), self._screen.scope.path
        if not path.endswith("/") and home.startswith(f"{origin}{path}/"):
            path += "/"
        url = f"{origin}{path}{MADE_UP_NAME}-{self._ledger.get('round')[:8]}"
        location = None
        if self._errands.robots.obeyed:
            await self._errands.robots_txt(origin)
        if self._may_fetch(url):
            seen = await self._errands.fetch(url, _LARGEST_PAGE, self._may_fetch, once=True)
            if seen.succeeded and seen.media is Media.HTML:
                self.not_found = NotFoundPage.learn(seen.body, seen.content_type)
            elif seen.location and MADE_UP_NAME not in seen.location:
                location = seen.location
        self._ledger.set("probe", {"page": self.not_found, "location": location})
        self.is_due = False

    def _may_fetch(self, url: str) -> bool:
        """Only a redirect that tidies the address, such as by adding a slash, is followed."""
        is_ours = url in self._screen.scope and MADE_UP_NAME in url.partition("?")[0]
        return is_ours and not self._screen.reason_against(url)
