// The addresses that send a visitor on: by a redirect, or by a page that refreshes.

const MOST_STATUSES = 5;

/** The status of each hop, as in "302 → 301 → 404". A long chain has only its ends. */
function statusesOf(redirect) {
  const { isRefresh, next, final, status } = redirect;
  const hops = (isRefresh ? next : redirect).hops();
  const last = hops.at(-1);
  // A redirect to what is no URL has a status, but no next address.
  const end = last === final ? status : !last.next && last.ownStatus ? [last.ownStatus, "?"] : "…";
  const statuses = present([isRefresh && "refresh", hops.slice(0, -1).map((hop) => hop.ownStatus), end]);
  if (statuses.length > MOST_STATUSES) statuses.splice(2, Infinity, ...new Set(["…", statuses.at(-1)]));
  return statuses.join(" → ");
}

function hopsCell(redirect) {
  const { isRefresh, isPermanent, hopCount, final } = redirect;
  const kind = isRefresh ? "by the page" : isPermanent ? "permanent" : "temporary";
  return [statusesOf(redirect), final && small(hopCount >= MOST_STATUSES && `${hopCount} hops, `, kind)];
}

const endCell = ({ final, anchor, noEnd }) => (final ? [addressLink(final), anchor && `#${decoded(anchor)}`, refreshNote(final)] : noEnd);

/** For an end that is not the end for a visitor. */
function refreshNote({ refresh }) {
  if (!refresh) return null;
  return small(refresh.final ? ["which refreshes to ", addressLink(refresh.final)] : "which refreshes in vain", isBroken(refresh) && [" ", verdictTag(refresh)]);
}

/** An address may work although every link to it fails, for the anchor that it adds. */
const outcomeOf = (redirect) => (redirect.missesAnchor ? { verdict: "broken", reason: "missing-fragment" } : redirect);
const endsBadly = (redirect) => Boolean(isBroken(outcomeOf(redirect)) || redirect.endsOn || isBroken(redirect.final?.refresh ?? {}));

function redirectsView() {
  const rows = [...REDIRECTS.filter((redirect) => redirect.ownStatus), ...REFRESHES];
  const addressOf = (redirect) => (redirect.isRefresh ? redirect.address : redirect);
  const redirects = table({
    rows: rows.sort((a, b) => endsBadly(b) - endsBadly(a) || isBroken(b) - isBroken(a)),
    total: TOTALS.redirects,
    file: REFRESHES.length ? "redirects.csv or, if they refresh, links.csv" : "redirects.csv",
    kept: "the longest and the most linked, then those that end badly",
    noun: "redirect",
    filters: {
      broken: { label: "End badly", test: endsBadly },
      chains: { label: "Several hops", test: (redirect) => redirect.hopCount > 1 || redirect.final?.refresh },
      temporary: { label: "Temporary", test: (redirect) => !redirect.isRefresh && !redirect.isPermanent },
      refreshes: { label: "Refreshes", test: (redirect) => redirect.isRefresh },
    },
    columns: [
      addressColumn("Address", addressOf, (redirect) => mendableTag(addressOf(redirect))),
      textColumn("Ends at", (redirect) => redirect.final?.text, endCell),
      numberColumn("Hops", (redirect) => redirect.hopCount, hopsCell),
      verdictColumn(outcomeOf),
      referrersColumn(addressOf),
    ],
  });
  const lead = "Addresses that send a visitor on to another, and pages that refresh to one. Those that end badly come first.";
  return [heading("Redirects", lead), card(null, redirects)];
}
