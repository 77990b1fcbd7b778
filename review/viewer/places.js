// Where references lead: a bar of all of them, and the list of places outside the bundle.

/** @import { Audit } from "./types.js" */
import { rowsWhere, tally } from "./data.js";
import { el, quiet, table } from "./dom.js";
import { filters, paged } from "./list.js";
import { link, route } from "./route.js";
import { rowSearch } from "./search.js";
import { address, digits } from "./text.js";

const OUTSIDE_ZONES = ["other-host", "leaving", "other-scheme"];
const PLACES_IN_OVERVIEW = 4;

/**
 * The hosts, paths or schemes of a zone outside the bundle that match the search, the most used first.
 * @param {Audit} audit
 * @param {string} name
 */
export function placesOf(audit, name) {
  const { zone, place } = audit.bindings;
  const wanted = OUTSIDE_ZONES.includes(name)
    ? audit.zones.findIndex((known) => known.name === name)
    : -1;
  const matches = rowSearch(audit, [place]);
  const rows =
    wanted < 0 ? [] : rowsWhere(zone.length, (row) => zone[row] === wanted && matches(row));
  return tally(rows, (row) => place[row]).map(({ key, count }) => ({
    name: audit.texts[key],
    key,
    count,
  }));
}

/** @param {Audit} audit */
export function outsideView(audit) {
  const { bindings, texts } = audit;
  const zone = route().zone ?? OUTSIDE_ZONES[0];
  const noun = { leaving: "path", "other-scheme": "scheme" }[zone] ?? "host";
  const bit = audit.kinds.findIndex(({ name }) => name === "unsealed-resource");
  const loads = new Uint32Array(texts.length);
  bindings.kinds.forEach((kinds, row) => (loads[bindings.place[row]] += (kinds >> bit) & 1));
  const choices = OUTSIDE_ZONES.map((value) => {
    const label = audit.zones.find(({ name }) => name === value)?.place;
    return { value, label, count: placesOf(audit, value).length };
  });
  /** @param {ReturnType<typeof placesOf>[number]} place */
  const cells = ({ name, key, count }) => {
    const all = { view: "bindings", zone, place: name };
    const loaded = loads[key]
      ? link({ ...all, kind: "unsealed-resource" }, digits(loads[key]))
      : "0";
    return [address(name), link(all, digits(count)), loaded];
  };
  const headings = [noun[0].toUpperCase() + noun.slice(1), "Bindings", "Loaded"];
  return [
    el(
      "p",
      { class: "quiet" },
      "The seal does not cover what is at these places. What a page loads from one, such as a script or an image, can change what a reader sees.",
    ),
    filters("zone", choices, zone),
    ...paged(placesOf(audit, zone), noun, (places) => table("places", headings, places.map(cells))),
  ];
}

/** @param {Audit} audit */
export function placesOverview(audit) {
  const all = audit.bindings.zone.length;
  if (all === 0) return [el("p", {}, "No reference was read in this bundle.")];
  const counts = audit.zones.map(() => 0);
  for (const zone of audit.bindings.zone) counts[zone]++;
  const used = audit.zones
    .map((zone, at) => ({ ...zone, count: counts[at] }))
    .filter(({ count }) => count);
  const bar = used.map(({ name, count }) => {
    const part = el("span", { class: name });
    part.style.flexGrow = `${count}`;
    return part;
  });
  const legend = used.map(({ name, place, count }) => {
    const share = (100 * count) / all;
    const places = placesOf(audit, name);
    const named = places
      .slice(0, PLACES_IN_OVERVIEW)
      .map(({ name, count }) => el("li", {}, address(name), quiet(digits(count))));
    return el(
      "div",
      { class: name },
      el(
        "p",
        {},
        el("b", {}, digits(count)),
        " ",
        link({ view: "bindings", zone: name }, place),
        " ",
        quiet(share < 0.1 ? "(<0.1%)" : `(${share.toFixed(1)}%)`),
      ),
      el(
        "ul",
        {},
        named,
        places.length > named.length &&
          el("li", {}, link({ view: "outside", zone: name }, `Show all ${digits(places.length)}`)),
      ),
    );
  });
  return [
    el("div", { class: "bar", "aria-hidden": "true" }, bar),
    el("div", { class: "legend" }, legend),
    el(
      "p",
      { class: "quiet" },
      `${audit.relative}. A signature over the bytes alone does not fix those.`,
    ),
  ];
}
