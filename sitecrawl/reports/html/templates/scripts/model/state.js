// The one model of what is on screen. All of it is in the URL's fragment, as `#view?name=value`.

/** Returns the view's name and its parameters. */
function currentState() {
  const [view, query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, parameters: new URLSearchParams(query) };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** What the parameter `url` may mean. In a link that was typed by hand, `&`, `+` and `%` may stand for themselves. */
function readingsOfUrl() {
  const rest = /[?&]url=(.*)/s.exec(location.hash)?.[1] ?? "";
  const [written] = rest.split("&");
  const readings = [rest !== written && decoded(rest), currentState().parameters.get("url"), decoded(written), written];
  return readings.filter(Boolean);
}

/** Returns the link to a view. `parameters` is what URLSearchParams takes. */
function viewHref(view, parameters = {}) {
  const query = new URLSearchParams(parameters).toString().replaceAll("%2F", "/").replaceAll("%3A", ":");
  return query ? `#${view}?${query}` : `#${view}`;
}

const addressHref = (address, parameters = {}) => viewHref("address", { url: address.name, ...parameters });

/** The parameters of one list. They begin with the list's name and a dot, but for those of a view's main list. */
class ListState {
  constructor(name = "") {
    this.prefix = name && `${name}.`;
  }

  get(key) {
    return currentState().parameters.get(this.prefix + key);
  }

  getAll(key) {
    return currentState().parameters.getAll(this.prefix + key);
  }

  /** The names of the open rows. One that is the site's own address may be given whole. */
  get openKeys() {
    return this.getAll("open").map(nameOf);
  }

  /** Returns what `openKeys` becomes if that row is opened or closed. */
  openKeysWith(key, isOpen) {
    const others = this.openKeys.filter((other) => other !== key);
    return isOpen ? [...others, key] : others;
  }

  /** Returns the parameters with these values. A value is text, an array of texts, or null to remove it. */
  changed(values, parameters = currentState().parameters) {
    for (const [key, value] of Object.entries(values)) {
      parameters.delete(this.prefix + key);
      for (const each of [value ?? []].flat()) parameters.append(this.prefix + key, each);
    }
    return parameters;
  }

  /** This adds no step for the Back button. */
  set(values) {
    history.replaceState(history.state, "", viewHref(currentState().view, this.changed(values)));
  }
}

/** A link that keeps some of the state. That may change after it is drawn, so it asks `href` again before each use. */
function stateLink(href, attributes, ...children) {
  const refresh = ({ currentTarget }) => currentTarget.setAttribute("href", href());
  return el("a", { ...attributes, href: href(), pointerdown: refresh, focus: refresh, click: refresh }, children);
}

const innerListName = (outerName, key) => (outerName ? `${outerName}.${key}` : key);

/** Returns the link that opens the row `key` of a list, and goes to the list inside it. The other `parameters` stay. */
function openRowHref(view, listName, key, filter, parameters = new URLSearchParams()) {
  const inner = innerListName(listName, key);
  new ListState(listName).changed({ open: key, page: null }, parameters);
  new ListState(inner).changed({ filter, q: null, page: null }, parameters);
  parameters.set("list", inner);
  return viewHref(view, parameters);
}
