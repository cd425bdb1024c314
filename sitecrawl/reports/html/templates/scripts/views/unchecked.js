// The links that were not checked, by reason.

const UNCHECKED = ABOUT.unchecked;
const isLoginGroup = (group) => group.reason === "login";

function uncheckedView() {
  const whyUnchecked = ({ verdict, reason, isBehindLogin }) => `${verdict} ${isBehindLogin ? "login" : reason}`;
  const byReason = groupBy([...BY_ID.values()].filter(isUnchecked), whyUnchecked);
  const columns = [
    addressColumn("Target", (link) => link.target, ({ target }) => [endNote(target), small(target.detail)]),
    LINK_COLUMNS.source,
    LINK_COLUMNS.place,
  ];
  const reasons = table({
    rows: UNCHECKED,
    noun: "reason",
    key: (group) => group.reason,
    inside: (group) => ({
      rows: (byReason.get(whyUnchecked(group)) ?? []).flatMap((address) => address.incoming).filter((link) => !link.isReplaced),
      total: group.linkCount,
      file: isLoginGroup(group) ? "links.csv" : "unverified.csv",
      noun: "link",
      columns,
    }),
    columns: [
      textColumn("Why", (group) => `Links that ${group.why}`, (group) => prose(`Links that ${group.why}`)),
      verdictColumn((group) => (isLoginGroup(group) ? { verdict: group.verdict, endsOn: "a login" } : group)),
      insideColumn("Links", (group) => group.linkCount),
    ],
  });
  const lead = "Links that were blocked, skipped or not reached, or that only reach a login. They may work, or be broken.";
  return [heading("Not checked", lead), card(null, reasons)];
}
