// One case, from a capture in a browser to a recipient who is sent one attachment.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import http from "node:http";
import { it } from "node:test";
import { promisify } from "node:util";
import { VERIFIER, check, fillIn } from "./form.js";
import { REFSEAL, Sandbox, inEachBrowser } from "./support.js";

const PAGE = `<!doctype html><meta charset=utf-8><base href="/assets/"><title>Shop</title>
<h1>Price list</h1><img src="tag.svg" width=200><p id=price></p><p>&lt;img src=x&gt;
<script>price.textContent = "A kettle costs " + 7 * 7; document.title = "run"</script>`;
const TAG = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"><circle r="1" fill="teal"/></svg>`;

const server = http.createServer(({ url }, response) => {
  if (url === "/old") response.writeHead(301, { location: "shop/prices" }).end();
  else if (url === "/shop/prices")
    response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
  else if (url === "/assets/tag.svg")
    response.writeHead(200, { "content-type": "image/svg+xml" }).end(TAG);
  else response.writeHead(404).end();
});
await new Promise((resume) => server.listen(0, "127.0.0.1", () => resume(null)));
const shop = `http://127.0.0.1:${/** @type {{port: number}} */ (server.address()).port}`;

const sandbox = new Sandbox().write({ "page.html": PAGE, "tag.svg": TAG });
sandbox.run("refseal keygen clerk");
for (const more of [["--browser"], [], []]) {
  const add = ["log", "add", "case", "--key", "clerk", "--reference", `${shop}/old`, "--fetch"];
  // The server must go on answering, so this does not wait as `run` does.
  await promisify(execFile)(REFSEAL, [...add, ...more], { cwd: sandbox.folder });
}
server.close();
sandbox.run(`refseal log checkpoint case --key clerk --output case.checkpoint
  refseal log excerpt case 1 3 --checkpoint case.checkpoint --output exhibit.zip
  refseal log report case --trust clerk.pub --html case.html`);
const digest = (/** @type {string} */ name) => sandbox.run(`sha256sum ${name}`).slice(0, 64);

inEachBrowser((tab) => {
  for (const route of ["the attachment", "the report"]) {
    it(`shows and saves what was captured, from ${route}`, async () => {
      if (route === "the report") await tab().open(sandbox.path("case.html"));
      else {
        await tab().open(VERIFIER);
        await fillIn(tab(), sandbox.folder, ["exhibit.zip", "--trust", "clerk.pub"]);
        assert.equal(await check(tab()), 0);
        await tab().shows("#verdict h2", ["Verified excerpt"]);
        assert.match(`${await tab().texts("#verdict dd")}`, /\/old record 1.*\/old record 3/);
      }
      await tab().follow("Record 1");
      const width = await tab().page.$eval("img", (image) =>
        image.decode().then(() => image.naturalWidth),
      );
      assert.ok(width > 500, `${width}`);
      assert.match(`${await tab().texts(".content .text")}`, /A kettle costs 49.*<img src=x>/);
      assert.equal((await tab().page.$$("main :is(img, iframe, script)")).length, 1);
      assert.doesNotMatch(await tab().page.title(), /run/);

      await tab().type("#search", "record 3");
      await tab().shows(".timeline .own-link", ["Record 3"]);
      const answers = await tab().texts("dd > .answer");
      assert.match(`${answers}`, /^\S+\/old status 301.*then \S+\/shop\/prices status 200/);
      assert.match(
        `${await tab().texts(".resource")}`,
        /against \S+\/shop\/prices, then \S+\/assets\//,
      );
      await tab().shows(".digest", [digest("page.html"), digest("tag.svg")]);
      const saved = await tab().page.$eval("button.save", (button) => {
        /** @type {Blob[]} */
        const blobs = [];
        const names = [""];
        URL.createObjectURL = (blob) => `${blobs.push(/** @type {Blob} */ (blob))}`;
        HTMLAnchorElement.prototype.click = function () {
          names[0] = this.download;
        };
        button.click();
        return Promise.all([names[0], blobs[0].type, blobs[0].text()]);
      });
      assert.deepEqual(saved, ["3-prices.html", "application/octet-stream", PAGE]);
    });
  }

  it("shows no content to a reader who has not said whom they trust", async () => {
    await tab().open(VERIFIER);
    await fillIn(tab(), sandbox.folder, ["exhibit.zip"]);
    assert.equal(await check(tab()), 1);
    await tab().shows(".content, .save", []);
  });
});
