// The verifier's form. A verdict is in view only while the form is as it was checked.

/** @import { Data } from "../../review/viewer/types.js" */
/** @import { Chosen, Folder } from "./chosen.js" */
import { el, fill } from "../../review/viewer/dom.js";
import { showViewer } from "../../review/viewer/viewer.js";
import { choose, describe, dropped, picked } from "./chosen.js";
import { EXAMPLE_BASE, EXAMPLE_MOVED, example } from "./example.js";
import { field, requestFiles } from "./request.js";
import { runCheck, verifierModule } from "./run.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const [result, viewerRoot, notice] = ["result", "viewer", "notice"].map(field);

/** @type {Chosen} */
let chosen = {};
let exampleKey = "";
let running = new AbortController();

function clearResult() {
  running.abort();
  running = new AbortController();
  // A file or a filter of one result means nothing in the next.
  if (viewerRoot.hasChildNodes()) history.replaceState(null, "", "#");
  viewerRoot.replaceChildren();
  notice.replaceChildren();
  field("progress").hidden = field("example-guide").hidden = true;
  document.title = "Verify sealed files";
}

/**
 * @param {string} title
 * @param {unknown} error
 */
function showRefusal(title, error) {
  const reason = error instanceof Error ? error.message : `${error}`;
  const text = el("p", {}, `The reason: ${reason}.`);
  fill(notice, [el("section", { class: "notice bad" }, el("h2", {}, title), text)]);
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {Chosen} next */
function setChosen(next) {
  clearResult();
  chosen = next;
  fill(field("chosen"), [describe(chosen)]);
}

/** The example's key must never vouch for real files. What the reader has entered since stays. */
function leaveExample() {
  const [keys, base] = ["pasted-keys", "base"].map(field);
  const others = keys.value.split("\n").filter((line) => !line.includes(exampleKey));
  keys.value = others.join("\n");
  if ([EXAMPLE_BASE, EXAMPLE_MOVED].includes(base.value)) base.value = "";
  exampleKey = "";
  setChosen({});
}

/** @param {Promise<(File | Folder)[]> | (File | Folder)[]} items */
async function addItems(items) {
  clearResult();
  if (exampleKey) leaveExample();
  try {
    setChosen(choose(chosen, await items));
  } catch (error) {
    setChosen({});
    showRefusal("These files cannot be used", error);
  }
}

/** @param {Data} data */
function showAdvice({ problems }) {
  const isExcerpt = problems.some(({ message }) => message.startsWith("this is an excerpt"));
  const advice =
    "If you expect only a part, tick “Accept an excerpt” under “More checks”, and check again.";
  // An empty list is valid, but it is also what a failed download leaves.
  const lists = ["keys", "revoked"].flatMap((id) => [...(field(id).files ?? [])]);
  const empty = lists.filter(({ size }) => size === 0);
  const texts = empty.map(({ name }) => `The file ${name} is empty, so it lists no key.`);
  if (isExcerpt) texts.push(advice);
  fill(
    notice,
    texts.map((text) => el("p", { class: "notice caution" }, text)),
  );
}

async function check() {
  clearResult();
  const { signal } = running;
  let shown = new AbortController();
  signal.addEventListener("abort", () => shown.abort());
  const on = {
    /** @type {(step: string, percent: number) => void} */
    progress(step, percent) {
      field("step").textContent = `${step}…`;
      field("percent").setAttribute("value", `${percent}`);
    },
    /** @param {Data} data */
    page(data) {
      const isFirst = !viewerRoot.hasChildNodes();
      shown.abort();
      shown = new AbortController();
      showAdvice(data);
      showViewer(viewerRoot, data, shown.signal);
      if (isFirst) {
        result.focus({ preventScroll: true });
        result.scrollIntoView();
      }
    },
  };
  try {
    on.progress("Reading the files", 0);
    field("progress").hidden = false;
    await runCheck(requestFiles(chosen), on, signal);
  } catch (error) {
    if (signal.aborted) return;
    showRefusal(
      viewerRoot.hasChildNodes() ? "The references could not be listed" : "Nothing was verified",
      error,
    );
  }
  field("progress").hidden = true;
}

/** @param {string} base */
async function checkExample(base) {
  const { key, folder } = await example();
  form.reset();
  setChosen({ given: folder });
  exampleKey = key.split(" ")[1];
  field("pasted-keys").value = key;
  field("base").value = base;
  field("example-here").hidden = base !== EXAMPLE_BASE;
  field("example-moved").hidden = base === EXAMPLE_BASE;
  const checked = check();
  field("example-guide").hidden = false;
  await checked;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
form.addEventListener("input", clearResult);
form.addEventListener("reset", () => {
  setChosen({});
  exampleKey = "";
});
// A file field forgets its files when it is given more. In these two, that would end a check.
for (const id of ["revoked", "checkpoints"]) {
  /** @type {Set<File>} */
  const files = new Set();
  form.addEventListener("reset", () => files.clear());
  field(id).addEventListener("change", () => {
    for (const file of field(id).files ?? []) files.add(file);
    const shown = new DataTransfer();
    for (const file of files) shown.items.add(file);
    field(id).files = shown.files;
  });
}
for (const id of ["folder", "file"]) {
  field(`pick-${id}`).addEventListener("click", () => field(id).click());
  field(id).addEventListener("change", () => {
    addItems(picked([...(field(id).files ?? [])]));
    field(id).value = "";
  });
}
field("stop").addEventListener("click", clearResult);
field("try").addEventListener("click", () => checkExample(EXAMPLE_BASE));
field("move").addEventListener("click", () => checkExample(EXAMPLE_MOVED));
field("move-back").addEventListener("click", () => checkExample(EXAMPLE_BASE));

// Chromium lets a page from a disk list a dropped folder only through a folder field. Its other
// way, `getAsFileSystemHandle`, hides files such as `a.url`, so that added ones would pass.
const isLeftToField = (/** @type {Event} */ { target }) =>
  target === field("folder") && navigator.userAgent.includes("Chrome");

// A browser would open, and so run, a file that is dropped anywhere else on the page.
addEventListener("dragover", (event) => isLeftToField(event) || event.preventDefault());
addEventListener("drop", (event) => {
  const { dataTransfer: transfer, target } = event;
  if (!transfer?.types.includes("Files")) {
    if (!(target instanceof Element && target.matches("textarea, #base, #id, #search")))
      event.preventDefault();
    return;
  }
  const isOneFolder =
    transfer.files.length === 1 && transfer.items[0].webkitGetAsEntry()?.isDirectory;
  // The field may answer late, or never, and until then the last bundle must not stand for this one.
  if (isOneFolder && isLeftToField(event)) return setChosen(chosen.given ? {} : chosen);
  event.preventDefault();
  const own =
    target instanceof Element && target.closest(".takes-files")?.querySelector("input[type=file]");
  if (own instanceof HTMLInputElement) {
    own.files = transfer.files;
    own.dispatchEvent(new Event("change"));
    clearResult();
  } else addItems(dropped(transfer));
});

verifierModule().then(
  () => {
    field("needs").hidden = true;
    field("check").disabled = field("try").disabled = false;
  },
  (error) => showRefusal("This browser cannot run the verifier", error),
);
