//! The entries of the test documents change only together with the reader revision.

use std::collections::BTreeMap;
use std::fs;

use refseal_manifest::Digest;
use refseal_manifest::seal::READER_REVISION;
use serde_cbor::Value;

use crate::support::forge::{At, Forgery, encode, text};
use crate::support::{Run, Sandbox, repository};

const FOLDERS: [&str; 4] = ["cases", "fixtures", "reading", "released/format-1/bundles"];

/// A line for each file that is read: the digest of its entries and of its members', and its path.
fn digests(revision: u64) -> Vec<String> {
    let (sandbox, mut entries) = (Sandbox::new(), BTreeMap::<_, Vec<u8>>::new());
    for folder in FOLDERS {
        let from = repository("tests").join(folder);
        sandbox.shell("rm -rf all").exits(0);
        Run::of(sandbox.program("cp").arg("-RP").arg(from).arg("all")).exits(0);
        // It describes the documents, and changes with them.
        sandbox.shell("rm -f all/README.md").exits(0);
        sandbox.seal_at_revision("all", revision);
        for [mut header, groups] in Forgery::of(&sandbox.read("all/manifest.seal")).entries {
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
fn the_test_documents_have_the_entries_of_each_reader_revision() {
    for revision in 1..=READER_REVISION {
        let record = repository(&format!("tests/revisions/{revision}.txt"));
        let today = digests(revision);
        if std::env::var_os("REFSEAL_WRITE_VECTORS").is_some() && !record.exists() {
            fs::write(&record, today.concat()).unwrap();
        }
        let recorded = fs::read_to_string(record).expect("a record; see docs/development.md");
        let lines = recorded.split_inclusive('\n');
        assert!(lines.clone().count() > 50);
        let changed: String = lines.filter(|line| !today.iter().any(|own| own == line)).collect();
        assert!(changed.is_empty(), "these have other entries at revision {revision}:\n{changed}");
    }
}
