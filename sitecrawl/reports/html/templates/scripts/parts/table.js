// A list that can be searched, sorted, filtered and opened. It draws one page of rows at a time, from its ListState.

const ROWS_AT_ONCE = 50;
const FEWEST_TO_SEARCH = 8;
const anyRow = () => true;

/**
 * `value(row)` is what it sorts by, and `cell(row)` what it shows.
 * If a cell stands for rows that it does not show, `folded(row)` gives their list, so that a search finds them.
 */
const textColumn = (label, value, cell = value) => ({ label, value, cell, key: label.toLowerCase().replaceAll(" ", "-") });
const numberColumn = (label, value, cell = (row) => (value(row) == null ? "" : number(value(row)))) => ({
  ...textColumn(label, value, cell), numeric: true,
});

function leftOut(shown, total, noun, file, kept) {
  const text = `This report holds ${number(shown)} of ${counted(total, noun)}, to stay small.${kept ? ` It keeps ${kept}.` : ""} All are in ${file}.`;
  return shown < total && note(text);
}

const searchBox = (label, value, change) =>
  el("input", { type: "search", value, placeholder: "Search", "aria-label": label, input: ({ target }) => change(target.value) });

/**
 * A list is described by an object with:
 * - `rows`, `columns`, and the `noun` for a row;
 * - `name`, for its parameters, unless it is the view's main list;
 * - `total` and `file`, if a cap may have cut it: how many rows the crawl has, and which report has all;
 * - `kept`, the words for which rows a cap keeps;
 * - `filters`, by name: each has a `label`, a `test` of a row and, if that is known, its own `total`;
 * - `key(row)` and `inside(row)`, if rows open: a lasting name, and the list inside, which may have a `lead`;
 * - `onDraw(found)`, to be told of the rows that its search and filter leave;
 * - `query`, a search that it gets from outside, and `hasSearchBox: false` if that is its only one.
 */
class Table {
  constructor(list) {
    this.list = { name: "", total: list.rows.length, filters: {}, query: "", hasSearchBox: true, rowsOnPaper: PAPER.rowsOfAList, ...list };
    this.state = new ListState(this.list.name);
    this.note = el("div");
    this.body = el("tbody");
    this.heads = list.columns.map((column) => this.makeHead(column));
    this.pager = new Pager((step) => this.change({}, this.page + step));
    this.element = el(
      "div",
      { class: "list", "data-list": this.list.name, tabindex: -1 },
      this.makeTools(),
      this.note,
      this.pager.above,
      el("table", {}, el("thead", {}, el("tr", {}, this.heads)), this.body),
      this.pager.below,
    );
    this.draw();
  }

  get query() {
    return this.state.get("q") ?? this.list.query;
  }

  get filter() {
    const name = this.state.get("filter");
    return Object.hasOwn(this.list.filters, name) ? this.list.filters[name] : null;
  }

  makeHead(column) {
    const [first, second] = column.numeric ? [`-${column.key}`, column.key] : [column.key, `-${column.key}`];
    const sort = () => this.change({ sort: this.state.get("sort") === first ? second : first });
    return el("th", { scope: "col", class: column.numeric ? "numeric" : null }, el("button", { click: sort }, column.label));
  }

  makeTools() {
    const { rows, noun, filters, inside, query, hasSearchBox } = this.list;
    const chosen = this.state.get("filter");
    // An emptied box has to be noted only where it overrides a search from outside.
    const search = (text) => this.change({ q: text || (query ? "" : null) });
    const isWorthSearching = hasSearchBox && (inside || this.query || rows.length >= FEWEST_TO_SEARCH);
    const toggle = (name) => this.change({ filter: this.state.get("filter") === name ? null : name });
    this.chips = new Map(Object.entries(filters)
      .filter(([name, { test }]) => name === chosen || rows.some(test))
      .map(([name, filter]) => [filter, el("button", { click: () => toggle(name) })]));
    this.status = el("span", { role: "status" });
    const box = isWorthSearching ? searchBox(`Search by ${noun}`, this.query, search) : null;
    return el("div", { class: "tools" }, box, [...this.chips.values()], this.status);
  }

  /** Without a page in the state, the list turns to its first open row. So with open rows, page 1 is noted too. */
  remember(values, page) {
    const hasOpenRows = (values.open ?? this.state.openKeys).length > 0;
    this.state.set({ ...values, page: page > 1 || hasOpenRows ? page : null });
  }

  change(values, page = 1) {
    this.remember(values, page);
    this.draw();
  }

