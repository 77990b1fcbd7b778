// A search is words that must all occur, in the exact or the decoded form and in any letter case.

/** @import { Audit } from "./types.js" */
import { route } from "./route.js";
import { decoded } from "./text.js";

/** @type {WeakMap<Audit, {texts: string[], masks: Map<string, Uint8Array>}>} */
const indexes = new WeakMap();

const KEPT_MASKS = 16;

/** @param {string} text */
function searchable(text) {
  if (!/[%\u0080-\uffff]/.test(text)) return text.toLowerCase();
  const shown = decoded(text);
  // A reader knows `Q%26A.html` as `Q&A.html`, though it is not shown so.
  const named = shown.replace(/%[2-7][\da-f]/gi, decodeURIComponent);
  return `${text}\n${shown}${named === shown ? "" : `\n${named}`}`.normalize().toLowerCase();
}

export function searchWords() {
  return (route().q ?? "").split(/\s+/).filter(Boolean);
}

/**
 * @param {string} word
 * @returns {(text: string) => boolean} Whether a searchable text contains it.
 */
function finder(word) {
  const [exact, other = exact] = searchable(word).split("\n");
  return (text) => text.includes(exact) || (other !== exact && text.includes(other));
}

/**
 * For each text of the audit, 1 if it contains `word`. Rows share their texts, so this is far less
 * work than a search of the rows.
 * @param {Audit} audit
 * @param {string} word
 */
export function maskOf(audit, word) {
  const index = indexes.get(audit) ?? { texts: audit.texts.map(searchable), masks: new Map() };
  indexes.set(audit, index);
  let mask = index.masks.get(word);
  if (!mask) {
    const contains = finder(word);
    mask = new Uint8Array(index.texts.length);
    for (let at = 1; at < mask.length; at++) if (contains(index.texts[at])) mask[at] = 1;
    if (index.masks.size >= KEPT_MASKS) index.masks.clear();
    index.masks.set(word, mask);
  }
  return /** @type {Uint8Array} */ (mask);
}

/**
 * Whether a row has each word of the search in one of `columns`, or matches it in some other way.
 * @param {Audit} audit
 * @param {Uint32Array[]} columns
 * @param {(word: string) => (row: number) => boolean} [other]
 * @returns {(row: number) => boolean}
 */
export function rowSearch(audit, columns, other) {
  const words = searchWords().map((word) => ({ mask: maskOf(audit, word), test: other?.(word) }));
  return (row) =>
    words.every(({ mask, test }) => columns.some((column) => mask[column[row]]) || test?.(row));
}

/**
 * Whether `word` is `file:line` for this file, given as a position in the texts, and this line.
 * @param {Audit} audit
 * @param {string} word
 * @returns {(file: number, line: number) => boolean}
 */
export function lineSearch(audit, word) {
  const [, name, number] = /^(.+):(\d+):?$/.exec(word) ?? [];
  if (!name) return () => false;
  const mask = maskOf(audit, name);
  return (file, line) => line === Number(number) && mask[file] > 0;
}

/**
 * A bit for each kind of finding whose name starts with `word`.
 * @param {Audit} audit
 * @param {string} word
 */
export function kindBits({ kinds }, word) {
  const start = word.toLowerCase();
  return kinds.reduce(
    (bits, { name }, at) => (name.startsWith(start) ? bits | (1 << at) : bits),
    0,
  );
}

/**
 * Whether a value has each word of the search in one of its strings.
 * @returns {(value: unknown) => boolean}
 */
export function valueSearch() {
  const finders = searchWords().map(finder);
  /** @type {(value: unknown, contains: (text: string) => boolean) => boolean} */
  const has = (value, contains) =>
    typeof value === "string"
      ? contains(searchable(value))
      : Object.values(value ?? {}).some((part) => has(part, contains));
  return (value) => finders.every((contains) => has(value, contains));
}
