// The outside hosts, with their addresses and the pages that link there.

const hostIn = (name) => (name.startsWith("/") ? ABOUT.origin : name).split("/")[2];

const hostKey = (host) => hostIn(nameAndText(host.origin)[0]);
const hostLabel = (host) => hostIn(nameAndText(host.origin)[1]);

function pagesOfHostView(host) {
  const leadsThere = ({ target }) => target.hops().some((hop) => hop.isOutgoing && hostIn(hop.name) === hostKey(host));
  const linksOf = (page) => page.ownLinks().filter(leadsThere).map(({ target }) => el("div", {}, addressLink(target)));
  const pages = table({
    rows: (host.pageIds ?? []).map((id) => BY_ID.get(id)).sort(nearestFirst),
    total: host.pageCount,
    file: "outgoing.csv",
    noun: "page",
    columns: [PAGE_COLUMN, textColumn("Links to", (page) => page.ownLinks().find(leadsThere)?.target.text, linksOf)],
  });
  const back = el("a", { href: openRowHref("outgoing", "", hostKey(host)) }, "See its addresses.");
  return [heading(`Pages that link to ${hostLabel(host)}`, "Directly, or through a redirect of this site. ", back), card(null, pages)];
}

function outgoingView() {
  const chosen = HOSTS.find((host) => hostKey(host) === currentState().parameters.get("host"));
  if (chosen) return pagesOfHostView(chosen);
  const byHost = groupBy([...BY_ID.values()].filter((address) => address.isOutgoing), (address) => hostIn(address.name));
  const brokenFirst = (rows) => [...rows.filter(isBroken), ...rows.filter((address) => !isBroken(address))];
  const columns = [addressColumn("Address", itself, endNote), verdictColumn(itself), referrersColumn(itself)];
  const hosts = table({
    rows: [...HOSTS].sort((a, b) => b.broken - a.broken || b.addresses - a.addresses),
    total: TOTALS.hosts,
    file: "outgoing.csv",
    kept: "the largest by each count, then those with broken addresses",
    noun: "host",
    key: hostKey,
    inside: (host) => ({
      rows: brokenFirst(sortedRows(byHost.get(hostKey(host)) ?? [], columns, "-linked-from")),
      total: host.addresses,
      file: "outgoing.csv",
      kept: "the most linked, and those that are broken or were not checked",
      noun: "address",
      columns,
      filters: {
        broken: { label: "Broken", test: isBroken, total: host.broken },
        unchecked: { label: "Not checked", test: isUnchecked, total: host.unchecked },
      },
    }),
    columns: [
      textColumn("Host", hostLabel, (host) => el("span", { title: hostKey(host) }, hostLabel(host))),
      numberColumn("Pages", (host) => host.pageCount, (host) =>
        countLink(host.pageCount, viewHref("outgoing", { host: hostKey(host) }), { none: "0" })),
      insideColumn("Addresses", (host) => host.addresses),
      insideColumn("Not checked", (host) => host.unchecked, { filter: "unchecked" }),
      insideColumn("Broken", (host) => host.broken, { filter: "broken", tone: "broken" }),
    ],
  });
  return [heading("Outgoing links", "Where the site leads, by host."), card(null, hosts)];
}
