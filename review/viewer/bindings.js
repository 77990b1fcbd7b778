// Bindings: which of them the route asks for, and their table.

/** @import { Audit } from "./types.js" */
/** @import { Route } from "./route.js" */
import { positionOf, rowsWhere } from "./data.js";
import { el, quiet, table } from "./dom.js";
import { filters, narrowedBy, paged } from "./list.js";
import { link, route } from "./route.js";
import { kindBits, lineSearch, maskOf, searchWords } from "./search.js";
import { address, fileLink, written } from "./text.js";

export const WHAT_BINDINGS_ARE =
  "A binding is one reference in a document, such as a link or an image, with the base address " +
  "that it is read against and the target that it then names.";

/**
 * Whether a binding has `word` in its file's name, its base, its reference or its target, or
 * `word` is its `file:line` or a kind of finding about it.
 * @param {Audit} audit
 * @param {string} word
 * @returns {(row: number) => boolean}
 */
function bindingSearch(audit, word) {
  const { base, line, reference, address, fragment, kinds } = audit.bindings;
  const [isAt, wantedKinds] = [lineSearch(audit, word), kindBits(audit, word)];
  const mask = maskOf(audit, word);
  const inBase = audit.bases.uri.map((uri, row) => mask[uri] | mask[audit.bases.file[row]]);
  // A target is stored in two parts, and a word may run from one into the other.
  const split = word.indexOf("#");
  const [before, after] =
    split > 0 ? [word.slice(0, split), word.slice(split)].map((part) => maskOf(audit, part)) : [];
  return (row) =>
    (inBase[base[row]] | mask[reference[row]] | mask[address[row]] | mask[fragment[row]]) > 0 ||
    (split > 0 && (before[address[row]] & after[fragment[row]]) > 0) ||
    (kinds[row] & wantedKinds) !== 0 ||
    isAt(audit.bases.file[base[row]], line[row]);
}

/**
 * Whether a binding is in the file with this name.
 * @param {Audit} audit
 * @param {string} file
 * @returns {(row: number) => boolean}
 */
export function isIn(audit, file) {
  const name = positionOf(audit, file);
  return (row) => audit.bases.file[audit.bindings.base[row]] === name;
}

/**
 * Whether a binding of another document leads to the file with this name.
 * @param {Audit} audit
 * @param {string} file
 * @returns {(row: number) => boolean}
 */
export function leadsTo(audit, file) {
  const { zone, place, address } = audit.bindings;
  const paths = audit.missing.find(([name]) => name === file)?.[1] ?? [file];
  const places = paths.map((path) => positionOf(audit, path));
  const member = audit.files.address[audit.files.name.indexOf(positionOf(audit, file))] || -1;
  const inside = audit.zones.findIndex(({ name }) => name === "inside");
  return (row) => zone[row] === inside && (places.includes(place[row]) || address[row] === member);
}

/**
 * The bindings that match the search and these filters.
 * @param {Audit} audit
 * @param {Route} filters
 */
export function foundBindings(audit, { file, to, place }) {
  const tests = searchWords().map((word) => bindingSearch(audit, word));
  if (file) tests.push(isIn(audit, file));
  if (to) tests.push(leadsTo(audit, to));
  if (place) {
    const position = positionOf(audit, place);
    tests.push((row) => audit.bindings.place[row] === position);
  }
  return rowsWhere(audit.bindings.base.length, (row) => {
    for (const test of tests) if (!test(row)) return false;
    return true;
  });
}

/** @param {Audit} audit */
export function bindingsView(audit) {
  const { zone, kinds } = audit.bindings;
  const zones = audit.zones.map(({ name, place }) => ({ value: name, label: place, count: 0 }));
  const findings = audit.kinds.map(({ name }) => ({ value: name, count: 0 }));
  const wantedZone = zones.findIndex(({ value }) => value === route().zone);
  const wantedKind = findings.findIndex(({ value }) => value === route().kind);
  const found = foundBindings(audit, route());
  let kept = 0;
  // Each filter counts what it would give together with the other one.
  for (const row of found) {
    const inZone = wantedZone < 0 || zone[row] === wantedZone;
    const ofKind = wantedKind < 0 || (kinds[row] >> wantedKind) & 1;
    if (ofKind) zones[zone[row]].count++;
    if (inZone && kinds[row])
      findings.forEach((kind, bit) => (kind.count += (kinds[row] >> bit) & 1));
    if (inZone && ofKind) found[kept++] = row;
  }
  return [
    el(
      "p",
      { class: "quiet" },
      WHAT_BINDINGS_ARE,
      " The ",
      el("mark", {}, "marked"),
      " part of a target came from the reference, and the rest from the base.",
    ),
    ...narrowedBy([
      ["file", "Only those in"],
      ["to", "Only those that lead to"],
      ["place", "Only those that lead to"],
    ]),
    filters("zone", zones),
    filters("kind", findings),
    ...paged(found.subarray(0, kept), "binding", (rows) => bindingTable(audit, rows)),
  ];
}

/**
 * @param {Audit} audit
 * @param {number[]} rows
 */
export function bindingTable({ texts, bases, bindings, kinds }, rows) {
  const cells = rows.map((row) => {
    const base = bindings.base[row];
    const [file, reference] = [texts[bases.file[base]], texts[bindings.reference[row]]];
    const target = texts[bindings.address[row]] + texts[bindings.fragment[row]];
    const found = kinds.filter((_, bit) => (bindings.kinds[row] >> bit) & 1);
    const tags = found.map(({ name }) =>
      link({ view: "findings", kind: name, file, q: reference }, name),
    );
    return [
      fileLink(file, bindings.line[row]),
      [written(reference), tags.length > 0 && el("p", { class: "tags" }, tags)],
      [
        bindings.address[row] ? address(target, bindings.fromBase[row]) : quiet("no target"),
        el(
          "p",
          { class: "small quiet" },
          "base ",
          address(texts[bases.uri[base]]),
          bases.declared[base] > 0 && `, ${texts[bases.why[base]]}`,
        ),
      ],
    ];
  });
  return table("bindings", ["Document", "Reference", "Target"], cells);
}
