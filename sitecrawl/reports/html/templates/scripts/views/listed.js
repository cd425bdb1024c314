// What became of each entry of --list, beside the list's own columns.

/** With its origin, since that is mostly what --remap changes. */
function requestedNote({ requested, status }) {
  const origin = requested?.name.startsWith("/") && ABOUT.readableOrigin;
  return requested && small(status ? "requested as " : "remapped to ", origin, addressLink(requested));
}

const refreshOfEntry = (entry) => (entry.final ?? entry.requested ?? entry.address).refresh;
const endOfEntry = (entry) => entry.final ?? refreshOfEntry(entry)?.final;

function listedView() {
  const { columns: headings, orderedBy, broken } = ABOUT.listed;
  const address = addressColumn("Address", (entry) => entry.address, (entry) => [requestedNote(entry), suggestionNote(entry)]);
  const verdict = verdictColumn((entry) => ({ ...entry, endsOn: entry.address.endsOn }));
  const end = addressColumn("Ends at", endOfEntry, (entry) => refreshNote(endOfEntry(entry)));
  const line = numberColumn("Line", (entry) => entry.line);
  const own = ownColumns(headings, (entry) => entry.own, [address, end, verdict, line]);
  const entries = table({
    rows: LISTED,
    total: TOTALS.listed,
    file: "listed.csv",
    kept: orderedBy ? "the largest numbers of each column, then the broken ones" : "the broken ones first",
    noun: "address",
    filters: {
      broken: { label: "Broken", test: isBroken, total: broken },
      redirected: { label: "Redirected", test: endOfEntry },
      unchecked: { label: "Not checked", test: (entry) => isUnchecked(entry) || entry.address.isBehindLogin },
      ...listedShareFilter(),
    },
    columns: [address, end, verdict, ...own, line],
  });
  const order = orderedBy ? `, with the largest in “${orderedBy}” at the top` : "";
  return [heading("Listed addresses", `What became of each entry of --list. The broken ones come first${order}.`), wideCard(entries)];
}
