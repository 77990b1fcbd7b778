// A small sealed bundle, for someone who has none.

/** @import { Folder } from "./chosen.js" */
import { unpack } from "../../review/viewer/data.js";

export const EXAMPLE_BASE = "https://example.org/2026/report/";
export const EXAMPLE_MOVED = "https://example.org/archive/report/";

/** Its folder, and the key that signed it. */
export async function example() {
  /** @type {{key: string, files: [string, number[]][]}} */
  const { key, files } = await new Response(await unpack("example")).json();
  /** @type {Folder} */
  const folder = {
    name: "example",
    files: files.map(([path, bytes]) => [path, new Blob([new Uint8Array(bytes)])]),
  };
  return { key, folder };
}
