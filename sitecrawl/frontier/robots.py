"""robots.txt, by RFC 9309."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sitecrawl.core import urls
from sitecrawl.core.options import Options
from sitecrawl.core.records import FetchResult, NetworkError, Truncation
from sitecrawl.core.system.lazy_regex import lazy_regex
from sitecrawl.frontier.pace.pacer import Pacer

if TYPE_CHECKING:
    from protego import Protego

LARGEST_ROBOTS_TXT = 512 << 10
_PRODUCT_TOKEN = lazy_regex(r"(?:.*compatible;\s*)?([A-Za-z_-]*)")
# Protego departs from the RFC in two ways: it looks for a group's name anywhere in the agent string,
# and takes an Allow for an index.html as an Allow for its folder.
_AGENT_LINE = lazy_regex(r"^[ \t]*user[- ]?agent[ \t]*:[ \t]*([A-Za-z_-]*)[^\r\n]*", re.IGNORECASE | re.MULTILINE)
_ALLOWED_INDEX = lazy_regex(r"^([ \t]*allow[ \t]*:[^#\n]*/index\.html)(?=[\s#]|$)", re.IGNORECASE | re.MULTILINE)
_US = "us"


@dataclass(frozen=True)
class Rules:
    """What one robots.txt says to this crawler. `Rules()` allows everything."""

    parsed: "Protego | None" = None
    text: str = ""
    unreachable: str | None = None
    """Why the file could not be had. Everything is then forbidden."""
    network_error: NetworkError | None = None
    """Set if the origin takes no connection at all, which is its links' fault and not a prohibition."""

    @classmethod
    def read(cls, result: FetchResult, useragent: str) -> "Rules":
        """Return the rules that follow from a request for robots.txt, however it ended."""
        # A host that the file redirects to may be down while the origin itself is up.
        error = result.network_error
        if error and not error.connected and not result.location:
            return cls(network_error=error)
        if error and result.transient:
            return cls(unreachable=f"could not be read ({error.detail})")
        # Like Google, take a 429 for a file that may well exist.
        if result.status == 429 or 500 <= (result.status or 0) < 600:
            return cls(unreachable=f"answered {result.status}")
        if not result.succeeded:
            return cls()
        text = result.body.decode("utf-8-sig", "replace").replace("\r", "\n")
        if result.truncation is Truncation.SIZE:
            text = text.rpartition("\n")[0]
        return cls.of_text(_adapt_for_protego(text, useragent))

    @classmethod
    def of_text(cls, text: str) -> "Rules":
        """Rebuild rules from their `text`, as a cluster's worker does."""
        from protego import Protego

        return cls(Protego.parse(text), text)

    @property
    def crawl_delay(self) -> float | None:
        delay = self.parsed.crawl_delay(_US) if self.parsed else None
        return delay if delay and 0 < delay < float("inf") else None

    def forbids(self, url: str) -> bool:
        return bool(self.unreachable or (self.parsed and not self.parsed.can_fetch(url, _US)))


def _adapt_for_protego(text: str, useragent: str) -> str:
    """Rewrite a robots.txt so that Protego reads it as the RFC does, with our groups named `_US`."""
    product = _PRODUCT_TOKEN.match(useragent)
    our_name = product[1].lower() if product else ""

    def rename_group(line: re.Match[str]) -> str:
        name = line[1].lower()
        if not name:
            return line[0]
        return f"user-agent: {_US if name == our_name else 'other'}"

    text = _ALLOWED_INDEX.sub(r"\1*", text)
    return _AGENT_LINE.sub(rename_group, text)


class Robots:
    """The rules of each origin on the start's host."""

    def __init__(self, options: Options, say: Callable[[str], None]) -> None:
        self._options, self._say = options, say
        self.obeyed = options.robots == "obey"
        self.by_origin: dict[str, Rules] = {}

    def learn(self, origin: str, result: FetchResult, pacer: Pacer) -> None:
        """Keep the origin's rules, and pass their Crawl-delay on to its host's pacer."""
        rules = self.by_origin[origin] = Rules.read(result, self._options.useragent)
        delay = rules.crawl_delay
        if self.obeyed and delay and pacer.obey_crawl_delay(delay):
            override = "a number as --delay" if self._options.adapts_pace else "--delay"
            self._say(f"robots.txt asks for {delay:g} seconds between requests; {override} overrides that.")

    def forget_failures(self) -> None:
        """Forget the files that could not be read, so that they are requested again."""
        self.by_origin = {
            name: rules for name, rules in self.by_origin.items() if not (rules.network_error or rules.unreachable)
        }

    def rules_for(self, url: str) -> Rules | None:
        """Return the rules of the URL's origin, or None if they have not been read."""
        return self.by_origin.get(urls.origin_of(url))

    def forbids(self, url: str) -> bool:
        """Return whether a rule forbids `url`. False while the origin's file has not been read."""
        rules = self.rules_for(url) if self.obeyed else None
        return bool(rules and rules.parsed and rules.forbids(url))
