// Decides which rows match a search. It reads their cells, and the rows that they hold or stand for.

const MOST_NAMED = 3;
const ACCENTS = /[\u0300-\u036f]/g;
// Capitals, since they also join the dotless i with i, and the two small sigmas.
const normalized = (text) => withoutOrigin(text.toLowerCase()).normalize("NFD").replace(ACCENTS, "").normalize("NFC").toUpperCase();

/** Returns `make`, which then makes its result only once for each owner and row. */
function onceForEach(make) {
  const made = new WeakMap();
  return (owner, row) => {
    if (!made.has(owner)) made.set(owner, new Map());
    const results = made.get(owner);
    if (!results.has(row)) results.set(row, make(owner, row));
    return results.get(row);
  };
}

/** A decoded address has its encoded form as its title, and is found by either. */
const textOfRow = onceForEach((columns, row) => {
  const cells = el("div", {}, columns.map((column) => [column.cell(row), "\n"]));
  const titles = [...cells.querySelectorAll("[title]")].map((element) => element.title);
  return normalized([cells.textContent, ...titles].join("\n"));
});

const insideOf = onceForEach((list, row) => list.inside(row));
/** The lists that a row hides: the one that it opens to, and those that its cells fold into a few words. */
const hiddenLists = (list, row) => present([list.inside && insideOf(list, row), list.columns.map(({ folded }) => folded?.(row))]);

/** Returns those of the words that are in no cell of the row. */
const wordsNotIn = (columns, row, words) =>
  words.filter(({ spellings }) => !spellings.some((spelling) => textOfRow(columns, row).includes(spelling)));

/** What a row lacks must all be in one of those that it hides. */
function hasWords(list, row, words) {
  const lacking = wordsNotIn(list.columns, row, words);
  return !lacking.length || hiddenLists(list, row).some((hidden) => hidden.rows.some((each) => hasWords(hidden, each, lacking)));
}

const rowsWith = (list, words) => (words.length ? list.rows.filter((row) => hasWords(list, row, words)) : list.rows);

/** Returns a list that these rows hide and a cap has cut, if there is one. A search cannot read all of that. */
function cutListBehind(list) {
  for (const row of list.rows) {
    for (const hidden of hiddenLists(list, row)) {
      const cut = hidden.rows.length < hidden.total ? hidden : cutListBehind(hidden);
      if (cut) return cut;
    }
  }
  return null;
}

const OWN_HOSTS = [ABOUT.origin, ABOUT.readableOrigin].map((origin) => asPattern(origin.replace(/^.*\/\/(www\.)?/, "")));
const OWN_HOST = new RegExp(`^(https?://)?(www\\.)?(${OWN_HOSTS.join("|")})(?=[/?#]|$)/?`, "i");
/** What a pasted address may have more than the report shows, in the order in which a search does without it. */
const EXTRAS_OF_AN_ADDRESS = [
  /^[<("'“‘]+|[>)"'”’.,;]+$/g,
  OWN_HOST,
  /(?<=.)#.*/,
  /(?<=.)\?.*/,
  /(?<=\/)index\.\w+$/,
  /(?<=.)\/$/,
  /^https?:\/\//i,
];

/** The word itself and, if it may be an address, ever shorter forms of it. */
function formsOf(typed) {
  const forms = [typed];
  for (const extra of /[/.]/.test(typed) ? EXTRAS_OF_AN_ADDRESS : []) {
    forms.push(forms.at(-1).replace(extra, extra === OWN_HOST ? "/" : ""));
  }
  return [...new Set(present(forms))];
}

/** Each word of a query as it was `typed`, with the longest `form` that the list has and the `spellings` of that. */
function wordsOf(query, list) {
  return query.split(/\s+/).filter(Boolean).map((typed) => {
    const words = formsOf(typed).map((form) => ({ typed, form, spellings: [normalized(form), normalized(decoded(form))] }));
    return words.find((word) => list.rows.some((row) => hasWords(list, row, [word]))) ?? words[0];
  });
}

/** Says where a search did not take the reader at their word, or could not look. */
function searchNotes(list, words) {
  const cut = words.length > 0 && cutListBehind(list);
  const shortened = words.filter(({ typed, form }) => typed !== form);
  return present([
    shortened.map(({ typed, form }) => `Nothing here has “${typed}”, so this shows what has “${form}”.`),
    cut && `The search misses the ${plural(cut.noun)} that were left out of this report. All are in ${cut.file}.`,
  ]).map(note);
}

/** Names the first few of the rows, folded into this cell, by which its row was found. */
function foundInFolded(folded, words) {
  const found = folded && words.length ? rowsWith(folded, words) : [];
  const named = found.slice(0, MOST_NAMED).map((row, index) => [index > 0 && ", ", folded.columns[0].cell(row)]);
  return found.length > 0 && small("Among them: ", named, found.length > MOST_NAMED && " and others");
}
