//! Makes well-signed logs of what the fuzzer gives.

use refseal_manifest::Digest;
use refseal_manifest::signing::{Envelope, Kind};
use serde_bytes::Bytes;

use crate::Folder;
use crate::seals::{encode, key};

/// What the file `records` starts with.
pub const LOG_MAGIC: &[u8] = b"refseal log\n";

/// The name of a file in an input that starts a record, and is what that record signs.
pub const PAYLOAD: &str = "payload";
/// The name of one that is the facts of the record before it, and of their digest in its payload.
pub const FACTS: &str = "facts";
/// The same for its notes.
pub const NOTES: &str = "notes";

/// Adds a file `records` that is made of the payloads and parts in `folder`, if there are any. The
/// digests in each payload are made to fit, so that the decoder goes on to what they cover.
pub fn signed_log(mut folder: Folder) -> Folder {
    let (mut records, mut previous) = (LOG_MAGIC.to_vec(), None);
    for record in folder.0.chunk_by(|_, (name, _)| name == FACTS || name == NOTES) {
        let Some(((name, payload), parts)) = record.split_first() else { continue };
        if name != PAYLOAD {
            continue;
        }
        let mut payload = payload.clone();
        for (name, part) in parts {
            set_digest(&mut payload, name, Digest::of(part));
        }
        if let Some(previous) = previous {
            set_digest(&mut payload, "previous", previous);
        }
        let Ok(envelope) = Envelope::sign(Kind::Record, payload, key()) else { continue };
        let mut body = envelope.encode();
        previous = Some(Digest::of(&body));
        body.extend(parts.iter().flat_map(|(_, part)| encode(&Bytes::new(part))));
        records.extend(frame(&body));
    }
    if previous.is_some() {
        folder.0.retain(|(name, _)| ![PAYLOAD, FACTS, NOTES, "records"].contains(&&**name));
        folder.0.push(("records".to_owned(), records));
    }
    folder
}

fn set_digest(payload: &mut [u8], field: &str, digest: Digest) {
    let entry = [encode(&field), encode(&digest)].concat();
    let start = &entry[..entry.len() - digest.0.len()];
    if let Some(at) = payload.windows(entry.len()).rposition(|window| window.starts_with(start)) {
        payload[at..at + entry.len()].copy_from_slice(&entry);
    }
}

fn frame(body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_be_bytes();
    let head = [length, crc32fast::hash(&length).to_be_bytes()].concat();
    let foot: Vec<u8> = head.iter().rev().map(|byte| !byte).collect();
    [&head, body, &foot].concat()
}
