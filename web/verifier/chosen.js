// What the reader has dropped or picked: one bundle or log, and perhaps a seal beside it.

import { counted, digits } from "../../review/viewer/text.js";

/** @typedef {{name: string, files: [path: string, file: Blob][]}} Folder */
/** @typedef {{given?: File | Folder, seal?: File}} Chosen */

/**
 * What is chosen once `items` are added. A new bundle puts an end to the old one's seal.
 * @param {Chosen} earlier
 * @param {(File | Folder)[]} items
 * @returns {Chosen}
 */
export function choose(earlier, items) {
  const seals = items
    .filter((item) => item instanceof File)
    .filter(({ name }) => /\.seal$/i.test(name));
  const others = items.filter((item) => !seals.some((seal) => seal === item));
  if (others.length > 1 || seals.length > 1) return choose({}, [asOneFolder(items)]);
  if (items.length === 0) throw new Error("the folder is empty, or the browser did not list it");
  if (others[0] && !(others[0] instanceof File)) refuseTwins(others[0]);
  const isNew = others.length > 0 && earlier.given;
  return {
    given: others[0] ?? earlier.given,
    seal: seals[0] ?? (isNew ? undefined : earlier.seal),
  };
}

/**
 * Several things that came together, such as a bundle and a cover note. The verifier finds the seal.
 * @param {(File | Folder)[]} items
 * @returns {Folder}
 */
function asOneFolder(items) {
  /** @type {(item: File | Folder) => Folder["files"]} */
  const filesOf = (item) =>
    item instanceof File
      ? [[item.name, item]]
      : item.files.map(([path, file]) => [`${item.name}/${path}`, file]);
  return { name: "Your files", files: items.flatMap(filesOf) };
}

/**
 * Only one of two files with the same path would be checked, and it could stand in for the other.
 * @param {Folder} folder
 */
function refuseTwins({ files }) {
  const seen = new Set();
  for (const [path] of files) {
    if (seen.has(path)) {
      throw new Error(
        `the browser gives two files the path ${path}, as it does if a folder has a backslash in ` +
          "its name. Ask the sender for an archive",
      );
    }
    seen.add(path);
  }
}

/**
 * The files of a file field. Those of a folder field come with their paths.
 * @param {File[]} files
 * @returns {(File | Folder)[]}
 */
export function picked(files) {
  const name = files[0]?.webkitRelativePath.split("/")[0];
  if (!name) return files;
  /** @param {File} file */
  const pathOf = (file) => {
    const path = file.webkitRelativePath.slice(name.length + 1);
    // Chromium makes a slash of each backslash in a path, but not in the file's own name.
    return file.name.includes("\\") ? path.slice(0, -file.name.length) + file.name : path;
  };
  return [{ name, files: files.map((file) => [pathOf(file), file]) }];
}

/**
 * The files and folders of a drop. It must be called before the drop's handler returns.
 * @param {DataTransfer} transfer
 */
export function dropped(transfer) {
  const items = [...transfer.items]
    .filter(({ kind }) => kind === "file")
    .map(async (item) => {
      const entry = item.webkitGetAsEntry();
      if (!entry?.isDirectory) return /** @type {File} */ (item.getAsFile());
      return { name: entry.name, files: await filesUnder(entry, "").catch(refuseFolder) };
    });
  return Promise.all(items);
}

/** @returns {never} */
function refuseFolder() {
  throw new Error(
    "the browser did not list this folder. Drop it alone on the words in the dashed box, or press “Choose a folder”",
  );
}

/**
 * @param {FileSystemEntry} folder
 * @param {string} prefix
 * @returns {Promise<Folder["files"]>}
 */
async function filesUnder(folder, prefix) {
  const reader = /** @type {FileSystemDirectoryEntry} */ (folder).createReader();
  /** @type {Folder["files"][]} */
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A browser gives a long folder in parts. */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    /** @type {(entry: FileSystemEntry) => Promise<Folder["files"]>} */
    const filesOf = async (entry) => {
      if (entry.isDirectory) return filesUnder(entry, `${prefix}${entry.name}/`);
      const file = /** @type {FileSystemFileEntry} */ (entry);
      return [
        [prefix + entry.name, await new Promise((resolve, reject) => file.file(resolve, reject))],
      ];
    };
    found.push(...(await Promise.all(entries.map(filesOf))));
  }
}

/** @param {Chosen} chosen */
export function describe({ given, seal }) {
  const size =
    given instanceof File
      ? `${digits(Math.ceil(given.size / 1000))} kB`
      : given && counted(given.files.length, "file");
  const bundle = given ? `${given.name} (${size})` : seal && "No files yet";
  return bundle ? `${bundle}${seal ? `, with the seal ${seal.name}` : ""}` : "";
}
