//! `relocate`, `diff` and `audit`.

mod audit;
mod containers;
mod diff;
mod findings;
mod gate;
mod integrity;
mod loading;
mod readings;
mod real;
mod relocate;
pub mod report;
mod sarif;

use serde_json::Value;

use crate::support::{BASE, Sandbox};

pub type Files<'a> = &'a [(&'a str, &'a str)];

/// A sandbox whose folder `site` holds `files`.
pub fn site(files: Files) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(path, text)| sandbox.write(&format!("site/{path}"), text));
    sandbox
}

/// The same, sealed at [`BASE`].
pub fn sealed(files: Files) -> Sandbox {
    let sandbox = site(files);
    sandbox.seal("site");
    sandbox
}

/// A page with a link for each reference, one a line.
pub fn links(references: &[&str]) -> String {
    references.iter().map(|reference| format!("<a href=\"{reference}\">link</a>\n")).collect()
}

/// Each item of a JSON list as the values of `keys`, with spaces between them.
pub fn listed(items: &Value, keys: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |item: &Value| keys.iter().map(|key| text(&item[key])).collect::<Vec<_>>().join(" ");
    items.as_array().unwrap().iter().map(line).collect()
}

/// Audits `bundle` at [`BASE`], and gives each finding as `kind reference`.
#[track_caller]
pub fn found(sandbox: &Sandbox, bundle: &str) -> Vec<String> {
    let run = sandbox.run(&format!("audit {bundle} --base {BASE} --json")).exits(0);
    listed(&run.json()["findings"], &["kind", "reference"])
}

pub const NONE: [&str; 0] = [];
