//! No log, however well signed, makes the verifier panic. The input is a file of records, or else
//! one record's payload, which is signed and framed here.

#![no_main]

use std::io;
use std::path::Path;

use refseal_fuzz::key;
use refseal_manifest::bundle::ReadAt;
use refseal_manifest::log::{Checks, LogFiles, Reader};
use refseal_manifest::signing::{Envelope, Kind, Signer};
use refseal_manifest::trust::Policy;

const MAGIC: &[u8] = b"refseal log\n";

#[derive(Debug)]
struct Records(Vec<u8>);

impl LogFiles for Records {
    fn open(&self, name: &str) -> io::Result<Box<dyn ReadAt + '_>> {
        match name {
            "records" => Ok(Box::new(self.0.clone())),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, _: &str) -> Vec<String> {
        Vec::new()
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
