//! The one search for private keys, through the encodings in which people keep them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use zeroize::Zeroizing;

/// What every private key's text has near its start, in PEM, OpenPGP and PuTTY.
const LABELS: [&str; 3] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----", "PuTTY-User-Key-File-"];

/// PEM is one layer of base64, a CI variable often adds a second, and a Kubernetes secret a third.
const LAYERS: u8 = 3;

/// Fewer bytes than the shortest key has.
const SHORTEST_KEY: usize = 39;

/// Where the first private key in `text` starts, so that a program can avoid showing it.
///
/// It finds keys of any algorithm: as PEM, as the base64 inside PEM, and as base64 of a whole file.
/// A bare seed looks like any other 32 bytes, and is not found.
pub fn find_private_key(text: &str) -> Option<usize> {
    let at = text.floor_char_boundary(search(text.as_bytes(), &|_| true)?);
    let before = text[..at].trim_end_matches(|letter: char| letter.is_ascii_alphanumeric());
    Some(before.rfind("-----BEGIN").unwrap_or(before.len()))
}

/// Where the first key starts that `is_wanted`. That is shown the decoded bytes from the key's start,
/// or from its label, to the end of `text`.
pub(super) fn search(text: &[u8], is_wanted: &dyn Fn(&[u8]) -> bool) -> Option<usize> {
    search_layers(text, LAYERS, is_wanted)
}

fn search_layers(bytes: &[u8], layers: u8, is_wanted: &dyn Fn(&[u8]) -> bool) -> Option<usize> {
    let plain = (0..bytes.len()).find(|&at| starts_a_key(&bytes[at..]) && is_wanted(&bytes[at..]));
    if layers == 0 {
        return plain;
    }
    let places = base64_letters(bytes);
    if places.len() < SHORTEST_KEY {
        return plain;
    }
    // Words around a key are letters of base64 too, so a group of four may start at any of them.
    let encoded = (0..4).filter_map(|skipped| {
        let places = &places[skipped..];
        let mut letters = Zeroizing::new(Vec::from_iter(places.iter().map(|&at| bytes[at])));
        letters.resize(places.len().next_multiple_of(4), b'A');
        let decoded = Zeroizing::new(STANDARD.decode(&*letters).ok()?);
        Some(places[search_layers(&decoded, layers - 1, is_wanted)? / 3 * 4])
    });
    encoded.chain(plain).min()
}

/// The place of each letter of base64. That leaves out line breaks, also where they are escaped as in
/// JSON, and the zero bytes of UTF-16.
fn base64_letters(bytes: &[u8]) -> Vec<usize> {
    let (mut places, mut is_escaped) = (Vec::new(), false);
    for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| **byte != 0) {
        let is_line_break = is_escaped && matches!(byte, b'n' | b'r');
        if !is_line_break && (byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')) {
            places.push(at);
        }
        is_escaped = byte == b'\\';
    }
    places
}

fn starts_a_key(bytes: &[u8]) -> bool {
    match bytes[0] {
        b'P' => LABELS.iter().any(|label| bytes.starts_with(label.as_bytes())),
        b'o' => bytes.starts_with(b"openssh-key-v1\0"),
        _ => bytes.len() >= SHORTEST_KEY && inside_sequence(bytes).is_some_and(are_fields_of_a_key),
    }
}

/// PKCS #8, PKCS #1 and SEC 1 each start with a version. An encrypted key starts with its cipher.
fn are_fields_of_a_key(fields: &[u8]) -> bool {
    const PKCS5: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x05";
    match fields {
        // The algorithm, and then the key in an OCTET STRING.
        [0x02, 1, 0 | 1, 0x30, length @ ..=0x7f, rest @ ..] => {
            rest.first() == Some(&0x06) && rest.get(usize::from(*length)) == Some(&0x04)
        }
        // An algorithm that spells out its curve or its group.
        [0x02, 1, 0 | 1, 0x30, 0x81, _, 0x06, ..]
        | [0x02, 1, 0 | 1, 0x30, 0x82, _, _, 0x06, ..] => true,
        // A modulus, or a scalar.
        [0x02, 1, 0, 0x02, 0x40..=0x82, ..] | [0x02, 1, 1, 0x04, 0x14..=0x48, ..] => true,
        _ => inside_sequence(fields).is_some_and(|cipher| cipher.starts_with(PKCS5)),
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
