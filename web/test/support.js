// Starts the browsers and the command for the tests. REFSEAL names the command.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, before, describe } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** @import { Browser, Page } from "puppeteer-core" */

export const REPOSITORY = path.resolve(import.meta.dirname, "../..");
export const REFSEAL = path.resolve(REPOSITORY, process.env.REFSEAL ?? "target/debug/refseal");
export const BASE = "https://example.org/docs/";
export const PYTHON_MANUAL = "/usr/share/doc/python3.11/html";

/** The browsers to drive: those in BROWSERS, or else both. */
export const BROWSERS = process.env.BROWSERS?.split(",") ?? ["chromium", "firefox-esr"];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "refseal-web-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** A folder of its own, with refseal's home in it. */
export class Sandbox {
  folder = fs.mkdtempSync(`${scratch}/`);

  /** @param {Record<string, string | Uint8Array>} files */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
    return this;
  }

  /** @param {string} name */
  path(name) {
    return path.resolve(this.folder, name);
  }

  /**
   * Runs a line of shell in which `refseal` is the command, and gives its output.
   * @param {string} line
   */
  run(line, status = 0) {
    const env = { ...process.env, REFSEAL, REFSEAL_HOME: this.path("home") };
    const script = `set -e; refseal() { "$REFSEAL" "$@"; }; ${line}`;
    const run = spawnSync("bash", ["-c", script], {
      cwd: this.folder,
      env,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    assert.equal(run.status, status, `${line}\n${run.stderr}`);
    return run.stdout;
  }
}

/** @param {string} program */
export function launch(program) {
  const executablePath = execFileSync("which", [program], { encoding: "utf8" }).trim();
  if (program.startsWith("firefox"))
    return puppeteer.launch({ browser: "firefox", executablePath });
  // Chromium's sandbox refuses to run as root.
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath, args });
}

/** One page, with what a reader can see and do there. */
export class Tab {
  /** @type {string[]} */
  errors = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(180_000);
    page.on("pageerror", (error) => this.errors.push(`${error}`));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  /**
   * Opens a file afresh, and waits until its script has drawn something.
   * @param {string} file
   */
  async open(file, hash = "") {
    await this.page.goto("about:blank");
    await this.page.goto(pathToFileURL(file) + hash);
    await this.page.waitForSelector("#view, #check:enabled");
  }

  async isChromium() {
    return (await this.page.browser().version()).includes("Chrom");
  }

  /**
   * The text of each element that matches and is displayed.
   * @param {string} selector
   */
  texts(selector) {
    return this.page.$$eval(selector, (all) =>
      all.filter((it) => it.checkVisibility()).map((it) => it.textContent),
    );
  }

  /**
   * Waits until `selector` gives exactly these texts.
   * @param {string} selector
   * @param {string[]} expected
   */
  async shows(selector, expected) {
    for (let tries = 0; tries < 300; tries++) {
      if (`${await this.texts(selector)}` === `${expected}`) break;
      await new Promise((resume) => setTimeout(resume, 50));
    }
    assert.deepEqual(await this.texts(selector), expected);
  }

  /**
   * Clicks the first link that has `text`, and waits for the view that it leads to.
   * @param {string} text
   */
  async follow(text) {
    const view = await this.page.$("#view > h2");
    await this.page.click(`::-p-xpath(//a[contains(., "${text}")])`);
    await this.page.waitForFunction((old) => !old?.isConnected, {}, view);
  }

  /**
   * Types into a field, over what it holds.
   * @param {string} selector
   * @param {string} text
   */
  async type(selector, text) {
    await this.page.focus(selector);
    await this.page.$eval(selector, (field) => /** @type {HTMLInputElement} */ (field).select());
    await this.page.keyboard.press("Backspace");
    await this.page.keyboard.type(text);
  }
}

/**
 * Declares `tests` once for each browser. They fail if the page logs an error.
 * @param {(tab: () => Tab) => void} tests
 */
export function inEachBrowser(tests) {
  for (const program of BROWSERS) {
    describe(program, () => {
      /** @type {Browser} */
      let browser;
      /** @type {Tab} */
      let tab;
      before(async () => {
        browser = await launch(program);
        tab = new Tab(await browser.newPage());
        await tab.page.setViewport({ width: 1200, height: 900 });
      });
      after(async () => {
        await browser.close();
        assert.deepEqual(tab.errors, []);
      });
      tests(() => tab);
    });
  }
}

/** A server on this machine that counts what it is asked. */
export async function countingServer() {
  const counter = { url: "", requests: 0 };
  const server = http.createServer((_, response) => response.end(`${++counter.requests}`));
  await new Promise((resume) => server.listen(0, "127.0.0.1", () => resume(server.unref())));
  counter.url = `http://127.0.0.1:${/** @type {{port: number}} */ (server.address()).port}/`;
  return counter;
}

/** A page with a link for each reference, one a line. */
export function links(/** @type {string[]} */ references) {
  return references.map((reference) => `<a href="${reference}">link</a>\n`).join("");
}

/** @param {number} count */
export function numbers(count) {
  return [...Array(count).keys()];
}
