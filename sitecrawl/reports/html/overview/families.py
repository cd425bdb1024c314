"""The cards "Families of addresses" and "Held back"."""

from itertools import islice
from typing import Any

from sitecrawl.judge import Judgement
from sitecrawl.reports.html.families import FATES, allow_option, family_cells
from sitecrawl.reports.html.links import view_link
from sitecrawl.reports.html.overview.wording import Link, Wording, count_link

_MOST_NAMED = 5


def unread_families(judgement: Judgement) -> list[tuple[str, list[Link]]]:
    """Return the families of which most was left, each with its counts."""
    rows = []
    for family in judgement.families[:_MOST_NAMED]:
        if family.waiting or family.skipped:
            key, text = family_cells(family.family).values()
            counts = {fate: getattr(family, fate) for fate in FATES}
            rows.append(
                (text, [_fate_link(key, fate, count) for fate, count in counts.items() if count or fate == "read"])
            )
    return rows


def _fate_link(key: str, fate: str, count: int) -> Link:
    return Link(f"{count:,} {fate}", view_link("families", open=key, list=key, **{f"{key}.filter": fate}), count)


def held_back(judgement: Judgement, wording: Wording) -> list[dict[str, Any]]:
    rows = []
    for family in islice(judgement.held_back, _MOST_NAMED):
        key, text = family_cells(family.family).values()
        rows.append(
            {
                "family": text,
                "addresses": count_link(family.urls, "address", wording.open_row("held", key)),
                "allow": allow_option(family),
                "sent_back": family.sent_back and wording.address(family.sent_back),
            }
        )
    return rows
