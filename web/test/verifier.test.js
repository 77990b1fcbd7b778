// The verifier, as someone who was handed a bundle uses it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { beforeEach, it } from "node:test";
import { VERIFIER, check, fillIn, upload } from "./form.js";
import {
  BASE,
  REPOSITORY,
  Sandbox,
  countingServer,
  inEachBrowser,
  links,
  numbers,
} from "./support.js";

/** @import { ElementHandle } from "puppeteer-core" */

const RELEASED = `${REPOSITORY}/tests/released/format-1`;

const server = await countingServer();
const sandbox = new Sandbox().write({
  "site/契約書.html": `${links(["../source"])}<img src="${server.url}"><script>document.title = "run"</script>`,
  "site/a/b.txt": "b",
  "page.html": links(["../source"]),
  "note.txt": "Please find the report attached.",
  "long/a.html": links(numbers(200).map((number) => `../p${100 + number}`)),
  "broken.zip": "PK\x03\x04 and no more",
});
sandbox.run(`refseal seal site --base ${BASE}; refseal seal page.html --base ${BASE}
  cp home/id_ed25519.pub signer.pub; cp -R site bare; rm bare/manifest.seal
  cp -R site cut; head -c 100 site/manifest.seal > cut/manifest.seal; zip -qr site.zip site
  cp -R site planted; touch planted/{.hidden,a.url,a.lnk,b~}
  cp -R site masked; cp site/a/b.txt 'masked/a\\b.txt'; echo changed > masked/a/b.txt
  cp -R site added; echo added > 'added/a\\b.txt'
  cp -R site renamed; mv renamed/a/b.txt 'renamed/a\\b.txt'
  mkdir -p empty twins/a/b 'twins/a\\b'; touch none twins/a/b/c 'twins/a\\b/c'
  mkdir extracted noted two letter; cp -R site extracted; touch extracted/.DS_Store
  cp -R site note.txt noted; cp -R site two/a; cp -R site two/b; cp page.html* note.txt letter
  (cd noted; zip -qr ../noted.zip .); zip -q outer.zip site.zip note.txt
  cp -R noted forged; echo changed > forged/site/a/b.txt; refseal seal long --base ${BASE}
  refseal keygen other; (cd ${RELEASED}; zip -qr "$OLDPWD/exhibit.zip" log-excerpt)`);
const TRUSTED = ["--trust", "signer.pub", "--base", BASE];

it("is one file of under 8 MB", () => assert.ok(fs.statSync(VERIFIER).size < 8_000_000));

