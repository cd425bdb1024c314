// Joins the rows of the embedded data to the addresses.

const TOTALS = ABOUT.totals;
const BY_ID = new Map();

/** Makes an object of each row of a table. A column whose name begins with @ holds an address. */
function records(table) {
  const fields = (DATA.columns[table] ?? []).map((column) => [column.replace("@", ""), column.startsWith("@")]);
  return DATA[table].map((row) => {
    const record = {};
    fields.forEach(([name, isAddress], index) => (record[name] = isAddress ? addressIn(row[index]) : row[index]));
    return record;
  });
}

function addresses(table) {
  return records(table).map(({ address, ...facts }) => {
    BY_ID.set(facts.id, address);
    return Object.assign(address, facts);
  });
}

/** Gives each group, under `key`, the rows that have its index as their `group`. A row has its group under `name`. */
function attach(groups, key, rows, name) {
  for (const group of groups) group[key] = [];
  for (const row of rows) {
    row[name] = groups[row.group];
    row[name][key].push(row);
  }
}

/** `packed` holds three facts. A link is replaced if it names only missing anchors, which have links of their own. */
function addLink(sourceId, targetId, line, packed) {
  const link = BY_ID.has(targetId) && BY_ID.get(sourceId)?.linkTo(BY_ID.get(targetId));
  if (link) Object.assign(link, { line, count: packed >> 2, isReplaced: Boolean(packed & 2), isClick: Boolean(packed & 1) });
}

// Addresses
const nearestFirst = (a, b) => (a.depth === null) - (b.depth === null) || a.depth - b.depth || a.id - b.id;
const PAGES = addresses("pages").sort(nearestFirst);
for (const page of PAGES) {
  const twin = BY_ID.get(page.twinId);
  if (!twin) continue;
  page.twins.add(twin);
  twin.twins.add(page);
}
const REDIRECTS = addresses("redirects");
for (const redirect of REDIRECTS) redirect.next?.previous.push(redirect);
// A refresh is told as a redirect is, but its `address` stays a page.
const REFRESHES = records("refreshes");
for (const refresh of REFRESHES) refresh.address.refresh = Object.assign(refresh, { isRefresh: true });
for (const broken of addresses("broken")) broken.lacksAnchor?.missingAnchors.push(broken);
addresses("outside");
addresses("files");
const HOSTS = records("hosts");
records("hostPages").forEach(({ ids }, index) => (HOSTS[index].pageIds = ids));
const LISTED = records("listed").sort((a, b) => a.order - b.order);

for (const facts of records("facts")) BY_ID.get(facts.id).facts = facts;

// Links
for (const { source, targets, lines, packed } of records("links")) {
  targets.forEach((target, index) => addLink(source, target, lines[index], packed[index]));
}
for (const { id, referrers, links } of records("counts")) {
  if (BY_ID.has(id)) BY_ID.get(id).counts = { referrers, links };
}
for (const { source, target, line, packed } of records("sampleLinks")) addLink(source, target, line, packed);
for (const { source, target, file, fileLine } of records("places")) {
  const link = BY_ID.get(source)?.links.get(BY_ID.get(target));
  if (link) Object.assign(link, { file, fileLine });
}

// Faults. A broken link is a link like any other, with a `cause`.
const CAUSES = records("causes");
const FAULTS = records("faults").map((fault) => Object.assign(fault.source.linkTo(fault.target), fault));
attach(CAUSES, "links", FAULTS, "cause");
for (const { target, cause } of FAULTS) {
  if (target.isLeftOut) Object.assign(target, { verdict: "broken", reason: cause.reason });
}
const SOURCE_FILES = records("sourceFiles");
const MENDABLE = records("mendable");
for (const { address } of MENDABLE) address.isMendable = true;

const CHANGE_GROUPS = records("changeGroups");
attach(CHANGE_GROUPS, "links", records("changes"), "group");

const RULES = ABOUT.rules;
const FINDINGS = records("findings");
attach(RULES, "findings", FINDINGS, "rule");
for (const finding of FINDINGS) finding.address.findings.push(finding);

// A finding about a template is counted at one page, and stands for the same on `morePages` others.
const REPEATS = records("repeats");
for (const repeat of REPEATS) {
  repeat.rule = RULES[repeat.group];
  const candidates = repeat.countedAt.findings.filter((finding) => finding.rule === repeat.rule && finding.morePages);
  const counting = candidates.find((finding) => finding.detail === repeat.detail) ?? candidates[0];
  if (!counting) continue;
  (counting.repeats ??= []).push(repeat);
  repeat.address.findings.push(Object.assign(repeat, { known: counting.known }));
}
