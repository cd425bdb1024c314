// The cells and columns that several lists share.

/** Lets a line end after a folder. Otherwise a browser fills the line, and cuts a name anywhere. */
const withBreaks = (path) => path.split(/(?<=[^/]\/)(?=[^/])/).map((part, index) => [index > 0 && el("wbr"), part]);

function addressLink(address) {
  const title = address.name !== address.text ? address.name : null;
  return el("a", { class: "url", href: addressHref(address), title }, withBreaks(address.text));
}

const countAttributes = (count, tone) => ({ class: tone ? `count tag ${tone}` : "count", "data-count": count });

/**
 * A number that leads to the list of what it counts. A zero shows as `none`.
 * Whatever leads to a number of rows has that number as its `data-count`, by which a test finds and follows it.
 */
function countLink(count, href, { tone, none = "" } = {}) {
  if (!count) return count === 0 ? none : "";
  return el("a", { ...countAttributes(count, tone), href }, number(count));
}

/** A sentence in which each address that the report has is a link. A URL inside another, as in a query, is part of that. */
function withLinks(sentence) {
  return sentence.split(/(?<![^\s("'“<])(https?:\/\/\S*[^\s,.;:)])/).map((part, index) => {
    const address = index % 2 === 1 && findAddress(part);
    return address ? addressLink(address) : withoutOrigin(part);
  });
}

function verdictTag({ verdict, reason }) {
  if (!verdict) return null;
  return tag(verdict === "broken" ? reason : reason ? `${verdict}: ${reason}` : verdict, verdict);
}

const knownNote = (why) => why && small(tag("known"), ` ${why}`);
const mendableTag = (address) => address.isMendable && [" ", tag(ABOUT.mending.isExact ? "fix can mend" : "fix may mend", "ok")];
const deadEndTag = (page) => page.isDeadEnd && [" ", tag("dead end", "warning")];
const accentsTag = ({ text }) => text !== text.normalize("NFC") && [" ", tag("accents as separate characters (NFD)")];
const endsOnTag = ({ endsOn }) => endsOn && [" ", tag(`ends on ${endsOn}`, "warning")];
const suggestionWords = ({ suggestion, evidence }) =>
  ["Did you mean ", addressLink(suggestion), evidence ? ` (evidence: ${evidence})` : " (a guess)"];
const suggestionNote = (row) => row.suggestion && el("small", { class: row.evidence ? "repair" : "repair guess" }, suggestionWords(row));
const sourceFileNote = ({ file, fileLine }) => file && small(el("code", {}, fileLine ? `${file}:${fileLine}` : file));
const pageCell = (page) => [addressLink(page), deadEndTag(page), small(page.title)];

function lineText({ line, count }) {
  return [line && `line ${line}`, count > 1 && `${number(count)} times`].filter(Boolean).join(", ");
}

function endNote(address) {
  return address.next && small(address.final ? ["redirects to ", addressLink(address.final)] : "redirects without end");
}

const addressColumn = (label, addressOf, more = () => null) =>
  textColumn(label, (row) => addressOf(row)?.text, (row) => addressOf(row) && [addressLink(addressOf(row)), more(row)]);
const verdictColumn = (judged) =>
  textColumn("Verdict", (row) => `${judged(row).verdict} ${judged(row).reason}`, (row) =>
    [verdictTag(judged(row)), endsOnTag(judged(row))]);
const referrersColumn = (addressOf) =>
  numberColumn("Linked from", (row) => addressOf(row).referrerCount, (row) =>
    countLink(addressOf(row).referrerCount, addressHref(addressOf(row), { list: "from" }), { none: "0" }));

/** The count of the list inside a row, which the table makes a link that opens it. `filter` is one of that inner list's. */
const insideColumn = (label, count, { filter, tone } = {}) => ({ ...numberColumn(label, count), opens: { filter, tone } });

const itself = (row) => row;
const isBroken = ({ verdict }) => verdict === "broken";
const isUnchecked = ({ verdict, isBehindLogin }) => Boolean(isBehindLogin || (verdict && verdict !== "ok" && verdict !== "broken"));

const LINK_COLUMNS = {
  source: addressColumn("Page", (link) => link.source),
  target: addressColumn("Target", (link) => link.target, (link) =>
    [mendableTag(link.target), endNote(link.target), suggestionNote(link)]),
  verdict: textColumn("Verdict", (link) => `${link.target.verdict} ${link.target.reason}`, (link) =>
    [verdictTag(link.target), endsOnTag(link.target), knownNote(link.cause?.known)]),
  text: textColumn("Link text", (link) => link.text),
  place: textColumn("Where", lineText, (link) => [lineText(link), sourceFileNote(link)]),
};
