//! Finds one private key in large files. One fast pass looks for short marks, and the slow
//! [`search`] runs only near them.

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::search::search;
use super::wrapping::unwrapped;
use crate::key::PublicKey;
use crate::key::public::Numbers;
use crate::sign::public_key_of;

/// An RSA key of 8,192 bits takes 18 kB as PEM in UTF-16 in base64.
const LONGEST_KEY: usize = 24 << 10;

/// More bytes than any mark has.
const LONGEST_MARK: usize = 64;

/// Finds the private half of one key: as DER, PEM or the base64 inside PEM, each also in UTF-16, in
/// base64, escaped, or among tags. A key behind a passphrase counts too, where its file shows the public half.
pub struct KeyDetector {
    key: PublicKey,
    marks: AhoCorasick,
}

impl KeyDetector {
    /// A detector of the private half of `key`.
    pub fn new(key: PublicKey) -> Self {
        // This kind of match lets the crate use SIMD.
        let marks = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(marks(&key));
        Self { key, marks: marks.expect("the marks are few and short") }
    }

    /// Whether `bytes` contain the key.
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        let is_ours =
            |start: &[u8]| public_key_of(start).is_some_and(|key| key.is_same_key(&self.key));
        let mut from = 0;
        while let Some(mark) = bytes.get(from..).and_then(|rest| self.marks.find(rest)) {
            let at = from + mark.start();
            // Searching further than this key reaches covers the next marks too, so time stays linear.
            let near = at.saturating_sub(LONGEST_KEY)..bytes.len().min(at + 2 * LONGEST_KEY);
            let has_key = |text: &[u8]| search(text, &is_ours).is_some();
            if has_key(&bytes[near.clone()])
                || unwrapped(&bytes[near]).iter().any(|text| has_key(text))
            {
                return true;
            }
            from = at + LONGEST_KEY;
        }
        false
    }

    /// A function to call with each piece of a file of `size` bytes, in order. It gives `true` for
    /// the piece in which the key ends.
    pub fn in_stream(&self, size: u64) -> impl FnMut(&[u8]) -> bool {
        let (mut before, mut unread) = (Vec::new(), size);
        // How far into the coming pieces a key may reach whose mark has been seen.
        let mut reach = 0;
        move |piece| {
            let has_mark_across = || {
                let start = &piece[..piece.len().min(LONGEST_MARK)];
                self.marks.is_match(&[last(&before, LONGEST_MARK), start].concat())
            };
            if self.marks.is_match(piece) || (!before.is_empty() && has_mark_across()) {
                reach = piece.len() + LONGEST_KEY;
            }
            let found = reach > 0 && self.is_in(&[&before, piece].concat());
            reach = reach.saturating_sub(piece.len());
            unread = unread.saturating_sub(piece.len() as u64);
            if unread > 0 {
                let kept = last(piece, LONGEST_KEY);
                before.drain(..(before.len() + kept.len()).saturating_sub(LONGEST_KEY));
                before.extend(kept);
            }
            found
        }
    }
}

fn last(bytes: &[u8], count: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(count)..]
}

/// Each form of a file with the private half of `key` has one of these.
fn marks(key: &PublicKey) -> Vec<Vec<u8>> {
    const LABEL: &[u8] = b"PRIVATE KEY--";
    const OPENSSH: &[u8] = b"openssh-key-";
    // What comes just before the secret or the modulus in DER, with or without PKCS #8 around it.
    let der = match key.fields().numbers {
        Numbers::Ed25519(_) => b"\x2b\x65\x70\x04\x22\x04\x20".to_vec(),
        Numbers::Ecdsa(curve, _) => vec![0x02, 1, 1, 0x04, curve.scalar_bytes() as u8],
        Numbers::Rsa { .. } => vec![0x02, 1, 0, 0x02, 0x82],
    };
    let mut texts = vec![LABEL.to_vec(), STANDARD_NO_PAD.encode(OPENSSH).into_bytes()];
    texts.extend(in_base64(b"PRIVATE").chain(in_base64(&der)));
    let mut marks: Vec<_> = texts.iter().map(|text| in_utf16(text)).collect();
    // A line break in the base64 can cut a mark, so these are short and the label has two.
    marks.extend(in_base64(b"KEY-----").chain(in_base64(&in_utf16(b"PRIV"))));
    // Base64 of a file's base64, UTF-32, and hexadecimal.
    marks.extend(in_base64(STANDARD_NO_PAD.encode("-----BEGI").as_bytes()));
    marks.extend([b"P\0\0\0R\0\0\0I\0\0\0V".to_vec(), b"50524956415445".to_vec()]);
    marks.extend(texts.into_iter().chain([der, OPENSSH.to_vec()]));
    marks
}

/// ASCII text as it is found in UTF-16 of either byte order.
fn in_utf16(text: &[u8]) -> Vec<u8> {
    text.chunks(1).collect::<Vec<_>>().join(&0)
}

/// The letters that `bytes` alone decide, for each of their three places within a group.
fn in_base64(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..3).map(move |offset| {
        let letters = STANDARD_NO_PAD.encode([&[0; 2][..offset], bytes].concat());
        letters.as_bytes()[(8 * offset).div_ceil(6)..8 * (offset + bytes.len()) / 6].to_vec()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sign::{PrivateKey, Signer};

    #[test]
    fn the_key_is_found_wherever_the_pieces_of_a_file_end() {
        let [ours, theirs] = [1, 2].map(|seed| PrivateKey::from_seed([seed; 32]));
        let detector = KeyDetector::new(ours.public_key());
        for (key, is_ours) in [(ours, true), (theirs, false)] {
            // Without its labels the key has a single mark, which a piece can cut in two.
            let body = key.to_openssh("").replace("PRIVATE KEY", "");
            for start in (0..450).step_by(9) {
                let file = [vec![0; 2 * LONGEST_KEY - start], body.clone().into()].concat();
                let mut is_in = detector.in_stream(file.len() as u64);
                assert_eq!(file.chunks(LONGEST_KEY).any(&mut is_in), is_ours, "{start}");
            }
        }
    }
}
