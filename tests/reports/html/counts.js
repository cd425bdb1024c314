// Goes to every view that a link leads to, with and without a search, and clicks all that has a `data-count`.
// It knows only what is on screen, and nothing of the report's scripts. counts.py runs it.

({ mostAlike, withSearches }) => {
  const view = () => document.querySelector(".view:not([hidden])");
  const all = (selector, within = view()) => [...within.querySelectorAll(selector)];
  const total = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
  const numbersIn = (text) => (text.match(/\d[\d,]*/g) ?? []).map((digits) => Number(digits.replaceAll(",", "")));
  const parametersOf = (href) => new URLSearchParams(href.split(/\?(.*)/s)[1]);
  const rowsOf = (list) => all(":scope > table > tbody > tr:not(.opened, .empty)", list);
  const searchBox = () => view().querySelector("input[type=search]");

  function go(href) {
    // Going to where one is would not draw the view anew.
    if (location.hash === href) history.replaceState(null, "", "#elsewhere");
    location.replace(href);
  }

  /** The first few of the items that are of one kind. */
  function fewOfEach(kindOf) {
    const met = new Map();
    return (item) => {
      const kind = kindOf(item);
      return met.set(kind, (met.get(kind) ?? 0) + 1).get(kind) <= mostAlike;
    };
  }

  /** What a row holds: the count that opens it without a filter. */
  function sizeOf(row) {
    const opens = (link) => {
      const parameters = parametersOf(link.hash);
      return link.hash.startsWith(`#${view().id}?`) && parameters.has("list") && !parameters.has(`${parameters.get("list")}.filter`);
    };
    return Number(all("a[data-count]", row).find(opens)?.dataset.count ?? 0);
  }

  const listNamed = (name) => all(".list").find((list) => list.dataset.list === name);
  const pagerOf = (list) => list.querySelector(":scope > .pager").children;

  /** All pages but the last are full. */
  function rowCount(name) {
    const [page, pages] = numbersIn(pagerOf(listNamed(name))[1].textContent);
    const rows = rowsOf(listNamed(name)).length;
    if (pages < 2) return rows;
    const turnTo = (wanted) => {
      const parameters = parametersOf(location.hash);
      parameters.set(name ? `${name}.page` : "page", wanted);
      go(`#${view().id}?${parameters}`);
      return rowsOf(listNamed(name)).length;
    };
    return (pages - 1) * (page === 1 ? rows : turnTo(1)) + turnTo(pages);
  }

  /** The number of rows inside a list's rows, or else of those themselves. */
  function insideCount(name) {
    const list = listNamed(name);
    if (!list.querySelector(".opener")) return rowCount(name);
    const [previous, , next] = pagerOf(list);
    while (previous.ariaDisabled !== "true") previous.click();
    let count = total(rowsOf(list), sizeOf);
    while (next.ariaDisabled !== "true") {
      next.click();
      count += total(rowsOf(list), sizeOf);
    }
    return count;
  }

  /** The part and the whole that a list says it holds, if it is cut. */
  function holdings(list) {
    const note = all(":scope > div > .note", list).find((each) => each.textContent.startsWith("This report holds"));
    return note && numbersIn(note.textContent);
  }

  /** The list that the state names, or that of the open row, or else all of the view. */
  function listsShown() {
    const name = parametersOf(location.hash).get("list");
    if (name !== null) return all(".list").filter((list) => list.dataset.list === name);
    return view().querySelector(".opened .list") ? all(".opened .list") : all(".list");
  }

  function compare(count, lists) {
    if (!lists.length) return { outcome: "leads to no list" };
    const [names, cuts] = [lists.map((list) => list.dataset.list), lists.map(holdings).filter(Boolean)];
    const rows = total(names, rowCount);
    if (count === rows) return { outcome: "exact" };
    const inside = total(names, insideCount);
    if (count === inside) return { outcome: "exact" };
    // Of a count of groups' rows, or of filtered ones, a list can only say that it is not whole.
    const isPart = names.length > 1 || inside !== rows || /[?&.](filter|q)=/.test(location.hash);
    const saysSo = ([part, whole]) => isPart || (part === rows && whole === count);
    return { rows, inside, outcome: rows < count && cuts.some(saysSo) ? "cut" : "other rows" };
  }

  function follow(element) {
    const [from, search, title, ownList] = [location.hash, searchBox()?.value, document.title, element.closest(".list")];
    const count = Number(element.dataset.count);
    const text = element.textContent.trim();
    const around = [element.closest("li, dl > div, .tile")?.textContent, element.ariaLabel];
    const isShown = [text, ...around].some((words) => numbersIn(words ?? "").includes(count));
    const isTab = Boolean(element.closest("#tabs"));
    element.click();
    const facts = { from, to: location.hash, search, count, text };
    if (!isShown) return { ...facts, outcome: "shows another number" };
    if (search && !isTab && document.title === title && searchBox().value !== search) {
      return { ...facts, outcome: "drops the search" };
    }
    return { ...facts, ...compare(count, element.matches("button") ? [ownList] : listsShown()) };
  }

  /** Where numbers stand out as counts do, but lead nowhere. */
  function unmarked() {
    const isCount = (element) => /^[1-9][\d,]*( [a-z]+)?$/.test(element.textContent.trim());
    const isMarked = (element) => element.closest("[data-count]") || element.querySelector("[data-count]");
    const placeOf = (element) => element.closest("td")?.dataset.label ?? element.closest(".card")?.querySelector("h2")?.firstChild.textContent.trim();
    return all("td.numeric, b, strong, .figures dd, h2 small, a:not(.url), button:not(.opener)")
      .filter((element) => isCount(element) && !isMarked(element) && element.checkVisibility())
      .map((element) => `${view().id}: ${placeOf(element) ?? element.textContent}`);
  }

  /** Searches that leave some of the view: for a word of its last row, and for one of what its first row holds. */
  function searches() {
    const list = view().querySelector(".list");
    if (!list || !searchBox() || view().id === "address") return [];
    list.querySelector(".opener[aria-expanded=false]")?.click();
    const rows = [list, ...all(".opened .list").slice(0, 1)].map((each) => rowsOf(each).at(-1)).filter(Boolean);
    return rows.map((row) => (row.querySelector("a.url") ?? row.cells[0]).innerText.trim().split(/\s/)[0]);
  }

  const counts = [], loose = new Set(), followed = new Set();
  const places = new Set(all("#tabs a", document).map((tab) => tab.hash));
  const tabs = new Set(places);
  const isWorthVisiting = fewOfEach((href) => href.split("?")[0]);
  // What is around an open row was there before it was opened.
  const whatIsNew = () => view().querySelector(".opened") ?? view();
  const countsShown = () => [...all("#tabs [data-count]", document), ...all("[data-count]:not([aria-pressed=true])", whatIsNew())];
  for (const place of places) {
    go(place);
    for (const each of unmarked()) loose.add(each);
    for (const { hash } of all("a[href^='#']", whatIsNew())) {
      const isNew = !places.has(hash) && !parametersOf(place).has("q") && !(hash.startsWith("#address") && parametersOf(hash).has("list"));
      if (isNew && isWorthVisiting(hash)) places.add(hash);
    }
    const isWorthFollowing = fewOfEach((element) => element.closest("td")?.dataset.label ?? element.hash?.split("?")[0]);
    const wanted = countsShown().map((element, index) => {
      const key = `${element.dataset.count} ${element.hash ?? [place, index]}`;
      return !followed.has(key) && isWorthFollowing(element) && followed.add(key) && [index];
    });
    // Following a count needs no layout, which would be a third of the work.
    document.body.hidden = true;
    for (const [index] of wanted.filter(Boolean)) {
      go(place);
      counts.push(follow(countsShown()[index]));
    }
    document.body.hidden = false;
    if (!withSearches || !tabs.has(place)) continue;
    go(place);
    for (const q of searches()) places.add(`${place}?${new URLSearchParams({ q })}`);
  }
  return { counts, unmarked: [...loose] };
}
