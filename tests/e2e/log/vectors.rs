//! The conformance vectors in `spec/vectors/log`.

use std::fs;
use std::path::Path;

use refseal_manifest::signing::PublicKey;
use serde_json::{Value, json};

use super::{forge, scenarios};
use crate::support::{Run, Sandbox, repository};

const FOLDER: &str = "spec/vectors/log";

#[test]
fn every_vector_gets_its_verdict() {
    let (sandbox, mut count) = (Sandbox::new(), 0);
    let folders = fs::read_dir(repository(FOLDER)).unwrap().map(|entry| entry.unwrap().path());
    for folder in folders.filter(|path| path.is_dir()) {
        let expected: Value =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let options = expected["options"].as_array().unwrap().iter().filter_map(Value::as_str);
        let mut verify =
            sandbox.command(&["log", "verify", "log", "--trust", "../signer.pub", "--json"]);
        let run = Run::of(verify.args(options).current_dir(&folder));
        count += 1;
        if expected["ok"].is_null() {
            run.exits(2).says("newer than this release reads");
            continue;
        }
        let report = run.json();
        let problems = report["problems"].as_array().unwrap().iter();
        let problems: Vec<_> =
            problems.map(|it| json!({ "kind": it["kind"], "record": it["record"] })).collect();
        assert_eq!(
            json!([report["ok"], problems, run.kinds("notes")]),
            json!([expected["ok"], expected["problems"], expected["notes"]]),
            "{}: {report}",
            folder.display()
        );
        run.exits(if expected["ok"] == true { 0 } else { 1 });
    }
    assert_eq!(count, scenarios::all().count());
}

#[test]
#[ignore = "makes the vectors again; with REFSEAL_WRITE_VECTORS=1 it replaces them"]
fn the_vectors_are_reproducible() {
    let key = PublicKey::from_bytes(forge::key(1).verifying_key().to_bytes());
    publish(
        Path::new("signer.pub"),
        format!("{} vectors@example.org\n", key.to_openssh()).as_bytes(),
    );
    for scenario in scenarios::all() {
        let folder = Path::new(scenario.name);
        publish(&folder.join("expected.json"), format!("{:#}\n", scenario.expected).as_bytes());
        scenario.files.iter().for_each(|(path, bytes)| publish(&folder.join(path), bytes));
    }
}

fn publish(path: &Path, bytes: &[u8]) {
    let path = repository(FOLDER).join(path);
    if std::env::var_os("REFSEAL_WRITE_VECTORS").is_some() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
    }
    assert!(fs::read(&path).is_ok_and(|found| found == bytes), "{} differs", path.display());
}
