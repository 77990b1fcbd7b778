//! No log, however well signed, makes the verifier panic. The input is a file of records, or else
//! one record's payload, which is signed and framed here.

#![no_main]

use std::io;
use std::path::Path;

use refseal_fuzz::key;
use refseal_manifest::bundle::{BundleError, Exclusions, Files, Node, NodeKind, Opened};
use refseal_manifest::log::{Checks, Reader};
use refseal_manifest::signing::{Envelope, Kind, Signer};
use refseal_manifest::trust::Policy;

const MAGIC: &[u8] = b"refseal log\n";

struct Records(Vec<u8>);

impl Files for Records {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        Ok(vec![Node { path: "records".to_owned(), kind: NodeKind::File }])
    }

    fn open(&self, name: &str) -> io::Result<Opened<'_>> {
        match name {
            "records" => Ok(Opened::whole(self.0.clone())),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

fn log_of(payload: &[u8]) -> Vec<u8> {
    let body = Envelope::sign(Kind::Record, payload.to_vec(), key()).expect("it is short").encode();
    let length = (body.len() as u32).to_be_bytes();
    let head = [length, crc32fast::hash(&length).to_be_bytes()].concat();
    let foot: Vec<u8> = head.iter().rev().map(|byte| !byte).collect();
    [MAGIC, &head, &body, &foot].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let records = if input.starts_with(MAGIC) { input.to_vec() } else { log_of(input) };
    let policy = Policy::trusting(key().public_key());
    let report = Reader::new(Path::new("log"), Records(records))
        .and_then(|reader| reader.verify(&Checks::new(&policy), [], &()));
    if let Ok(Ok(verified)) = report.map(|report| report.verified()) {
        let records = verified.fold(0, |count, _| *count += 1).expect("it has not changed");
        assert_eq!(records, verified.summary().records);
    }
});
