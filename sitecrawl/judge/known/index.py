"""Finds the `[[known]]` entries that match, without trying each entry on each link.

A pattern is tried only on an address that holds a few of the characters which it spells out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from sitecrawl.core.options.known import Known
from sitecrawl.core.system.lazy_regex import lazy_regex

_CLUE_LENGTH = 5
_TOKEN = lazy_regex(r"(\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.)((?:[*+?]|\{[\d,]*\})*)", re.DOTALL)
# A code for a character or a group, or a comment, has more characters than it matches.
_IS_BEYOND_TOKENS = re.compile(r"\\[xuUN\d]|\(\?#").search


class KnownIndex:
    """The subject of an entry is a link's target, or the name of a rule. Give it entries of only one sort."""

    def __init__(self, entries: Sequence[Known]) -> None:
        self._entries = entries
        self._by_clue: dict[tuple[bool, str], list[int]] = defaultdict(list)
        self._without_clue: list[int] = []
        choices = [_choices(entry) for entry in entries]
        uses = Counter(clue for branches in choices for clues in branches for clue in clues)
        for place, branches in enumerate(choices):
            if all(branches):
                for clues in branches:
                    self._by_clue[min(sorted(clues), key=uses.__getitem__)].append(place)
            else:
                self._without_clue.append(place)
        self._sides = {of_source for of_source, _ in self._by_clue}
        self._hinted_by = lru_cache(maxsize=10_000)(self._look_up)

    def matching(self, source: str, subject: str) -> list[Known]:
        """Return the entries that cover this target or rule on this page, in their order."""
        places = {*self._without_clue, *self._hinted_by(True, source), *self._hinted_by(False, subject)}
        return [
            entry
            for entry in map(self._entries.__getitem__, sorted(places))
            if (entry.target.search(subject) if entry.target else entry.rule == subject)
            and (not entry.source or entry.source.search(source))
        ]

    def _look_up(self, of_source: bool, text: str) -> list[int]:
        pieces = _pieces(text) if of_source in self._sides else ()
        return [place for piece in pieces for place in self._by_clue.get((of_source, piece), ())]


def _choices(entry: Known) -> list[set[tuple[bool, str]]]:
    """Return the clues of each way in which an entry can match. One that is True is in the source."""
    of_target, of_source = _clues(entry.target), _clues(entry.source)
    return [
        {(False, clue) for clue in in_target} | {(True, clue) for clue in in_source}
        for in_target in of_target
        for in_source in of_source
    ]


def _clues(pattern: re.Pattern[str] | None) -> list[set[str]]:
    """Return, for each of a pattern's alternatives, pieces of text that all its matches hold."""
    if not pattern or pattern.flags & (re.IGNORECASE | re.VERBOSE) or _IS_BEYOND_TOKENS(pattern.pattern):
        return [set()]
    branches: list[list[str]] = [[""]]
    depth = 0
    for atom, repetition in _TOKEN.findall(pattern.pattern):
        depth += (atom == "(") - (atom == ")")
        is_literal = not atom[1].isalpha() if atom[0] == "\\" else atom[0] not in ".^$[()|"
        if atom == "|" and not depth:
            branches.append([""])
        elif is_literal and not (depth or repetition):
            branches[-1][-1] += atom[-1]
        else:
            branches[-1].append("")
    return [{piece for run in runs for piece in _pieces(run)} for runs in branches]


def _pieces(text: str) -> set[str]:
    return {text[start : start + _CLUE_LENGTH] for start in range(len(text) - _CLUE_LENGTH + 1)}
