"""The rows of the families of addresses, and of those that a logged-in crawl held back."""

from collections.abc import Iterator

from sitecrawl.core.display import readable
from sitecrawl.core.system.processes import for_shell
from sitecrawl.judge import Judgement
from sitecrawl.judge.held_back import HeldFamily
from sitecrawl.reports.html.cells import clip_url, url_name
from sitecrawl.reports.html.rows import Row, in_turns

FATES = ("read", "waiting", "skipped")
_LONGEST_PATTERN = 2_000
# Each family's first member of each fate, then each one's second, so that a cap costs all of them alike.
_MEMBERS = """
    SELECT pool, url, fate FROM family_members CROSS JOIN main.urls USING (id)
    ORDER BY row_number() OVER (PARTITION BY pool, fate ORDER BY url), pool, fate
"""


def family_cells(family: str) -> Row:
    """`key` names the family's row in a link, and `text` is for reading."""
    return {"key": url_name(family), "text": clip_url(readable(family))}


def allow_option(family: HeldFamily) -> str | None:
    """Return the option as it must be typed. None if it is too long to show, since a part of it would not do."""
    return for_shell("--allow", family.allow) if len(family.allow) <= _LONGEST_PATTERN else None


def families(judgement: Judgement) -> Iterator[Row]:
    for each in judgement.families:
        yield family_cells(each.family) | {fate: getattr(each, fate) for fate in FATES}


def members(judgement: Judgement, kept: int) -> Iterator[Row]:
    """The addresses of the first `kept` families."""
    groups = {each.family: place for place, each in enumerate(judgement.families[:kept])}
    for family, url, fate in judgement.db.execute(_MEMBERS):
        if family in groups:
            yield {"group": groups[family], "@address": url, "fate": fate}


def held_families(judgement: Judgement) -> Iterator[Row]:
    for each in judgement.held_back:
        yield family_cells(each.family) | {"count": each.urls, "allow": allow_option(each), "@sentBack": each.sent_back}


def held_members(judgement: Judgement, kept: int) -> Iterator[Row]:
    """The addresses of the first `kept` families that were held back."""

    def rows(group: int, urls: list[str]) -> Iterator[Row]:
        return ({"group": group, "@address": url} for url in urls)

    return in_turns(rows(*each) for each in enumerate(list(judgement.held_back.values())[:kept]))
