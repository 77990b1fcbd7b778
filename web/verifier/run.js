// Starts a worker for one check, and hands on what it says.

/** @import { Data } from "../../review/viewer/types.js" */
import { readData, unpack } from "../../review/viewer/data.js";

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

export function verifierModule() {
  return (compiled ??= unpack("wasm").then((bytes) => WebAssembly.compile(bytes)));
}

/**
 * Resolves when the check has ended, and rejects with the reason if none could be made.
 * @param {Blob[]} files The request, and the files that it numbers.
 * @param {{progress: (step: string, percent: number) => void, page: (data: Data) => void}} on
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function runCheck(files, on, signal) {
  const module = await verifierModule();
  signal.throwIfAborted();
  const script = document.getElementById("worker")?.textContent ?? "";
  // A worker from a blob is under the page's own content security policy.
  const source = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(source);
  /** @type {Promise<void>} */
  const ended = new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = () => reject(new Error("the browser did not start the verifier"));
    worker.onmessage = ({ data: { kind, buffer, error } }) => {
      const text = () => new TextDecoder().decode(buffer);
      if (signal.aborted) return;
      if (kind === "progress") {
        const { step, percent } = JSON.parse(text());
        on.progress(step, percent);
      } else if (kind === "page") on.page(readData(buffer));
      else if (kind === "done") resolve();
      else if (kind === "refusal") reject(new Error(text()));
      else
        reject(
          new Error(
            `the browser stopped it, most likely for lack of memory (${error}). The refseal command can check larger bundles`,
          ),
        );
    };
  });
  worker.postMessage({ module, files });
  return ended.finally(() => {
    worker.terminate();
    URL.revokeObjectURL(source);
  });
}
