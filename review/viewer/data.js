// Reads what `Page::data` writes.

/** @import { Audit, Data, Head } from "./types.js" */

/**
 * @param {ArrayBuffer} buffer
 * @returns {Data}
 */
export function readData(buffer) {
  const bytes = new Uint8Array(buffer);
  let offset = bytes.indexOf(0x0a) + 1;
  /** @type {Head} */
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset)));
  const tables = head.tables.map(([name, { columns, rows }]) => {
    const cells = columns.map((column) => {
      offset += 4 * rows;
      return [column, new Uint32Array(buffer, offset - 4 * rows, rows)];
    });
    return [name, Object.fromEntries(cells)];
  });
  /** @type {Audit | undefined} */
  const audit = head.audit && { ...head.audit, texts: head.texts, ...Object.fromEntries(tables) };
  /** @type {Data["stored"]} */
  const stored = new Map();
  for (const [sha256, size] of head.stored)
    stored.set(sha256, bytes.subarray(offset, (offset += size)));
  return { ...head, audit, stored };
}

/**
 * The bytes in an element of the page, gzipped and in Base64.
 * @param {string} id
 */
export function unpack(id) {
  const text = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).arrayBuffer();
}

/**
 * The numbers below `count` that pass `test`.
 * @param {number} count
 * @param {(row: number) => boolean} test
 */
export function rowsWhere(count, test) {
  const rows = new Uint32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (test(row)) rows[found++] = row;
  return rows.subarray(0, found);
}

/**
 * How many of `rows` have each key, the most common first, with the first row that has it.
 * @template Key
 * @param {Iterable<number>} rows
 * @param {(row: number) => Key} keyOf
 */
export function tally(rows, keyOf) {
  /** @type {Map<Key, {key: Key, first: number, count: number}>} */
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    const group = groups.get(key);
    if (group) group.count++;
    else groups.set(key, { key, first: row, count: 1 });
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

/**
 * The position of a text, or -1. Position 0 is no text, so it is never found.
 * @param {Audit} audit
 * @param {string} text
 */
export function positionOf(audit, text) {
  return audit.texts.indexOf(text, 1);
}
