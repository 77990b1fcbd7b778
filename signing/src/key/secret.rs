//! Recognising a private key in text that should hold none.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// What every private key's text has near its start, in PEM, OpenPGP and PuTTY.
const MARKS: [&str; 3] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PuTTY-User-Key-File-"];

/// Enough base64 for the longest first line of a PEM key, and less than the shortest key.
const SAMPLE: usize = 52;

/// Where the first private key in `text` starts, so that a program can avoid showing it.
///
/// It finds keys of any algorithm: as PEM, as the base64 inside PEM, and as base64 of a whole file.
/// A bare seed looks like any other 32 bytes, and is not found.
pub fn find_private_key(text: &str) -> Option<usize> {
    let marked = MARKS.iter().filter_map(|mark| text.find(mark));
    let marked = marked.map(|at| text[..at].rfind("-----BEGIN").unwrap_or(at));
    let encoded = text.as_bytes().windows(SAMPLE).position(|sample| {
        let mut bytes = [0; SAMPLE / 4 * 3];
        STANDARD_NO_PAD.decode_slice(sample, &mut bytes).is_ok() && starts_a_key(&bytes)
    });
    marked.chain(encoded).min()
}

fn starts_a_key(bytes: &[u8]) -> bool {
    const PKCS5: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05";
    let has_mark = |mark: &&str| bytes.windows(mark.len()).any(|found| found == mark.as_bytes());
    match inside_sequence(bytes) {
        // PKCS #8, PKCS #1 and SEC 1 each start with a version: then an algorithm, or the key.
        Some([0x02, 1, 0 | 1, 0x30 | 0x02 | 0x04, ..]) => true,
        Some(fields) => inside_sequence(fields).is_some_and(|cipher| cipher.starts_with(PKCS5)),
        None => bytes.starts_with(b"openssh-key-v1\0") || MARKS.iter().any(has_mark),
    }
}

/// What follows the tag and the length of a DER SEQUENCE.
fn inside_sequence(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [0x30, ..=0x7f, rest @ ..] | [0x30, 0x81, _, rest @ ..] | [0x30, 0x82, _, _, rest @ ..] => {
            Some(rest)
        }
        _ => None,
    }
}