inEachBrowser((tab) => {
  beforeEach(() => tab().open(VERIFIER));

  it("shows what a move does to the example, on a phone", async () => {
    await tab().page.setViewport({ width: 360, height: 640 });
    assert.equal(await check(tab(), "#try"), 0);
    await tab().page.click("#move");
    const moved = ["2026", "archive"].map(
      (folder) => `https://example.org/${folder}/source/policy.txt`,
    );
    await tab().shows(".changes tbody tr:first-child td", [
      "index.html:10",
      "../source/policy.txt",
      ...moved,
    ]);
    assert.ok(await tab().page.evaluate(() => document.documentElement.scrollWidth <= 360));
    await tab().page.setViewport({ width: 1200, height: 900 });
    // The example's key does not stay for real files, but what the reader asked for does.
    await tab().page.click("summary");
    await tab().type("#threshold", "2");
    await tab().shows("#example-guide", []);
    await upload(tab(), "#file", sandbox.path("site.zip"));
    assert.equal(await tab().page.$eval("textarea", (field) => field.value), "");
    assert.equal(await tab().page.$eval("input#threshold", (field) => field.value), "2");
  });

  it("takes no backslash for a slash", async (test) => {
    if (!(await tab().isChromium())) return test.skip("only Chromium lets a test give a folder");
    for (const folder of ["masked", "added", "renamed"]) {
      await fillIn(tab(), sandbox.folder, [folder, ...TRUSTED]);
      assert.equal(await check(tab()), 1, folder);
    }
    await fillIn(tab(), sandbox.folder, ["twins"]);
    assert.match(`${await tab().texts("#notice")}`, /two files the path a\/b\/c/);
  });

  it("does not pass a file that changed after it was chosen", async () => {
    for (const text of ["", "c", "b and more"]) {
      sandbox.run("rm -rf edited; cp -R site edited; touch -d 2020-01-01 edited/a/b.txt");
      await fillIn(tab(), sandbox.folder, ["edited", ...TRUSTED]);
      assert.equal(await check(tab()), 0);
      fs.writeFileSync(sandbox.path("edited/a/b.txt"), text);
      assert.notEqual(await check(tab()), 0);
      assert.match(await tab().page.$eval("body", (body) => body.innerText), /b\.txt/);
    }
    for (const size of [0, 5_000_000]) {
      sandbox.run(`head -c ${size} /dev/zero > grown; touch -d 2020-01-01 grown
        refseal seal grown --base ${BASE} --force`);
      await fillIn(tab(), sandbox.folder, ["grown", ...TRUSTED]);
      assert.equal(await check(tab()), 0);
      fs.appendFileSync(sandbox.path("grown"), "more");
      assert.equal(await check(tab()), 2, `${size}`);
    }
  });

  it("keeps a revoked key when another list is added, and names an empty list", async () => {
    const given = ["site.zip", ...TRUSTED];
    await fillIn(tab(), sandbox.folder, [...given, "--revoked", "signer.pub", "--revoked", "none"]);
    assert.equal(await check(tab()), 1);
    await fillIn(tab(), sandbox.folder, [...given, "--revoked", "none"]);
    assert.equal(await check(tab()), 0);
    await tab().shows("#notice", ["The file none is empty, so it lists no key."]);
  });

  it("names the signer without a key, and passes only with theirs", async () => {
    await fillIn(tab(), sandbox.folder, ["site", "--base", BASE]);
    assert.equal(await check(tab()), 1);
    await tab().shows("#verdict h2", ["Not verified: you have not said whom you trust"]);
    const listed = sandbox.run("ssh-keygen -lf signer.pub").trim();
    assert.equal((await tab().texts("#verdict code"))[0], listed.split(" ")[1]);
    const other = fs.readFileSync(`${REPOSITORY}/web/example/example.pub`, "utf8");
    for (const [key, status] of [
      [other, 1],
      [sandbox.run("cat signer.pub"), 0],
      [listed, 0],
      [listed.slice(4, 30), 2],
    ]) {
      await tab().type("#pasted-keys", `${key}`);
      await tab().shows("#verdict", []);
      assert.equal(await check(tab()), status, `${key}`);
    }
  });

  it("takes a key as mail delivers it, and no key that is limited or in doubt", async () => {
    const [type, key] = sandbox.run("cat signer.pub").split(" ");
    const fingerprint = sandbox.run("ssh-keygen -lf signer.pub").split(" ")[1];
    const other = sandbox.run("cat other.pub");
    await fillIn(tab(), sandbox.folder, ["site.zip", "--base", BASE]);
    for (const [text, status] of Object.entries({
      [`${type}\n${key.slice(0, 40)}\n${key.slice(40)} alice@laptop`]: 0,
      [`> > ${type} ${key.slice(0, 33)}\r\n> > ${key.slice(33)}\n> Regards`]: 0,
      [`Hello,\n\nmy key is “${type}\u00a0${key}”.\nSee https://example.org/?a=b`]: 0,
      [`Key:${type} ${key}\nIts fingerprint: (${fingerprint}).`]: 0,
      [`Fingerprint: ${fingerprint.slice(0, 20)}\n${fingerprint.slice(20)}`]: 0,
      [`${other}alice ${type} ${key}`]: 0,
      [`# ${type} ${key}\n${other}`]: 1,
      [`alice valid-before="20200101" ${type} ${key}`]: 1,
      [`alice valid-before="20200101"\n${type} ${key}`]: 2,
      [`@revoked ${type} ${key}`]: 2,
      [`My old key ${type} ${key} was stolen. Use\n${other}`]: 2,
      [`${type} ${key.slice(0, 50)}`]: 2,
    })) {
      await tab().page.$eval("textarea", (field, value) => void (field.value = value), text);
      assert.equal(await check(tab()), status, text);
    }
  });

  it("finds the seal one folder down or beside a note, and names what it did not check", async () => {
    const beside = "Verified, but not the files beside it";
    for (const [given, title] of Object.entries({
      extracted: "Verified",
      noted: beside,
      letter: beside,
      "noted.zip": beside,
      "outer.zip": beside,
      forged: "Verification failed",
    })) {
      await fillIn(tab(), sandbox.folder, [given, "--trust", "signer.pub"]);
      await check(tab());
      await tab().shows("#verdict h2", [title]);
      assert.equal(`${await tab().texts("#verdict")}`.includes("note.txt"), given !== "extracted");
    }
  });

  it("lists every link that a move changes, under a headline of its own", async () => {
    const moved = ["--trust", "signer.pub", "--base", "https://example.org/new/docs/"];
    await fillIn(tab(), sandbox.folder, ["long", ...moved]);
    assert.equal(await check(tab()), 1);
    await tab().shows("#verdict h2", ["Not verified here: the files were moved"]);
    await tab().follow("Show all 200 changes");
    await tab().follow("Last");
    await tab().shows(".changes tbody tr:last-child td:first-child", ["a.html:200"]);
    await fillIn(tab(), sandbox.folder, ["forged", ...moved]);
    assert.equal(await check(tab()), 1);
    await tab().shows("#verdict h2", ["Verification failed"]);
    assert.equal((await tab().texts("#verdict .step")).length, 2);
  });

  it("shows an excerpt as one, and takes its key and certificate in any field", async () => {
    await fillIn(tab(), sandbox.folder, ["exhibit.zip"]);
    await upload(tab(), "#file", `${RELEASED}/allowed_signers`);
    assert.equal(await check(tab()), 0);
    await tab().shows("#verdict h2", ["Verified excerpt"]);
    assert.match(`${await tab().texts("#verdict .step")}`, /root certificate/);
    await upload(tab(), "#keys", `${RELEASED}/tsa.pem`);
    assert.equal(await check(tab()), 0);
    await tab().shows("#verdict .step", []);
    assert.match(`${await tab().texts(".timeline")}`, /it existed by then/);
  });

  it("does not trust a key that comes with the files", async () => {
    const field = /** @type {ElementHandle<HTMLInputElement>} */ (await tab().page.$("#file"));
    await field.uploadFile(sandbox.path("site.zip"), sandbox.path("signer.pub"));
    assert.equal(await check(tab()), 1);
    assert.match(`${await tab().texts("#notice")}`, /signer\.pub came with the files/);
  });

  it("names the signer and the address on a phone's first screen, and the archive's digest", async () => {
    await tab().page.setViewport({ width: 360, height: 640 });
    sandbox.run(`echo alice@example.org $(cat signer.pub) > signers`);
    await fillIn(tab(), sandbox.folder, ["site.zip", "--trust", "signers", "--base", BASE]);
    assert.equal(await check(tab()), 0);
    const { top, bottom } = await tab().page.$eval("#verdict dl", (list) =>
      list.getBoundingClientRect().toJSON(),
    );
    await tab().page.setViewport({ width: 1200, height: 900 });
    assert.ok(top > 0 && bottom < 640, `${top} to ${bottom}`);
    assert.match(`${await tab().texts("#verdict dd")}`, /^alice@example\.org.*example\.org\/docs/);
    assert.ok(
      (await tab().texts("#facts code")).includes(sandbox.run("sha256sum site.zip").slice(0, 64)),
    );
  });

  it("takes a document and its seal in either order, and a drop", async () => {
    await fillIn(tab(), sandbox.folder, ["page.html.seal", ...TRUSTED]);
    const bytes = [...fs.readFileSync(sandbox.path("page.html"))];
    await tab().page.$eval(
      ".drop",
      (zone, bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "page.html"));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      },
      bytes,
    );
    await tab().shows("#chosen", ["page.html (1 kB), with the seal page.html.seal"]);
    assert.equal(await check(tab()), 0);
  });

  it("takes dropped files, and every file of a dropped folder", async (test) => {
    if (!(await tab().isChromium())) return test.skip("only Chromium lets a test drag files");
    const session = await tab().page.createCDPSession();
    const drop = async (/** @type {string[]} */ ...names) => {
      const at = await tab().page.$eval(".drop", (zone) => {
        zone.scrollIntoView();
        const { x, y } = zone.getBoundingClientRect();
        return { x: x + 20, y: y + 20 };
      });
      const files = names.map((name) => sandbox.path(name));
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"]))
        await session.send("Input.dispatchDragEvent", { type, ...at, data });
    };
    await fillIn(tab(), sandbox.folder, ["site.zip", ...TRUSTED]);
    await drop("site");
    await tab().shows("#chosen", ["site (3 files)"]);
    assert.equal(await check(tab()), 0);
    await drop("empty");
    await tab().shows("#verdict", []);
    assert.equal(await check(tab()), 2);
    await drop("planted");
    await tab().shows("#chosen", ["planted (7 files)"]);
    assert.equal(await check(tab()), 1);
    await drop("page.html", "page.html.seal");
    await tab().shows("#chosen", ["page.html (1 kB), with the seal page.html.seal"]);
    assert.equal(await check(tab()), 0);
  });

  it("says what is wrong with a wrong or damaged file", async () => {
    /** @type {[string[], number, RegExp][]} */
    const cases = [
      [["bare", ...TRUSTED], 2, /no seal was found, so there is nothing/],
      [["two", ...TRUSTED], 2, /one by one: a\/, b\//],
      [["noted", ...TRUSTED, "--strict"], 2, /no seal covers note\.txt/],
      [["broken.zip", ...TRUSTED], 2, /broken\.zip.*ZIP/],
      [["page.html.seal", ...TRUSTED], 2, /no files have been chosen/],
      [[`${RELEASED}/log`, ...TRUSTED], 2, /this is a log, and an address/],
      [
        [`${RELEASED}/log`, "--trust", `${RELEASED}/allowed_signers`, "--require-timestamp"],
        1,
        /Verification failed/,
      ],
      [["cut", ...TRUSTED], 1, /Verification failed.*malformed/],
      [["site", "--trust", "home/id_ed25519"], 2, /id_ed25519: line 1: it is a private key/],
      [["site", "--trust", "page.html"], 2, /page\.html: line 1: expected a public key/],
      [["site", "--base", "example.org/docs"], 2, /example\.org\/docs|scheme|absolute/],
      [
        [`${RELEASED}/excerpt`, "--trust", `${RELEASED}/allowed_signers`, "--whole"],
        1,
        /ask the sender for the whole/,
      ],
    ];
    for (const [args, status, message] of cases) {
      await fillIn(tab(), sandbox.folder, args);
      assert.equal(await check(tab()), status, `${args}`);
      assert.match(`${await tab().texts("#result")}`, message);
    }
  });

  it("shows a log as a timeline", async () => {
    const options = [
      "--trust",
      "allowed_signers",
      "--tsa-ca",
      "tsa.pem",
      "--checkpoint",
      "log.checkpoint",
    ];
    await fillIn(tab(), RELEASED, ["log", ...options]);
    assert.equal(await check(tab()), 0);
    const { records } = JSON.parse(
      sandbox.run(`cd ${RELEASED}; refseal log verify log ${options.join(" ")} --json`),
    );
    assert.equal((await tab().texts(".timeline > li")).length, records);
    await tab().follow("Record 2");
    await tab().shows(".timeline .own-link", ["Record 2"]);
    await tab().follow("Summary");
  });

  it("runs no markup, and can connect to nothing", async () => {
    await fillIn(tab(), sandbox.folder, ["site.zip", ...TRUSTED]);
    assert.equal(await check(tab()), 0);
    assert.match(`${await tab().texts("#gaps")}`, /symlinks/);
    assert.equal(await tab().page.title(), "Verified: site.zip");
    assert.deepEqual(tab().errors, []);
    const outcomes = await tab().page.evaluate((url) => {
      const attempt = `fetch("${url}", {mode: "no-cors"}).then(() => "sent", () => "blocked").then(postMessage)`;
      const worker = new Worker(
        URL.createObjectURL(new Blob([attempt], { type: "text/javascript" })),
      );
      return Promise.all([
        fetch(url, { mode: "no-cors" }).then(
          () => "sent",
          () => "blocked",
        ),
        new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data))),
      ]);
    }, server.url);
    assert.deepEqual([...outcomes, server.requests], ["blocked", "blocked", 0]);
    // The browser logs each of those.
    await tab().page.goto("about:blank");
    tab().errors.length = 0;
  });
});
