// Runs the verifier, away from the page's thread. It reads files only when the verifier asks.

/** As `MessageKind` in `src/browser.rs`. */
const MESSAGES = ["progress", "page", "refusal"];

// Each read from a browser's file takes a millisecond or so, however short it is. So small files
// are joined and read ahead, many at once, and large ones are read in blocks.
const BLOCK_BYTES = 4 << 20;
const KEPT_BLOCKS = 8;
const JOINED_FILES = 64;
const READ_AHEAD_BYTES = 256 << 20;
const READS_AT_ONCE = 16;

/** @typedef {{parts: Blob[], size: number, bytes?: Uint8Array}} Pack Files that are read as one. */

/**
 * Joins neighbours, up to the size of a block, and says where each file is. An empty or a large
 * one is in no pack.
 * @param {Blob[]} files
 */
function join(files) {
  /** @type {Pack[]} */
  const packs = [{ parts: [], size: 0 }];
  const places = files.map((file) => {
    if (file.size === 0 || file.size > BLOCK_BYTES) return undefined;
    let pack = packs[packs.length - 1];
    if (pack.size + file.size > BLOCK_BYTES || pack.parts.length === JOINED_FILES)
      packs.push((pack = { parts: [], size: 0 }));
    pack.parts.push(file);
    pack.size += file.size;
    return { pack, start: pack.size - file.size, end: pack.size };
  });
  return { packs, places };
}

/**
 * Reads the packs that there is room for. One that fails is left for the verifier to meet.
 * @param {Pack[]} packs
 */
async function readAhead(packs) {
  const queue = packs.values();
  let room = READ_AHEAD_BYTES;
  const reader = async () => {
    for (const pack of queue) {
      if (pack.size > room) return;
      room -= pack.size;
      pack.bytes = await new Blob(pack.parts).arrayBuffer().then(
        (bytes) => (bytes.byteLength === pack.size ? new Uint8Array(bytes) : undefined),
        () => undefined,
      );
    }
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
}

/**
 * The first of `files` whose size is no longer as it was when it was chosen. Chromium refuses to read
 * such a file. Firefox would give its old size and so much of its bytes, which may be as sealed.
 * @param {Blob[]} files
 */
async function findResized(files) {
  const isChromium = navigator.userAgent.includes("Chrome");
  for (const file of files) {
    // The verifier does not read an empty file.
    if (isChromium && file.size > 0) continue;
    let size = 0;
    const counter = new WritableStream({ write: (bytes) => void (size += bytes.length) });
    await file
      .stream()
      .pipeTo(counter)
      .catch(() => (size = -1));
    if (size !== file.size) return /** @type {File} */ (file);
  }
  return undefined;
}

/** @type {Map<unknown, Uint8Array>} The most recently used come last. */
const blocks = new Map();

/**
 * @param {unknown} key
 * @param {() => Blob} blob
 */
function readKept(key, blob) {
  const block = blocks.get(key) ?? new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob()));
  blocks.delete(key);
  blocks.set(key, block);
  if (blocks.size > KEPT_BLOCKS) blocks.delete([...blocks.keys()][0]);
  return block;
}

/**
 * The bytes of a pack. If the browser refuses it there are none, and each file is read by itself.
 * @param {Pack} pack
 */
function readPack(pack) {
  try {
    return pack.bytes ?? readKept(pack, () => new Blob(pack.parts));
  } catch {
    return undefined;
  }
}

/**
 * The bytes of a file from `offset` to the end of their block.
 * @param {Blob} file
 * @param {number} number
 * @param {number} offset
 */
function readBlock(file, number, offset) {
  const start = offset - (offset % BLOCK_BYTES);
  const block = readKept(`${number} ${start}`, () => file.slice(start, start + BLOCK_BYTES));
  return block.subarray(offset - start);
}

/** @param {MessageEvent<{module: WebAssembly.Module, files: Blob[]}>} event */
async function verify({ data: { module, files } }) {
  const { packs, places } = join(files);
  await readAhead(packs);
  const resized = await findResized(files.filter((_, number) => !places[number]?.pack.bytes));
  if (resized) {
    const reason = `${resized.name} has changed since it was chosen. Choose it again`;
    return postMessage({ kind: "refusal", buffer: new TextEncoder().encode(reason) });
  }
  /** @type {(at: number, length: number) => Uint8Array} */
  const memory = (at, length) =>
    new Uint8Array(
      /** @type {WebAssembly.Memory} */ (exports.memory).buffer,
      at >>> 0,
      length >>> 0,
    );
  const browser = {
    /** @type {(number: number, offset: number, at: number, length: number) => number} */
    read_file(number, offset, at, length) {
      try {
        const place = places[number];
        const whole = place && readPack(place.pack)?.subarray(place.start, place.end);
        const bytes = whole?.subarray(offset) ?? readBlock(files[number], number, offset);
        const part = bytes.subarray(0, length);
        memory(at, length).set(part);
        return part.length;
      } catch {
        return -1;
      }
    },
    /** @type {(message: number, at: number, length: number) => void} */
    send_message(message, at, length) {
      const { buffer } = memory(at, length).slice();
      postMessage({ kind: MESSAGES[message], buffer }, { transfer: [buffer] });
    },
  };
  /** @type {WebAssembly.Imports} */
  const imports = { browser };
  // The crate `zip` links wasm-bindgen's glue for random numbers, which reading never calls.
  for (const { module: source, name } of WebAssembly.Module.imports(module)) {
    if (!source.startsWith("__wbindgen")) continue;
    (imports[source] ??= {})[name] = () => {
      throw new Error(`${name} was called`);
    };
  }
  const { exports } = await WebAssembly.instantiate(module, imports);
  /** @type {() => void} */ (exports.main)();
}

onmessage = (event) =>
  verify(event).then(
    () => postMessage({ kind: "done" }),
    (error) => postMessage({ kind: "crash", error: `${error}` }),
  );
