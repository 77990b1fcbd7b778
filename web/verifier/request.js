// Turns the form into what `src/request.rs` reads.

/** @import { Chosen } from "./chosen.js" */

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/**
 * The request as JSON, and after it each file that it lists by number.
 * @param {Chosen} chosen
 * @returns {Blob[]}
 */
export function requestFiles({ given, seal }) {
  if (!given) throw new Error("no files have been chosen. Give a folder, an archive or a document");
  /** @type {Blob[]} */
  const files = [];
  /** @type {(path: string, file: Blob) => object} */
  const list = (path, file) => ({ path, number: files.push(file), size: file.size });
  /** @param {string} id */
  const listField = (id) => [...(field(id).files ?? [])].map((file) => list(file.name, file));
  const request = {
    now: new Date().toISOString(),
    seal: seal && list(seal.name, seal),
    given:
      given instanceof File
        ? { file: list(given.name, given) }
        : {
            folder: {
              name: given.name,
              // The verifier reads them in this order, and the worker joins neighbours.
              files: [...given.files]
                .sort(([one], [other]) => (one < other ? -1 : 1))
                .map(([path, file]) => list(path, file)),
            },
          },
    base: field("base").value.trim() || null,
    id: field("id").value.trim() || null,
    pastedKeys: field("pasted-keys").value,
    keys: listField("keys"),
    revoked: listField("revoked"),
    authorities: listField("authorities"),
    checkpoints: listField("checkpoints"),
    threshold: field("threshold").valueAsNumber,
    excerpt: !field("whole").checked,
    strict: field("strict").checked,
    requireTimestamp: field("require-timestamp").checked,
  };
  return [new Blob([JSON.stringify(request)]), ...files];
}
