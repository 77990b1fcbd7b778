//! What a record of a browser's visit has.

use std::time::Duration;

use refseal_net::browser::{Chromium, print_to_pdf};
use serde_json::{Value, json};

use super::super::archives::with_tools;
use super::super::pages::price;
use super::{HTML, Site, capture, run, stored, text};
use crate::support::Sandbox;

/// A page behind a redirect, which a script builds, with a frame, a worker and a lazy image.
fn application() -> Site {
    let site = Site::empty();
    site.answer("/old", 301, &[("Location", "/app/")], "");
    let page = "<!doctype html><base href=/assets/><div id=root></div><p hidden>Hidden</p>
        <script src=app.js></script><iframe src=/frame></iframe>
        <div style=height:6000px></div><img loading=lazy width=7 src=lazy.svg>";
    site.put("/app/", HTML, page);
    let script = "new Worker('worker.js').onmessage = async ({ data }) => {
        const answer = await (await fetch('/price', { method: 'POST', body: 'hunter' + 2 })).text();
        root.attachShadow({ mode: 'open' }).innerHTML = `<h1>${data}</h1><a href='../terms'>${answer}</a>`;
        document.body.prepend(Object.assign(new Image(), { src: 'pri' + 'ce.svg' }));
    }";
    site.put("/assets/app.js", "text/javascript", script);
    site.put(
        "/assets/worker.js",
        "text/javascript",
        "fetch('title').then(got => got.text()).then(postMessage)",
    );
    site.put("/assets/title", "text/plain", "Offer");
    site.put("/price", "text/plain", "100 €");
    site.put("/frame", HTML, "<a href=help>Help</a>");
    site.put("/assets/price.svg", "image/svg+xml", price(100));
    site.put("/assets/lazy.svg", "image/svg+xml", price(7));
    site
}

#[test]
#[ignore = "needs chromium"]
fn a_record_has_what_the_page_loaded_and_what_it_showed() {
    let (site, sandbox) = (application(), Sandbox::new());
    let url = |path| site.server.url(path);
    let record = capture(&sandbox, &url("/old"), "");
    assert_eq!(record["redirects"][0]["target"], url("/app/"));
    let resources = record["resources"].as_array().unwrap();
    for path in ["/assets/worker.js", "/assets/title", "/price", "/frame", "/assets/lazy.svg"] {
        let is_it = |resource: &Value| resource["target"] == url(path) && resource["status"] == 200;
        assert!(resources.iter().any(is_it), "{path} in {record:#}");
    }
    sandbox.shell("grep -r hunter2 log").exits(1);

    assert_eq!(text(&sandbox, &record), "Offer\n100 €\nHelp\n");
    let outline: Value = serde_json::from_slice(&stored(&sandbox, &record, "outline")).unwrap();
    let links = json!([
        {"reference": "../terms", "base": url("/assets/"), "target": url("/terms")},
        {"reference": "help", "base": url("/frame"), "target": url("/help")},
    ]);
    assert_eq!(outline["links"], links);
    let picture = stored(&sandbox, &record, "picture");
    let side = |at: usize| u32::from_be_bytes(picture[at..at + 4].try_into().unwrap());
    assert!(picture.starts_with(b"\x89PNG") && side(16) == 1280 && side(20) > 6000);
    let rendering = &record["rendering"];
    assert!(rendering["browser"].as_str().unwrap().contains("Chrome/"));
    assert_eq!(
        json!([
            rendering["language"],
            rendering["width"],
            rendering["profile"],
            rendering["cut_off"]
        ]),
        json!(["en-US", 1280, false, []])
    );

    sandbox.run("log extract log --output files").exits(0);
    assert_eq!(sandbox.read("files/1-shown/picture.png"), picture);
    sandbox.run("log show log --grep offer").exits(0).says("record 1");
    sandbox.run("log withhold log 1 --reason order").exits(0);
    assert_eq!(std::fs::read_dir(sandbox.path("log/content")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs chromium, and tests/oracles/archive-requirements.txt"]
fn pywb_replays_what_scripts_built() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let script = "fetch('/name').then(got => got.text()).then(src => document.body.append(Object.assign(new Image(), { src })))";
    site.put("/", HTML, format!("<body><script>{script}</script>"));
    site.put("/name", "text/plain", "price.svg");
    site.put("/price.svg", "image/svg+xml", price(100));
    capture(&sandbox, &site.server.url("/"), "");
    sandbox.run("log export log --output case.wacz").exits(0);
    site.asked();
    let replay = format!("python $BROWSE replay case.wacz {}", site.server.url("/"));
    assert_eq!(with_tools(&sandbox, &replay).exits(0).json(), json!([100]));
    assert_eq!(site.asked(), [""; 0]);
}

#[test]
#[ignore = "needs chromium"]
fn a_file_that_is_no_page_is_kept_and_compared_as_it_is() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    site.put("/r.pdf", "application/pdf", "%PDF-1");
    let record = capture(&sandbox, &site.server.url("/r.pdf"), "");
    assert_eq!(
        json!([record["size"], record["rendering"]["picture"], record["rendering"]["cut_off"]]),
        json!([6, null, []])
    );
    site.put("/r.pdf", "application/pdf", "%PDF-2");
    assert_eq!(
        run(&sandbox, "log recheck log --json").exits(1).json()["targets"][0]["verdict"],
        "changed"
    );
}

#[test]
#[ignore = "needs chromium and poppler-utils"]
fn a_page_is_printed_with_no_request_to_anywhere() {
    let (site, sandbox) = (Site::empty(), Sandbox::new());
    let page = format!("<h1>Exhibit Ä</h1><img src={}>", site.server.url("/pixel"));
    sandbox.write(
        "a.pdf",
        print_to_pdf(&Chromium::find().unwrap(), &page, Duration::from_secs(60)).unwrap(),
    );
    sandbox.shell("pdftotext a.pdf -").exits(0).says("Exhibit Ä");
    assert_eq!(site.asked(), [""; 0]);
}
