//! Sealing and verifying folders and single documents.

mod bags;
mod bases;
mod coverage;
mod damage;
mod explanations;
mod files;
mod limits;
mod mirrors;
mod mistakes;
mod older;
mod output;
mod real;
mod sharing;
mod writing;

use serde_json::Value;

use crate::support::{BASE, Sandbox};

/// A sealed site of three files.
fn site() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("site/index.html", "<a href=\"a/page.html\">page</a>\n<a href=\"../source\">source</a>\n"),
        ("site/a/page.html", "<img src=\"dot.png\">\n"),
        ("site/a/dot.png", "dot"),
    ]);
    sandbox.seal("site");
    sandbox
}

/// Verifies `site` at [`BASE`], and gives each problem as `kind path`.
#[track_caller]
fn problems(sandbox: &Sandbox) -> Vec<String> {
    let run = sandbox.run(&format!("verify site --base {BASE} --json"));
    let found = listed(&run.json()["problems"]);
    run.exits(i32::from(!found.is_empty()));
    found
}

/// Verifies `site` at [`BASE`], which must hold, and gives each note as `kind path`.
#[track_caller]
fn notes(sandbox: &Sandbox) -> Vec<String> {
    listed(&sandbox.run(&format!("verify site --base {BASE} --json")).exits(0).json()["notes"])
}

fn listed(items: &Value) -> Vec<String> {
    let line = |item: &Value| {
        format!("{} {}", item["kind"].as_str().unwrap(), item["path"].as_str().unwrap_or("-"))
    };
    items.as_array().unwrap().iter().map(line).collect()
}

/// The paths that the seal of `site` lists as files.
fn sealed_paths(sandbox: &Sandbox) -> Vec<String> {
    sandbox
        .run("show site --format sha256sum")
        .exits(0)
        .stdout
        .lines()
        .map(|line| line[66..].to_owned())
        .collect()
}
