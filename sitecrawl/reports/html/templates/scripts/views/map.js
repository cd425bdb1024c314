// The site map: a tile for each section, and in it a mark for each page.

const MAP_HEIGHT = 560;
const MAP_MARGINS = 80;
const SMALLEST_TILE = 7000;
// Red says that a page has broken links, and a circle that it is a dead end. The keys are the marks' classes.
const MARKS = {
  "broken dead-end": "Both",
  broken: "Has broken links",
  "dead-end": "Dead end: no way home",
  plain: "Neither",
};
const LEGEND = ["broken", "dead-end", "broken dead-end", "plain"];
const TALLIES = [
  { mark: "broken", filter: "broken", test: (page) => page.broken, words: (count) => `${number(count)} with broken links` },
  { mark: "dead-end", filter: "dead-ends", test: (page) => page.isDeadEnd, words: (count) => counted(count, "dead end") },
];
const markOf = (page) => [page.broken && "broken", page.isDeadEnd && "dead-end"].filter(Boolean).join(" ") || "plain";

/** One path for each kind of mark, since 10,000 elements would be slow. Faults come first, where the eye starts. */
function marks(pages, width, height) {
  let step = Math.min(28, Math.sqrt((width * height) / pages.length));
  while (step > 0.5 && Math.floor(width / step) * Math.floor(height / step) < pages.length) step *= 0.97;
  const across = Math.max(1, Math.floor(width / step));
  const size = step * (step > 4 ? 0.8 : 1);
  const radius = size / 2;
  const square = `h${size}v${size}h${-size}z`;
  const circle = `m0 ${radius}a${radius} ${radius} 0 1 0 ${size} 0a${radius} ${radius} 0 1 0 ${-size} 0`;
  const byMark = groupBy(pages, markOf);
  let index = 0;
  const place = () => `M${(index % across) * step} ${Math.floor(index++ / across) * step}`;
  return svg("svg", { "aria-hidden": true, viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "xMinYMin" }, Object.keys(MARKS).map((mark) =>
    svg("path", { class: mark, d: (byMark.get(mark) ?? []).map(() => place() + (mark.endsWith("dead-end") ? circle : square)).join("") })));
}

/** The link to the section at the end of `trail`, with the search, order and filter of the list below the map. */
function sectionLink(trail, attributes, children, changes = {}) {
  const section = trail.slice(1).map(({ label }) => label);
  return stateLink(() => viewHref("map", new ListState().changed({ section, page: null, ...changes })), attributes, children);
}

/**
 * The tile of the section at the end of `trail`. `box` is its place in a map of that `width`.
 * It counts and marks only the pages that are `found` by the list's search and filter, since its links keep those.
 */
function tile(trail, found, box, width) {
  const { label, pages: all } = trail.at(-1);
  const pages = all.filter((page) => found.has(page));
  const chosen = new ListState().get("filter");
  // A list has one filter at a time, so a tally cannot lead to its pages within another.
  const tallies = TALLIES.filter(({ filter }) => !chosen || chosen === filter)
    .map((tally) => ({ ...tally, count: pages.filter(tally.test).length }))
    .filter(({ count }) => count);
  const tallyLink = ({ mark, filter, words, count }) =>
    sectionLink(trail, { "data-count": count, "aria-label": `${words(count)} in ${label}` }, [el("i", { class: `dot ${mark}` }), number(count)], { filter });
  const size = partOf(pages.length, all.length) + counted(all.length, "page");
  const facts = `${label}: ${[size, ...tallies.map(({ words, count }) => words(count))].join(", ")}`;
  const name = el("b", {}, label);
  const element = el(
    "div",
    { class: "tile", title: facts },
    pages.length ? sectionLink(trail, { "data-count": pages.length, "aria-label": facts }, name) : name,
    el("span", { class: "muted" }, size, tallies.map(tallyLink)),
    pages.length > 0 && marks(pages, Math.max(box.width - 18, 4), Math.max(box.height - 54, 4)),
  );
  const across = (pixels) => `${(100 * pixels) / width}%`;
  Object.assign(element.style, { left: across(box.x), width: across(box.width), top: `${box.y}px`, height: `${box.height}px` });
  return element;
}

/** The sections from the whole site to the one that the state names, as far as this crawl has them. */
function currentTrail() {
  const trail = [{ prefix: "", label: "Whole site", pages: PAGES }];
  for (const label of currentState().parameters.getAll("section")) {
    const section = divide(trail.at(-1)).find((part) => part.label === label);
    if (!section) break;
    trail.push(section);
  }
  return trail;
}

/** `parts` are those of the section at the end of `trail`. */
function treemap(trail, parts, found) {
  const here = trail.at(-1);
  const width = Math.max(document.querySelector("main").clientWidth - MAP_MARGINS, 200);
  // A section that cannot be divided needs only the room for its marks.
  const height = parts.length ? MAP_HEIGHT : Math.min(MAP_HEIGHT, 90 + (here.pages.length * 800) / width);
  const whole = { x: 0, y: 0, width, height };
  // Small sections get more than their share, so that every tile has room for its name.
  const least = (here.pages.length * SMALLEST_TILE * 1.5) / (width * height);
  const boxes = layOut(parts.map((part) => Math.max(part.pages.length, least)), whole);
  const tiles = parts.map((part, index) => tile([...trail, part], found, boxes[index], width));
  const map = el("div", { class: "treemap" }, tiles.length ? tiles : tile(trail, found, whole, width));
  map.style.height = `${height}px`;
  return map;
}

function mapView() {
  const trail = currentTrail();
  const here = trail.at(-1);
  const crumbs = el("nav", { class: "trail", "aria-label": "Sections" }, trail.map((section, index) =>
    sectionLink(trail.slice(0, index + 1), { "aria-current": section === here ? "location" : null }, section.label)));
  const legend = el("ul", { class: "legend" }, LEGEND.map((mark) => el("li", {}, el("i", { class: `dot ${mark}` }), MARKS[mark])));
  const parts = divide(here);
  const map = el("div");
  const drawMap = (found) => fill(map, PAGES.length > 0 && treemap(trail, parts, new Set(found)));
  return [
    heading("Site map", "A tile for each folder or family of names, and a mark for each page. Choose a tile to look inside."),
    card(null, leftOut(PAGES.length, TOTALS.pages, "page", "pages.csv"), el("div", { class: "tools" }, crumbs, legend), map),
    card(trail.length > 1 ? `Pages: ${here.label}` : "All pages", pageTable(here.pages, here.pages.length, drawMap)),
  ];
}
