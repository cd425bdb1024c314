// The findings by rule. Those that are known are listed with the known faults.

const SEVERITIES = ["error", "warning", "notice"];
const openCount = (rule) => rule.count - rule.knownCount;
const findingCount = () => sum(RULES, openCount);
const knownFindingCount = () => sum(RULES, (rule) => rule.knownCount);
const ruleKey = (rule) => rule.name;

function repeatsListName(finding) {
  const ofSameRule = finding.address.findings.filter((other) => other.rule === finding.rule);
  return `${finding.rule.name}-${ofSameRule.indexOf(finding) + 1}`;
}

/** A finding about a template leads to its other pages, and each of those back to it. */
function detailCell(finding) {
  const detail = withLinks(finding.detail);
  if (finding.countedAt) return [detail, small("Counted once for all its pages, at ", addressLink(finding.countedAt))];
  if (!finding.morePages) return detail;
  const href = addressHref(finding.address, { list: repeatsListName(finding) });
  return [detail, " (here and on ", countLink(finding.morePages, href), " more pages)"];
}

const FINDING_COLUMNS = {
  page: addressColumn("Page", (finding) => finding.address),
  rule: textColumn("Finding", (finding) => finding.rule.title, ({ rule }) =>
    [rule.title, " ", tag(rule.severity, rule.severity), small(rule.name)]),
  detail: {
    ...textColumn("Detail", (finding) => finding.detail, (finding) => [detailCell(finding), knownNote(finding.known)]),
    folded: (finding) => finding.morePages > 0 && otherPagesOf(finding),
  },
  advice: textColumn("Advice", (finding) => finding.rule.advice, (finding) => prose(finding.rule.advice)),
};

const REPEAT_COLUMNS = [FINDING_COLUMNS.page, textColumn("Detail", (repeat) => repeat.detail, (repeat) => withLinks(repeat.detail))];

/** The list of the other pages that a finding stands for. */
function otherPagesOf(finding) {
  const rows = [...groupBy(finding.repeats ?? [], (repeat) => repeat.address).values()].map(([first]) => first);
  return { rows, total: finding.morePages, file: "crawl.sqlite", noun: "page", columns: REPEAT_COLUMNS };
}

function findingsView() {
  const columns = [FINDING_COLUMNS.page, FINDING_COLUMNS.detail];
  const rules = table({
    rows: RULES.filter(openCount),
    noun: "rule",
    key: ruleKey,
    inside: (rule) => ({
      rows: rule.findings.filter((finding) => !finding.known), total: openCount(rule), file: "findings.csv", noun: "finding", columns,
    }),
    columns: [
      textColumn("Rule", (rule) => rule.title, (rule) => [rule.title, small(rule.name)]),
      textColumn("Severity", (rule) => String(SEVERITIES.indexOf(rule.severity)), (rule) => tag(rule.severity, rule.severity)),
      textColumn("Advice", (rule) => rule.advice, (rule) => prose(rule.advice)),
      insideColumn("Findings", openCount),
    ],
  });
  return [heading("Findings", "What is worth knowing besides broken links, the gravest first."), card(null, rules)];
}
