// Writes the verifier's page: `node assemble.js VERIFIER.wasm PAGE.html`. `build` calls it.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";

const [wasm, page] = process.argv.slice(2);
const repository = path.dirname(import.meta.dirname);

/** @param {string} file */
const read = (file) => fs.readFileSync(path.resolve(repository, file), "utf8");
/** @param {string} text */
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
/** @param {string | Buffer} bytes */
const packed = (bytes) => gzipSync(bytes, { level: 9 }).toString("base64");

/**
 * A module after all that it imports, as one module. An import takes one line.
 * @param {string} file
 * @param {Set<string>} seen
 * @returns {string}
 */
function joined(file, seen) {
  if (seen.has(file)) return "";
  seen.add(file);
  return read(file).replace(/^import .* from "(.*)";\n/gm, (_, name) =>
    joined(path.join(path.dirname(file), name), seen),
  );
}

function example() {
  const folder = path.join(repository, "spec/example");
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = names
    .filter((name) => name !== "manifest.seal" && fs.statSync(path.join(folder, name)).isFile())
    .map((name) => [name, path.join(folder, name)]);
  files.push(["manifest.seal", path.join(repository, "web/example/example.seal")]);
  const contents = files.map(([name, file]) => [name, [...fs.readFileSync(file)]]);
  return JSON.stringify({ key: read("web/example/example.pub").trim(), files: contents });
}

const sheets = ["theme", "frame", "views", "media"].map((name) => `review/viewer/${name}.css`);
const style = [...sheets, "web/verifier/form.css"].map(read).join("");
const script = joined("web/verifier/main.js", new Set());
const policy = [
  "default-src 'none'",
  `style-src ${hash(style)}`,
  `script-src ${hash(script)} 'wasm-unsafe-eval'`,
  "worker-src blob:",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
];

fs.writeFileSync(
  page,
  `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Verify sealed files</title>
<style>${style}</style>
${read("web/verifier/form.html")}
<script id="wasm" type="application/gzip">${packed(fs.readFileSync(wasm))}</script>
<script id="example" type="application/gzip">${packed(example())}</script>
<script id="worker" type="text/plain">${read("web/verifier/worker.js")}</script>
<script type="module">${script}</script>
</html>
`,
);
console.log(`${page}: ${fs.statSync(page).size.toLocaleString("en")} bytes`);
