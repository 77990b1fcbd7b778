// A log's records, oldest first.

/** @import { Data, LogLink, LogRecord } from "./types.js" */
import { el, labelled, quiet } from "./dom.js";
import { paged } from "./list.js";
import { link, route } from "./route.js";
import { valueSearch } from "./search.js";
import { address, counted, factList, sentence, written } from "./text.js";

export const WHAT_RECORDS_ARE =
  "A record is one reference that someone acted on, with the base address that it was read " +
  "against, the target that it then named, and what they got there.";

/** @param {Data} data */
export function foundRecords({ records = [] }) {
  const matches = valueSearch();
  const [, label, number] = /^\s*(record\s*#?|#)?(\d+)\s*$/i.exec(route().q ?? "") ?? [];
  const numbered = records.filter((record) => record.number === Number(number));
  if (label) return numbered;
  // A bare number may also be a year or a status.
  return [...numbered, ...records.filter((record) => record !== numbered[0] && matches(record))];
}

/** @param {Data} data */
export function timelineView(data) {
  const list = paged(foundRecords(data), "record", (records) => timeline(data, records));
  return [el("p", { class: "quiet" }, WHAT_RECORDS_ARE), ...list];
}

/** @param {Data} data */
export function recordView(data) {
  const record = data.records?.find(({ number }) => `${number}` === route().record);
  return [
    record ? timeline(data, [record]) : el("p", {}, "That record is not here, or cannot be read."),
  ];
}

/**
 * @param {Data} data
 * @param {LogRecord[]} records
 */
export function timeline({ problems }, records) {
  const items = records.map(
    ({ number, time, action, link: own, redirects, resources, facts, later }) => {
      const faults = problems.filter(({ record }) => record === number);
      const changes = later.map(({ record, verdict, details }) =>
        el(
          "p",
          {},
          link({ record: `${record}` }, `Record ${record}`),
          " ",
          verdictTag(verdict),
          details.map((text) => el("span", { class: "origin" }, sentence(text))),
        ),
      );
      const verdicts = [...new Set(later.map(({ verdict }) => verdict))];
      return el(
        "li",
        { class: faults.length > 0 && "faulty" },
        el(
          "header",
          {},
          el("b", {}, time),
          el("span", { class: "tag action" }, action),
          verdicts.map((verdict) => verdict !== "unchanged" && verdictTag(`later: ${verdict}`)),
          el("span", { class: "own-link" }, link({ record: `${number}` }, `Record ${number}`)),
        ),
        faults.map(({ kind, message }) =>
          el("p", {}, el("span", { class: "tag bad" }, kind), " ", sentence(message)),
        ),
        labelled([
          ["Reference", written(own.reference)],
          ["Base", [!!own.base && address(own.base), " ", quiet(own.why)]],
          ["Target", address(own.target)],
          ["Redirected", redirects.length > 0 && redirects.map(linkLine)],
          ["Answer", own.outcome],
          ["Loaded", resources.length > 0 && resourceList(resources)],
        ]),
        factList(facts),
        labelled([["Later", changes.length > 0 && changes]]),
      );
    },
  );
  return el("ol", { class: "timeline" }, items);
}

/** @param {string} verdict What a later record says: that of a new fetch, or "withheld". */
function verdictTag(verdict) {
  return el("span", { class: verdict === "unchanged" ? "tag action" : "tag" }, verdict);
}

/** @param {LogLink[]} resources */
function resourceList(resources) {
  const isOpen = resources.length <= 3 || !!route().record || !!route().q;
  const summary = el("summary", {}, counted(resources.length, "resource"));
  return el("details", { open: isOpen && "" }, summary, resources.map(linkLine));
}

/** @param {LogLink} link */
function linkLine({ reference, base, target, outcome }) {
  const origin =
    reference !== target &&
    el("span", { class: "small quiet origin" }, written(reference), " against ", address(base));
  return el("p", {}, address(target), " ", quiet(outcome), origin);
}
