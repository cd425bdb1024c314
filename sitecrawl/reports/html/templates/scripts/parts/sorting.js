// The order of a list. A number sorts by its value also where it stands in text, as in "took 2.25 s" or "1,200 words".

const collator = new Intl.Collator("en", { numeric: true });
// Not one that is part of a name, a path, a date or a version. Those are left to the collator, so there 3.9 < 3.10.
const NUMBER_IN_TEXT = /(?<![\p{L}\d/_.,=#%-])(-?\d+(?:,\d{3})*(?:\.\d+)?)(?![.,/-]?\d)/u;

/** Words and numbers by turns. */
function sortParts(value) {
  if (typeof value === "number") return ["", value];
  return String(value).split(NUMBER_IN_TEXT).map((part, index) => (index % 2 ? Number(part.replaceAll(",", "")) : part));
}

function compareParts(a, b) {
  for (let index = 0; index < Math.min(a.length, b.length); index++) {
    const order = index % 2 ? a[index] - b[index] : collator.compare(a[index], b[index]);
    if (order) return order;
  }
  return a.length - b.length;
}

/** `sort` is a column's key, with a minus before it for descending order. Empty cells go last in both directions. */
function sortedRows(rows, columns, sort) {
  const column = columns.find(({ key }) => sort === key || sort === `-${key}`);
  if (!column) return rows;
  const direction = sort === column.key ? 1 : -1;
  const isEmpty = (row) => (column.value(row) ?? "") === "";
  const filled = rows
    .filter((row) => !isEmpty(row))
    .map((row) => ({ row, parts: sortParts(column.value(row)) }))
    .sort((a, b) => direction * compareParts(a.parts, b.parts));
  return [...filled.map(({ row }) => row), ...rows.filter(isEmpty)];
}
