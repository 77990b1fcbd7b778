// Tells keys, certificates and checkpoints by their first bytes, so that each reaches its own field.

/** @typedef {"keys" | "authorities" | "checkpoints"} FieldId */

/** Enough for the comments that may come before the first key or certificate. */
const START_BYTES = 16 << 10;

// A line of a `.pub` or `allowed_signers` file, at the start of the file or after its comments.
const KEY_LIST = /^(?:\s*#.*\n)*\s*(?:\S+ +){0,2}(?:sk-)?(?:ssh|ecdsa)-\S+\s+AAAA/;

/**
 * The field that takes `file`, unless it is something to be checked.
 * @param {File} file
 * @returns {Promise<FieldId | undefined>}
 */
export async function fieldOf(file) {
  if (/\.seal$/i.test(file.name)) return undefined;
  const bytes = new Uint8Array(await file.slice(0, START_BYTES).arrayBuffer());
  // Windows PowerShell saves text as UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
  if (/^grefseal.{0,16}application\/vnd\.refseal\.checkpoint/s.test(text)) return "checkpoints";
  if (KEY_LIST.test(text)) return "keys";
  const isNamedSo = /\.(pem|crt|cer|der)$/i.test(file.name);
  const isPem = (isNamedSo ? /^-----BEGIN CERTIFICATE/m : /^-----BEGIN CERTIFICATE/).test(text);
  return isPem || (isNamedSo && bytes[0] === 0x30) ? "authorities" : undefined;
}

/**
 * Makes these the files of a file field.
 * @param {HTMLInputElement} input
 * @param {File[]} files
 */
export function setFiles(input, files) {
  const list = new DataTransfer();
  for (const file of new Set(files)) list.items.add(file);
  input.files = list.files;
}
