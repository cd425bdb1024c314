"""The cards "Fix first" and "Known faults"."""

from itertools import islice
from typing import Any

from sitecrawl.core.text import counted
from sitecrawl.judge import Judgement
from sitecrawl.judge.causes.ranking import BrokenLink, Cause
from sitecrawl.reports.headline import where_found
from sitecrawl.reports.html.advice import KINDS, advice_on, repair_of
from sitecrawl.reports.html.cells import clip, sentence, url_name
from sitecrawl.reports.html.links import view_link
from sitecrawl.reports.html.overview.wording import Link, Wording, count_link
from sitecrawl.reports.html.repairs import RepairRows
from sitecrawl.reports.new_marks import NewMarks

_CAUSES_ON_SCREEN = 5
# Paper has no link to the rest, so it holds more. Those are plain text, which keeps the file small.
_CAUSES_ON_PAPER = 40
_LINKS_ON_SCREEN = 5
_LINKS_ON_PAPER = 3
_FILES_OF_A_CAUSE = 3


def fix_first(judgement: Judgement, wording: Wording, repairs: RepairRows) -> dict[str, Any]:
    """Return the most harmful causes, then the most harmful of the further new ones, and how many there are in all."""
    marks = NewMarks(judgement)
    further_new = filter(marks.of, islice(judgement.causes, _CAUSES_ON_SCREEN, None)) if marks else ()
    on_screen = [*judgement.causes.top(_CAUSES_ON_SCREEN), *islice(further_new, _CAUSES_ON_SCREEN)]
    causes = list(dict.fromkeys(on_screen + judgement.causes.top(_CAUSES_ON_PAPER)))[:_CAUSES_ON_PAPER]
    return {
        "causes": [
            _cause(judgement, cause, wording, cause in on_screen)
            | {"mark": marks.of(cause), "sorts": repairs.sorts_of(cause)}
            for cause in causes
        ],
        "total": len(judgement.causes),
        "new": count_link(len(marks), "cause", view_link("broken", filter="new")),
        "shows_all_new": sum(bool(marks.of(cause)) for cause in on_screen) == len(marks),
    }


def known_faults(judgement: Judgement, wording: Wording) -> list[dict[str, Any]]:
    """Return the most harmful of the accepted causes, each with its reason."""
    rows = []
    for cause in islice(judgement.causes.known(), _CAUSES_ON_SCREEN):
        href = wording.open_row("known", f"{url_name(cause.subject)} {sentence(cause.known)}")
        links = count_link(cause.links, "link", href)
        rows.append({"fault": wording.sentence(cause.fault), "why": clip(cause.known), "links": links})
    return rows


def _cause(judgement: Judgement, cause: Cause, wording: Wording, is_on_screen: bool) -> dict[str, Any]:
    in_full = wording.open_row("broken", url_name(cause.subject))
    href = wording.address(cause.subject).href if cause.targets == 1 else in_full
    most = _LINKS_ON_SCREEN if is_on_screen else _LINKS_ON_PAPER
    links = [_link(link, cause, wording, is_on_screen) for link in judgement.causes.links(cause, most)]
    addresses = f" to {counted(cause.targets, 'address')}" if cause.targets > 1 else ""
    reach = where_found(cause.pages, bool(cause.listed), cause.sources)
    detail = f" ({wording.sentence(cause.detail)})" if cause.detail else ""
    places = judgement.causes.places(cause) if cause.place else []
    return {
        "subject": url_name(cause.subject),
        "is_on_screen": is_on_screen,
        "fault": Link(wording.sentence(cause.fault + cause.age), href if is_on_screen else None),
        "reason": cause.reason,
        "kind": KINDS.get(cause.kind),
        "advice": advice_on(cause, judgement.complete) + detail,
        "repair": wording.sentence(repair_of(cause)),
        "is_guess": bool(cause.suggestion) and not cause.evidence,
        "places": [clip(place) for place in places[:_FILES_OF_A_CAUSE]],
        "has_more_places": len(places) > _FILES_OF_A_CAUSE,
        "total": cause.links,
        "extent": f"{reach.capitalize()}: {counted(cause.links, 'link')}{addresses}",
        "links": links,
        "in_full": in_full,
    }


def _link(link: BrokenLink, cause: Cause, wording: Wording, is_on_screen: bool) -> dict[str, Any]:
    is_listed = link.kind == "list"
    source = wording.address(link.source)
    return {
        "source": source if is_on_screen and not is_listed else Link(source.text, None),
        "line": link.line,
        "text": None if is_listed else clip(link.text or f"<{link.kind}>"),
        "target": wording.address(link.target).text if cause.targets > 1 else None,
    }
