// Findings: an overview by kind, the whole list, and one alone.

/** @import { Audit } from "./types.js" */
/** @import { Route } from "./route.js" */
import { positionOf, rowsWhere, tally } from "./data.js";
import { el, labelled, quiet } from "./dom.js";
import { filters, paged, narrowedBy } from "./list.js";
import { link, route } from "./route.js";
import { kindBits, lineSearch, rowSearch } from "./search.js";
import { address, counted, digits, fileLink, sentence, written } from "./text.js";

const WHAT_FINDINGS_ARE =
  "A finding is something that a reviewer should know about a reference, such as a broken link. " +
  "It does not mean that a file was changed.";

const GROUPS_IN_OVERVIEW = 3;

/**
 * The findings that match the search and these filters, with the accepted ones last.
 * @param {Audit} audit
 * @param {Route} only
 */
export function foundFindings(audit, only) {
  const { kind, file, line, message, reference, base, target, subject, accepted } = audit.findings;
  const matches = rowSearch(audit, [file, message, reference, base, target, accepted], (word) => {
    const [isAt, wantedKinds] = [lineSearch(audit, word), kindBits(audit, word)];
    return (row) => ((wantedKinds >> kind[row]) & 1) > 0 || isAt(file[row], line[row]);
  });
  const name = only.file && positionOf(audit, only.file);
  const like = Number(only.like) - 1;
  /** @param {number} row */
  const isAlike = (row) =>
    !only.like || (kind[row] === kind[like] && subject[row] === subject[like]);
  const found = rowsWhere(
    kind.length,
    (row) => (!name || file[row] === name) && isAlike(row) && matches(row),
  );
  return acceptedLast(audit, found);
}

/**
 * @param {Audit} audit
 * @param {Uint32Array} rows
 */
export function acceptedLast({ findings: { accepted } }, rows) {
  const ordered = new Uint32Array(rows.length);
  const open = rows.filter((row) => !accepted[row]);
  ordered.set(open);
  ordered.set(
    rows.filter((row) => accepted[row]),
    open.length,
  );
  return ordered;
}

/** @param {Audit} audit */
export function findingsView(audit) {
  const { kind } = audit.findings;
  const found = foundFindings(audit, route());
  const choices = audit.kinds.map(({ name }) => ({ value: name, count: 0 }));
  for (const row of found) choices[kind[row]].count++;
  const wanted = audit.kinds.findIndex(({ name }) => name === route().kind);
  const rows = wanted < 0 ? found : found.filter((row) => kind[row] === wanted);
  return [
    el("p", { class: "quiet" }, WHAT_FINDINGS_ARE),
    ...narrowedBy([
      ["file", "Only those in"],
      ["like", "Only those like finding"],
    ]),
    filters("kind", choices),
    wanted >= 0 && el("p", {}, `Here ${audit.kinds[wanted].meaning}.`),
    ...paged(rows, "finding", (shown) => shown.map((row) => findingCard(audit, row))),
  ];
}

/** @param {Audit} audit */
export function findingView(audit) {
  const row = Number(route().finding) - 1;
  const kind = audit.kinds[audit.findings.kind[row]];
  if (!kind) return [el("p", {}, "There is no such finding here.")];
  const alike = link({ view: "findings", like: route().finding }, "Show all findings like it");
  return [el("p", {}, `Here ${kind.meaning}.`), findingCard(audit, row), el("p", {}, alike)];
}

/**
 * The most common findings of each kind. Denied kinds come first, and accepted findings last.
 * @param {Audit} audit
 */
export function findingsOverview(audit) {
  const { kind, subject, accepted } = audit.findings;
  const deniedFirst = [...audit.kinds.entries()].sort(([, a], [, b]) => +b.denied - +a.denied);
  const sections = deniedFirst.map(([position, { name, meaning, denied }]) => {
    const rows = rowsWhere(kind.length, (row) => kind[row] === position);
    if (rows.length === 0) return null;
    const all = { view: "findings", kind: name };
    const open = rows.filter((row) => !accepted[row]).length;
    const heading = el(
      "h3",
      {},
      link(all, name),
      " ",
      quiet(`${digits(rows.length)}: ${meaning}`),
      " ",
      denied && el("span", { class: "tag bad" }, `${digits(open)} denied`),
      " ",
      open < rows.length &&
        el("span", { class: "tag action" }, `${digits(rows.length - open)} accepted`),
    );
    const groups = tally(rows, (row) => subject[row])
      .sort((a, b) => +!!accepted[a.first] - +!!accepted[b.first])
      .slice(0, GROUPS_IN_OVERVIEW);
    const more =
      groups.length < rows.length &&
      el("p", {}, link(all, `Show all ${counted(rows.length, "finding")}`));
    return el(
      "section",
      {},
      heading,
      groups.map(({ first, count }) => findingCard(audit, first, count)),
      more,
    );
  });
  return [
    el("p", { class: "quiet" }, WHAT_FINDINGS_ARE, kind.length === 0 && " There are none."),
    ...sections,
  ];
}

/**
 * @param {Audit} audit
 * @param {number} row
 * @param {number} [alike] How many findings it stands for.
 */
export function findingCard({ texts, findings, kinds }, row, alike = 1) {
  /** @param {keyof typeof findings} column */
  const text = (column) => texts[findings[column][row]];
  const [number, kind] = [`${row + 1}`, kinds[findings.kind[row]]];
  const accepted = text("accepted");
  const tag = accepted ? "tag action" : kind.denied ? "tag bad" : "tag";
  const baseLine = findings.baseLine[row] ? ` on line ${findings.baseLine[row]}` : "";
  return el(
    "article",
    { class: "finding" },
    el(
      "header",
      {},
      el("span", { class: tag }, kind.name, accepted && `, ${accepted}`),
      fileLink(text("file"), findings.line[row]),
      el("span", { class: "own-link" }, link({ finding: number }, `Finding ${number}`)),
    ),
    el("p", { class: "message" }, sentence(text("message"))),
    findings.before[row] > 0 &&
      el("pre", {}, text("before"), el("mark", {}, text("marked")), text("after")),
    labelled([
      ["Reference", findings.reference[row] > 0 && written(text("reference"))],
      [
        "Base",
        findings.base[row] > 0 && [address(text("base")), " ", quiet(text("why"), baseLine)],
      ],
      ["Target", findings.target[row] > 0 && address(text("target"))],
    ]),
    alike > 1 &&
      el(
        "p",
        { class: "small" },
        link({ view: "findings", like: number }, `First of ${digits(alike)} like it`),
      ),
  );
}
