// What is new, fixed and still broken since the last run, by cause.

const CHANGE_TITLES = {
  new: "New", found: "Broken, and not checked before", fixed: "Fixed", still: "Still broken", unverified: "Broken before, and not verified",
};

// In the reader's time zone, which it names.
const TIME_FORMAT = new Intl.DateTimeFormat("en-GB", {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const timeText = (timestamp) => (isNaN(new Date(timestamp)) ? timestamp : TIME_FORMAT.format(new Date(timestamp)));

const CHANGE_COLUMNS = [
  LINK_COLUMNS.source,
  addressColumn("Target", (change) => change.target),
  textColumn("First seen", (change) => change.firstSeen, (change) => timeText(change.firstSeen)),
];

/** A count of the links in one state, which leads to them. */
function changedLinks(state, count, text) {
  return count && ABOUT.changes.since ? el("a", { class: "figure", href: viewHref("changes", { only: state }), "data-count": count }, text) : text;
}

function changeTable(state, causes, query) {
  const reasons = state === "fixed" || state === "unverified" ? [] : [REASON_COLUMN];
  return new Table({
    name: state,
    rows: CHANGE_GROUPS.filter((group) => group.state === state),
    total: causes,
    file: "changes.csv",
    noun: "cause",
    query,
    hasSearchBox: false,
    key: causeKey,
    inside: (group) => ({ rows: group.links, total: group.linkCount, file: "changes.csv", noun: "link", columns: CHANGE_COLUMNS }),
    columns: [CAUSE_COLUMN, ...reasons, insideColumn("Links", (group) => group.linkCount)],
  });
}

/** A list for each kind of change, under one search box. */
function changeCards() {
  const state = new ListState();
  const query = state.get("q") ?? "";
  const tables = [];
  const cards = Object.entries(ABOUT.changes.totals).filter(([, { links }]) => links).map(([change, { causes, links }]) => {
    tables.push(changeTable(change, causes, query));
    return card([CHANGE_TITLES[change], " ", small(changedLinks(change, links, counted(links, "link")))], tables.at(-1).element);
  });
  function search(text) {
    state.set({ q: text || null });
    for (const each of tables) {
      each.list.query = text;
      each.change({});
    }
  }
  return cards.length > 0 && [el("div", { class: "tools" }, searchBox("Search the changes", query, search)), cards];
}

/** The single links in one state. */
function changedLinksCard(state) {
  const groups = CHANGE_GROUPS.filter((group) => group.state === state);
  const [source, , firstSeen] = CHANGE_COLUMNS;
  const knownTotal = overviewCount("changes", { only: state, filter: "known" });
  return card([CHANGE_TITLES[state], " ", small(el("a", { class: "figure", href: viewHref("changes") }, "See all changes by cause"))], table({
    rows: groups.flatMap((group) => group.links),
    total: ABOUT.changes.totals[state].links,
    file: "changes.csv",
    noun: "link",
    filters: { known: { label: "Known faults", test: (change) => change.group.known, total: knownTotal } },
    columns: [source, addressColumn("Target", (change) => change.target, (change) => knownNote(change.group.known)), firstSeen],
  }));
}

function trendCard() {
  const { runs } = ABOUT.changes;
  const most = Math.max(1, ...runs.map(({ broken }) => broken));
  const bar = (broken) => svg("svg", { "aria-hidden": true }, svg("rect", { width: `${(100 * broken) / most}%`, height: "100%", rx: 3 }));
  return card(
    ["Broken links ", small("in recent runs, the latest first")],
    el("ul", { class: "trend" }, runs.map(({ time, broken, isWhole }) =>
      el("li", {}, timeText(time), bar(broken), el("b", {}, number(broken), !isWhole && "*")))),
    runs.some(({ isWhole }) => !isWhole) && el("p", { class: "note" }, "* This run did not cover the whole site."),
  );
}

function changesView() {
  const { figures, since, tone, totals } = ABOUT.changes;
  const headline = figures.map(([state, count, words], index) => {
    const text = `${number(count)} ${words}`;
    return [index > 0 && ", ", el("span", { class: text.length <= 20 ? "unbroken" : null }, changedLinks(state, count, text))];
  });
  const only = new ListState().get("only");
  const cards = Object.hasOwn(totals, only) ? changedLinksCard(only) : [changeCards(), trendCard()];
  const lead = since
    ? `Since ${since}.`
    : ["There is no earlier run, so all that ", el("a", { href: viewHref("broken") }, "Broken links"), " lists is new."];
  return [el("div", { class: `outcome ${tone}` }, heading(headline, lead)), cards];
}
