// The report that `audit --html` writes, as a reviewer uses it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import {
  BASE,
  PYTHON_MANUAL,
  Sandbox,
  countingServer,
  inEachBrowser,
  links,
  numbers,
} from "./support.js";

const REFERENCES = ".bindings td:nth-child(2) code";

/**
 * Seals `files`, changes some, and gives the report.
 * @param {Record<string, string>} files
 * @param {string} [change] A line of shell that makes verification fail.
 */
function reportOn(files, change) {
  const inSite = Object.entries(files).map(([name, text]) => [`site/${name}`, text]);
  const sandbox = new Sandbox().write(Object.fromEntries(inSite));
  sandbox.run(`refseal seal site --base ${BASE}; ${change ?? ""}`);
  sandbox.run(`refseal audit site --base ${BASE} --html report.html`, change ? 1 : 0);
  return { sandbox, file: sandbox.path("report.html") };
}

const site = reportOn({
  "many.html": links(numbers(120).map((number) => `gone${number}.html`)),
  "a/p.html": `<base href="../">\n${links(["../source/Policy.txt", "many.html#top", "https://other.example/c++"])}<script src="https://cdn.example/x.js"></script>`,
});

const releases = new Sandbox().write({
  "2025/index.html": links(["../policy.txt", "gone.html"]),
  "2026/index.html": `<base href="/drafts/2026/">${links(["../policy.txt", "&lt;b&gt;"])}`,
  "2026/new.txt": "new",
});
releases.run(`refseal seal 2025 --base ${BASE}; refseal seal 2026 --base ${BASE}`);
releases.run("refseal diff 2025 2026 --html changes.html", 1);

