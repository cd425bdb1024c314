// The rows behind the overview's counts and bars: filters for other lists, and lists that have no tab.

const OVERVIEW_COUNTS = new Map([...document.querySelectorAll("#overview a[data-count]")].map((link) =>
  [viewHref(...link.getAttribute("href").slice(1).split(/\?(.*)/s)), Number(link.dataset.count)]));

/** The overview's count that leads there, if it has one. It covers the whole crawl, whatever a cap has cut. */
const overviewCount = (view, parameters) => OVERVIEW_COUNTS.get(viewHref(view, parameters));

/** Returns the filter that the state names, if `filterNamed` makes one. So it has a button only while it is chosen. */
function chosenFilter(view, filterNamed) {
  const name = new ListState().get("filter");
  const filter = name && filterNamed(name);
  return filter ? { [name]: { ...filter, total: overviewCount(view, { filter: name }) } } : {};
}

const ownEntry = (entries, name) => (Object.hasOwn(entries, name) ? entries[name] : undefined);

// Pages

const htmlFacts = (page) => (page.facts?.isHtml ? page.facts : {});
const MEASURES = {
  depth: { unit: "clicks deep", valueOf: (page) => page.depth },
  words: { unit: "words", valueOf: (page) => htmlFacts(page).words },
  bytes: { unit: "bytes", valueOf: (page) => htmlFacts(page).bytes },
  seconds: { unit: "seconds", valueOf: (page) => htmlFacts(page).seconds },
};
const FACT_FILTERS = {
  html: { label: "HTML", test: (page) => htmlFacts(page).isHtml },
  "has-indexable": { label: "Indexable", test: (page) => htmlFacts(page).isIndexable },
  "has-title": { label: "With a title", test: (page) => htmlFacts(page).isHtml && page.title },
  "has-description": { label: "With a description", test: (page) => htmlFacts(page).description },
  "has-h1": { label: "With a main heading", test: (page) => htmlFacts(page).h1 },
  "has-lang": { label: "With a language", test: (page) => htmlFacts(page).lang },
};

/** `words-100-300` is at least 100 and less than 300, and `words-100-` has no upper end. */
function rangeFilter(name) {
  const [, fact, from, to] = /^(\w+)-([\d.]+)-([\d.]*)$/.exec(name) ?? [];
  if (!ownEntry(MEASURES, fact)) return undefined;
  const { unit, valueOf } = MEASURES[fact];
  const [low, high] = [Number(from), Number(to || Infinity)];
  const range = to ? `${number(low)} to under ${number(high)}` : `${number(low)} or more`;
  return {
    label: fact === "depth" && high === low + 1 ? `At depth ${low}` : `${range} ${unit}`,
    test: (page) => valueOf(page) != null && valueOf(page) >= low && valueOf(page) < high,
  };
}

const barFilter = (view) => chosenFilter(view, (name) => ownEntry(FACT_FILTERS, name) ?? rangeFilter(name));

// Links, and the entries of a list

const SHARES = { ok: "Working", login: "Behind a login", broken: "Broken", blocked: "Blocked", skipped: "Skipped", unchecked: "Not reached" };
const shareOf = (verdict, address) => (verdict === "ok" && address.isBehindLogin ? "login" : verdict);
const shareOfLink = ({ target }) => shareOf(target.verdict, target);
const isChecked = (link) => ["ok", "broken"].includes(shareOfLink(link));
const isOpenFault = (link) => link.cause && !link.cause.known;

const listedShareFilter = () => chosenFilter("listed", (name) => {
  const share = name.replace(/^only-/, "");
  return share !== name && ownEntry(SHARES, share) &&
    { label: `Only: ${SHARES[share]}`, test: (entry) => shareOf(entry.verdict, entry.address) === share };
});

