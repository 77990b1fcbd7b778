//! The vectors in `spec/vectors/seal`: the stored ones keep their verdicts for good, and their
//! recipes give the same verdicts with today's writer.

mod bags;
mod keys;
mod mirrors;
mod peer;
mod recipes;
mod releases;
mod scene;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::support::{Run, Sandbox, is_wine, repository};

/// A vector's `expected.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    description: String,
    /// What `verify` is given, beside `--seal manifest.seal --trust allowed_signers`.
    arguments: Vec<String>,
    exit: i32,
    problems: Vec<String>,
    notes: Vec<String>,
    /// Whether only a verifier that reads documents can come to these problems.
    needs_readers: bool,
}

/// Verifies the vector in `folder`, and compares the verdict with `expected`.
fn check(folder: &Path, expected: &Expected) {
    let mut command = Sandbox::new().command(&[
        "verify",
        "--json",
        "--seal",
        "manifest.seal",
        "--trust",
        "allowed_signers",
    ]);
    let run = Run::of(command.current_dir(folder).args(&expected.arguments));
    let kinds = |key| {
        let mut kinds = if run.status == Some(2) { Vec::new() } else { run.kinds(key) };
        kinds.sort();
        kinds.dedup();
        kinds
    };
    assert_eq!(
        (run.status, kinds("problems"), kinds("notes")),
        (Some(expected.exit), expected.problems.clone(), expected.notes.clone()),
        "{}\n{}{}",
        expected.description,
        run.stdout,
        run.stderr,
    );
    assert_eq!(run.json()["ok"], expected.exit == 0);
}

fn stored() -> Vec<(PathBuf, Expected)> {
    let read = |folder: PathBuf| {
        let expected =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        (folder, expected)
    };
    fs::read_dir(repository("spec/vectors/seal"))
        .unwrap()
        .map(|folder| read(folder.unwrap().path()))
        .collect()
}

#[test]
fn stored_vectors_keep_their_verdicts() {
    let vectors = stored();
    assert!(vectors.len() >= 40);
    // Wine shows only what a symlink leads to, and never its text.
    for (folder, expected) in vectors {
        if !(is_wine() && folder.join("bundle/out").is_symlink()) {
            check(&folder, &expected);
        }
    }
}

#[test]
fn recipes_give_their_verdicts() {
    follow(recipes::all().chain(mirrors::RECIPES).chain(releases::RECIPES).chain(bags::RECIPES));
}

#[test]
#[ignore = "needs ssh-keygen and sk-dummy.so"]
fn recipes_with_ssh_keys_give_their_verdicts() {
    follow(keys::RECIPES.iter());
}

#[test]
#[ignore = "needs cosign and npm ci in tests/sigstore"]
fn keyless_recipes_give_their_verdicts() {
    follow(keys::KEYLESS_RECIPES.iter());
}

/// With `REFSEAL_WRITE_VECTORS` set, this also stores each vector that is not stored yet.
fn follow(recipes: impl Iterator<Item = &'static recipes::Recipe>) {
    for (name, description, recipe) in recipes {
        let mut scene = scene::Scene::new(description);
        recipe(&mut scene);
        let (sandbox, expected) = scene.finish();
        check(&sandbox.path("vector"), &expected);
        let home = repository("spec/vectors/seal").join(name);
        if std::env::var_os("REFSEAL_WRITE_VECTORS").is_some() && !home.exists() {
            sandbox.write(
                "vector/expected.json",
                serde_json::to_string_pretty(&expected).unwrap() + "\n",
            );
            Run::of(sandbox.program("cp").args(["-RP", "vector"]).arg(&home)).exits(0);
        }
        assert!(home.exists(), "{name} is not stored; see spec/vectors/README.md");
    }
}
