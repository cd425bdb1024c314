// The columns that a user brings, with --list or --extract. A cell among numbers comes with what it sorts by.

/** `cellsOf(row)` has a cell for each heading. A column goes by its place if its name cannot stand in `sort`. */
function ownColumns(headings, cellsOf, otherColumns) {
  const taken = new Set(otherColumns.map(({ key }) => key));
  return headings.map(({ name, isNumeric }, index) => {
    const cell = (row) => cellsOf(row)[index];
    const column = isNumeric ? numberColumn(name, (row) => cell(row)[1], (row) => cell(row)[0]) : textColumn(name, cell);
    if (taken.has(column.key) || column.key.startsWith("-")) column.key = `column.${index + 1}`;
    taken.add(column.key);
    return column;
  });
}

/** For a list that may have more columns than the window has room for. */
const wideCard = (list) => el("div", { class: "card wide" }, list);
