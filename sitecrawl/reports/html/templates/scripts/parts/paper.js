// How much of a list goes on paper, and the words that say so. print.js tells when the view is drawn for paper.

const PAPER = { isInUse: false, rowsOfAList: 2000, rowsInsideAList: 5000 };

/** The most rows that each of these opened lists may print, so that a huge one does not crowd out the rest. */
function shareOfPaper(lists) {
  let most = PAPER.rowsOfAList;
  while (sum(lists, ({ rows }) => Math.min(rows.length, most)) > PAPER.rowsInsideAList) most--;
  return most;
}

/** Paper has no search box, pager or buttons, so it says why rows are missing: not `found`, not `drawn`, or not `open`. */
function paperNotes({ list, query, filter }, { found, drawn, open }) {
  const { noun, file = "report.html" } = list;
  const choices = present([query.trim() && `the search “${query.trim()}”`, filter && `the filter “${filter.label}”`]);
  const closed = list.inside ? drawn.length - open.length : 0;
  return present([
    choices.length > 0 && `Only what matches ${choices.join(" and ")} is printed.`,
    drawn.length < found.length && `This printout has the first ${number(drawn.length)} of ${counted(found.length, noun)}. The rest are in ${file}.`,
    closed > 0 && `This printout leaves out the rows inside ${counted(closed, `closed ${noun}`)}. With all closed, all are printed.`,
  ]).map(note);
}
