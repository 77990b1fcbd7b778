//! The jobs in `docs/ci.md`, run on an MkDocs Material site behind nginx.

use std::path::Path;

use serde_json::Value;

use super::hosts::Host;
use crate::support::{Run, Sandbox, refseal, repository};

/// The first block in `language` under `heading`.
fn block(heading: &str, language: &str) -> String {
    let page = std::fs::read_to_string(repository("docs/ci.md")).unwrap();
    let section = page.split_once(&format!("\n## {heading}\n")).unwrap().1;
    section.split_once(&format!("```{language}\n")).unwrap().1.split("```").next().unwrap().into()
}

fn python() -> String {
    std::env::var("REFSEAL_PYTHON").expect("REFSEAL_PYTHON")
}

fn yaml(heading: &str) -> Value {
    let convert = "import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.argv[1])))";
    let arguments = ["-c", convert, &block(heading, "yaml")];
    Run::of(Sandbox::new().program(&python()).args(arguments)).exits(0).json()
}

/// Runs `script` in the checkout as a runner does, with the programs that a job installs.
fn step(sandbox: &Sandbox, script: &str, variables: &[(String, String)]) -> Run {
    let (programs, inherited) = ([refseal(), python()], std::env::var("PATH").unwrap());
    let [ours, mkdocs] =
        programs.each_ref().map(|program| Path::new(program).parent().unwrap().display());
    let mut bash = sandbox.program("bash");
    bash.current_dir(sandbox.path("checkout")).env("PATH", format!("{ours}:{mkdocs}:{inherited}"));
    Run::of(bash.args(["-eo", "pipefail", "-c", script]).envs(variables.iter().cloned()))
}

fn variables(table: &Value) -> Vec<(String, String)> {
    let pairs = table.as_object().into_iter().flatten();
    pairs.map(|(name, value)| (name.clone(), value.as_str().unwrap().to_owned())).collect()
}

/// Runs the workflow's commands up to the first that fails, and gives the last.
fn github(sandbox: &Sandbox) -> Run {
    let (workflow, mut last) = (yaml("GitHub Actions"), None);
    let key = String::from_utf8(sandbox.read("release")).unwrap();
    let steps = workflow["jobs"]["publish"]["steps"].as_array().unwrap();
    for found in steps.iter().filter(|it| it["run"].is_string() && it["name"] != "Install") {
        let mut given = [variables(&workflow["env"]), variables(&found["env"])].concat();
        for (_, value) in &mut given {
            *value = match &**value {
                "${{ secrets.SIGNING_KEY }}" => key.trim().to_owned(),
                "${{ secrets.DEPLOY_KEY }}" => "not needed for a folder".to_owned(),
                "${{ vars.DEPLOY_TO }}" => sandbox.path("site").display().to_string(),
                other => other.to_owned(),
            };
        }
        if last.insert(step(sandbox, found["run"].as_str().unwrap(), &given)).status != Some(0) {
            break;
        }
    }
    last.unwrap()
}

fn gitlab(sandbox: &Sandbox) -> Run {
    let job = &yaml("GitLab CI")["publish"];
    sandbox.write("deploy-key", "not needed for a folder");
    let paths = [("SIGNING_KEY", "release"), ("DEPLOY_KEY", "deploy-key"), ("DEPLOY_TO", "site")];
    let mut given = variables(&job["variables"]);
    given.extend(paths.map(|(name, path)| (name.into(), sandbox.path(path).display().to_string())));
    let lines = job["script"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
    step(sandbox, &lines.collect::<Vec<_>>().join("\n"), &given)
}

fn two_releases(job: fn(&Sandbox) -> Run) {
    let host = Host::nginx("error_page 404 /404.html;");
    let (sandbox, base) = (&host.sandbox, format!("http://{}/", host.address));
    let here = |text: String| text.replace("https://docs.example.org/", &base);
    let settings = format!("site_name: Docs\nsite_url: {base}\ntheme:\n  name: material\n");
    sandbox.write("checkout/mkdocs.yml", &settings);
    sandbox.write("checkout/docs/index.md", "# Home\n\n<a href='old/'>Long gone</a>\n");
    sandbox.write("checkout/refseal.toml", here(block("Prepare the repository", "toml")));
    sandbox.shell("$REFSEAL keygen release; mv release.pub checkout").exits(0);
    step(sandbox, &here(block("Prepare the repository", "sh")), &[]).exits(0);

    // A new page and moved lines leave the gate open.
    sandbox.write("checkout/docs/guide.md", "# Guide\n\n[Home](index.md#home)\n");
    sandbox.write("checkout/docs/index.md", "# Home\n\nWelcome.\n\n<a href='old/'>Long gone</a>\n");
    job(sandbox).exits(0).says(&format!("ok: {base} is as sealed"));
    let first = sandbox.read("site/manifest.seal");
    assert!(first == sandbox.read("checkout/site/manifest.seal"));

    let script = "https://stats.example.net/count.js";
    sandbox.write("checkout/mkdocs.yml", format!("{settings}extra_javascript: [{script}]\n"));
    job(sandbox).exits(1).says("3 denied findings (unsealed-resource)").says(script);
    assert!(String::from_utf8_lossy(&sandbox.read("checkout/audit.sarif")).contains(script));
    assert!(first == sandbox.read("site/manifest.seal"));
    sandbox.run(&format!("verify {base} --trust checkout/release.pub --strict")).exits(0);

    // The settings' base does not stand in the way of a check at another address.
    sandbox
        .write("elsewhere.toml", "base = 'https://example.org/'\ntrust = 'checkout/release.pub'");
    sandbox.run(&format!("verify {base} --config elsewhere.toml")).exits(0);
}

#[test]
#[ignore = "needs nginx, brotli, rsync, jq, and mkdocs-material in $REFSEAL_PYTHON"]
fn github_publishes_one_release_and_stops_the_next() {
    two_releases(github);
}

#[test]
#[ignore = "needs nginx, brotli, rsync, jq, and mkdocs-material in $REFSEAL_PYTHON"]
fn gitlab_publishes_one_release_and_stops_the_next() {
    two_releases(gitlab);
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_accepts_the_workflow() {
    let workflow = block("GitHub Actions", "yaml");
    let misspelled = workflow.replace("secrets.", "secret.");
    let sandbox = Sandbox::with(&[("publish.yml", &workflow), ("misspelled.yml", &misspelled)]);
    sandbox.shell("actionlint publish.yml").exits(0);
    sandbox.shell("actionlint misspelled.yml").exits(1);
}
