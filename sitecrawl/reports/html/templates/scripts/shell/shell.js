// The tabs, and which view is shown. A view is built anew from the state each time that the reader comes to it.

const knownCount = TOTALS.known + knownFindingCount();
const uncheckedCount = sum(UNCHECKED, (group) => group.linkCount);

/** In the order of their tabs. One with `isPresent: false` has no tab in this run. */
const BUILT_VIEWS = [
  { id: "broken", label: "Broken links", build: brokenView, count: TOTALS.broken },
  { id: "sources", label: "Repairs", build: sourcesView, isPresent: TOTALS.sourceFiles + TOTALS.mendable + TOTALS.guesses > 0 },
  { id: "known", label: "Known", build: knownView, count: knownCount, isPresent: knownCount > 0 },
  { id: "changes", label: "Changes", build: changesView },
  { id: "listed", label: "Listed", build: listedView, count: TOTALS.listed, isPresent: TOTALS.listed > 0 },
  { id: "findings", label: "Findings", build: findingsView, count: findingCount() },
  { id: "pages", label: "Pages", build: pagesView, count: TOTALS.pages },
  { id: "facts", label: "Page facts", build: factsView, isPresent: TOTALS.facts > 0 },
  { id: "map", label: "Site map", build: mapView },
  { id: "outgoing", label: "Outgoing", build: outgoingView },
  { id: "redirects", label: "Redirects", build: redirectsView, count: TOTALS.redirects },
  { id: "unchecked", label: "Not checked", build: uncheckedView, count: uncheckedCount, isPresent: uncheckedCount > 0 },
  { id: "held", label: "Held back", build: heldView, isPresent: TOTALS.heldFamilies > 0 },
  { id: "families", label: "Families", build: familiesView, isPresent: FAMILIES.some(({ waiting, skipped }) => waiting || skipped) },
  { id: "links", build: linksView, isPresent: false },
  { id: "broken-pages", build: brokenPagesView, isPresent: false },
  { id: "all-findings", build: allFindingsView, isPresent: false },
  { id: "rule-pages", build: rulePagesView, isPresent: false },
  { id: "address", build: addressView, isPresent: false },
];
const renderedViews = [...document.querySelectorAll("section.view")];
const VIEWS = [
  ...renderedViews.map((section) => ({ id: section.id, label: section.dataset.tab, section })),
  ...BUILT_VIEWS.map((view) => ({ ...view, section: el("section", { class: "view", id: view.id, hidden: "" }) })),
];
const REPORT_TITLE = document.title;

const detailsKey = (details) => nameOf(details.dataset.subject);

/** The view that a template rendered has <details>, which are open if the state has their subject. */
function watchDetails(section) {
  const state = new ListState();
  for (const details of section.querySelectorAll("details")) {
    // A click, and not the toggle event, since that also comes when the state opens them.
    details.querySelector("summary").addEventListener("click", () =>
      state.set({ open: state.openKeysWith(detailsKey(details), !details.open) }));
  }
}

function openDetails(section) {
  const { openKeys } = new ListState();
  for (const details of section.querySelectorAll("details")) details.open = openKeys.includes(detailsKey(details));
}

function showView() {
  const shown = VIEWS.find((view) => view.id === currentState().view) ?? VIEWS[0];
  for (const view of VIEWS) {
    view.section.hidden = view !== shown;
    if (view.tab) view.tab.ariaCurrent = view === shown ? "page" : null;
    if (view.build) fill(view.section, view === shown && view.build());
  }
  if (!shown.build) openDetails(shown.section);
  document.title = shown.build ? `${shown.section.querySelector("h1").textContent} · ${REPORT_TITLE}` : REPORT_TITLE;
  return shown.section;
}

function goToSearch(event) {
  const search = document.querySelector(".view:not([hidden]) .tools input");
  if (event.key !== "/" || !search || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
}

for (const view of VIEWS) {
  view.section.tabIndex = -1;
  if (view.build) document.querySelector("main").append(view.section);
  else watchDetails(view.section);
  if (view.isPresent === false) continue;
  view.tab = el("a", { href: viewHref(view.id), "data-count": view.count }, view.label, "count" in view && small(number(view.count)));
  document.getElementById("tabs").append(view.tab);
}
addEventListener("popstate", () => {
  const section = showView();
  section.focus({ preventScroll: true });
  restorePosition(section);
});
addEventListener("keydown", goToSearch);
setUpTheme();
watchPosition();
restorePosition(showView());
