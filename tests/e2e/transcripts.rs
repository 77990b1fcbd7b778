//! Runs the `console` blocks of the README and the guides, and compares what they print.
//!
//! A page's blocks run in order: the README's in the checkout, and a guide's in a scratch folder
//! with `spec/example`. Only a command's addresses are replaced. The lines after `$ command` are
//! its output, in which `[..]` stands for anything within a line and a line `...` for any lines. A
//! last line `[exit N]` gives a status other than 0.

use std::fs;
use std::path::Path;

use crate::log::Stage;
use crate::support::{Run, Sandbox, repository};

struct Step {
    command: String,
    output: Vec<String>,
}

fn steps(page: &str, language: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for block in page.split(&format!("```{language}\n")).skip(1) {
        for line in block.split("```").next().unwrap().lines() {
            match (line.strip_prefix("$ "), steps.last_mut()) {
                (_, Some(step)) if step.output.is_empty() && step.command.ends_with('\\') => {
                    step.command.extend(["\n", line])
                }
                (Some(command), _) => {
                    steps.push(Step { command: command.to_owned(), output: Vec::new() })
                }
                (None, step) => {
                    step.expect("a block starts with a command").output.push(line.to_owned())
                }
            }
        }
    }
    steps
}

fn line_matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once("[..]") {
        None => pattern == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).filter_map(|at| line.get(at..)).any(|tail| line_matches(rest, tail))
        }),
    }
}

fn lines_match(patterns: &[String], lines: &[&str]) -> bool {
    match patterns {
        [] => lines.is_empty(),
        [any, rest @ ..] if any == "..." => {
            (0..=lines.len()).any(|skipped| lines_match(rest, &lines[skipped..]))
        }
        [first, rest @ ..] => {
            lines.first().is_some_and(|line| line_matches(first.trim_end(), line.trim_end()))
                && lines_match(rest, &lines[1..])
        }
    }
}

fn run_guide(page: &Path) -> usize {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir spec bin; ln -s \"$REFSEAL\" bin/refseal").exits(0);
    Run::of(sandbox.program("cp").arg("-R").arg(repository("spec/example")).arg("spec")).exits(0);
    run_page(page, &sandbox, &sandbox.path(""))
}

/// Runs a page in `folder`, and gives the number of its commands.
fn run_page(page: &Path, sandbox: &Sandbox, folder: &Path) -> usize {
    let stage = Stage::new(sandbox);
    run_blocks((page, "console"), (sandbox, folder), &|text| stage.real(text), &|text| {
        stage.shown(text)
    })
}

/// The same for the blocks in `language`. `real` puts the test's addresses into a command, and `shown`
/// puts the page's back into its output.
pub fn run_blocks(
    (page, language): (&Path, &str),
    (sandbox, folder): (&Sandbox, &Path),
    real: &dyn Fn(&str) -> String,
    shown: &dyn Fn(&str) -> String,
) -> usize {
    let steps = steps(&fs::read_to_string(page).unwrap(), language);
    for Step { command, output } in &steps {
        let command = real(command);
        let folder = refseal_system::quoted(folder.to_str().unwrap());
        let start = format!("PATH=\"$PWD/bin:$PATH\"; cd {folder}; set +e; exec 2>&1");
        let run = sandbox.shell(&format!("{start}\n{command}"));
        let status = format!("[exit {}]", run.status.unwrap());
        let printed = shown(&run.stdout);
        let lines: Vec<&str> =
            printed.lines().chain((run.status != Some(0)).then_some(&*status)).collect();
        let status_is_stated = run.status == Some(0) || output.last() == Some(&status);
        assert!(
            status_is_stated && lines_match(output, &lines),
            "{}: `{command}` printed:\n{}",
            page.display(),
            lines.join("\n")
        );
    }
    steps.len()
}

#[test]
#[ignore = "needs an optimised build, which the README's first command makes"]
fn the_readme_is_true() {
    assert!(run_page(&repository("README.md"), &Sandbox::new(), &repository("")) >= 3);
}

#[test]
fn the_guides_are_true() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|page| page.unwrap().path());
    let commands: usize = pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .map(|page| run_guide(&page))
        .sum();
    assert!(commands >= 10);
}
