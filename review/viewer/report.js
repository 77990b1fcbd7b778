// Starts a report, whose data is in the page.

import { readData, unpack } from "./data.js";
import { el, fill } from "./dom.js";
import { showViewer } from "./viewer.js";

const reportRoot = /** @type {HTMLElement} */ (document.getElementById("viewer"));
try {
  showViewer(reportRoot, readData(await unpack("data")));
} catch (error) {
  const advice = "It may have been cut short or changed on its way. Ask for a new copy.";
  document.title = "This report cannot be opened";
  fill(reportRoot, [
    el("h1", {}, document.title),
    el("p", {}, advice),
    el("p", { class: "quiet" }, `${error}`),
  ]);
}
