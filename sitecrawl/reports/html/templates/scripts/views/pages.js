// The lists of pages: their links, and with --audit their facts.

const PAGE_COLUMN = textColumn("Page", (page) => page.text, pageCell);
const pageCountColumn = (label, count, parameters, style) =>
  numberColumn(label, count, (page) => countLink(count(page), addressHref(page, parameters), style));

const PAGE_COLUMNS = [
  PAGE_COLUMN,
  numberColumn("Depth", (page) => page.depth),
  pageCountColumn("Inlinks", (page) => page.inlinks, { list: "from", "from.filter": "clicks" }, { none: "0" }),
  pageCountColumn("Links", (page) => page.linkCount, { list: "links" }, { none: "0" }),
  pageCountColumn("Broken", (page) => page.broken, { list: "broken" }, { tone: "broken" }),
];

function pageTable(rows, total, onDraw) {
  return table({
    onDraw,
    rows,
    total,
    file: "pages.csv",
    kept: "both ends of each column of numbers, then those with broken links, dead ends and the nearest",
    noun: "page",
    columns: PAGE_COLUMNS,
    filters: {
      broken: { label: "With broken links", test: (page) => page.broken },
      "dead-ends": { label: "Dead ends", test: (page) => page.isDeadEnd },
      "no-path": { label: "No click path", test: (page) => page.depth === null, total: overviewCount("pages", { filter: "no-path" }) },
      ...barFilter("pages"),
    },
  });
}

function pagesView() {
  return [
    heading("Pages", "Nearest the start first. Inlinks are the other pages that lead here in one click. Links are all that a page refers to."),
    card(null, pageTable(PAGES, TOTALS.pages)),
  ];
}

function measureColumn(label, fact, format) {
  return numberColumn(label, (page) => page.facts[fact], (page) => (page.facts[fact] == null ? "" : format(page.facts[fact])));
}

const FACTS = {
  indexable: textColumn("Indexable", (page) => (page.facts.isIndexable ? "yes" : "no")),
  canonical: addressColumn("Canonical", (page) => page.facts.canonical),
  description: textColumn("Description", (page) => page.facts.description),
  h1: textColumn("Main heading", (page) => page.facts.h1),
  lang: textColumn("Language", (page) => page.facts.lang),
  titleLength: measureColumn("Title length", "titleLength", number),
  words: measureColumn("Words", "words", number),
  bytes: measureColumn("Size", "bytes", (bytes) => `${number(Math.ceil(bytes / 1000))} kB`),
  seconds: measureColumn("Time", "seconds", (seconds) => `${number(Math.round(seconds * 1000))} ms`),
  rank: measureColumn("Rank", "rank", (rank) => rank.toPrecision(3)),
};
const EXTRACTED = ownColumns(ABOUT.extracted, (page) => page.facts.own, [PAGE_COLUMN, ...Object.values(FACTS)]);

function factsView() {
  const { indexable, description, titleLength, words, bytes, seconds, rank } = FACTS;
  const facts = table({
    rows: PAGES.filter((page) => page.facts),
    total: TOTALS.facts,
    file: "audit.csv",
    kept: "both ends of each column of numbers, and pages for each filter",
    noun: "page",
    columns: [PAGE_COLUMN, description, ...EXTRACTED, indexable, words, bytes, seconds, rank, titleLength],
    filters: {
      "not-indexable": { label: "Not indexable", test: (page) => !page.facts.isIndexable },
      "no-description": { label: "No description", test: (page) => !page.facts.description },
      ...barFilter("facts"),
    },
  });
  const lead = "What a search engine sees. Rank is how much the site's own links favour a page. A page's view has all its facts.";
  return [heading("Page facts", lead), wideCard(facts)];
}