inEachBrowser((tab) => {
  it("compares two releases, with what fails first", async () => {
    await tab().open(releases.path("changes.html"), "");
    await tab().shows("#verdict h2", ["References were retargeted"]);
    await tab().shows("#changes .tag.bad", ["retargeted"]);
    await tab().follow("References");
    await tab().follow("added 1");
    await tab().shows(".changes td:nth-child(2)", ["index.html: <b>"]);
    await tab().open(releases.path("changes.html"), "#q=new.txt");
    await tab().shows(".changes td", ["added", "new.txt"]);
  });

  it("keeps a search, a filter and a page in its address", async () => {
    await tab().open(site.file, "#q=c++");
    await tab().shows(REFERENCES, ["https://other.example/c++"]);
    await tab().type("#search", "example.org/source/policy p.html");
    await tab().shows(".bindings mark", ["source/Policy.txt"]);
    await tab().type("#search", "docs/many.html#to");
    await tab().shows(REFERENCES, ["many.html#top"]);
    await tab().type("#search", "html");
    await tab().shows(".count", ["1 to 100 of 124 bindings"]);
    await tab().follow("dangling 120");
    await tab().follow("Next");
    await tab().page.reload();
    await tab().shows(".count", ["101 to 120 of 120 bindings"]);
    await tab().page.evaluate(() => history.go(-2));
    await tab().shows(".count", ["1 to 100 of 124 bindings"]);
  });

  it("shows a file's bases and links, one finding, and the outside hosts", async () => {
    await tab().open(site.file, "#file=a%2Fp.html");
    await tab().shows(".bases td:first-child", [`${BASE}a/p.html`, BASE]);
    assert.match(
      (await tab().texts(".bases td"))[3],
      /declared in the document on line 1 as \.\.\//,
    );
    await tab().follow("Finding 1");
    await tab().open(site.file, new URL(tab().page.url()).hash);
    await tab().shows("article mark", ["../source/Policy.txt"]);
    await tab().open(site.file, "#file=many.html");
    await tab().shows("#view h3", ["Bases 1", "Findings 120", "Links out 120", "Links in 1"]);
    await tab().follow("Outside hosts");
    await tab().shows(".places td", ["other.example", "1", "0", "cdn.example", "1", "1"]);
  });

  it("prints the summary as it is shown, and a list whole", async () => {
    for (const [hash, count] of Object.entries({ "": 3, "#view=findings": 120 })) {
      await tab().open(site.file, hash);
      await tab().page.pdf({ path: site.sandbox.path("report.pdf") });
      const printed = site.sandbox.run("pdftotext report.pdf -");
      assert.equal(new Set(printed.match(/gone\d+/g)).size, count);
    }
    assert.equal((await tab().texts(".finding")).length, 100);
  });

  it("returns to the same place in a list", async () => {
    await tab().open(site.file, "#view=findings");
    const top = await tab().page.$eval("[href='#finding=60']", (link) => {
      link.scrollIntoView({ block: "center" });
      return scrollY;
    });
    await tab().follow("Finding 60");
    await tab().page.evaluate(() => history.back());
    await tab().shows(":focus", ["Finding 60"]);
    assert.ok(top > 1000 && Math.abs((await tab().page.evaluate(() => scrollY)) - top) < 2);
  });

  it("finds a file's line, and a kind of finding", async () => {
    await tab().open(site.file, "#q=many.html:12");
    await tab().shows(REFERENCES, ["gone11.html"]);
    await tab().follow("Findings");
    await tab().shows(".finding mark", ["gone11.html"]);
    await tab().type("#search", "Unsealed-resource");
    await tab().shows(".finding mark", ["https://cdn.example/x.js"]);
    await tab().follow("Bindings");
    await tab().shows(REFERENCES, ["https://cdn.example/x.js"]);
  });

  it("counts the links to a deleted file, and keeps its name as it is", async () => {
    const files = {
      "a.html": links(["d/", "d", "d/index.html#top", "e%2520f.txt", "other"]),
      "d/index.html": "",
      "d/kept.txt": "kept",
      "e%20f.txt": "e",
    };
    const { file } = reportOn(files, "rm site/d/index.html site/e%20f.txt");
    await tab().open(file, "#file=d%2Findex.html");
    await tab().shows(REFERENCES, ["d/", "d", "d/index.html#top"]);
    await tab().open(file, `#file=${encodeURIComponent("e%20f.txt")}`);
    await tab().shows(REFERENCES, ["e%2520f.txt"]);
    await tab().open(file, "#view=findings&q=f.txt");
    await tab().shows(".message", ["the bundle has no file e%20f.txt"]);
  });

  it("shows the one denied finding before any number of accepted ones", async () => {
    const known = numbers(8).flatMap((number) => [`gone${number}`, `gone${number}#again`]);
    const sandbox = new Sandbox().write({ "site/a.html": links([...known, "new"]) });
    const audit = `refseal audit site --base ${BASE} --deny all --allow '${BASE}gone*'`;
    sandbox.run(`${audit} --html report.html`, 1);
    await tab().open(sandbox.path("report.html"));
    await tab().shows("#findings h3 .tag", ["1 denied", "16 accepted"]);
    await tab().shows(".finding:has(.tag.bad) mark", ["new"]);
    await tab().follow("Findings");
    await tab().shows(".finding:first-child .tag", ["dangling"]);
    await tab().shows(".finding:last-child .tag:not(.bad)", ["dangling, allowed"]);
  });

  it("shows no verdict if it was cut short", async () => {
    const whole = fs.readFileSync(site.file);
    for (const end of [whole.indexOf('id="data"') + 100, whole.length - 1000]) {
      site.sandbox.write({ "cut.html": whole.subarray(0, end) });
      await tab().page.goto(pathToFileURL(site.sandbox.path("cut.html")).href);
      await tab().shows("h1", ["This report has not opened yet"]);
      assert.doesNotMatch(await tab().page.title(), /Verified/);
    }
  });

  it("shows a changed page whole, behind any number of missing files", async () => {
    const missing = numbers(150).map((number) => [`m${number}.txt`, `${number}`]);
    const page = `<title>t</title>\n${links(numbers(358).map((number) => `p${number}`))}`;
    const change = `rm site/m*.txt; sed -i '1a <base href="/new/">' site/z.html`;
    await tab().open(reportOn({ ...Object.fromEntries(missing), "z.html": page }, change).file);
    const first = ["z.html:2", "base /new/", `${BASE}z.html`, "https://example.org/new/"];
    await tab().shows(".changes tbody tr:first-child td", first);
    await tab().follow("Show all 359 changes");
    await tab().follow("Last");
    const last = ["z.html:360", "p357", `${BASE}p357`, "https://example.org/new/p357"];
    await tab().shows(".changes tbody tr:last-child td", last);
    await tab().follow("Problems");
    await tab().shows(".count", ["1 to 100 of 151 problems"]);
  });

  it("shows addresses decoded and whole, and finds both forms", async () => {
    const path = `${"契約書".repeat(70)}.html`;
    const { file } = reportOn({ "a.html": `<meta charset=utf-8>${links([path, "x%E2%80%AEy"])}` });
    for (const query of ["契約書.html", encodeURI("契約書.html")]) {
      await tab().open(file, `#q=${encodeURIComponent(query)}`);
      await tab().shows(".bindings mark", [path]);
    }
    await tab().page.click("#exact");
    await tab().shows(".bindings mark", [encodeURI(path)]);
    await tab().open(file, "#view=bindings");
    await tab().shows(".bindings mark", [path, "xU+202Ey"]);
  });

  it("finds a name as a reader knows it, whatever space is pasted with it", async () => {
    const { file } = reportOn({ "a.html": links(["Q%26A.html", "other"]) });
    for (const query of ["q&a.html", "Q%26A\u00a0", "a.html\u3000Q&A\t"]) {
      await tab().open(file, `#q=${encodeURIComponent(query)}`);
      await tab().shows(REFERENCES, ["Q%26A.html"]);
    }
  });

  it("shows each kind of note on the first screen, behind any number of another", async () => {
    const unread = numbers(6).map((number) => [`a${number}.pdf`, "%PDF-1.4"]);
    const files = { ...Object.fromEntries(unread), "z.html": links([".git/x"]), ".git/x": "" };
    await tab().open(reportOn(files).file);
    assert.match(`${await tab().texts("#gaps .notes")}`, /a0\.pdf: unread.*excluded path/);
  });

  it("keeps the parts of a right-to-left path, and of its sentence, in order", async () => {
    await tab().open(reportOn({ "a.html": `<meta charset=utf-8>${links(["אחד/2/اثنان"])}` }).file);
    const edges = await tab().page.$eval(".message", (message) =>
      [...message.childNodes]
        .filter((node) => node.textContent)
        .map((node) => {
          const range = new Range();
          range.selectNode(node);
          return range.getBoundingClientRect().left;
        }),
    );
    assert.equal(edges.length, 4);
    assert.deepEqual(
      edges,
      edges.toSorted((a, b) => a - b),
    );
  });

  it("keeps the words of a right-to-left name together", async () => {
    const name = "דוח-שנתי_2026 סופי";
    await tab().open(reportOn({ [`${name}.html`]: "" }).file, "#view=files");
    await tab().shows(".files bdi", [name]);
  });

  it("keeps hostile text as text, and loads nothing", async () => {
    const server = await countingServer();
    const { url } = server;
    const hostile = [
      "</script><script>document.title='run'</script>",
      `'><img src=${url} onerror=document.title='run'>`,
      `</style></pre><!--<script><link rel=stylesheet href=${url}>`,
    ];
    const page = `<meta charset=utf-8>${links([...hostile, "safe\u202egnp.exe"])}<img src=${url}>`;
    const { file } = reportOn({ "<img src=x>\u2067.html": page }, "echo > 'site/<iframe>'");
    for (const view of ["summary", "problems", "findings", "files", "outside", "bindings"]) {
      await tab().open(file, `#view=${view}`);
      assert.equal(
        (await tab().page.$$("img, iframe, body link, [href^=http], main script")).length,
        0,
      );
      assert.doesNotMatch(`${await tab().texts("main")}`, /[\u202e\u2067]/);
      assert.match(await tab().page.title(), /^Verification failed: site/);
    }
    await tab().shows(REFERENCES, [...hostile, "safeU+202Egnp.exe", url]);
    assert.equal(server.requests, 0);
  });

  it("fits a phone, labels its rows there, and keeps the focus in view", async () => {
    await tab().page.setViewport({ width: 360, height: 640 });
    for (const hash of [
      "",
      "#view=files",
      "#file=a%2Fp.html",
      "#view=findings",
      "#view=bindings",
    ]) {
      await tab().open(site.file, hash);
      assert.ok(await tab().page.evaluate(() => document.documentElement.scrollWidth <= 360), hash);
    }
    const label = await tab().page.$eval(
      "td",
      (cell) => getComputedStyle(cell, "::before").content,
    );
    assert.match(label, /Document|data-label/);
    await tab().page.focus(".caption:last-child a");
    await tab().page.keyboard.press("Enter");
    await tab().shows(".count", ["101 to 124 of 124 bindings"]);
    const top = await tab().page.$eval(":focus", (focused) => focused.getBoundingClientRect().top);
    assert.ok(top >= 0 && top < 640, `${top}`);
    await tab().page.setViewport({ width: 1200, height: 900 });
  });

  it("has all of the Python manual, in under 10 MB", async () => {
    const manual = new Sandbox();
    const bundle = `${PYTHON_MANUAL} --base ${BASE} --seal s.seal`;
    manual.run(`refseal seal ${bundle}; refseal audit ${bundle} --html report.html`);
    const signed = manual.run("refseal show s.seal --format jsonl").trimEnd().split("\n");
    assert.ok(Number(manual.run("wc -c < report.html")) < 10_000_000);
    await tab().open(manual.path("report.html"), "#view=bindings");
    await tab().shows(".count", [`1 to 100 of ${signed.length.toLocaleString("en")} bindings`]);
    for (const query of ["_images/turtle-star.png", "ark.intel.com"]) {
      await tab().type("#search", query);
      const count = signed.filter((line) => line.includes(query)).length;
      assert.ok(count > 0);
      await tab().shows(".count", [`${count} binding${count === 1 ? "" : "s"}`]);
    }
  });
});
