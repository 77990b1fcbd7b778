// The verifier's form. A verdict is in view only while the form is as it was checked.

/** @import { Data } from "../../review/viewer/types.js" */
/** @import { Chosen, Folder } from "./chosen.js" */
/** @import { FieldId } from "./sort.js" */
import { el, fill } from "../../review/viewer/dom.js";
import { showViewer } from "../../review/viewer/viewer.js";
import { choose, describe, dropped, picked } from "./chosen.js";
import { EXAMPLE_BASE, EXAMPLE_MOVED, example } from "./example.js";
import { field, requestFiles } from "./request.js";
import { runCheck, verifierModule } from "./run.js";
import { fieldOf, setFiles } from "./sort.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const [result, viewerRoot, notice] = ["result", "viewer", "notice"].map(field);

/** @type {Chosen} */
let chosen = {};
let exampleKey = "";
let running = new AbortController();
/** @type {Record<FieldId | "revoked", File[]>} A file field forgets its files when it is given more. */
const keptFiles = { keys: [], authorities: [], checkpoints: [], revoked: [] };
/** @type {Map<File, FieldId>} The files that were given in one place and put in another. */
const moved = new Map();
/** @type {File[]} The keys and certificates that came together with the chosen files. */
let unused = [];
/** @type {Promise<unknown>} */
let changes = Promise.resolve();

/**
 * Sorting files takes a moment. Changes are made in the reader's order, and a check waits for them.
 * @param {() => unknown} change
 */
function inTurn(change) {
  clearResult();
  changes = changes.then(change);
}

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
  const next = el(
    "p",
    { class: "step" },
    "If you cannot correct that here, send these words to the sender.",
  );
  fill(notice, [el("section", { class: "notice bad" }, el("h2", {}, title), text, next)]);
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {Chosen} next */
function setChosen(next) {
  clearResult();
  chosen = next;
  unused = [];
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

/**
 * Takes what was dropped or picked, and gives each key, certificate and checkpoint to its own field.
 * @param {Promise<(File | Folder)[]> | (File | Folder)[]} given
 */
async function addItems(given) {
  try {
    const items = await given;
    const names = [...items, chosen.seal].map((item) => item?.name);
    /** @type {Map<File, FieldId>} */
    const sorted = new Map();
    for (const file of items.filter((item) => item instanceof File)) {
      // A key or a certificate can itself be the document that was sealed.
      const id = !names.includes(`${file.name}.seal`) && (await fieldOf(file));
      if (id) sorted.set(file, id);
    }
    const rest = items.filter((item) => !(item instanceof File && sorted.has(item)));
    if (rest.length > 0 || items.length === 0) {
      if (exampleKey) leaveExample();
      setChosen(choose(chosen, rest));
    }
    for (const [file, id] of sorted) {
      // What is checked must not bring the trust that it is checked with.
      if (rest.length > 0 && id !== "checkpoints") unused.push(file);
      else moveTo(id, file);
    }
    showAdvice();
  } catch (error) {
    setChosen({});
    showRefusal("These files cannot be used", error);
  }
}

/**
 * @param {FieldId} id
 * @param {File} file
 */
function moveTo(id, file) {
  keptFiles[id].push(file);
  setFiles(field(id), keptFiles[id]);
  moved.set(file, id);
  if (id !== "keys") field(id).closest("details")?.setAttribute("open", "");
}

/**
 * Takes the new files of a field. One that belongs in another field goes there.
 * @param {FieldId | "revoked"} id
 */
async function addToField(id) {
  const files = [...(field(id).files ?? [])];
  const own = [];
  for (const file of files) {
    // A key that was given as revoked must never become a trusted one.
    const other = id !== "revoked" && (await fieldOf(file).catch(() => undefined));
    if (other && other !== id) moveTo(other, file);
    else own.push(file);
  }
  // New keys replace the old. In the other fields, to forget a file could end a check unnoticed.
  keptFiles[id] = id === "keys" && own.length > 0 ? own : [...keptFiles[id], ...own];
  setFiles(field(id), keptFiles[id]);
  clearResult();
  showAdvice();
}

function showAdvice() {
  const uses = {
    keys: "a key that you trust. If it came with the files, it proves nothing: compare it with the signer’s by another route",
    authorities:
      "the certificate of a timestamp authority that you trust. It should come from that authority, and not with the files",
    checkpoints: "a checkpoint of the log",
  };
  const stillGiven = [...moved].filter(([file, id]) => keptFiles[id].includes(file));
  // An empty list is valid, but it is also what a failed download leaves.
  const empty = [...keptFiles.keys, ...keptFiles.revoked].filter(({ size }) => size === 0);
  const texts = [
    ...stillGiven.map(([{ name }, id]) => `The file ${name} is used as ${uses[id]}.`),
    ...unused.map(
      ({ name }) =>
        `The file ${name} came with the files, so it is not trusted: whoever can change them can ` +
        "change it too. If you have confirmed it by another route, drop it here alone.",
    ),
    ...empty.map(({ name }) => `The file ${name} is empty, so it lists no key.`),
  ];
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
      showAdvice();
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
  inTurn(() => void check());
});
form.addEventListener("input", clearResult);
form.addEventListener("reset", () => {
  setChosen({});
  exampleKey = "";
});
for (const id of /** @type {const} */ (["keys", "authorities", "checkpoints", "revoked"])) {
  form.addEventListener("reset", () => (keptFiles[id] = []));
  field(id).addEventListener("change", () => inTurn(() => addToField(id)));
}
for (const id of ["folder", "file"]) {
  field(`pick-${id}`).addEventListener("click", () => field(id).click());
  field(id).addEventListener("change", () => {
    const items = picked([...(field(id).files ?? [])]);
    inTurn(() => addItems(items));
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
    return;
  }
  const items = dropped(transfer);
  inTurn(() => addItems(items));
});

verifierModule().then(
  () => {
    field("needs").hidden = true;
    field("check").disabled = field("try").disabled = false;
  },
  (error) => showRefusal("This browser cannot run the verifier", error),
);
