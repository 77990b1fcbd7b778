//! Real manuals, from Debian's packages and the Rust toolchain.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::support::{BASE, Sandbox};

const PYTHON: &str = "/usr/share/doc/python3.11/html";

/// Holds each finding against the files, by a plain search and another URL parser. Gives how many
/// there are.
fn check_findings(sandbox: &Sandbox, folder: &str) -> usize {
    let run = sandbox.run(&format!("audit {folder} --base {BASE} --json --html report.html"));
    let result = run.exits(0).json();
    let mut texts = HashMap::<PathBuf, String>::new();
    let mut holds = |path: &Path, line: Option<u64>, wanted: &str| {
        let read = || String::from_utf8_lossy(&std::fs::read(path).unwrap()).replace("&amp;", "&");
        let text = texts.entry(path.to_owned()).or_insert_with(read);
        line.map_or(&**text, |line| text.lines().nth(line as usize - 1).unwrap()).contains(wanted)
    };
    let findings = result["findings"].as_array().unwrap();
    for finding in findings {
        let [kind, document, reference, base] =
            ["kind", "document", "reference", "base"].map(|key| finding[key].as_str().unwrap());
        // Markdown may define a link far from the line that uses it.
        let line = finding["line"].as_u64().filter(|_| !document.ends_with(".md"));
        let start =
            reference.split(|it: char| !it.is_ascii() || "'<>".contains(it)).next().unwrap();
        assert!(holds(&Path::new(folder).join(document), line, start), "{finding}");

        let target = url::Url::parse(base).unwrap().join(reference).unwrap();
        let inside = target.as_str().starts_with(BASE).then(|| &target.path()["/docs/".len()..]);
        let names = |path| ["", ".html", "/index.html"].map(|end| format!("{folder}/{path}{end}"));
        let file = inside
            .and_then(|path| names(path).into_iter().map(PathBuf::from).find(|it| it.is_file()));
        let is_true = match kind {
            "escapes" => inside.is_none(),
            "dangling" => inside.is_some() && file.is_none(),
            "unsealed-resource" => {
                inside.is_none_or(|path| Path::new(folder).join(path).is_symlink())
            }
            "missing-fragment" => ["id", "name"].iter().all(|attribute| {
                let anchor = format!(" {attribute}=\"{}\"", target.fragment().unwrap());
                !holds(file.as_ref().unwrap(), None, &anchor)
            }),
            _ => false,
        };
        assert!(is_true, "{finding}");
    }
    findings.len()
}

#[test]
#[ignore = "needs Debian's documentation packages"]
fn no_finding_in_debians_manuals_is_false() {
    for folder in
        [PYTHON, "/usr/share/doc/postgresql-doc-15/html", "/usr/share/doc/apache2-doc/manual"]
    {
        assert!(check_findings(&Sandbox::new(), folder) > 100, "{folder}");
    }
}

#[test]
#[ignore = "needs python3.11-doc"]
fn the_root_relative_links_of_the_python_docs_read_as_two_lines() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("seal {PYTHON} --base {BASE} --seal s.seal")).exits(0);
    let run = sandbox.run(&format!("relocate {PYTHON} --seal s.seal --to https://mirror.example/"));
    let run = run.exits(1).says("retargeted: 1,060 references");
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("  ")).count(), 2);
}

#[test]
#[ignore = "needs the rust-docs component"]
fn the_report_on_the_rust_docs_is_true_and_whole() {
    let sandbox = Sandbox::new();
    let sysroot = sandbox.shell("rustc --print sysroot").exits(0).stdout;
    assert!(check_findings(&sandbox, &format!("{}/share/doc/rust/html", sysroot.trim())) > 0);
    let tables = &super::report::report_data(&sandbox, "report.html")["tables"];
    assert!(tables[2][0] == "bindings" && tables[2][1]["rows"].as_u64() > Some(1_000_000));
}
