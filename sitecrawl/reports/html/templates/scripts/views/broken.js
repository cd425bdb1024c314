// The broken links by cause, and the known faults apart from them.

const FAULT_COLUMNS = [LINK_COLUMNS.source, LINK_COLUMNS.target, LINK_COLUMNS.text, LINK_COLUMNS.place];
const causeKey = (cause) => cause.subject.name;

const CAUSE_COLUMN = textColumn("Cause", (cause) => withoutOrigin(cause.fault), (cause) => [
  el("span", { title: cause.subject.name }, withoutOrigin(cause.fault), cause.kind in ABOUT.kinds && [" ", tag(ABOUT.kinds[cause.kind])]),
  knownNote(cause.known),
  cause.repair && el("small", { class: "repair" }, withLinks(cause.repair)),
]);
const REASON_COLUMN = textColumn("Reason", (cause) => cause.reason, (cause) =>
  tag(cause.reason, cause.known ? "skipped" : "broken"));

function linksOfCause(cause) {
  const howPagesCount = `That counts as ${counted(cause.pages, "page")}, without copies and feeds.`;
  return {
    lead: [
      el("p", {}, cause.advice, cause.detail && ` (${withoutOrigin(cause.detail)})`),
      cause.sources > cause.pages && el("p", { class: "muted" }, `${number(cause.sources)} addresses hold these links. ${howPagesCount}`),
    ],
    rows: cause.links,
    total: cause.linkCount,
    file: "broken.csv",
    noun: "link",
    columns: FAULT_COLUMNS,
  };
}

function causeTable(view, rows, total) {
  return table({
    rows,
    total,
    file: "broken.csv",
    noun: "cause",
    key: causeKey,
    inside: linksOfCause,
    filters: {
      suggestion: { label: "With a suggestion", test: (cause) => cause.hasSuggestion || cause.links.some((link) => link.suggestion) },
      mendable: { label: "For sitecrawl fix", test: (cause) => cause.links.some((link) => link.target.isMendable) },
    },
    columns: [
      CAUSE_COLUMN,
      REASON_COLUMN,
      numberColumn("Pages", (cause) => cause.pages, ({ pages, sources }) =>
        [number(pages), sources > pages && small(`${number(sources)} with copies and feeds`)]),
      insideColumn("Links", (cause) => cause.linkCount, { view, key: causeKey }),
    ],
  });
}

function brokenView() {
  return [
    heading("Broken links", "Grouped by what one repair would fix, the most harmful first. Open a cause to see where its links are."),
    card(null, causeTable("broken", CAUSES.filter((cause) => !cause.known), TOTALS.causes)),
  ];
}

function knownView() {
  const findings = knownFindingCount() > 0 && table({
    name: "findings",
    rows: FINDINGS.filter((finding) => finding.known),
    total: knownFindingCount(),
    file: "findings.csv",
    noun: "finding",
    columns: [FINDING_COLUMNS.page, FINDING_COLUMNS.rule, FINDING_COLUMNS.detail],
  });
  return [
    heading("Known faults", "Accepted with --known or in sitecrawl.toml, each for the reason given. They do not fail a run."),
    TOTALS.known > 0 && card("Broken links", causeTable("known", CAUSES.filter((cause) => cause.known), TOTALS.knownCauses)),
    findings && card("Findings", findings),
  ];
}
