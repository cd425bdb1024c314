"""Numbers as exports and pages write them."""

import pytest

from sitecrawl.core.numbers import numbers_in


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *((cell, 1234) for cell in ("1234", "1,234", "1.234", "1 234", "1\u202f234", "1'234", " $1,234 ", "1.234 €")),
        *((cell, 1234.5) for cell in ("1,234.50", "1.234,5", "1 234,5", "CHF 1\u2019234.50", "1234.500", "1.2345E+03")),
        *((cell, 1234567) for cell in ("1,234,567", "1.234.567", "12,34,567")),
        *(("12.5%", 12.5), ("12,5 %", 12.5), ("0.125", 0.125), (".5", 0.5), ("<10", 10), ("0", 0), ("12 views", 12)),
        *(("-3", -3), ("\N{MINUS SIGN}3", -3), ("-$3", -3), ("1.5K", 1500), ("2M", 2_000_000), ("2 kB", 2)),
        *((cell, None) for cell in ("", "n/a", "-", "NaN", "inf", "31.12.2025", "2025-12-31", "0:01:05", "/p/12")),
        *((cell, None) for cell in ("Chapter 3", "1.2.3", "9" * 400, "1e999")),
    ],
)
def test_a_cell_alone(cell, number):
    assert numbers_in([cell]) == [number]


@pytest.mark.parametrize(
    ("column", "numbers"),
    [
        (["1.234", "2.5"], [1.234, 2.5]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1,234", "0,125", "1 234"], [1.234, 0.125, 1234]),
        (["1.234", "987", "n/a"], [1234, 987, None]),
    ],
)
def test_the_other_cells_show_which_mark_begins_a_fraction(column, numbers):
    assert numbers_in(column) == numbers
