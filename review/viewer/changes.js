// What a change did to a document's bases and targets: the sealed and the present side by side.

/** @import { Audit, Problem } from "./types.js" */
import { el, quiet, table } from "./dom.js";
import { address, fileLink, written } from "./text.js";

/**
 * @typedef {object} Change
 * @property {string} file
 * @property {number} line
 * @property {"base" | "target" | "added" | "removed"} what
 * @property {string | undefined} text The reference, or the declaration of the base.
 * @property {string | null} [then]
 * @property {string | null} [now]
 */

/** @type {WeakMap<Audit, Map<string, number[]>>} */
const baseIndexes = new WeakMap();

/**
 * The rows of the bases of a file.
 * @param {Audit} audit
 * @param {string} file
 */
export function basesOf(audit, file) {
  let index = baseIndexes.get(audit);
  if (!index) {
    baseIndexes.set(audit, (index = new Map()));
    for (const [row, name] of audit.bases.file.entries()) {
      if (!index.get(audit.texts[name])?.push(row)) index.set(audit.texts[name], [row]);
    }
  }
  return /** @type {number[]} */ (index.get(file) ?? []);
}

/** @type {WeakMap<Audit, Map<string, {start: number, end: number}>>} */
const bindingIndexes = new WeakMap();

/**
 * The rows of the bindings of a file, which follow one another.
 * @param {Audit} audit
 * @param {string} file
 */
function bindingRange(audit, file) {
  let index = bindingIndexes.get(audit);
  if (!index) {
    bindingIndexes.set(audit, (index = new Map()));
    const { texts, bases, bindings } = audit;
    for (let start = 0, end = 0; start < bindings.base.length; start = end) {
      const name = bases.file[bindings.base[start]];
      while (bases.file[bindings.base[end]] === name) end++;
      index.set(texts[name], { start, end });
    }
  }
  return index.get(file) ?? { start: 0, end: 0 };
}

/**
 * The line of each reference of a file as it is now: by its base and text, and by its text alone.
 * @param {Audit | undefined} audit
 * @param {string} file
 */
function linesOf(audit, file) {
  /** @type {Map<string, number>} */
  const lines = new Map();
  if (!audit) return lines;
  const { texts, bases, bindings } = audit;
  const { start, end } = bindingRange(audit, file);
  for (let row = end - 1; row >= start; row--) {
    const text = texts[bindings.reference[row]];
    lines.set(`${texts[bases.uri[bindings.base[row]]]}\n${text}`, bindings.line[row]);
    lines.set(`\n${text}`, bindings.line[row]);
  }
  return lines;
}

/**
 * Every change that a problem lists: bases first, then by file and line. A seal has no lines,
 * so these are the lines of today.
 * @param {Problem} problem
 * @param {Audit | undefined} audit
 * @returns {Change[]}
 */
export function changesOf(problem, audit) {
  const known = new Map();
  /** @type {(file: string, base: string, text: string) => number} */
  const lineOf = (file, base, text) => {
    if (!known.has(file)) known.set(file, linesOf(audit, file));
    return known.get(file).get(`${base}\n${text}`) ?? known.get(file).get(`\n${text}`) ?? 0;
  };
  /** @type {Change[]} */
  const bases = (problem.bases ?? []).map(({ document: file, old_base: then, new_base: now }) => {
    const row =
      audit && basesOf(audit, file).findLast((row) => audit.texts[audit.bases.uri[row]] === now);
    const isDeclared = audit && row !== undefined && audit.bases.declared[row] > 0;
    const text = isDeclared ? audit.texts[audit.bases.declared[row]] : undefined;
    return { what: "base", file, line: isDeclared ? audit.bases.line[row] : 0, text, then, now };
  });
  const file = problem.path ?? "";
  /** @type {Change[]} */
  const references = [];
  for (const { document: file, reference: text, ...moved } of problem.targets ?? []) {
    const line = lineOf(file, moved.new_base, text);
    references.push({
      what: "target",
      file,
      line,
      text,
      then: moved.old_target,
      now: moved.new_target,
    });
  }
  for (const text of problem.references_added ?? []) {
    references.push({ what: "added", file, line: lineOf(file, "", text), text });
  }
  // Those of a moved bundle come with the most telling first.
  if (problem.kind === "changed")
    references.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  for (const text of problem.references_removed ?? [])
    references.push({ what: "removed", file, line: 0, text });
  return [...bases, ...references];
}

/** @param {Change[]} changes */
export function changeTable(changes) {
  const rows = changes.map(({ what, file, line, text, then, now }) => {
    const label = what !== "target" && el("span", { class: "tag" }, what);
    const sides = {
      base: () => differing(then, now),
      target: () => differing(then, now),
      added: () => [quiet("not there"), "a new reference"],
      removed: () => ["a reference", quiet("no longer there")],
    };
    return [
      fileLink(file, line),
      [label, label && " ", text !== undefined && written(text)],
      ...sides[what](),
    ];
  });
  return table("changes", ["Document", "Written", "As sealed", "Now"], rows);
}

/**
 * Two addresses, each marked from the segment in which they part.
 * @param {string | null | undefined} then
 * @param {string | null | undefined} now
 */
export function differing(then, now) {
  let shared = 0;
  while (then && now && shared < then.length && then[shared] === now[shared]) shared++;
  const start = (then ?? "").slice(0, shared).lastIndexOf("/") + 1;
  return [then, now].map((side) => (side ? address(side, start) : quiet("no target")));
}
