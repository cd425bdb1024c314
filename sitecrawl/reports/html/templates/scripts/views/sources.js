// Where repairs are made: the source files that hold broken links, and what `sitecrawl fix` can mend or only guess.

/** `sort` is `mendable` or `guesses`. */
function repairsCard(sort, title, how, rows, moreColumns) {
  return TOTALS[sort] > 0 && card(
    title,
    el("p", {}, prose(how)),
    el("p", { class: "command" }, el("code", {}, ABOUT.mending.commands[sort])),
    ABOUT.mending.commands.mendable.endsWith(" --sources PATH") &&
      el("p", { class: "muted hint" }, "For PATH, put the folder that the site is built from."),
    table({
      name: sort,
      rows,
      total: TOTALS[sort],
      file: "the command's output",
      noun: "address",
      columns: [
        addressColumn("Address", (row) => row.address),
        textColumn("Fault", ({ address }) => address.reason ?? "redirect", ({ address }) =>
          isBroken(address) ? verdictTag(address) : address.next && tag("redirect")),
        addressColumn("Becomes", (row) => row.replacement),
        ...moreColumns,
        referrersColumn((row) => row.address),
      ],
    }),
  );
}

function mendableCard() {
  const [title, how] = ABOUT.mending.isExact
    ? ["What sitecrawl fix can mend", "This command shows the edits, and makes them with --write:"]
    : ["What sitecrawl fix may mend", "These have a sure new address. This command looks for them in your source files and shows the edits:"];
  return repairsCard("mendable", title, how, MENDABLE, [textColumn("Evidence", (row) => row.evidence)]);
}

function guessesCard() {
  const how = "These only look like what was meant. This command adds them to the edits; read those before you add --write:";
  return repairsCard("guesses", "Guesses", how, records("guesses"), []);
}

function sourceFilesCard() {
  const byFile = groupBy(FAULTS.filter((link) => !link.cause.known), (link) => link.file);
  const key = (row) => row.file;
  const { source, target, verdict, text } = LINK_COLUMNS;
  const columns = [target, verdict, text, source, numberColumn("Line", (link) => link.fileLine)];
  return card("Source files with broken links", table({
    rows: SOURCE_FILES,
    total: TOTALS.sourceFiles,
    file: "broken.csv",
    noun: "file",
    key,
    inside: ({ file, linkCount }) => ({
      rows: (byFile.get(file) ?? []).sort((a, b) => a.fileLine - b.fileLine), total: linkCount, file: "broken.csv", noun: "link", columns,
    }),
    columns: [textColumn("File", key), insideColumn("Links", (row) => row.linkCount, { tone: "broken" })],
  }));
}

function sourcesView() {
  return [
    heading("Repairs", "What to edit, and what a command can edit for you."),
    TOTALS.sourceFiles > 0 && sourceFilesCard(),
    mendableCard(),
    guessesCard(),
  ];
}
