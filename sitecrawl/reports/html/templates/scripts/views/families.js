// Addresses that are alike: how much of each family was read, and what a logged-in crawl held back.

const FAMILIES = records("families");
attach(FAMILIES, "members", records("familyMembers"), "family");
const HELD_FAMILIES = records("heldFamilies");
attach(HELD_FAMILIES, "members", records("heldMembers"), "family");

const FATES = { read: "Read", waiting: "Waiting", skipped: "Skipped" };
const familyKey = (family) => family.key;
const MEMBER_COLUMN = addressColumn("Address", (member) => member.address, ({ address }) => small(address.title));
const byAddress = (members) => members.sort((a, b) => collator.compare(a.address.text, b.address.text));

function familiesView() {
  const fates = Object.entries(FATES);
  const families = table({
    rows: FAMILIES,
    total: TOTALS.families,
    file: "summary.json",
    noun: "family",
    key: familyKey,
    inside: (family) => ({
      rows: byAddress(family.members),
      total: sum(fates, ([fate]) => family[fate]),
      file: "crawl.sqlite",
      noun: "address",
      columns: [MEMBER_COLUMN, textColumn("State", (member) => FATES[member.fate])],
      filters: Object.fromEntries(fates.map(([fate, label]) => [fate, { label, test: (member) => member.fate === fate, total: family[fate] }])),
    }),
    columns: [
      textColumn("Family", (family) => family.text),
      ...fates.map(([fate, label]) => insideColumn(label, (family) => family[fate], { filter: fate })),
    ],
  });
  const lead = "Addresses that differ only where a * stands, or in the values of their query. Those that wait were not reached " +
    "before the crawl ended. Those skipped are views of pages that were read; --maxvariants infinity reads them too.";
  return [heading("Families of addresses", lead), card(null, families)];
}

const sentBackNote = ({ sentBack }) =>
  sentBack && el("small", { class: "guess" }, addressLink(sentBack), " sent the crawl back, as an action does. See whether it changed anything.");

function heldView() {
  const families = table({
    rows: HELD_FAMILIES,
    total: TOTALS.heldFamilies,
    file: "unverified.csv",
    noun: "family",
    key: familyKey,
    inside: (family) => ({
      rows: byAddress(family.members),
      total: family.count,
      file: "unverified.csv",
      noun: "address",
      columns: [MEMBER_COLUMN, referrersColumn((member) => member.address)],
    }),
    columns: [
      textColumn("Family", (family) => family.text, (family) => [family.text, sentBackNote(family)]),
      textColumn("Released by", (family) => family.allow, ({ allow }) =>
        (allow ? el("code", { class: "option" }, allow) : "Its long pattern for --allow is in summary.json.")),
      insideColumn("Addresses", (family) => family.count),
    ],
  });
  const lead = "These were not requested, since they may change the site while logged in. " +
    "If a visit to a family changes nothing, crawl again with its option.";
  return [heading("Held back", lead), card(null, families)];
}
