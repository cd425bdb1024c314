"""Reads numbers as exports and pages write them: 1,234 or 1.234 or 1 234, 12.5%, €9,99, 3.4K."""

import re
from collections.abc import Collection, Sequence

from sitecrawl.core.system.lazy_regex import lazy_regex

_NUMBER = lazy_regex(
    r"""
    (?P<before>[A-Z]{0,3}[^\w/.,]{0,3})                     # a currency, a sign, or "<"
    (?P<whole>
        [1-9]\d{0,2}(?P<gap>[.,'\u2019\s])(?:\d{2,3}(?P=gap))*\d{3}   # in groups, also as India has them
        | \d{1,30} | (?=[.,]\d)
    )
    (?:(?P<point>[.,])(?P<fraction>\d+))?
    (?P<exponent>[eE][-+]?\d\d?)?
    (?:\s?(?P<scale>[kKM])\b)?
    \D{0,8}                                                 # a unit
    """,
    re.VERBOSE,
)
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6}


def numbers_in(column: Sequence[str]) -> list[float | None]:
    """Return the number in each cell of a column, or None for a cell that has none.

    1.234 is over a thousand, unless another cell shows that this column writes fractions with a dot. So is 1,234.
    """
    matches = {cell: _NUMBER.fullmatch(cell.strip()) for cell in set(column)}
    points = {match["point"] for match in matches.values() if match and match["point"]}
    numbers = {cell: match and _value(match, points) for cell, match in matches.items()}
    return [numbers[cell] for cell in column]


def _value(match: re.Match[str], points: Collection[str]) -> float:
    whole, gap, fraction = match["whole"], match["gap"], match["fraction"]
    if gap in points and not fraction and whole.count(gap) == 1:
        whole, fraction = whole.split(gap)
    elif gap:
        whole = whole.replace(gap, "")
    sign = "-" if {"-", "\N{MINUS SIGN}"} & set(match["before"]) else ""
    return float(f"{sign}{whole}.{fraction or 0}{match['exponent'] or ''}") * _SCALES.get(match["scale"], 1)
