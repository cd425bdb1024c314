// The one model of an address, whether page, file, redirect, outside URL or missing anchor. data.js fills it.

const DATA = JSON.parse(document.getElementById("data").textContent);
const ABOUT = DATA.about;
const ADDRESSES = new Map();

const asPattern = (text) => text.replace(/[^\w\s]/g, "\\$&");
const OWN_ORIGIN = new RegExp(`(?<!\\S)(?:${asPattern(ABOUT.origin)}|${asPattern(ABOUT.readableOrigin)})(?=/)`, "g");

/** The site's own addresses are named without their origin. Inside another address, as in a query, it stays. */
const withoutOrigin = (text) => text.replace(OWN_ORIGIN, "");
const nameOf = (url) => (url.startsWith(`${ABOUT.origin}/`) ? url.slice(ABOUT.origin.length) : url);

class Address {
  /** The links that it holds, by their target. A link has a `source`, `target`, `line` and `count`. */
  links = new Map();
  /** The links that name this very address. */
  incoming = [];
  /** The redirects whose next hop this is. */
  previous = [];
  /** The addresses that name an anchor which this one lacks. */
  missingAnchors = [];
  /** The same page under another name: a folder's index file, or the reverse. */
  twins = new Set();
  findings = [];

  /** `name` is the URL as it was requested, and `text` the URL as people write it. */
  constructor(name, text) {
    this.name = name;
    this.text = text;
  }

  /** A cap may leave an address no more than its name. */
  get isLeftOut() {
    return this.id === undefined;
  }

  get isPage() {
    return this.title !== undefined;
  }

  get isDeadEnd() {
    return this.getsHome === 0;
  }

  /** The data has `counts` only if a cap has cut the link graph. Else a count is the length of its list. */
  get referrerCount() {
    if (this.counts) return this.counts.referrers;
    const held = this.referrers().length;
    return this.isLeftOut && !held ? null : held;
  }

  get linkCount() {
    return this.counts?.links ?? this.ownLinks().length;
  }

  /** The links that it holds, as links.csv has them. */
  ownLinks() {
    return [...this.links.values()].filter((link) => !link.isReplaced);
  }

  /** The whole URL, if a browser can be sent there. A list of addresses has no verdict, and is no URL. */
  get liveUrl() {
    if (this.name.includes("…") || this.reason === "invalid-url" || this.verdict === null) return null;
    if (this.name.startsWith("/")) return ABOUT.isPublished ? ABOUT.origin + this.name : null;
    return /^https?:\/\//.test(this.name) ? this.name : null;
  }

  /** This address and those that it redirects to. A loop ends with the first one that is met again. */
  hops() {
    const hops = [this];
    for (let hop = this.next; hop; hop = hop.next) {
      const isLoop = hops.includes(hop);
      hops.push(hop);
      if (isLoop) break;
    }
    return hops;
  }

  /** Each other page or file that leads here, as its `source` with its `links`: direct, or through redirects or a twin. */
  referrers() {
    const leadingHere = new Set([this, ...this.twins]);
    for (const address of leadingHere) {
      for (const other of [...address.previous, ...address.missingAnchors]) leadingHere.add(other);
    }
    const links = [...leadingHere].flatMap((address) => address.incoming).filter((link) => link.source !== this);
    return [...groupBy(links, (link) => link.source)].map(([source, links]) => ({ source, links }));
  }

  /** Returns the link from here to `target`, which is made if it is new. */
  linkTo(target) {
    if (!this.links.has(target)) {
      const link = { source: this, target };
      this.links.set(target, link);
      target.incoming.push(link);
    }
    return this.links.get(target);
  }
}

/** The data has a URL as its name and its text, or only once if those are the same. */
const nameAndText = (cell) => (typeof cell === "string" ? [cell, cell] : cell);

/** Returns the address in a cell of the data, which is made if it is new. */
function addressIn(cell) {
  if (!cell) return null;
  const [name, text] = nameAndText(cell);
  if (!ADDRESSES.has(name)) ADDRESSES.set(name, new Address(name, text));
  return ADDRESSES.get(name);
}

let addressesByText;

/** Returns the address with this URL or path, encoded or not, if the report has it. */
function findAddress(url) {
  addressesByText ??= new Map([...ADDRESSES.values()].map((address) => [address.text, address]));
  return ADDRESSES.get(nameOf(url)) ?? addressesByText.get(nameOf(url)) ?? addressesByText.get(withoutOrigin(url));
}

/** Like `findAddress`, for what a person typed: it may lack escapes, spell its accents the other way, or have an anchor or a query too many. */
function findTypedAddress(url) {
  try {
    const spellings = [url, url.split("#")[0], url.split(/[?#]/)[0]].flatMap((each) => [each.normalize("NFC"), each.normalize("NFD")]);
    return spellings.map((spelling) => findAddress(new URL(spelling, ABOUT.origin).href)).find(Boolean);
  } catch {
    return undefined;
  }
}
