// Builds elements. Every string becomes text, never markup, and cannot hide or reorder other text.

/** @import { Child } from "./types.js" */

const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?! )\p{Zs}`;

// The blocks that Unicode keeps for scripts that run from right to left.
const RIGHT_TO_LEFT = String.raw`(?:(?!\p{Cf})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}])+`;

// What joins the words of one name. A slash or a comma does not: it separates names.
const JOINER = String.raw`[-\u2010-\u2014 _.'’+&\d]+`;

const SPECIAL = new RegExp(`(${INVISIBLE})|${RIGHT_TO_LEFT}(?:${JOINER}${RIGHT_TO_LEFT})*`, "gu");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} attributes
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, value);
  }
  return fill(element, children.flat());
}

/**
 * Replaces the children of `parent`.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) {
    if (typeof child === "string") appendText(parent, child);
    else if (child) parent.append(child);
  }
  return parent;
}

/**
 * Spells out invisible characters. Each right-to-left name is isolated, so that the
 * parts of a sentence or a path keep their order.
 * @param {Element} parent
 * @param {string} text
 */
function appendText(parent, text) {
  let end = 0;
  for (const { 0: found, 1: invisible, index } of text.matchAll(SPECIAL)) {
    const part = document.createElement(invisible ? "span" : "bdi");
    part.textContent = invisible ? codePoint(found) : found;
    if (invisible) part.className = "invisible";
    parent.append(text.slice(end, index), part);
    end = index + found.length;
  }
  parent.append(text.slice(end));
}

/** @param {string} character */
function codePoint(character) {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/**
 * `text` for a place that takes no elements, such as a title.
 * @param {string} text
 */
export function plain(text) {
  return el("span", {}, text).textContent;
}

/** @param {(Child | Child[])[]} children */
export function quiet(...children) {
  return el("span", { class: "quiet" }, ...children);
}

/**
 * A list of labels and values, without those that have no value.
 * @param {[string, Child | Child[]][]} pairs
 */
export function labelled(pairs) {
  const shown = pairs.filter(([, value]) => value);
  return el(
    "dl",
    {},
    shown.flatMap(([label, value]) => [el("dt", {}, label), el("dd", {}, value)]),
  );
}

/**
 * A table. On a narrow screen each cell shows its heading.
 * @param {string} name
 * @param {string[]} headings
 * @param {(Child | Child[])[][]} rows
 */
export function table(name, headings, rows) {
  const head = el(
    "tr",
    {},
    headings.map((heading) => el("th", { scope: "col" }, heading)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      {},
      cells.map((cell, at) => el("td", { "data-label": headings[at] }, el("div", {}, cell))),
    ),
  );
  return el("table", { class: name }, el("thead", {}, head), el("tbody", {}, body));
}
