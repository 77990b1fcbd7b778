// What a record stored: its picture, its text, and its files to save. No markup is ever run.

/** @import { Data, LogRecord, StoredFile } from "./types.js" */
import { el, quiet } from "./dom.js";
import { link, route } from "./route.js";

const TEXT_IN_LIST = 300;

/** A browser takes only so many arguments in one call. */
const BYTES_AT_ONCE = 1 << 14;

/**
 * A stored file's digest, and a button that saves it if its bytes are in the page.
 * @param {Data} data
 * @param {StoredFile} file
 */
export function storedFile({ stored }, { sha256, name }) {
  const bytes = !!name && stored.get(sha256);
  const line = el(
    "span",
    { class: "origin" },
    quiet("SHA-256 "),
    el("code", { class: "digest" }, sha256),
    " ",
  );
  if (!bytes) return line;
  const button = el("button", { type: "button", class: "save control" }, `Save ${name}`);
  button.addEventListener("click", () => save(bytes, name));
  line.append(button);
  return line;
}

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} name
 */
function save(bytes, name) {
  // With this type a browser saves the bytes, and never shows them.
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * The picture and the text of a record: whole in its own view, and their start in a list.
 * @param {Data} data
 * @param {LogRecord} record
 */
export function contentOf(data, { number, picture, text }) {
  const isWhole = !!route().record;
  const bytes = picture && data.stored.get(picture);
  if (!bytes && !text) return null;
  const shown = isWhole ? text : text?.slice(0, TEXT_IN_LIST).replace(/\s+/g, " ");
  return el(
    "div",
    { class: isWhole ? "content" : "content start" },
    bytes &&
      el("img", {
        src: dataUrl(bytes),
        alt: `The picture in record ${number}`,
        loading: !isWhole && "lazy",
      }),
    shown &&
      el(
        "div",
        { class: "text" },
        shown
          .split(/\r\n?|\n/)
          .map((line) => el("div", { dir: "auto" }, line.replace(/[\t\p{Zs}]/gu, " "))),
      ),
    !isWhole && el("p", { class: "control" }, link({ record: `${number}` }, "Show the content")),
  );
}

/**
 * A browser tells the formats of bitmaps by their bytes. With this type it takes none for an SVG.
 * @param {Uint8Array} bytes
 */
function dataUrl(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += BYTES_AT_ONCE)
    text += String.fromCharCode(...bytes.subarray(at, at + BYTES_AT_ONCE));
  return `data:image/png;base64,${btoa(text)}`;
}
