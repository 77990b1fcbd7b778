//! Web archives, against the programs that write and replay them.

use serde_json::{Value, json};

use super::pages::{Site, price};
use super::{add, assert_no_password, records};
use crate::support::{Run, Sandbox, repository};

/// Runs a script with pywb's environment first on the path. `$BROWSE` is `browse.py`.
pub fn with_tools(sandbox: &Sandbox, script: &str) -> Run {
    let tools = std::env::var("REFSEAL_ARCHIVE_TOOLS").expect("see docs/development.md");
    let browse = repository("tests/oracles/browse.py");
    sandbox.shell(&format!("PATH='{tools}':$PATH; BROWSE='{}'\n{script}", browse.display()))
}

/// The content of the first resource or record at `url`, in the log `log`.
fn content(sandbox: &Sandbox, url: &str) -> Vec<u8> {
    let all = records(sandbox);
    let mut got = all.iter().flat_map(|it| it["resources"].as_array().unwrap()).chain(&all);
    let found = got.find(|it| it["target"] == url).unwrap_or_else(|| panic!("{url}: {all:#?}"));
    sandbox.read(&format!("log/content/{}", found["sha256"].as_str().unwrap()))
}

/// Asserts that the first record is the shop's page, with its redirect and the bases of its image.
fn assert_is_the_shop(site: &Site, sandbox: &Sandbox) {
    let (page, url) = (&records(sandbox)[0], |path| site.server.url(path));
    assert_eq!(page["target"], url("/old"));
    assert_eq!(page["redirects"][0]["reference"], "shop/prices.html");
    let image = &page["resources"][1];
    assert_eq!([&image["reference"], &image["base"]], ["price.svg", &url("/assets/")]);
    assert_eq!(content(sandbox, &url("/assets/price.svg")), price(100).as_bytes());
    sandbox.shell("grep -r hunter2 log").exits(1);
}

#[test]
#[ignore = "needs chromium, and tests/oracles/archive-requirements.txt"]
fn an_export_is_valid_and_pywb_replays_it_with_its_images() {
    let (site, sandbox) = (Site::shop(), Sandbox::with(&[("got", "handed in")]));
    site.fetch(&sandbox, "/old", "");
    add(&sandbox, "notes.txt", "--content got");
    site.put("/assets/price.svg", "image/svg+xml", price(900));
    site.asked();
    for name in ["case.warc.gz", "case.wacz"] {
        sandbox.run(&format!("log export log --output {name}")).exits(0);
        let replay = format!("python $BROWSE replay {name} {}", site.server.url("/old"));
        // The page has the price twice and an image that is none, and its frame has the price.
        assert_eq!(with_tools(&sandbox, &replay).exits(0).json(), json!([100, 100, 0, 100]));
    }
    assert_eq!(site.asked(), [""; 0]);
    let checked = with_tools(&sandbox, "warcio check -v case.warc.gz").exits(0);
    assert_eq!(checked.stdout.matches("digest pass").count(), 12, "{}", checked.stdout);
    with_tools(&sandbox, "wacz validate -f case.wacz").exits(0).says("Validation succeeded");
}

#[test]
#[ignore = "needs wget, and tests/oracles/archive-requirements.txt"]
fn what_wget_and_py_wacz_wrote_is_imported() {
    let (site, tools) = (Site::shop(), Sandbox::new());
    let url = site.server.url("/old");
    let script = format!(
        "wget -q -e robots=off --page-requisites --warc-file=visit {url}
        wacz create visit.warc.gz --detect-pages -o visit.wacz; gzip -dk visit.warc.gz"
    );
    with_tools(&tools, &script).exits(0);
    for name in ["visit.warc", "visit.warc.gz", "visit.wacz"] {
        let sandbox = Sandbox::new();
        sandbox.write(name, tools.read(name));
        sandbox.run(&format!("log import log {name}")).exits(0).says("1 of 1 target");
        assert_is_the_shop(&site, &sandbox);
        // Wget stops short of the image in the imported style.
        let recheck = sandbox.run("log recheck log --allow-private").exits(1).says("1 unchecked");
        recheck.says("dot.svg: it answers now, but was never pinned");
    }
}

#[test]
#[ignore = "needs chromium, and tests/oracles/archive-requirements.txt"]
fn a_page_that_needs_scripts_is_imported_from_a_browser_and_replayed() {
    let (site, sandbox) = (Site::shop(), Sandbox::new());
    let script = "document.body.append(Object.assign(new Image(), { src: 'lat' + 'e.svg' }))";
    site.put("/assets/app.js", "text/javascript", script);
    site.put("/assets/late.svg", "image/svg+xml", price(7));
    let url = site.server.url("/old");
    let seen = with_tools(&sandbox, &format!("python $BROWSE record visit.har {url}")).exits(0);
    assert_eq!(seen.json(), json!([100, 100, 7, 0, 100]));
    sandbox.shell("grep -q hunter2 visit.har").exits(0);
    sandbox.run("log import log visit.har").exits(0);
    assert_is_the_shop(&site, &sandbox);
    assert_eq!(content(&sandbox, &site.server.url("/assets/dot.svg")), price(1).as_bytes());
    assert_eq!(content(&sandbox, &site.server.url("/assets/late.svg")), price(7).as_bytes());

    site.asked();
    sandbox.run("log export log --output case.wacz").exits(0);
    let replayed = with_tools(&sandbox, &format!("python $BROWSE replay case.wacz {url}"));
    assert_eq!((replayed.exits(0).json(), site.asked()), (seen.json(), Vec::new()));
}

