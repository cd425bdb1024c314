// The broken links by cause, and the known faults apart from them.

const FAULT_COLUMNS = [LINK_COLUMNS.source, LINK_COLUMNS.target, LINK_COLUMNS.text, LINK_COLUMNS.place];
/** The links to one target may be known for different reasons, and are then a cause for each. */
const causeKey = ({ subject, known }) => (known ? `${subject.name} ${known}` : subject.name);
const HOW_TO_MEND = { mendable: "To see the sure edit: ", guesses: "To see the guess as an edit: " };
/** For a cause that shows no new address, since only single links of it have one. */
const HOW_TO_MEND_SOME = { mendable: "To see the sure edits for single links: ", guesses: "To see the guesses for single links: " };

const CAUSE_COLUMN = textColumn("Cause", (cause) => withoutOrigin(cause.fault), (cause) => [
  el("span", { title: cause.subject.name }, cause.mark && [tag(cause.mark, "new"), " "], withoutOrigin(cause.fault), cause.kind in ABOUT.kinds && [" ", tag(ABOUT.kinds[cause.kind])]),
  knownNote(cause.known),
  cause.repair && el("small", { class: cause.isGuess ? "repair guess" : "repair" }, withLinks(cause.repair)),
]);
const REASON_COLUMN = textColumn("Reason", (cause) => cause.reason, (cause) =>
  tag(cause.reason, cause.known ? "skipped" : "broken"));

function linksOfCause(cause) {
  const howToMend = cause.repair ? HOW_TO_MEND : HOW_TO_MEND_SOME;
  const howPagesCount = `That counts as ${counted(cause.pages, "page")}, without copies and feeds.`;
  return {
    lead: [
      el("p", {}, prose(cause.advice), cause.detail && ` (${withoutOrigin(cause.detail)})`),
      cause.sorts.map((sort) => el("p", { class: "how" }, howToMend[sort], el("code", {}, ABOUT.mending.commands[sort]))),
      cause.sources > cause.pages && el("p", { class: "muted" }, `${number(cause.sources)} addresses hold these links. ${howPagesCount}`),
    ],
    rows: cause.links,
    total: cause.linkCount,
    file: "broken.csv",
    noun: "link",
    columns: FAULT_COLUMNS,
  };
}

function pagesOfCause(cause) {
  const link = (count, more) => countLink(count, viewHref("broken-pages", { cause: causeKey(cause), ...more }), { none: "0" });
  return [link(cause.pages), cause.sources > cause.pages && small(link(cause.sources, { copies: "yes" }), " with copies and feeds")];
}

function causeTable(rows, total) {
  return table({
    rows,
    total,
    file: "broken.csv",
    noun: "cause",
    key: causeKey,
    inside: linksOfCause,
    filters: {
      new: { label: "New to this report", test: (cause) => cause.mark, total: overviewCount("broken", { filter: "new" }) },
      suggestion: { label: "With a suggestion", test: (cause) => cause.hasSuggestion || cause.links.some((link) => link.suggestion) },
      mendable: { label: "For sitecrawl fix", test: (cause) => cause.sorts.includes("mendable") },
      guesses: { label: "With a guess", test: (cause) => cause.sorts.includes("guesses") },
    },
    columns: [
      CAUSE_COLUMN,
      REASON_COLUMN,
      numberColumn("Pages", (cause) => cause.pages, pagesOfCause),
      insideColumn("Links", (cause) => cause.linkCount),
    ],
  });
}

function brokenView() {
  return [
    heading("Broken links", "Grouped by what one repair would fix, the most harmful first. Open a cause to see where its links are."),
    card(null, causeTable(CAUSES.filter((cause) => !cause.known), TOTALS.causes)),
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
    TOTALS.known > 0 && card("Broken links", causeTable(CAUSES.filter((cause) => cause.known), TOTALS.knownCauses)),
    findings && card("Findings", findings),
  ];
}
