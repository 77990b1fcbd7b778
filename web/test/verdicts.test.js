// The verifier and the command must agree on every conformance vector and every released file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { it } from "node:test";
import { VERIFIER, check, fillIn } from "./form.js";
import { REFSEAL, REPOSITORY, inEachBrowser } from "./support.js";

/** @typedef {{folder: string, command: string[], args: string[], exit: number}} Case */

/** @param {string} file */
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

/** @param {string} parent */
function folders(parent) {
  const entries = fs.readdirSync(`${REPOSITORY}/${parent}`, { withFileTypes: true });
  return entries.filter((it) => it.isDirectory()).map((it) => `${REPOSITORY}/${parent}/${it.name}`);
}

/** @returns {Generator<Case>} */
function* allCases() {
  for (const folder of folders("spec/vectors/seal")) {
    const { arguments: own, exit } = readJson(`${folder}/expected.json`);
    yield {
      folder,
      exit,
      command: ["verify"],
      args: [...own, "--seal", "manifest.seal", "--trust", "allowed_signers"],
    };
  }
  for (const folder of folders("spec/vectors/log")) {
    const { options, ok } = readJson(`${folder}/expected.json`);
    yield {
      folder,
      exit: ok === null ? 2 : Number(!ok),
      command: ["log", "verify"],
      args: ["log", ...options, "--trust", "../signer.pub"],
    };
  }
  for (const folder of folders("tests/released")) {
    for (const { arguments: all, exit } of readJson(`${folder}/checks.json`)) {
      const end = all.indexOf("verify") + 1;
      if (end > 0) yield { folder, exit, command: all.slice(0, end), args: all.slice(end) };
    }
  }
}

/** A browser cannot be given a symlink. */
function hasSymlink(/** @type {Case} */ { folder, args }) {
  return spawnSync("find", [path.resolve(folder, args[0]), "-type", "l"]).stdout.length > 0;
}

// The page shows a seal's claims, and has no field that demands one.
const cases = [...allCases()].filter((one) => !hasSymlink(one) && !one.args.includes("--claim"));
assert.ok(cases.length > 140);

inEachBrowser((tab) => {
  it("opens", () => tab().open(VERIFIER));
  for (const { folder, command, args, exit } of cases) {
    it(`${path.basename(folder)}: ${args.join(" ")}`, async () => {
      // The page accepts an excerpt unless it is told not to, and the command does the reverse.
      const rest = args.filter((word) => word !== "--excerpt");
      await fillIn(tab(), folder, rest.length < args.length ? rest : [...args, "--whole"]);
      assert.equal(await check(tab()), exit, `${await tab().texts("#result")}`);
      if (exit === 2) return;
      const run = spawnSync(REFSEAL, [...command, ...args, "--json"], {
        cwd: folder,
        encoding: "utf8",
      });
      /** @type {Record<"problems" | "notes", {kind: string}[]>} */
      const { problems, notes } = JSON.parse(run.stdout);
      const kinds = await tab().texts("#problems article > header .tag");
      assert.deepEqual(new Set(kinds), new Set(problems.map(({ kind }) => kind)));
      const counts = await tab().texts("nav [href*=problems] b, nav [href*=notes] b");
      assert.deepEqual(counts.map(Number), [problems.length, notes.length].filter(Boolean));
    });
  }
});
