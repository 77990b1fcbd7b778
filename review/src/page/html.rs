//! Joins the files of `viewer/` into one page. `web/assemble.js` does the same for the verifier.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use refseal_manifest::Digest;

use super::Page;

macro_rules! viewer {
    ($($name:literal),*) => { [$(include_str!(concat!("../../viewer/", $name))),*] };
}

const STYLES: &[&str] = &viewer!["theme.css", "frame.css", "views.css", "media.css"];

/// The last one starts the page.
const MODULES: &[&str] = &viewer![
    "dom.js",
    "text.js",
    "route.js",
    "back.js",
    "data.js",
    "search.js",
    "list.js",
    "bindings.js",
    "findings.js",
    "problems.js",
    "files.js",
    "changes.js",
    "releases.js",
    "places.js",
    "content.js",
    "timeline.js",
    "verdict.js",
    "summary.js",
    "viewer.js",
    "report.js"
];

/// `verdict` is one of our own phrases. All text of others is in `gzipped`, which becomes Base64.
/// The verdict comes last, even the title, so that a file that was cut short shows none.
pub(super) fn report(verdict: &'static str, gzipped: &[u8]) -> String {
    let style = STYLES.concat();
    let script: String = MODULES.iter().map(|module| without_imports(module)).collect();
    let [style_hash, script_hash] =
        [&style, &script].map(|text| BASE64_STANDARD.encode(Digest::of(text.as_bytes()).0));
    let (start, data) = (Page::START, BASE64_STANDARD.encode(gzipped));
    format!(
        r#"{start}
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<style>{style}</style>
<main id="viewer"><h1>This report has not opened yet</h1><p>If this text stays, the file was cut short on its way: ask for a new copy. The report also needs scripts to be on, and a browser from 2023 or later.</p></main>
<script id="data" type="application/gzip">{data}</script>
<script type="module">{script}</script>
<title>{verdict}</title>
<noscript><p>The verdict in this report: {verdict}.</p></noscript>
</html>
"#
    )
}

/// In one module, each file sees the names of the others. An import takes one line.
fn without_imports(module: &str) -> String {
    module
        .lines()
        .filter(|line| !line.starts_with("import "))
        .flat_map(|line| [line, "\n"])
        .collect()
}
