//! The text that keys come in: PEM blocks, and OpenSSH's `type base64 comment`.
//!
//! No PEM crate reads what people's files contain: blocks of any label among lines of keys, indented
//! or with notes around them.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use zeroize::Zeroizing;

use super::public::{PublicKey, key_types};
use crate::error::{KeyError, KeyForm};
use crate::ssh;
use refseal_common::Digest;

pub(crate) fn decode(bytes: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

/// One part of a file of keys.
pub(crate) enum TextPart<'a> {
    /// A line that is neither blank nor a comment, trimmed.
    Line(&'a str),
    /// A PEM block (RFC 7468).
    Block { label: &'a str, bytes: Result<Zeroizing<Vec<u8>>, KeyError> },
}

/// The parts of `text`, each with the number of its first line.
pub(crate) fn parts(text: &str) -> impl Iterator<Item = (usize, TextPart<'_>)> {
    // Joining files with `cat` leaves their byte order marks at the starts of lines.
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r'));
    let mut lines = (1..)
        .zip(lines.map(|line| line.trim_start_matches('\u{feff}').trim()))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (number, line) = lines.next()?;
        let Some(label) = line.strip_prefix("-----BEGIN ") else {
            return Some((number, TextPart::Line(line)));
        };
        let mut body = Zeroizing::new(String::with_capacity(1 << 13));
        let end = lines.find(|(_, line)| {
            let is_boundary = line.starts_with("-----");
            body.push_str(if is_boundary { "" } else { line });
            is_boundary
        });
        let ended = end.is_some_and(|(_, line)| line.strip_prefix("-----END ") == Some(label));
        let bytes = STANDARD.decode(&*body).ok().filter(|_| ended).map(Zeroizing::new);
        let bytes = bytes.ok_or_else(|| {
            if body.starts_with("Proc-Type:") {
                KeyForm::PemCipher.into()
            } else {
                KeyError::Damaged
            }
        });
        Some((number, TextPart::Block { label: label.trim_end_matches('-'), bytes }))
    })
}

/// Splits off the first word.
fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Reads `type base64 comment`, or gives `None` if `text` does not start with a key.
pub(crate) fn ssh_public_key(text: &str) -> Option<(Result<PublicKey, KeyError>, &str)> {
    let (key_type, rest) = word(text);
    let (encoded, comment) = word(rest);
    let blob = STANDARD.decode(encoded).unwrap_or_default();
    if !key_type.is_empty() && ssh::strings(&blob).next() == Some(key_type.as_bytes()) {
        Some((PublicKey::from_ssh_blob(&blob), comment))
    } else {
        key_types().any(|known| known == key_type).then_some((Err(KeyError::Damaged), comment))
    }
}

/// Whether the comment of a key contains a further key.
pub(crate) fn has_key(comment: &str) -> bool {
    key_types().any(|key_type| {
        let start = ssh::join(&[key_type.as_bytes()]);
        comment.contains(&STANDARD.encode(&start[..start.len() / 3 * 3]))
    })
}

/// The digest that `SHA256:…` spells.
pub(crate) fn fingerprint(text: &str) -> Option<Digest> {
    let encoded = text.trim().strip_prefix("SHA256:")?.trim_end_matches('=');
    STANDARD_NO_PAD.decode(encoded).ok()?.try_into().ok().map(Digest)
}
