// Long lists: a page at a time on a screen, and whole on paper.

/** @import { Child } from "./types.js" */
/** @import { Route } from "./route.js" */
import { el } from "./dom.js";
import { changed, href, link, route } from "./route.js";
import { counted, digits } from "./text.js";

const ON_SCREEN = 100;

// Some hundreds of sheets. A browser fails to lay out a million rows.
const ON_PAPER = 10_000;

export const medium = { isPaper: false };

/**
 * The part of `items` that the route asks for, with a count and links to the rest.
 * @template Item
 * @param {ArrayLike<Item>} items
 * @param {string} noun
 * @param {(items: Item[]) => Child | Child[]} render
 */
export function paged(items, noun, render) {
  const pages = Math.ceil(items.length / ON_SCREEN);
  const page = Math.max(1, Math.min(pages, Math.floor(Number(route().page)) || 1));
  const start = medium.isPaper && items.length <= ON_PAPER ? 0 : (page - 1) * ON_SCREEN;
  const shown = part(items, start, medium.isPaper ? ON_PAPER : ON_SCREEN);
  const range = `${digits(start + 1)} to ${digits(start + shown.length)} of `;
  const count = (shown.length < items.length ? range : "") + counted(items.length, noun);
  /** @type {(to: number, label: string) => Child} */
  const turn = (to, label) =>
    to !== page && to >= 1 && to <= pages && link(changed({ page: `${to}` }), label);
  const turns = () =>
    el(
      "span",
      { class: "turns control" },
      turn(1, "First"),
      turn(page - 1, "Previous"),
      turn(page + 1, "Next"),
      turn(pages, "Last"),
    );
  return [
    el("p", { class: "caption" }, el("span", { class: "count" }, count), turns()),
    shown.length > 0 && el("div", {}, render(shown)),
    pages > 1 && el("p", { class: "caption" }, el("span", {}), turns()),
  ];
}

/**
 * The first few of `items`, and a link to the view that has them all.
 * @template Item
 * @param {ArrayLike<Item>} items
 * @param {{few: number, noun: string, all: Route}} options
 * @param {(items: Item[]) => Child | Child[]} render
 */
export function firstFew(items, { few, noun, all }, render) {
  const shown = part(items, 0, medium.isPaper ? ON_PAPER : few);
  const count = counted(items.length, noun);
  const more = medium.isPaper
    ? `These are the first ${digits(shown.length)} of ${count}.`
    : link(all, `Show all ${count}`);
  return el(
    "div",
    {},
    shown.length > 0 && render(shown),
    shown.length < items.length && el("p", {}, more),
  );
}

/**
 * @template Item
 * @param {ArrayLike<Item>} items
 * @param {number} start
 * @param {number} most
 */
function part(items, start, most) {
  return Array.from({ length: Math.min(most, items.length - start) }, (_, at) => items[start + at]);
}

/**
 * Links that each turn one value of a filter on or off.
 * @param {keyof Route} key
 * @param {{value: string, label?: string, count: number}[]} choices
 * @param {string} [on] The value that applies.
 */
export function filters(key, choices, on = route()[key]) {
  const shown = choices.filter(({ value, count }) => count > 0 || on === value);
  const links = shown.map(({ value, label, count }) => {
    const isOn = on === value;
    const to = href(changed({ [key]: isOn ? undefined : value }));
    const attributes = { class: "chip", href: to, "aria-current": isOn && "true" };
    return el("a", attributes, label ?? value, " ", el("b", {}, digits(count)));
  });
  return shown.length > 0 && el("p", { class: "chips" }, links);
}

/**
 * Says what else narrows a list, each with a link that ends it.
 * @param {[keyof Route, string][]} labels
 */
export function narrowedBy(labels) {
  const on = labels.filter(([key]) => route()[key]);
  return on.map(([key, label]) => {
    const end = el(
      "span",
      { class: "control" },
      " ",
      link(changed({ [key]: undefined }), "Remove this filter"),
    );
    return el("p", {}, `${label} `, el("code", {}, route()[key]), end);
  });
}
