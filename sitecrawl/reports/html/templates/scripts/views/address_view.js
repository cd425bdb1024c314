// The view of any one address: its verdict, its hops, all that refers to it and, for a page, what it holds.

/** A redirect's `status` is that of its end, so this says where that is. */
function statusText({ status, ownStatus, reason, next, final, lacksAnchor }) {
  if (lacksAnchor) return status && `Its page has status ${status}`;
  if (!next) return status && !reason?.endsWith(status) && `Status ${status}`;
  const steps = present([ownStatus, status && final && `${status} at ${final.text}`]);
  return steps.length > 0 && `Status ${steps.join(", then ")}`;
}

function addressHeading(address) {
  const { title, text, name, liveUrl, detail } = address;
  const facts = [
    title && el("span", { class: "url" }, text),
    verdictTag(address),
    statusText(address),
    address.refresh && ["Refreshes to ", addressLink(address.refresh.next)],
    deadEndTag(address),
    endsOnTag(address),
    accentsTag(address),
    mendableTag(address),
    detail && withoutOrigin(detail),
    liveUrl && el("a", { href: liveUrl }, "Open this address ↗"),
  ];
  return el(
    "div",
    { class: "heading" },
    el("h1", { title: name }, title || text),
    el("p", { class: "summary muted" }, present(facts).map((fact) => el("span", {}, fact))),
  );
}

/** What the cause of its broken links says, if it has any. */
function repairCard(address) {
  const link = address.incoming.find((each) => each.cause && !each.cause.known) ?? address.incoming.find((each) => each.cause);
  if (!link) return null;
  const { cause } = link;
  const href = openRowHref(cause.known ? "known" : "broken", "", causeKey(cause));
  return card(
    "What to do",
    withoutOrigin(cause.fault) !== address.text && el("p", {}, withLinks(cause.fault), "."),
    el("p", {}, prose(cause.advice)),
    cause.known && el("p", {}, tag("known"), ` ${cause.known}`),
    link.suggestion && el("p", { class: "repair" }, suggestionWords(link)),
    el("p", {}, el("a", { href }, "See all links with this cause")),
  );
}

function hopsCard(address) {
  const start = address.lacksAnchor ?? address;
  if (!start.next && !address.lacksAnchor) return null;
  const hops = start.hops();
  const steps = hops.slice(0, -1).map((hop) => [hop, tag(hop.ownStatus ?? "checked elsewhere, by --remap")]);
  const last = hops.at(-1);
  if (hops.indexOf(last) < steps.length) steps.push([last, tag("again: a loop", "broken")]);
  else if (start.next && last !== start.final) steps.push([last, last.noEnd && !last.next ? [tag(last.ownStatus), ` to ${last.noEnd}`] : tag("and onward")]);
  else steps.push([last, [start.status && [tag(start.status), " "], address.lacksAnchor ? tag("has no such anchor", "broken") : verdictTag(start)]]);
  if (last === start.final) steps.at(-1)[1].push(start.anchor && ` at #${decoded(start.anchor)}`, start.missesAnchor && ", which it lacks", refreshNote(last));
  const items = steps.map(([hop, outcome]) => el("li", {}, addressLink(hop), " ", outcome));
  return card(start.next ? "Hops" : "Its page", el("ol", { class: "path" }, items));
}

/** One link of a page that refers to `address`: where it stands, and by what way it leads there. */
function mention(link, address) {
  const { target } = link;
  const way = target === address ? null : target.lacksAnchor ? ["to ", addressLink(target), " ", verdictTag(target)] : ["through ", addressLink(target)];
  const parts = present([lineText(link), link.text && el("q", {}, link.text), way && el("span", {}, way)]);
  return el("div", { class: "mention" }, parts.map((part, index) => [index > 0 && ", ", part]), sourceFileNote(link), knownNote(link.cause?.known));
}