const LINK_FILTERS = {
  checked: { label: "Checked", test: isChecked },
  unverified: { label: "Not checked", test: (link) => !isChecked(link) },
  faults: { label: "Broken, and not known", test: isOpenFault },
  known: { label: "Known faults", test: (link) => link.cause?.known },
  failing: { label: "Newly broken", test: (link) => link.fails },
  older: { label: "Older", test: (link) => isOpenFault(link) && link.isOlder && !link.isWarned },
  warned: { label: "Only warned of", test: (link) => link.isWarned },
};
// A search draws every row once, which would hold up the page.
const MOST_LINKS_TO_SEARCH = 50_000;

function linksView() {
  const rows = [...ADDRESSES.values()].flatMap((address) => address.ownLinks());
  const shares = Object.entries(SHARES).map(([share, label]) =>
    [share, { label, test: (link) => shareOfLink(link) === share, total: overviewCount("links", { filter: share }) }]);
  const { source, target, verdict, place } = LINK_COLUMNS;
  const links = table({
    rows,
    total: overviewCount("links") ?? 0,
    file: "links.csv",
    noun: "link",
    hasSearchBox: rows.length <= MOST_LINKS_TO_SEARCH,
    filters: { ...chosenFilter("links", (name) => ownEntry(LINK_FILTERS, name)), ...Object.fromEntries(shares) },
    columns: [source, target, verdict, place],
  });
  return [heading("Links", "A row for each page and each address that it refers to."), card(null, links)];
}

function distinctPages(addresses, total, file) {
  const rows = [...new Set(addresses)];
  return card(null, table({ rows, total: total ?? rows.length, file, noun: "page", columns: [PAGE_COLUMN] }));
}

/** The pages of one `cause`, or else of all that are not known. With `copies`, also those that only repeat them. */
function brokenPagesView() {
  const { parameters } = currentState();
  const hasCopies = parameters.has("copies");
  const cause = CAUSES.find((each) => causeKey(each) === parameters.get("cause"));
  const links = (cause?.links ?? FAULTS.filter(isOpenFault)).filter((link) => !link.isListed && (hasCopies || !link.isEcho));
  const pages = links.map((link) => (hasCopies ? link.source : link.original ?? link.source));
  const total = cause ? cause[hasCopies ? "sources" : "pages"] : overviewCount("broken-pages", hasCopies ? { copies: "yes" } : {});
  const which = hasCopies ? "With the copies and feeds that repeat their links." : "Those where a repair is made. A stylesheet or other file with links counts as a page here.";
  return [heading("Pages with broken links", cause && `${withoutOrigin(cause.fault)}. `, which), distinctPages(pages, total, "broken.csv")];
}

// Findings

/** `RULE:WHY` is what was accepted for one reason. */
function findingFilter(name) {
  if (name === "open") return { label: "Not known", test: (finding) => !finding.known };
  const [rule, why] = name.split(/:(.*)/s);
  return why && { label: `Known: ${rule}`, test: (finding) => finding.rule.name === rule && finding.known === why };
}

function allFindingsView() {
  const findings = table({
    rows: FINDINGS,
    total: sum(RULES, (rule) => rule.count),
    file: "findings.csv",
    noun: "finding",
    filters: chosenFilter("all-findings", findingFilter),
    columns: [FINDING_COLUMNS.page, FINDING_COLUMNS.rule, FINDING_COLUMNS.detail],
  });
  return [heading("Single findings", el("a", { href: viewHref("findings") }, "See them by rule")), card(null, findings)];
}

function rulePagesView() {
  const name = currentState().parameters.get("rule");
  const rule = RULES.find((each) => each.name === name);
  const open = (rule?.findings ?? []).filter((finding) => !finding.known);
  const pages = open.flatMap((finding) => [finding, ...(finding.repeats ?? [])]).map((finding) => finding.address);
  const total = overviewCount("rule-pages", { rule: name });
  return [heading(rule?.title ?? "No such finding", rule?.advice), distinctPages(pages, total, "crawl.sqlite")];
}
