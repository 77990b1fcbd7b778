//! `spec/limits.md` states every limit that the code has, with its number.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::repository;

fn limit_files(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).unwrap().map(|child| child.unwrap().path());
    children
        .flat_map(|path| match path.is_dir() {
            true => limit_files(&path),
            false => Vec::from_iter(path.ends_with("limits.rs").then_some(path)),
        })
        .collect()
}

/// How the page writes a number, unless it derives from another limit.
fn as_stated(expression: &str) -> Option<String> {
    let (number, unit) = expression.split_once(' ').unwrap_or((expression, ""));
    let number = number.replace('_', ",");
    number.starts_with(|first: char| first.is_ascii_digit()).then_some(())?;
    Some(match unit {
        "<< 10" => format!("{number} KiB"),
        "<< 20" | "* MIB" => format!("{number} MiB"),
        "<< 30" => format!("{number} GiB"),
        _ => number,
    })
}

#[test]
fn every_limit_is_on_the_page() {
    let page = fs::read_to_string(repository("spec/limits.md")).unwrap();
    let mut limits = 0;
    let sources = fs::read_dir(repository("")).unwrap().map(|top| top.unwrap().path().join("src"));
    for file in sources.filter(|src| src.is_dir()).flat_map(|src| limit_files(&src)) {
        for limit in fs::read_to_string(file).unwrap().split("what: \"").skip(1) {
            let (what, rest) = limit.split_once('"').unwrap();
            let most = rest.split_once("most: ").unwrap().1.split(['}', ',']).next().unwrap();
            let row = format!("{} | {what} |", as_stated(most.trim()).unwrap_or_default());
            assert!(page.contains(&row), "the page has no row `{row}`");
            limits += 1;
        }
    }
    assert_eq!(
        limits,
        page.lines().filter(|line| line.starts_with("| ")).count()
            - page.matches("|---|\n").count()
    );
}

#[test]
fn the_manual_gives_the_same_numbers() {
    let [manual, spec] = ["docs/limits.md", "spec/limits.md"]
        .map(|page| fs::read_to_string(repository(page)).unwrap());
    let rows: Vec<_> = manual.lines().filter(|line| line.starts_with("| ")).skip(1).collect();
    assert!(rows.len() >= 10);
    for row in rows {
        let limit: String = row.split_inclusive('|').take(3).collect();
        assert!(spec.contains(&limit), "the specification has no row `{limit}`");
    }
}
