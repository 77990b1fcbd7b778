//! Which references and bases the readers find in documents.

mod cases;
mod css;
mod detail;
mod encodings;
mod feeds;
mod html;
mod limits;
mod linked_data;
mod markdown;
mod peers;
mod revision;
mod schemas;
mod scripts;
mod unread;
mod vocabularies;
mod xml;

use std::collections::BTreeSet;

use crate::review;
use crate::support::{BASE, Sandbox};

/// Seals each document as a file with this extension, and checks the set of its targets. They are
/// separated by spaces, and relative to [`BASE`] where they are inside it. `.` is the document
/// itself, and a reference that has no target stands as `!` and its text.
#[track_caller]
fn assert_targets(extension: &str, cases: &[(impl AsRef<[u8]>, &str)]) {
    let sandbox = Sandbox::new();
    for (index, (document, _)) in cases.iter().enumerate() {
        sandbox.write(&format!("site/{index}.{extension}"), document);
    }
    sandbox.seal("site");
    sandbox.run(&format!("verify site --base {BASE} --strict")).exits(0);
    let bindings = sandbox.bindings("site/manifest.seal");
    let wrong = cases.iter().enumerate().filter_map(|(index, (document, expected))| {
        let name = format!("{index}.{extension}");
        let own = bindings.iter().filter(|binding| binding["document"] == name);
        let found = own.map(|binding| match binding["target"].as_str() {
            Some(target) => target.replace(BASE, "").replace(&name, "."),
            None => format!("!{}", binding["reference"].as_str().unwrap()),
        });
        let found: BTreeSet<_> = found.collect();
        let document = String::from_utf8_lossy(document.as_ref());
        (found != expected.split_whitespace().map(String::from).collect())
            .then(|| format!("{document:?}\n  expected {expected:?}\n  found {found:?}\n"))
    });
    let report: String = wrong.collect();
    assert!(report.is_empty(), "\n{report}");
}

/// Audits a folder of these files, and gives each finding as `kind reference`.
#[track_caller]
fn findings(files: review::Files) -> Vec<String> {
    review::found(&review::site(files), "site")
}

#[track_caller]
fn assert_unread(name: &str, text: &str, cause: &str) {
    let sandbox = review::site(&[(name, text)]);
    sandbox.seal("site").says(cause);
    let verdict = sandbox.run(&format!("verify site --base {BASE} --json")).exits(0);
    assert_eq!(verdict.kinds("notes"), ["unread"]);
}
