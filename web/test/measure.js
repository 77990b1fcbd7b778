// Times both pages: `node web/test/measure.js [reports|manual|tenfold|zip|/FOLDER]...`.
// It wants an optimised command in REFSEAL, and target/dist/refseal.html.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { VERIFIER, check, fillIn } from "./form.js";
import { BASE, BROWSERS, PYTHON_MANUAL, Sandbox, Tab, launch } from "./support.js";

const sandbox = new Sandbox();
const TRUSTED = ["--trust", "home/id_ed25519.pub", "--base", BASE];
const TICKS_PER_SECOND = 100;

/** @param {string} file */
const megabytes = (file) => `${(fs.statSync(sandbox.path(file)).size / 1e6).toFixed(2)} MB`;

/**
 * The processor seconds that a process and its descendants have used.
 * @param {number | string | undefined} pid
 * @returns {number}
 */
function processorTime(pid) {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
    const children = fs
      .readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" "));
    const own =
      stat.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
    return children.filter(Boolean).reduce((sum, child) => sum + processorTime(child), own);
  } catch {
    return 0;
  }
}

/** @param {(tab: Tab, timed: (name: string, work: () => Promise<unknown>, beside?: number) => Promise<void>) => Promise<void>} steps */
async function inBrowsers(steps) {
  for (const program of BROWSERS) {
    const browser = await launch(program);
    const used = () => processorTime(browser.process()?.pid);
    await steps(new Tab(await browser.newPage()), async (name, work, beside) => {
      // A browser is busy for a while after it starts, and after it loads a page.
      for (
        let last = -1;
        used() - last > 0.03;
        await new Promise((resume) => setTimeout(resume, 1000))
      )
        last = used();
      const [start, before] = [performance.now(), used()];
      await work();
      const elapsed = (performance.now() - start) / 1000;
      const ratio = beside ? ` (${(elapsed / beside).toFixed(1)} times the command's)` : "";
      console.log(
        `  ${program}, ${name}: ${elapsed.toFixed(2)} s${ratio}, ${(used() - before).toFixed(2)} s of processor time`,
      );
    });
    await browser.close();
  }
}

/** The least wall time of three runs on one core. */
function timeCommand(/** @type {string} */ args) {
  const line = `TIMEFORMAT=%R; { time taskset -c 0 "$REFSEAL" ${args} ${TRUSTED.join(" ")} > /dev/null; } 2>&1`;
  const seconds = Math.min(...[1, 2, 3].map(() => Number(sandbox.run(line))));
  console.log(`  refseal ${args}: ${seconds.toFixed(2)} s`);
  return seconds;
}

/** Times the verifier beside the commands that do the same. */
async function compare(/** @type {string} */ bundle) {
  const [verifying, auditing] = [`verify ${bundle}`, `audit ${bundle} --html all.html`].map(
    timeCommand,
  );
  await inBrowsers(async (tab, timed) => {
    await tab.open(VERIFIER);
    await fillIn(tab, sandbox.folder, [bundle, ...TRUSTED]);
    const verdict = async () => {
      await tab.page.$eval("form", (form) => form.requestSubmit());
      await tab.page.waitForSelector("#verdict.good");
    };
    await timed("the verdict", verdict, verifying);
    await tab.open(VERIFIER);
    await fillIn(tab, sandbox.folder, [bundle, ...TRUSTED]);
    await timed("the verdict and every binding", () => check(tab), auditing);
  });
}

/** @type {Record<string, () => Promise<void>>} */
const measurements = {
  async reports() {
    const rust = `${execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim()}/share/doc/rust/html`;
    for (const folder of [PYTHON_MANUAL, rust]) {
      sandbox.run(`refseal audit ${folder} --base ${BASE} --html report.html`);
      console.log(`The report on ${folder}: ${megabytes("report.html")}`);
      await inBrowsers(async (tab, timed) => {
        await timed("opening", () => tab.open(sandbox.path("report.html")));
        for (const query of ["iterator", "index.html#mod"]) {
          await timed(`searching for ${query}`, async () => {
            await tab.page.evaluate(
              (query) => void (location.hash = `q=${encodeURIComponent(query)}`),
              query,
            );
            await tab.page.waitForFunction(
              (query) => document.querySelector("#view h2")?.textContent?.includes(query),
              { polling: "mutation" },
              query,
            );
          });
        }
        console.log(`  ${await tab.texts(".count")}`);
      });
    }
  },
  async manual() {
    sandbox.run(`cp -RL ${PYTHON_MANUAL} manual; refseal seal manual --base ${BASE}`);
    console.log(`The Python manual, in a verifier of ${megabytes(VERIFIER)}`);
    await compare("manual");
  },
  async tenfold() {
    sandbox.run(`mkdir ten; for n in $(seq 10); do cp -RL ${PYTHON_MANUAL} ten/$n; done
      refseal seal ten --base ${BASE}`);
    console.log("Ten copies of the Python manual");
    await compare("ten");
  },
  async zip() {
    sandbox.run(`cp -RL ${PYTHON_MANUAL} large
      for part in $(seq 10); do head -c 100000000 /dev/urandom > large/$part.bin; done
      refseal seal large --base ${BASE}; zip -qr -n .bin large.zip large; rm -r large`);
    console.log(`A ZIP of ${megabytes("large.zip")}`);
    await compare("large.zip");
  },
};

/** Times the verifier on a copy of any folder. */
async function measureFolder(/** @type {string} */ folder) {
  fs.cpSync(folder, sandbox.path("copy"), { recursive: true });
  sandbox.run(`refseal seal copy --base ${BASE} --force`);
  await compare("copy");
}

const wanted = process.argv.slice(2);
for (const name of wanted.length > 0 ? wanted : Object.keys(measurements))
  await (name.startsWith("/") ? measureFolder(name) : measurements[name]());
