// The frame around every view: the verdict, the tabs and the search.

/** @import { Child, Data } from "./types.js" */
import { followHistory, returnTo } from "./back.js";
import { bindingsView, foundBindings } from "./bindings.js";
import { el, fill, plain, quiet } from "./dom.js";
import { fileView, filesView, foundFiles } from "./files.js";
import { findingView, findingsView, foundFindings } from "./findings.js";
import { medium } from "./list.js";
import { outsideView, placesOf } from "./places.js";
import { foundNotes, foundProblems, notesView, problemView, problemsView } from "./problems.js";
import { fileChangesView, foundFileChanges } from "./releases.js";
import { foundReferenceChanges, referenceChangesView } from "./releases.js";
import { changed, href, route } from "./route.js";
import { summaryView } from "./summary.js";
import { digits } from "./text.js";
import { foundRecords, recordView, timelineView } from "./timeline.js";
import { verdictBox } from "./verdict.js";

/** @typedef {{view: string, title: string, render: () => Child[], count?: () => number}} View */

const TYPING_PAUSE_MS = 120;

/**
 * @param {Data} data
 * @returns {View[]}
 */
function tabsOf(data) {
  const { audit, comparison, records, problems, notes } = data;
  /** @type {(view: string, title: string, render: View["render"], found: () => ArrayLike<unknown>) => View} */
  const tab = (view, title, render, found) => ({
    view,
    title,
    render,
    count: () => found().length,
  });
  const tabs = [
    { view: "summary", title: "Summary", render: () => summaryView(data) },
    problems.length > 0 &&
      tab(
        "problems",
        "Problems",
        () => problemsView(data),
        () => foundProblems(data),
      ),
    notes.length > 0 &&
      tab(
        "notes",
        "Notes",
        () => notesView(data),
        () => foundNotes(data),
      ),
    records &&
      tab(
        "timeline",
        "Timeline",
        () => timelineView(data),
        () => foundRecords(data),
      ),
    comparison &&
      tab(
        "references",
        "References",
        () => referenceChangesView(comparison),
        () => foundReferenceChanges(comparison),
      ),
    comparison &&
      tab(
        "files",
        "Files",
        () => fileChangesView(comparison),
        () => foundFileChanges(comparison),
      ),
    audit &&
      tab(
        "findings",
        "Findings",
        () => findingsView(audit),
        () => foundFindings(audit, {}),
      ),
    audit &&
      tab(
        "bindings",
        "Bindings",
        () => bindingsView(audit),
        () => foundBindings(audit, {}),
      ),
    audit &&
      tab(
        "files",
        "Files",
        () => filesView(audit),
        () => foundFiles(audit),
      ),
    audit &&
      tab(
        "outside",
        "Outside hosts",
        () => outsideView(audit),
        () => placesOf(audit, "other-host"),
      ),
  ];
  return tabs.filter((tab) => !!tab);
}

/**
 * The view that the route asks for. One item counts under the tab of its list.
 * @param {Data} data
 * @param {View[]} tabs
 * @returns {View}
 */
function chosenView(data, tabs) {
  const { view, q, file, finding, problem, record } = route();
  const { audit } = data;
  if (finding && audit)
    return { view: "findings", title: `Finding ${finding}`, render: () => findingView(audit) };
  if (problem)
    return { view: "problems", title: `Problem ${problem}`, render: () => problemView(data) };
  if (record)
    return { view: "timeline", title: `Record ${record}`, render: () => recordView(data) };
  if (file && !view) return { view: "files", title: file, render: () => fileView(data) };
  if (!q || (view && view !== "summary")) return tabs.find((tab) => tab.view === view) ?? tabs[0];
  // A search from the summary shows the first list in which it finds something.
  const names = ["bindings", "references", "timeline", "findings", "problems", "notes", "files"];
  const lists = names.flatMap((name) => tabs.filter((tab) => tab.view === name));
  return lists.find((tab) => tab.count?.()) ?? lists[0] ?? tabs[0];
}

