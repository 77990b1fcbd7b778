//! Times refseal beside its peers in one run, and prints ratios.
//!
//! `cargo bench --bench compare [-- SECTION...]`; `docs/performance.md` says what it needs.

mod bundles;
mod capture;
mod commands;
mod formats;
mod library;
mod log;
mod measure;
mod resolver;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../e2e/support/server.rs"]
mod server;
mod site;

use std::path::Path;

fn main() {
    if let [flag, job, bundle] = &Vec::from_iter(std::env::args().skip(1))[..]
        && flag == "--library"
    {
        return library::run(job, bundle);
    }
    let sections: [(&str, fn()); 13] = [
        ("bundles", bundles::beside_peers),
        ("tenfold", bundles::tenfold),
        ("formats", formats::run),
        ("commands", commands::run),
        ("lychee", bundles::beside_lychee),
        ("growth", bundles::growth),
        ("site", site::run),
        ("browser", || measure_pages(&[])),
        ("browser-formats", formats::in_browsers),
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

/// The pages are driven from JavaScript. `web/build` must have run. With no `bundles`, it takes its own.
fn measure_pages(bundles: &[&Path]) {
    let mut node = std::process::Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../web/test/measure.js")).args(bundles);
    assert!(node.env("REFSEAL", measure::program()).status().unwrap().success());
}
