"""Numbers sort by their value, also where they stand in text."""

import pytest

ASCENDING = [
    ["-12", "-1.5", "0.25", "0.3", "9", "10", "1,200", "1,200.5"],
    ["$9.99", "$24.50", "$999", "$1,299.00", "$12,000"],
    ["took 1.25 s", "took 1.5 s", "took 12 s"],
    ["line 9", "line 9, 2 times", "line 9, 1,100 times", "line 10"],
    ["/3.9/a", "/3.10/a", "/p-2", "/p-10"],
    ["1.2.9", "1.2.10", "1.10.0"],
    ["2024-02-10", "2024-11-01", "2025-01-05"],
    [0, 2.5, 10],
]
SORTED = """([values, sort]) => sortedRows(values, [textColumn("Value", (value) => value)], sort)"""


@pytest.mark.parametrize("sort", ["value", "-value"])
def test_numbers_in_text_sort_by_value_and_empty_cells_go_last(shop, show, sort):
    page = show(shop).page
    for values in ASCENDING:
        expected = values if sort == "value" else values[::-1]
        assert page.evaluate(SORTED, [["", *expected[::-1]], sort]) == [*expected, ""]