/**
 * Shows `data` in `root`, and follows the page's address until `signal` ends that.
 * @param {HTMLElement} root
 * @param {Data} data
 * @param {AbortSignal} [signal]
 */
export function showViewer(root, data, signal) {
  const { name, made, verdict } = data;
  const tabs = tabsOf(data);
  const nav = el("nav", { class: "control", "aria-label": "Views" });
  const search = el("input", {
    id: "search",
    type: "search",
    "aria-label": "Search",
    placeholder: "Search everything",
  });
  const exact = el("input", { id: "exact", type: "checkbox" });
  const status = el("p", { class: "unseen", role: "status" });
  const content = el("div", { id: "view" });
  fill(root, [
    el(
      "header",
      {},
      el("h1", {}, quiet(data.records ? "Log " : data.comparison ? "Releases " : "Bundle "), name),
      el("p", { class: "quiet" }, made),
    ),
    verdictBox(data),
    el(
      "div",
      { class: "tools control", role: "search" },
      search,
      el("label", {}, exact, " Exact addresses"),
    ),
    nav,
    status,
    content,
  ]);

  /** @type {{q?: string, counts?: (number | undefined)[]}} */
  let tabCounts = {};
  const render = () => {
    const { q } = route();
    const chosen = chosenView(data, tabs);
    if (!tabCounts.counts || tabCounts.q !== q)
      tabCounts = { q, counts: tabs.map((tab) => tab.count?.()) };
    const links = tabs.map(({ view, title }, at) => {
      const count = tabCounts.counts?.[at];
      const to = href(count === undefined ? {} : { view, q });
      const attributes = { href: to, "aria-current": view === chosen.view && "page" };
      return el("a", attributes, title, count !== undefined && el("b", {}, digits(count)));
    });
    fill(nav, links);
    const heading = el(
      "h2",
      { tabindex: "-1", class: chosen === tabs[0] && "unseen" },
      chosen.title,
      q && ` with “${q}”`,
    );
    fill(content, [heading, ...chosen.render()]);
    if (search.value !== (q ?? "")) search.value = q ?? "";
    exact.checked = !!route().exact;
    status.textContent = content.querySelector(".count")?.textContent ?? "";
    document.title = plain(
      `${verdict.title}: ${name}${chosen === tabs[0] ? "" : `, ${chosen.title}`}`,
    );
    return heading;
  };

  const enter = followHistory();
  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      // A search keeps the filters of a list, and leaves the view of one item. Back undoes it whole.
      const q = search.value;
      const to = href(
        (route().view ?? "summary") === "summary" && !route().problem ? { q } : changed({ q }),
      );
      history[route().q ? "replaceState" : "pushState"](null, "", to);
      enter();
      render();
    }, TYPING_PAUSE_MS);
  });
  exact.addEventListener("change", () => {
    history.replaceState(
      history.state,
      "",
      href({ ...route(), exact: exact.checked ? "1" : undefined }),
    );
    render();
  });
  const navigate = () => {
    const place = enter();
    // The link that was followed is gone, so the focus goes to the start of what it led to.
    render().focus({ preventScroll: true });
    if (place) returnTo(content, place);
    else if (
      nav.getBoundingClientRect().top < 0 ||
      content.getBoundingClientRect().top > innerHeight - 80
    )
      nav.scrollIntoView();
  };
  /** @param {Event} event */
  const print = (event) => {
    // The summary prints as it is shown. Every other view prints its lists whole.
    if (chosenView(data, tabs) === tabs[0]) return;
    medium.isPaper = event.type === "beforeprint";
    render();
    if (medium.isPaper)
      content.querySelectorAll("details").forEach((details) => (details.open = true));
  };
  addEventListener("hashchange", navigate, { signal });
  addEventListener("beforeprint", print, { signal });
  addEventListener("afterprint", print, { signal });
  render();
}
