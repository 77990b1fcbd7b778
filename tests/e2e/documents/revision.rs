//! The entries of the test documents change only together with the reader revision.

use std::collections::BTreeMap;
use std::fs;

use refseal_manifest::Digest;
use refseal_manifest::seal::READER_REVISION;
use serde_cbor::Value;

use crate::support::forge::{At, Forgery, encode, text};
use crate::support::{BASE, Run, Sandbox, repository};

const FOLDERS: [&str; 3] = ["cases", "fixtures", "released/format-1/bundles"];

/// A line for each file that is read: the digest of its entries and of its members', and its path.
fn digests() -> Vec<String> {
    let (sandbox, mut entries) = (Sandbox::new(), BTreeMap::<_, Vec<u8>>::new());
    for folder in FOLDERS {
        let mut seal = sandbox.command(&["seal", "--base", BASE, "--seal", "all.seal", "--force"]);
        Run::of(seal.arg(repository("tests").join(folder))).exits(0);
        for [mut header, groups] in Forgery::of(&sandbox.read("all.seal")).entries {
            let encoded = [encode(&header), encode(&groups)].concat();
            let is_read =
                *header.at("treatment") != text("bytes") || *header.at("member") != Value::Null;
            if let (true, Value::Text(path)) = (is_read, header.at("path")) {
                entries.entry(format!("{folder}/{path}")).or_default().extend(encoded);
            }
        }
    }
    entries.iter().map(|(path, encoded)| format!("{} {path}\n", Digest::of(encoded))).collect()
}

/// With `REFSEAL_WRITE_VECTORS` set, this records a revision that has no record yet.
#[test]
fn the_test_documents_have_the_entries_of_this_reader_revision() {
    let record = repository(&format!("tests/revisions/{READER_REVISION}.txt"));
    let today = digests();
    if std::env::var_os("REFSEAL_WRITE_VECTORS").is_some() && !record.exists() {
        fs::write(&record, today.concat()).unwrap();
    }
    let recorded = fs::read_to_string(record).expect("a record; see docs/development.md");
    let lines = recorded.split_inclusive('\n');
    assert!(lines.clone().count() > 50);
    let changed: String = lines.filter(|line| !today.iter().any(|own| own == line)).collect();
    assert!(
        changed.is_empty(),
        "these have other entries now, so READER_REVISION must rise:\n{changed}"
    );
}
