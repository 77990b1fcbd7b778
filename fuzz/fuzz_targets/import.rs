//! Whatever is imported from a HAR, WARC or WACZ file makes a log that verifies, and that has no
//! content from an excluded host.

#![no_main]

use refseal_fuzz::{key, zip_if_folder};
use refseal_manifest::log::{self, Checks, Log, WebArchive};
use refseal_manifest::signing::Signer;
use refseal_manifest::trust::Policy;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(archive) = WebArchive::read(&zip_if_folder(input)[..], None) else { return };
    let policy = Policy::trusting(key().public_key());
    let allows = |url: &str| !url.starts_with("https://cdn.");
    let import = archive.import(&"read".parse().expect("it is a word"), policy.now(), &allows);
    if import.records.is_empty() {
        return;
    }
    for (binding, fetch, content) in import.records.iter().flat_map(|record| record.fetches()) {
        assert!(content.is_none() || allows(fetch.final_target(binding.target())));
    }

    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let log = Log::open_or_create(folder.path()).expect("the folder is empty");
    for body in import.bodies.values() {
        log.keep(*body).expect("there is room");
    }
    log.append(&import.records, key()).expect("a log takes every imported record");
    let report = log::verify(folder.path(), &Checks::new(&policy)).expect("it is a log");
    assert!(report.passed(), "{:?}", report.problems());
});