fn har_entry(method: &str, url: &str, media_type: &str, content: Value) -> Value {
    let headers = json!([
        { "name": "Content-Type", "value": media_type }, { "name": "Set-Cookie", "value": "hunter2" },
    ]);
    json!({
        "startedDateTime": "2026-05-03T10:00:00.000Z", "request": { "method": method, "url": url },
        "response": { "status": 200, "headers": headers, "content": content },
    })
}

#[test]
fn what_a_har_lacks_or_may_not_be_kept_is_said() {
    let page = json!({ "text": "<img src=a.png><img src=b.png><img src=c.png>é", "size": 46 });
    let entries = [
        har_entry("GET", "https://example.org/", "text/html; charset=windows-1252", page),
        har_entry(
            "GET",
            "https://example.org/a.png",
            "image/png",
            json!({ "text": "iVBO", "encoding": "base64", "size": 3 }),
        ),
        har_entry("GET", "https://example.org/b.png", "image/png", json!({ "size": 9 })),
        har_entry("POST", "https://example.org/login", "text/plain", json!({ "text": "hunter2" })),
        har_entry("GET", "https://me:hunter2@example.org/x", "text/plain", json!({ "text": "x" })),
    ];
    let har = format!("\u{feff}{:#}", json!({ "log": { "entries": entries } }));
    let sandbox = Sandbox::with(&[("visit.har", &har), ("cut.har", &har[..har.len() - 9])]);
    sandbox.run("log import log cut.har").exits(2).says("cut short");
    sandbox.run("log import log visit.har --rules whatwg").exits(2).says("are for tables");
    sandbox.run("log import log visit.har --dry-run").exits(1).says("would import: 1 of 2");
    assert!(!sandbox.path("log").exists());
    let run = sandbox.run("log import log visit.har").exits(1).says("refused: response 5");
    assert_no_password(&sandbox, &run.says("1 item other").says("no whole answer for 2 URLs"));
    sandbox.shell("grep -r hunter2 log").exits(1);
    assert_eq!(content(&sandbox, "https://example.org/a.png"), b"\x89PN");
    assert!(content(&sandbox, "https://example.org/").ends_with(b">\xe9"));
    assert_eq!(records(&sandbox)[0]["resources"][2]["failure"]["kind"], "not-recorded");
    sandbox.run("log import log visit.har").exits(2).says("imported before");
}

#[test]
fn a_page_that_the_browser_decoded_gets_the_bytes_that_its_size_confirms() {
    let text = "<meta charset=windows-1252><img src=é>";
    let page = json!({ "text": text, "size": text.chars().count() });
    let entries = [har_entry("GET", "https://example.org/", "text/html", page)];
    let sandbox =
        Sandbox::with(&[("a.har", &json!({ "log": { "entries": entries } }).to_string())]);
    sandbox.run("log import log a.har").exits(0);
    let page = &records(&sandbox)[0];
    assert!(content(&sandbox, "https://example.org/").ends_with(b"=\xe9>"));
    assert_eq!(page["resources"][0]["target"], "https://example.org/%C3%A9");
}

#[test]
fn a_chunked_and_gzipped_crawl_is_imported_whole_or_not_at_all() {
    let (sandbox, crawl) =
        (Sandbox::new(), std::fs::read(repository("tests/fixtures/crawl.warc.gz")).unwrap());
    sandbox.write("cut.warc.gz", &crawl[..crawl.len() / 2]);
    sandbox.run("log import log cut.warc.gz").exits(2).says("cannot import");
    assert!(!sandbox.path("log").exists());
    sandbox.write("crawl.warc.gz", crawl);
    sandbox.shell("$REFSEAL log import log - < crawl.warc.gz").exits(0);
    let source = std::fs::read(repository("tests/fixtures/source/site/guide/index.html")).unwrap();
    assert_eq!(content(&sandbox, "http://site.test/guide/index.html"), source);
}

#[test]
fn a_body_that_a_browser_cut_or_dropped_is_not_taken_for_the_whole() {
    let entry = |status: u16, length: &str, content| {
        let url = format!("https://example.org/{status}/{length}");
        let mut entry = har_entry("GET", &url, "image/png", content);
        entry["response"]["status"] = status.into();
        entry["response"]["headers"][1] = json!({ "name": "Content-Length", "value": length });
        entry
    };
    let entries = [
        entry(304, "0", json!({ "size": 0 })),
        entry(304, "6", json!({ "size": 6, "text": "cached" })),
        entry(200, "900", json!({ "size": 900, "text": "iVBO", "encoding": "base64" })),
        entry(200, "50", json!({ "size": 0 })),
        entry(200, "0", json!({ "size": 0 })),
    ];
    let har = json!({ "log": { "entries": entries } }).to_string();
    let sandbox = Sandbox::with(&[("a.har", &har)]);
    sandbox.run("log import log a.har").exits(0).says("no whole answer for 3 URLs");
    let kinds = Vec::from_iter(records(&sandbox).iter().map(|it| it["failure"]["kind"].clone()));
    assert_eq!(json!(kinds), json!(["not-recorded", null, "cut-short", "not-recorded", null]));
    sandbox.run("log export log --output out.warc.gz").exits(0);
    let statuses = sandbox.shell("gzip -dc out.warc.gz | grep -a '^HTTP/1.1' | cut -c10-12");
    assert_eq!(statuses.stdout, "200\n200\n");
}
