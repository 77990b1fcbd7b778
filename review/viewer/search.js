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
 * @returns {(text: string) => boolean} Whether a searchable text holds it.
 */
function finder(word) {
  const [exact, other = exact] = searchable(word).split("\n");
  return (text) => text.includes(exact) || (other !== exact && text.includes(other));
}

/**
 * For each text of the audit, 1 if it holds `word`. Rows share their texts, so this is far less
 * work than a search of the rows.
 * @param {Audit} audit
 * @param {string} word
 */
export function maskOf(audit, word) {
  const index = indexes.get(audit) ?? { texts: audit.texts.map(searchable), masks: new Map() };
  indexes.set(audit, index);
  let mask = index.masks.get(word);
  if (!mask) {
    const holds = finder(word);
    mask = new Uint8Array(index.texts.length);
    for (let at = 1; at < mask.length; at++) if (holds(index.texts[at])) mask[at] = 1;
    if (index.masks.size >= KEPT_MASKS) index.masks.clear();
    index.masks.set(word, mask);
  }
  return /** @type {Uint8Array} */ (mask);
}

/**
 * Whether a row has each word of the search in one of `columns`.
 * @param {Audit} audit
 * @param {Uint32Array[]} columns
 * @returns {(row: number) => boolean}
 */
export function rowSearch(audit, columns) {
  const masks = searchWords().map((word) => maskOf(audit, word));
  return (row) => masks.every((mask) => columns.some((column) => mask[column[row]]));
}

/**
 * Whether a value has each word of the search in one of its strings.
 * @returns {(value: unknown) => boolean}
 */
export function valueSearch() {
  const finders = searchWords().map(finder);
  /** @type {(value: unknown, holds: (text: string) => boolean) => boolean} */
  const has = (value, holds) =>
    typeof value === "string"
      ? holds(searchable(value))
      : Object.values(value ?? {}).some((part) => has(part, holds));
  return (value) => finders.every((holds) => has(value, holds));
}
