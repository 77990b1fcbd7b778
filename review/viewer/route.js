// All that the reader has chosen is in the page's address, so a link, Back and Reload keep it.

/** @import { Child } from "./types.js" */
import { el } from "./dom.js";

/**
 * @typedef {Partial<Record<"view" | "q" | "kind" | "zone" | "place" | "file" | "to" | "like"
 *   | "finding" | "problem" | "record" | "page" | "exact", string>>} Route
 */

/** @type {{hash: string, route: Route}} */
let parsed = { hash: "", route: {} };

export function route() {
  if (parsed.hash !== location.hash) {
    // A plus sign is itself here, as in `#q=c++`, and not a space as in a form.
    const pairs = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
    parsed = { hash: location.hash, route: Object.fromEntries(pairs) };
  }
  return parsed.route;
}

/**
 * The address of `to`. The form in which addresses are shown carries over.
 * @param {Route} to
 */
export function href(to) {
  const pairs = Object.entries({ exact: route().exact, ...to }).filter(([, value]) => value);
  const spelled = pairs.map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`);
  return `#${spelled.join("&") || "view=summary"}`;
}

/**
 * @param {Route} to
 * @param {(Child | Child[])[]} children
 */
export function link(to, ...children) {
  return el("a", { href: href(to) }, ...children);
}

/**
 * The present route with some changes, at the start of its list.
 * @param {Route} changes
 * @returns {Route}
 */
export function changed(changes) {
  return { ...route(), page: undefined, ...changes };
}
