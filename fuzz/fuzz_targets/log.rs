//! No log or excerpt, however well signed, makes the verifier panic, and one that passes can be read
//! again. The input is a folder, whose payloads and parts are signed and framed here.

#![no_main]

use std::path::Path;

use refseal_fuzz::{Folder, key, signed_log};
use refseal_manifest::log::{Checkpoint, Checks, Reader};
use refseal_manifest::signing::Signer;
use refseal_manifest::trust::Policy;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = signed_log(Folder::parse(input));
    let checkpoint =
        folder.get("given").map(|file| Checkpoint::new(Path::new("c"), &file.to_vec()));
    let policy = Policy::trusting(key().public_key());
    let checks = Checks { excerpt: true, ..Checks::new(&policy) };
    let report = Reader::new(Path::new("log"), folder)
        .and_then(|reader| reader.verify(&checks, checkpoint, &()));
    if let Ok(Ok(verified)) = report.map(|report| report.verified()) {
        let records = verified.fold(0, |count, _| *count += 1).expect("it has not changed");
        assert_eq!(records, verified.summary().records);
        verified.pins().expect("it has not changed");
    }
});