function referrersCard(address) {
  const rows = address.referrers();
  const mentions = ({ links }) => links.filter((link) => !link.isReplaced);
  const isOneClickAway = ({ source, links }) => source.isPage && links.some((link) => link.isClick);
  const pages = rows.filter(({ source }) => source.isPage || source.isLeftOut).length;
  return card("Linked from", table({
    name: "from",
    rows,
    total: address.referrerCount,
    file: "links.csv",
    noun: pages === rows.length ? "page" : pages ? "address" : "file",
    filters: address.isPage ? { clicks: { label: "Clicks", test: isOneClickAway, total: address.inlinks } } : {},
    columns: [
      textColumn("Page or file", ({ source }) => source.text, ({ source }) => pageCell(source)),
      textColumn("Where", (row) => lineText(row.links[0]), (row) => mentions(row).map((link) => mention(link, address))),
    ],
  }));
}

function clickPathCard(page) {
  if (page.depth === null) return card("Click path", el("p", { class: "muted" }, "No click path leads here from the start."));
  const steps = [];
  for (let step = page; step; step = BY_ID.get(step.parent)) steps.unshift(step);
  return card(
    "Click path",
    leftOut(steps.length, page.depth + 1, "step", "crawl.sqlite"),
    el("ol", { class: "path" }, steps.map((step) => el("li", {}, addressLink(step), small(step.title)))),
  );
}

/** Its broken links, or else those that are known faults. */
function faultsCard(address, isKnown) {
  const rows = [...address.links.values()].filter(({ cause }) => cause && Boolean(cause.known) === isKnown);
  const total = (isKnown ? address.known : address.broken) ?? rows.length;
  const { target, verdict, text, place } = LINK_COLUMNS;
  const list = { name: isKnown ? "known" : "broken", rows, total, file: "broken.csv", noun: "link", columns: [target, verdict, text, place] };
  return total > 0 && card(isKnown ? "Known faults" : "Broken links", table(list));
}

function findingsCard({ findings }) {
  const { rule, detail, advice } = FINDING_COLUMNS;
  const isCut = FINDINGS.length < sum(RULES, (each) => each.count) || REPEATS.length < sum(FINDINGS, (each) => each.morePages);
  return findings.length > 0 && card(
    "Findings",
    isCut && el("p", { class: "note" }, "It may have more, since this report does not hold all findings. All are in findings.csv."),
    table({ name: "findings", rows: findings, noun: "finding", columns: [rule, detail, advice] }),
  );
}

/** The other pages that one of its findings stands for, if the state asks for that list. */
function repeatsCard({ findings }) {
  const name = currentState().parameters.get("list");
  const finding = findings.find((each) => each.morePages && repeatsListName(each) === name);
  if (!finding) return null;
  return card(`${finding.rule.title}: the other pages`, table({ name, ...otherPagesOf(finding) }));
}

function factsCard(page) {
  const facts = [...Object.values(FACTS), ...EXTRACTED].map(({ label, cell }) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, cell(page) || "–")));
  return card("Facts", el("dl", { class: "page-facts" }, facts));
}

function linksCard(address) {
  const { target, verdict, place } = LINK_COLUMNS;
  return card("Its links", table({
    name: "links",
    rows: address.ownLinks().sort((a, b) => !a.line - !b.line || a.line - b.line),
    total: address.linkCount,
    file: "links.csv",
    noun: "link",
    columns: [target, verdict, place],
    filters: {
      redirects: { label: "Redirects", test: (link) => link.target.next },
      unchecked: { label: "Not checked", test: (link) => isUnchecked(link.target) },
    },
  }));
}

function addressView() {
  const readings = readingsOfUrl();
  const address = readings.map(findAddress).find(Boolean) ?? readings.map(findTypedAddress).find(Boolean);
  const absent = "This crawl did not meet it, or it was left out to keep this report small. links.csv has every link.";
  if (!address) return heading(decoded(readings.at(-1) ?? "No address"), absent);
  return [
    addressHeading(address),
    address.isLeftOut && el("p", { class: "note" }, absent),
    repairCard(address),
    hopsCard(address),
    faultsCard(address, false),
    findingsCard(address),
    repeatsCard(address),
    faultsCard(address, true),
    address.facts && factsCard(address),
    address.isPage && clickPathCard(address),
    (!address.isLeftOut || address.referrerCount > 0) && referrersCard(address),
    !address.isLeftOut && (address.isPage || address.linkCount > 0) && linksCard(address),
  ];
}
