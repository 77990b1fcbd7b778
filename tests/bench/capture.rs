//! `log capture --browser` on pages that a script builds, beside a Playwright script that only
//! loads, scrolls and photographs them.

use std::fs;

use crate::measure::{Cost, cost, scratch};
use crate::server::{Response, Server};

const PAGE: &str = "<!doctype html><title>Report</title><main></main><script src=/app.js></script>";

/// Builds about three screens of text from an answer, with a lazy picture at the end.
const SCRIPT: &str = "fetch(`/text${location.pathname}`).then((r) => r.text()).then((text) => {
    document.querySelector('main').innerHTML = `<p>${text} <a href=next>next</a></p>`.repeat(60)
        + '<img loading=lazy src=/end.svg width=100 height=100>';
});";

const PICTURE: &str = "<svg xmlns='http://www.w3.org/2000/svg'><circle r='50'/></svg>";

fn server() -> Server {
    Server::start(|request| {
        let (kind, body) = match &*request.path {
            "/app.js" => ("text/javascript", SCRIPT),
            "/end.svg" => ("image/svg+xml", PICTURE),
            path if path.starts_with("/text/") => ("text/plain", path),
            _ => ("text/html", PAGE),
        };
        Response::new(200, body).header("Content-Type", kind)
    })
}

/// The pages of the comparison.
pub fn beside_playwright() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/oracles/screenshots.py");
    let playwright = format!("\"$REFSEAL_ARCHIVE_TOOLS/python\" '{script}' urls.txt pictures");
    let (ours, theirs) = (on_pages(100, CAPTURE), on_pages(100, &playwright));
    println!("| 100 pages | wall s | peak MB |\n|---|---|---|");
    for (name, Cost { wall, megabytes, .. }) in [("refseal", ours), ("Playwright", theirs)] {
        println!("| {name} | {wall:.1} | {megabytes:.0} |");
    }
    println!("\nrefseal takes {:.2} of Playwright's time.", ours.wall / theirs.wall);
}

/// Ten times as many pages.
pub fn many_pages() {
    let Cost { wall, megabytes, .. } = on_pages(1000, CAPTURE);
    println!("1,000 pages take {wall:.0} s and {megabytes:.0} MB.");
}

const CAPTURE: &str = "$REFSEAL log capture case urls.txt --browser --strict --allow-private";

fn on_pages(pages: usize, command: &str) -> Cost {
    let (folder, server) = (scratch(), server());
    let urls: Vec<_> = (0..pages).map(|page| server.url(&format!("/page-{page}"))).collect();
    fs::write(folder.path().join("urls.txt"), urls.join("\n")).unwrap();
    cost(folder.path(), command)
}
