//! Times refseal beside its peers in one run, and prints ratios.
//!
//! `cargo bench --bench compare [-- SECTION...]`; `docs/performance.md` says what it needs.

mod bundles;
mod capture;
mod formats;
mod log;
mod measure;
mod resolver;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../e2e/support/server.rs"]
mod server;
mod site;

fn main() {
    let sections: [(&str, fn()); 12] = [
        ("bundles", bundles::beside_peers),
        ("tenfold", bundles::tenfold),
        ("formats", formats::run),
        ("diff", formats::diff),
        ("lychee", bundles::beside_lychee),
        ("growth", bundles::growth),
        ("site", site::run),
        ("browser", browser),
        ("capture", capture::beside_playwright),
        ("captures", capture::many_pages),
        ("resolver", resolver::run),
        ("log", log::run),
    ];
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in sections {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            println!("\n## {name}");
            run();
        }
    }
}

/// The pages are driven from JavaScript. `web/build` must have run.
fn browser() {
    let mut node = std::process::Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../web/test/measure.js"));
    assert!(node.env("REFSEAL", env!("CARGO_BIN_EXE_refseal")).status().unwrap().success());
}
