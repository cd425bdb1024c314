// Builds elements. Strings only ever become text nodes, so nothing from the site is parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (element, ...children) => element.replaceChildren(...present(children));

const number = new Intl.NumberFormat("en").format;
const plural = (noun) => (/[^aeiou]y$/.test(noun) ? `${noun.slice(0, -1)}ies` : noun + (noun.endsWith("s") ? "es" : "s"));
const counted = (count, noun) => `${number(count)} ${count === 1 ? noun : plural(noun)}`;
/** Goes before a whole, of which only a part is shown. */
const partOf = (part, whole) => (part < whole ? `${number(part)} of ` : "");
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
/** Keeps each option in a sentence whole: a browser would end a line between its dashes, or right after them. */
const prose = (text) =>
  el("span", {}, text.split(/(?<= )(--[a-z\d]{1,18})/).map((part, index) => (index % 2 ? el("span", { class: "unbroken" }, part) : part)));
const small = (...children) => present(children).length > 0 && el("small", {}, children);
const note = (text) => el("p", { class: "note" }, text);
const tag = (text, tone = "") => el("span", { class: `tag ${tone}` }, text);
const card = (title, ...children) => el("div", { class: "card" }, title && el("h2", {}, title), ...children);
const heading = (title, ...lead) =>
  el("div", { class: "heading" }, el("h1", {}, title), el("p", { class: "muted" }, lead.map((part) => (typeof part === "string" ? prose(part) : part))));

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}
