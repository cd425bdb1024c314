// The order of a list. Numbers sort by their value wherever they stand, also as in "$1,299.50" or "took 2.25 s".

const collator = new Intl.Collator("en", { numeric: true });

// A number that is not part of a name, a path, a date or a version. Those are left to the collator, so 3.9 < 3.10 there.
const numberPattern = (group, point) =>
  new RegExp(`(?<![\\p{L}\\d/_.,=#%-])([-−]?(?:\\d{1,3}(?:[${group}'’\\s]\\d{3})+|\\d+)(?:[${point}]\\d+)?)(?![.,/-]?\\d)`, "u");
const WITH_POINT = { pattern: numberPattern(",", "."), point: "." };
const WITH_COMMA = { pattern: numberPattern(".", ","), point: "," };
// "1,299" and "1.299" can be read either way, so the other cells of the column decide.
const SHOWS_DECIMAL_COMMA = /\d,\d{1,2}(?![\d,])|(?<![\d.])\d{1,3}(\.\d{3}){2}(?![\d.])/;

/** Words and numbers by turns. */
function partsOfText(text, { pattern, point }) {
  const valueOf = (digits) => Number(digits.replace("−", "-").split(point).map((half) => half.replace(/[^\d-]/g, "")).join("."));
  return text.split(pattern).map((part, index) => (index % 2 ? valueOf(part) : part));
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
  const cells = rows.map((row) => ({ row, value: column.value(row) ?? "" }));
  const filled = cells.filter(({ value }) => value !== "");
  const notation = filled.some(({ value }) => SHOWS_DECIMAL_COMMA.test(value)) ? WITH_COMMA : WITH_POINT;
  for (const cell of filled) cell.parts = typeof cell.value === "number" ? ["", cell.value] : partsOfText(String(cell.value), notation);
  filled.sort((a, b) => direction * compareParts(a.parts, b.parts));
  return [...filled, ...cells.filter(({ value }) => value === "")].map(({ row }) => row);
}
