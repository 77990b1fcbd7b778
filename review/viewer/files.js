// The list of files, and the view of one: its bases, its links out and its links in.

/** @import { Audit, Data } from "./types.js" */
import { bindingTable, isIn, leadsTo } from "./bindings.js";
import { basesOf } from "./changes.js";
import { positionOf, rowsWhere } from "./data.js";
import { el, quiet, table } from "./dom.js";
import { acceptedLast, findingCard } from "./findings.js";
import { firstFew, paged } from "./list.js";
import { problemCard } from "./problems.js";
import { route } from "./route.js";
import { rowSearch } from "./search.js";
import { address, digits, fileLink, written } from "./text.js";

/** @param {Audit} audit */
export function foundFiles(audit) {
  return rowsWhere(audit.files.name.length, rowSearch(audit, [audit.files.name]));
}

/** @param {Audit} audit */
export function filesView(audit) {
  const { texts, files, bases, bindings, findings } = audit;
  const [linksOut, found] = [new Uint32Array(texts.length), new Uint32Array(texts.length)];
  for (const base of bindings.base) linksOut[bases.file[base]]++;
  for (const file of findings.file) found[file]++;
  /** @param {number} row */
  const cells = (row) => {
    const name = files.name[row];
    const reading = texts[files.reading[row]] || "bytes only";
    return [fileLink(texts[name]), quiet(reading), digits(linksOut[name]), digits(found[name])];
  };
  const headings = ["File", "Reading", "Bindings", "Findings"];
  return [
    el(
      "p",
      { class: "quiet" },
      "The files that are here. What lies inside another file is named after it, with “!/” between.",
    ),
    ...paged(foundFiles(audit), "file", (rows) => table("files", headings, rows.map(cells))),
  ];
}

/** @param {Data} data */
export function fileView(data) {
  const file = route().file ?? "";
  const own = rowsWhere(data.problems.length, (row) => data.problems[row].path === file);
  const problems = Array.from(own, (row) => problemCard(data, row));
  const { audit } = data;
  if (!audit) return problems;
  const name = positionOf(audit, file);
  const row = audit.files.name.indexOf(name);
  const bases = basesOf(audit, file);
  const linksOut = rowsWhere(audit.bindings.base.length, isIn(audit, file));
  const linksIn = rowsWhere(audit.bindings.base.length, leadsTo(audit, file));
  const findings = acceptedLast(
    audit,
    rowsWhere(audit.findings.file.length, (row) => audit.findings.file[row] === name),
  );
  /** @param {number[]} rows */
  const asTable = (rows) => bindingTable(audit, rows);
  /** @type {(title: string, count: number, content: Node) => Node} */
  const section = (title, count, content) =>
    el("section", {}, el("h3", {}, `${title} `, quiet(digits(count))), count > 0 && content);
  const reading = audit.texts[audit.files.reading[row]] || "taken as bytes, with no references";
  return [
    el("p", { class: "quiet" }, row < 0 ? "No file of this name was read." : `It was ${reading}.`),
    ...problems,
    section("Bases", bases.length, baseTable(audit, bases)),
    section(
      "Findings",
      findings.length,
      firstFew(findings, { few: 5, noun: "finding", all: { view: "findings", file } }, (rows) =>
        rows.map((row) => findingCard(audit, row)),
      ),
    ),
    section(
      "Links out",
      linksOut.length,
      firstFew(linksOut, { few: 20, noun: "binding", all: { view: "bindings", file } }, asTable),
    ),
    section(
      "Links in",
      linksIn.length,
      firstFew(linksIn, { few: 20, noun: "binding", all: { view: "bindings", to: file } }, asTable),
    ),
  ];
}

/**
 * @param {Audit} audit
 * @param {number[]} rows
 */
function baseTable({ texts, bases }, rows) {
  const cells = rows.map((row) => {
    const line = bases.line[row] > 0 && ` on line ${bases.line[row]}`;
    const declaration =
      bases.declared[row] > 0
        ? [line, " as ", written(texts[bases.declared[row]]), ", and a declared base wins"]
        : [];
    return [address(texts[bases.uri[row]]), [texts[bases.why[row]], ...declaration]];
  });
  return table("bases", ["Base", "Reason"], cells);
}
