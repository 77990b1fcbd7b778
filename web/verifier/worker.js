// Runs the verifier, away from the page's thread. It reads files only when the verifier asks.

/** As `Message` in `src/browser.rs`. */
const MESSAGES = ["progress", "page", "refusal"];

// Each read from a browser's file takes a millisecond or so, however short it is. So small files
// are read ahead, many at once, and large ones in blocks.
const BLOCK_BYTES = 4 << 20;
const KEPT_BLOCKS = 8;
const READ_AHEAD_BYTES = 256 << 20;
const READS_AT_ONCE = 16;

/**
 * Reads the small files that there is room for. One that fails is left for the verifier to meet.
 * @param {Blob[]} files
 */
async function readAhead(files) {
  /** @type {(Uint8Array | undefined)[]} */
  const whole = new Array(files.length);
  const queue = files.entries();
  let room = READ_AHEAD_BYTES;
  const reader = async () => {
    for (const [number, file] of queue) {
      if (file.size > Math.min(BLOCK_BYTES, room)) continue;
      room -= file.size;
      whole[number] = await file.arrayBuffer().then(
        (bytes) => new Uint8Array(bytes),
        () => undefined,
      );
    }
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
  return whole;
}

/** @type {Map<string, Uint8Array>} The most recently used come last. */
const blocks = new Map();

/**
 * The bytes of a file from `offset` to the end of their block.
 * @param {Blob} file
 * @param {number} number
 * @param {number} offset
 */
function readBlock(file, number, offset) {
  const start = offset - (offset % BLOCK_BYTES);
  const key = `${number} ${start}`;
  const block =
    blocks.get(key) ??
    new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, start + BLOCK_BYTES)));
  blocks.delete(key);
  blocks.set(key, block);
  if (blocks.size > KEPT_BLOCKS) blocks.delete([...blocks.keys()][0]);
  return block.subarray(offset - start);
}

/** @param {MessageEvent<{module: WebAssembly.Module, files: Blob[]}>} event */
async function verify({ data: { module, files } }) {
  const whole = await readAhead(files);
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
        const bytes = whole[number]?.subarray(offset) ?? readBlock(files[number], number, offset);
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
