// Two releases side by side: what became of each reference, and which files differ.

/** @import { Comparison, FileChange, ReferenceChange } from "./types.js" */
import { differing } from "./changes.js";
import { tally } from "./data.js";
import { el, quiet, table } from "./dom.js";
import { filters, firstFew, paged } from "./list.js";
import { route } from "./route.js";
import { valueSearch } from "./search.js";
import { written } from "./text.js";

/** @param {Comparison} comparison */
export function foundReferenceChanges({ references }) {
  return references.filter(valueSearch());
}

/** @param {Comparison} comparison */
export function foundFileChanges({ files }) {
  return files.filter(valueSearch());
}

/**
 * A list with a filter for each kind of its items.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} kindOf
 * @param {(items: Item[]) => Node} render
 */
function changesByKind(items, kindOf, render) {
  const kinds = tally(items.keys(), (row) => kindOf(items[row]));
  const shown = items.filter((item) => !route().kind || kindOf(item) === route().kind);
  const choices = kinds.map(({ key, count }) => ({ value: key, count }));
  return [filters("kind", choices), ...paged(shown, "change", render)];
}

/** @param {Comparison} comparison */
export function referenceChangesView(comparison) {
  const found = foundReferenceChanges(comparison);
  return changesByKind(found, ({ effect }) => effect, referenceChangeTable);
}

/** @param {Comparison} comparison */
export function fileChangesView(comparison) {
  return changesByKind(foundFileChanges(comparison), ({ what }) => what, fileChangeTable);
}

/**
 * The first few changes of both lists. Those that fail come first.
 * @param {Comparison} comparison
 */
export function comparisonOverview({ references, files }) {
  /** @param {string} view */
  const options = (view) => ({ few: 10, noun: "change", all: { view } });
  return [
    references.length > 0 && el("h3", {}, "References"),
    firstFew(references, options("references"), referenceChangeTable),
    files.length > 0 && el("h3", {}, "Files"),
    firstFew(files, options("files"), fileChangeTable),
    references.length + files.length === 0 && el("p", {}, "No file and no reference differs."),
  ];
}

/** @param {ReferenceChange[]} changes */
function referenceChangeTable(changes) {
  const rows = changes.map((change) => {
    const { document: file, reference, effect, fails, why } = change;
    const [then, now] = differing(change.old_target, change.new_target);
    const absent = () => quiet(reference === null ? "not read" : "not there");
    return [
      [el("span", { class: fails ? "tag bad" : "tag" }, effect), why && " ", why && quiet(why)],
      [el("code", {}, file), reference !== null && ": ", reference !== null && written(reference)],
      change.old_base ? then : absent(),
      change.new_base ? now : absent(),
    ];
  });
  return table("changes", ["Change", "Written in", "Old target", "New target"], rows);
}

/** @param {FileChange[]} changes */
function fileChangeTable(changes) {
  const rows = changes.map(({ what, path, detail }) => [
    el("span", { class: "tag" }, what),
    [el("code", {}, path), detail && " ", detail && quiet(detail)],
  ]);
  return table("changes", ["Change", "File"], rows);
}