  draw() {
    const { rows, columns, total, noun } = this.list;
    this.words = wordsOf(this.query, this.list);
    const matching = rowsWith(this.list, this.words);
    const found = sortedRows(matching.filter(this.filter?.test ?? anyRow), columns, this.state.get("sort"));
    const pages = Math.ceil(found.length / ROWS_AT_ONCE);
    this.page = Math.max(1, Math.min(this.wantedPage(found), pages));

    const drawn = PAPER.isInUse
      ? found.slice(0, this.list.rowsOnPaper)
      : found.slice((this.page - 1) * ROWS_AT_ONCE, this.page * ROWS_AT_ONCE);
    const open = this.openAmong(drawn);
    this.rowsOnPaperInside = PAPER.isInUse && shareOfPaper(open.map((row) => insideOf(this.list, row)));
    this.body.replaceChildren();
    for (const row of drawn) this.drawRow(row, open.includes(row));
    if (!found.length) {
      const why = rows.length ? "Nothing matches." : total ? "Left out of this report." : "None.";
      this.body.append(el("tr", { class: "empty" }, el("td", { colspan: columns.length, class: "muted" }, why)));
    }
    fill(this.note, this.capNote(), searchNotes(this.list, this.words), PAPER.isInUse && paperNotes(this, { found, drawn, open }));
    this.status.textContent = partOf(found.length, total) + counted(total, noun);
    this.drawControls(matching);
    this.pager.show(this.page, pages);
    this.list.onDraw?.(found);
  }

  capNote() {
    const { rows, total, noun, file } = this.list;
    const { filter } = this;
    return filter?.total === undefined
      ? leftOut(rows.length, total, noun, file, this.list.kept)
      : leftOut(rows.filter(filter.test).length, filter.total, noun, file, this.list.kept);
  }

  wantedPage(found) {
    const { key } = this.list;
    const { openKeys } = this.state;
    const firstOpen = key && openKeys.length ? found.findIndex((row) => openKeys.includes(key(row))) : 0;
    return parseInt(this.state.get("page")) || Math.floor(firstOpen / ROWS_AT_ONCE) + 1;
  }

  drawControls(matching) {
    const sort = this.state.get("sort");
    this.list.columns.forEach(({ key }, index) => {
      this.heads[index].ariaSort = sort === key ? "ascending" : sort === `-${key}` ? "descending" : null;
    });
    for (const [filter, chip] of this.chips) {
      const count = (this.words.length ? null : filter.total) ?? matching.filter(filter.test).length;
      chip.ariaPressed = filter === this.filter;
      chip.dataset.count = count;
      fill(chip, filter.label, " ", small(number(count)));
    }
  }

  /** Those of the rows that are open at first. On paper that is all, unless the reader has opened some. */
  openAmong(rows) {
    const { key, inside } = this.list;
    if (!inside) return [];
    const { openKeys } = this.state;
    const chosen = rows.filter((row) => openKeys.includes(key(row)));
    return PAPER.isInUse && !chosen.length ? rows : chosen;
  }

  drawRow(row, startsOpen) {
    const { columns, inside } = this.list;
    // A row that was found by what it hides leads to just that.
    const lacking = wordsNotIn(columns, row, this.words);
    const contentOf = (column) =>
      column.opens ? this.countInside(row, column, lacking) : [column.cell(row), foundInFolded(column.folded?.(row), lacking)];
    const line = el("tr", {}, columns.map((column) =>
      el("td", { class: column.numeric ? "numeric" : null, "data-label": column.label }, contentOf(column))));
    this.body.append(line);
    if (inside) this.addOpener(row, line, startsOpen);
  }

  /** The link that opens a row and keeps the search, so it counts only what has those of its `words`. */
  countInside(row, { value, opens: { filter, tone } }, words) {
    const whole = value(row);
    if (!whole) return null;
    const inside = words.length > 0 && insideOf(this.list, row);
    const count = inside ? rowsWith(inside, words).filter(inside.filters?.[filter]?.test ?? anyRow).length : whole;
    const href = () => openRowHref(currentState().view, this.list.name, this.list.key(row), filter, currentState().parameters);
    return stateLink(href, countAttributes(count, tone), partOf(count, whole), number(whole));
  }

  /** Makes a button of the first thing in the row. */
  addOpener(row, line, startsOpen) {
    const key = this.list.key(row);
    let opened = null;
    const show = (isOpen) => {
      opened?.remove();
      opened = isOpen ? this.makeOpened(row, key) : null;
      if (opened) line.after(opened);
      opener.ariaExpanded = isOpen;
    };
    const toggle = () => {
      this.remember({ open: this.state.openKeysWith(key, !opened) }, this.page);
      show(!opened);
    };
    const cell = line.firstChild;
    const opener = el("button", { class: "opener", click: toggle }, el("span", {}, cell.firstChild));
    cell.prepend(opener);
    show(startsOpen);
  }

  makeOpened(row, key) {
    const { name, columns } = this.list;
    const inside = insideOf(this.list, row);
    const query = wordsNotIn(columns, row, this.words).map((word) => word.form).join(" ");
    const inner = table({ ...inside, name: innerListName(name, key), query, rowsOnPaper: this.rowsOnPaperInside });
    return el("tr", { class: "opened" }, el("td", { colspan: columns.length }, inside.lead, inner));
  }
}

const table = (list) => new Table(list).element;
