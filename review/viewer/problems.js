// Problems and notes: an overview by kind, the whole lists, and one problem with all its changes.

/** @import { Child, Data, Problem } from "./types.js" */
import { changeTable, changesOf } from "./changes.js";
import { rowsWhere, tally } from "./data.js";
import { el } from "./dom.js";
import { filters, firstFew, paged } from "./list.js";
import { link, route } from "./route.js";
import { valueSearch } from "./search.js";
import { counted, fileLink, sentence } from "./text.js";

/** @type {Record<string, string | undefined>} */
const PROBLEM_MEANINGS = {
  changed: "This is not as it was sealed",
  missing: "This was sealed, and is not here",
  added: "This is here, and was not sealed",
};

/** @param {Data} data */
export function foundProblems({ problems, audit }) {
  const matches = valueSearch();
  // Finding the lines of changes takes time, so it is done only for a search that has one.
  const hasLine = /:\d/.test(route().q ?? "");
  /** @param {Problem} problem */
  const places = (problem) => (hasLine ? changesOf(problem, audit).map(placeOf) : []);
  return rowsWhere(problems.length, (row) => matches([problems[row], places(problems[row])]));
}

/** @param {{file: string, line: number}} change */
function placeOf({ file, line }) {
  return `${file}:${line}`;
}

/** @param {Data} data */
export function problemsView(data) {
  const found = foundProblems(data);
  const kinds = tally(found, (row) => data.problems[row].kind);
  const rows = found.filter((row) => !route().kind || data.problems[row].kind === route().kind);
  return [
    el(
      "p",
      { class: "quiet" },
      "A problem is a check that failed. One is enough for verification to fail.",
    ),
    filters(
      "kind",
      kinds.map(({ key, count }) => ({ value: key, count })),
    ),
    ...paged(rows, "problem", (shown) => shown.map((row) => problemCard(data, row))),
  ];
}

/**
 * A few problems of each kind, the rarest kind first, so that no number of one hides another.
 * @param {Data} data
 */
export function problemsOverview(data) {
  const { problems } = data;
  const kinds = tally(problems.keys(), (row) => problems[row].kind).reverse();
  return kinds.map(({ key: kind }) => {
    const rows = rowsWhere(problems.length, (row) => problems[row].kind === kind);
    const options = { few: 3, noun: `“${kind}” problem`, all: { view: "problems", kind } };
    return firstFew(rows, options, (shown) => shown.map((row) => problemCard(data, row)));
  });
}

/** @param {Data} data */
export function problemView(data) {
  const row = Number(route().problem) - 1;
  if (!data.problems[row]) return [el("p", {}, "There is no such problem here.")];
  const matches = valueSearch();
  const changes = changesOf(data.problems[row], data.audit).filter((change) =>
    matches([change, placeOf(change)]),
  );
  return [card(data, row, changes.length > 0 && paged(changes, "change", changeTable))];
}

/**
 * @param {Data} data
 * @param {number} row
 */
export function problemCard(data, row) {
  const changes = changesOf(data.problems[row], data.audit);
  const options = { few: 5, noun: "change", all: { problem: `${row + 1}` } };
  return card(data, row, firstFew(changes, options, changeTable));
}

/**
 * @param {Data} data
 * @param {number} row
 * @param {Child | Child[]} changes
 */
function card({ problems, records }, row, changes) {
  const { kind, message, path, record, members, targets, moved, unlisted } = problems[row];
  const meaning = !records && PROBLEM_MEANINGS[kind];
  const rest = unlisted || (moved ?? 0) - (moved ? (targets?.length ?? 0) : 0);
  const command = moved ? "refseal relocate" : "refseal diff";
  return el(
    "article",
    { class: "problem" },
    el(
      "header",
      {},
      el("span", { class: "tag bad" }, kind),
      records
        ? !!record && link({ record: `${record}` }, `Record ${record}`)
        : path && fileLink(path),
      el("span", { class: "own-link" }, link({ problem: `${row + 1}` }, `Problem ${row + 1}`)),
    ),
    el(
      "p",
      { class: "message" },
      meaning && path ? `${meaning}${message.slice(path.length)}.` : sentence(message),
    ),
    members &&
      el(
        "p",
        {},
        "Members that differ: ",
        members.flatMap((name, at) => [at > 0 && ", ", el("code", {}, name)]),
      ),
    changes,
    rest > 0 &&
      el(
        "p",
        { class: "quiet" },
        `Not listed: ${counted(rest, "more change")}. `,
        el("code", {}, command),
        " lists them.",
      ),
  );
}

/** @param {Data} data */
export function foundNotes({ notes }) {
  const matches = valueSearch();
  return notes.filter((note) => matches(note));
}

/** @param {Data} data */
export function notesView(data) {
  return [
    el("p", { class: "quiet" }, "A note is something that the verdict does not cover."),
    ...paged(foundNotes(data), "note", noteList),
  ];
}

/** @param {Data["notes"]} notes */
export function noteList(notes) {
  return el(
    "ul",
    { class: "notes" },
    notes.map(({ message }) => el("li", {}, sentence(message))),
  );
}
