//! Runs the scripts in `tests/web`, which compare our bindings with those of other programs.

use std::path::Path;

use crate::support::{Run, Sandbox, repository};

#[track_caller]
fn assert_agrees(script: &str, subject: &str, folders: &[String]) {
    let (sandbox, python) = (Sandbox::new(), std::env::var("REFSEAL_PYTHON"));
    let mut command = sandbox.program(&python.expect("see docs/development.md"));
    command.arg("-B").arg(repository("tests/web").join(script)).arg(subject).args(folders);
    print!("{}", Run::of(command.env("REFSEAL", crate::support::refseal())).exits(0).stdout);
}

/// The folders of the crates that we depend on, which hold Markdown by hundreds of authors.
fn dependencies() -> Vec<String> {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]);
    let metadata = Run::of(cargo.current_dir(repository(""))).exits(0).json();
    let packages = metadata["packages"].as_array().unwrap().iter();
    let manifests =
        packages.filter(|it| !it["source"].is_null()).map(|it| it["manifest_path"].as_str());
    manifests
        .map(|path| Path::new(path.unwrap()).with_file_name("").display().to_string())
        .collect()
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn markdown_has_the_links_of_cmark_gfm_and_of_python_markdown() {
    assert_agrees("compare.py", "markdown", &dependencies());
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn notebooks_from_nbformat_have_the_links_of_their_cells() {
    assert_agrees("compare.py", "notebooks", &dependencies());
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn schemas_have_the_targets_of_referencing() {
    assert_agrees("compare.py", "schemas", &[]);
}

#[test]
#[ignore = "needs REFSEAL_PYTHON, chromium, and `npm ci` in tests/web/vite"]
fn built_sites_have_every_link_that_chromium_follows() {
    for tool in ["mkdocs", "sphinx", "vite"] {
        assert_agrees("browse.py", tool, &[]);
    }
}

#[test]
#[ignore = "needs REFSEAL_PYTHON"]
fn research_data_has_the_references_that_its_own_programs_find() {
    for program in ["rdflib", "ro-crate", "arelle", "lxml", "openpyxl"] {
        assert_agrees("research.py", program, &[]);
    }
}
