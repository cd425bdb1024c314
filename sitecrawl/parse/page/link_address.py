"""What the shape of a link's address says, beside that of the page which has the link."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawl.core.addresses import fragment_of, parameters_of, path_of
from sitecrawl.core.system.lazy_regex import lazy_regex

is_id = re.compile(r"\d+|(?=.*\d)[\dA-Fa-f-]{7,}|(?=.*\d[A-Za-z])[\dA-Za-z]{5,}").fullmatch
_IS_COUNT = re.compile(r"[0-9]{1,9}").fullmatch
_DATE = lazy_regex(r"/(?:19|20)\d\d(?:/\d\d?){0,2}(?=/.)")


class Address(NamedTuple):
    segments: tuple[str, ...]
    parameters: dict[str, str]
    ids: frozenset[str]

    @classmethod
    @lru_cache(maxsize=4096)  # a site's pages share most of their links
    def of(cls, url: str) -> "Address":
        address = fragment_of(url).lstrip("!") or url  # an app's route stands for the address
        segments = tuple(unquote(part) for part in _DATE.sub("", path_of(address)).split("/") if part)
        parameters = dict(parameters_of(address.replace(";", "&"))) if "?" in address else {}
        return cls(segments, parameters, frozenset(filter(is_id, (*segments, *parameters.values()))))

    @property
    def keys(self) -> frozenset[str]:
        """What may tell its thing from others."""
        names = self.parameters.values() or self.segments[-1:]
        return self.ids or frozenset(name for name in names if not name.startswith("index."))

    @property
    def kind(self) -> tuple[str, ...]:
        """What addresses share that name different things of one kind."""
        if not (self.parameters or self.ids):
            return self.segments[:-1]
        return *("" if each in self.ids else each for each in self.segments), *(f"?{name}" for name in self.parameters)

    @property
    def names_a_thing(self) -> bool:
        """Whether it does no more than that. /tasks/7/close and ?task=7&do=close also say what to do with it."""
        if self.parameters:
            return len(self.parameters) == 1 and self.ids.isdisjoint(self.segments)
        return not self.ids or bool(is_id(self.segments[-1].partition(".")[0]))

    def is_within(self, other: "Address") -> bool:
        return not other.parameters and self.segments[: len(other.segments)] == other.segments

    def changes(self, page: "Address") -> dict[str, str]:
        """Return the parameters that the page does not have so."""
        return dict(self.parameters.items() - page.parameters.items())

    def is_about(self, page: "Address") -> bool:
        """Return whether it passes on the id of what the page shows, and no other: /close/7 on /tasks/7."""
        return bool(self.ids) and self.ids == page.ids and not page.is_within(self)

    def operates(self, page: "Address") -> bool:
        """Return whether it may say what to do with a thing."""
        return not self.names_a_thing or self.is_about(page)

    def leads_back_to(self, page: "Address") -> bool:
        """Return whether it is told where we came from, so that it can do its work and send us there."""
        ways = (value for value in self.parameters.values() if value.startswith(("/", "http:", "https:")))
        return any(Address.of(way).segments == page.segments for way in ways)

    def comes_after(self, page: "Address") -> bool:
        """Return whether it is the page's address with the next count, as in ?page=2, ?from=20 and /page/2."""
        if self.segments == page.segments:
            changes = self.changes(page).items()
            return len(changes) == 1 and all(_follows(value, page.parameters.get(name)) for name, value in changes)
        if len(self.segments) < 2 or self.parameters != page.parameters:
            return False
        if self.segments[:-1] == page.segments[:-1]:
            return _follows(self.segments[-1], page.segments[-1])
        return self.segments[:-2] == page.segments and self.segments[-1] == "2" and not page.ids


def _follows(count: str, before: str | None) -> bool:
    before = before or "1"
    if not (_IS_COUNT(count) and _IS_COUNT(before)):
        return False
    return int(count) == int(before) + 1 or (int(count) > int(before) and count.endswith(("0", "25", "75")))
