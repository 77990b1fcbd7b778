// The first screen: what the verdict does not cover, its facts, and a little of everything else.

/** @import { Child, Data } from "./types.js" */
import { WHAT_BINDINGS_ARE } from "./bindings.js";
import { tally } from "./data.js";
import { el } from "./dom.js";
import { findingsOverview } from "./findings.js";
import { firstFew } from "./list.js";
import { placesOverview } from "./places.js";
import { noteList, problemsOverview } from "./problems.js";
import { comparisonOverview } from "./releases.js";
import { factList } from "./text.js";
import { WHAT_RECORDS_ARE, timeline } from "./timeline.js";
import { isInVerdict } from "./verdict.js";

/**
 * The first note of each kind comes first, so that no number of one kind hides another.
 * @param {Data["notes"]} notes
 */
function notesOverview(notes) {
  const firsts = new Set(
    tally(notes.keys(), (row) => notes[row].kind).map(({ first }) => notes[first]),
  );
  const ordered = [
    notes.filter((note) => firsts.has(note)),
    notes.filter((note) => !firsts.has(note)),
  ];
  const options = { few: Math.max(4, firsts.size), noun: "note", all: { view: "notes" } };
  return firstFew(ordered.flat(), options, noteList);
}

/** @param {Data} data */
export function summaryView(data) {
  const { facts, gaps, notes, problems, audit, comparison, records } = data;
  /** @type {(id: string, title: string, children: Child[]) => Node} */
  const section = (id, title, children) => el("section", { id }, el("h2", {}, title), children);
  const factSection = el(
    "section",
    { id: "facts" },
    factList(facts.filter((fact) => !isInVerdict(fact))),
    !records &&
      !comparison &&
      facts.length > 0 &&
      el("p", { class: "small quiet" }, WHAT_BINDINGS_ARE),
  );
  const gapSection = section("gaps", "What the verdict does not cover", [
    el(
      "ul",
      {},
      gaps.map((gap) => el("li", {}, gap)),
    ),
    notesOverview(notes),
  ]);
  const problemSection =
    problems.length > 0 && section("problems", "Problems", problemsOverview(data));
  // On a phone only the first is in view, and a pass must not be read without its limits.
  const order = {
    good: [gapSection, factSection],
    caution: [factSection, problemSection, gapSection],
    bad: [problemSection, gapSection, factSection],
  };
  return [
    comparison && section("changes", "What changed", comparisonOverview(comparison)),
    ...order[data.verdict.tone],
    audit && section("places", "Where references lead", placesOverview(audit)),
    audit && section("findings", "Findings", findingsOverview(audit)),
    records &&
      section("timeline", "Timeline", [
        el("p", { class: "quiet" }, WHAT_RECORDS_ARE),
        firstFew(records, { few: 20, noun: "record", all: { view: "timeline" } }, (shown) =>
          timeline(data, shown),
        ),
      ]),
  ];
}
