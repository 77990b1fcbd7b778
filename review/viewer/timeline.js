// A log's records, oldest first.

/** @import { Data, LogLink, LogRecord } from "./types.js" */
import { contentOf, storedFile } from "./content.js";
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
export function timeline(data, records) {
  return el(
    "ol",
    { class: "timeline" },
    records.map((record) => recordItem(data, record)),
  );
}

/**
 * @param {Data} data
 * @param {LogRecord} record
 */
function recordItem(data, record) {
  const { number, time, action, link: own, resources, rendered, facts, later } = record;
  const faults = data.problems.filter((problem) => problem.record === number);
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
    own &&
      labelled([
        ["Reference", written(own.reference)],
        [own.bases.length > 1 ? "Bases" : "Base", baseChain(own)],
        ["Target", address(own.target)],
        [own.answers.length > 1 ? "Answers" : "Answer", own.answers.length > 0 && answerLines(own)],
        ["Content", own.file && storedFile(data, own.file)],
        ["As shown", rendered.length > 0 && rendered.map((file) => storedFile(data, file))],
        ["Loaded", resources.length > 0 && resourceList(data, resources)],
      ]),
    factList(facts),
    labelled([["Later", changes.length > 0 && changes]]),
    contentOf(data, record),
  );
}

/**
 * Each base, from the document's own address to the one that applies.
 * @param {LogLink} link
 */
function baseChain({ bases }) {
  if (bases.length === 0) return quiet("none: the reference is absolute");
  return bases.map(({ uri, why, declared }, at) =>
    el(
      "p",
      { class: "base" },
      at > 0 && "then ",
      address(uri),
      " ",
      quiet(why, declared !== null && [" as ", written(declared)]),
    ),
  );
}

/** @param {LogLink} link */
function answerLines({ answers }) {
  return answers.map((answer, at) =>
    el(
      "p",
      { class: "answer" },
      at > 0 && "then ",
      address(answer.address),
      " ",
      quiet(answer.outcome),
    ),
  );
}

/** @param {string} verdict What a later record says: that of a new fetch, or "withheld". */
function verdictTag(verdict) {
  return el("span", { class: verdict === "unchanged" ? "tag action" : "tag" }, verdict);
}

/**
 * @param {Data} data
 * @param {LogLink[]} resources
 */
function resourceList(data, resources) {
  const isOpen = resources.length <= 3 || !!route().q;
  const items = resources.map((resource) => {
    const { reference, bases, target, file } = resource;
    const against = bases.flatMap(({ uri }, at) => [
      at > 0 ? ", then " : " against ",
      address(uri),
    ]);
    return el(
      "div",
      { class: "resource" },
      answerLines(resource),
      reference !== target &&
        el("span", { class: "small quiet origin" }, written(reference), against),
      file && storedFile(data, file),
    );
  });
  return el(
    "details",
    { open: isOpen && "" },
    el("summary", {}, counted(resources.length, "resource")),
    items,
  );
}
