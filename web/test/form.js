// Fills in the verifier's form as a reader does.

import fs from "node:fs";
import path from "node:path";
import { REPOSITORY } from "./support.js";

/** @import { ElementHandle } from "puppeteer-core" */
/** @import { Tab } from "./support.js" */

export const VERIFIER = `${REPOSITORY}/target/dist/refseal.html`;

/** The field for each option of `verify` and `log verify`. Only the page has `--whole`. */
const FIELDS = {
  "--seal": "#file",
  "--trust": "#keys",
  "--revoked": "#revoked",
  "--tsa-ca": "#authorities",
  "--checkpoint": "#checkpoints",
  "--base": "#base",
  "--id": "#id",
  "--threshold": "#threshold",
  "--whole": "#whole",
  "--strict": "#strict",
  "--require-timestamp": "#require-timestamp",
};

/**
 * Firefox's driver takes no folder. So it is given the files, and they the paths that a folder would.
 * @param {Tab} tab
 * @param {string} folder
 */
async function uploadAsFiles(tab, folder) {
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
  const spare = await tab.page.evaluateHandle(() =>
    Object.assign(document.createElement("input"), { type: "file", multiple: true }),
  );
  await spare.uploadFile(...files);
  await spare.evaluate(
    ({ files }, paths) => {
      paths.forEach((value, at) =>
        Object.defineProperty(files?.[at], "webkitRelativePath", { value }),
      );
      const field = /** @type {HTMLInputElement} */ (document.getElementById("folder"));
      Object.assign(field, { files }).dispatchEvent(new Event("change"));
    },
    files.map((file) => path.relative(path.dirname(folder), file)),
  );
}

/**
 * @param {Tab} tab
 * @param {string} selector
 * @param {string} file
 */
export async function upload(tab, selector, file) {
  const field = /** @type {ElementHandle<HTMLInputElement>} */ (await tab.page.$(selector));
  const before = `${await tab.texts("#chosen, #notice")}`;
  if (selector === "#folder" && !(await tab.isChromium())) await uploadAsFiles(tab, file);
  else await field.uploadFile(file);
  if (selector !== "#file" && selector !== "#folder") return;
  // A browser lists a folder in its own time.
  const hasChanged = (/** @type {string} */ before) =>
    `${[...document.querySelectorAll("#chosen, #notice")].map((it) => it.textContent)}` !== before;
  await tab.page.waitForFunction(hasChanged, { polling: 10 }, before);
}

/**
 * Clears the form, and gives it what the command would take from these arguments.
 * @param {Tab} tab
 * @param {string} folder The folder that paths start from.
 * @param {string[]} args The bundle or log, and then options.
 */
export async function fillIn(tab, folder, [given, ...options]) {
  await tab.page.$eval("form", (form) => form.reset());
  const bundle = path.resolve(folder, given);
  if (fs.statSync(bundle).isDirectory()) await upload(tab, "#folder", bundle);
  else await upload(tab, "#file", bundle);
  if (fs.existsSync(`${bundle}.seal`)) options.push("--seal", `${bundle}.seal`);
  while (options.length > 0) {
    const selector = FIELDS[/** @type {keyof typeof FIELDS} */ (options.shift())];
    const type = await tab.page.$eval(selector, (field) => field.getAttribute("type"));
    const value = type === "checkbox" ? true : `${options.shift()}`;
    if (type === "file") await upload(tab, selector, path.resolve(folder, `${value}`));
    else
      await tab.page.$eval(
        selector,
        (field, state) => void Object.assign(field, state),
        value === true ? { checked: value } : { value },
      );
  }
}

/**
 * Presses a button, waits for the check to end, and gives the exit status that the page stands for.
 * @param {Tab} tab
 */
export async function check(tab, button = "#check") {
  await tab.page.$eval(button, (it) => /** @type {HTMLElement} */ (it).click());
  const status = await tab.page.waitForFunction(
    () => {
      if (!document.getElementById("progress")?.hidden) return null;
      if (document.querySelector("#notice .bad")) return "2";
      const tone = document.getElementById("verdict")?.className;
      return tone && (tone === "good" ? "0" : "1");
    },
    { polling: 10 },
  );
  return Number(await status.jsonValue());
}
