//! The text that keys come in: PEM blocks, and OpenSSH's `type base64 comment`.
//!
//! No PEM crate reads what people's files hold: blocks of any label among lines of keys, indented
//! or with notes around them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use x509_cert::spki::{ObjectIdentifier, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use super::PublicKey;
use crate::error::KeyError;

pub(crate) fn decode(bytes: &[u8]) -> Zeroizing<String> {
    Zeroizing::new(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}

/// One thing that a file of keys holds.
pub(crate) enum Item<'a> {
    /// A line that is neither blank nor a comment, trimmed.
    Line(&'a str),
    /// A PEM block (RFC 7468), with no bytes if it has no end or is not base64.
    Block { label: &'a str, bytes: Option<Zeroizing<Vec<u8>>> },
}

/// The items of `text`, each with the number of its first line.
pub(crate) fn items(text: &str) -> impl Iterator<Item = (usize, Item<'_>)> {
    // Joining files with `cat` leaves their byte order marks at the starts of lines.
    let lines = text.lines().flat_map(|line| line.trim_end().split('\r'));
    let mut lines = (1..)
        .zip(lines.map(|line| line.trim_start_matches('\u{feff}').trim()))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (number, line) = lines.next()?;
        let Some(label) = line.strip_prefix("-----BEGIN ") else {
            return Some((number, Item::Line(line)));
        };
        let mut body = Zeroizing::new(String::with_capacity(1 << 13));
        let end = lines.find(|(_, line)| {
            let is_boundary = line.starts_with("-----");
            body.push_str(if is_boundary { "" } else { line });
            is_boundary
        });
        let ended = end.is_some_and(|(_, line)| line.strip_prefix("-----END ") == Some(label));
        let bytes = STANDARD.decode(&*body).ok().filter(|_| ended).map(Zeroizing::new);
        Some((number, Item::Block { label: label.trim_end_matches('-'), bytes }))
    })
}

/// Splits off the first word.
fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Reads `type base64 comment`, or gives `None` if `text` does not start with a key.
pub(crate) fn ssh_public_key(text: &str) -> Option<Result<(PublicKey, &str), KeyError>> {
    let (algorithm, rest) = word(text);
    let (encoded, comment) = word(rest);
    let blob = STANDARD.decode(encoded).unwrap_or_default();
    let names_itself = ssh_algorithm(&blob) == Some(algorithm);
    match algorithm {
        "ssh-ed25519" => Some(match PublicKey::from_ssh_blob(&blob) {
            Some(key) => Ok((key, comment)),
            None => Err(KeyError::Damaged),
        }),
        _ if names_itself => Some(Err(other_ssh_type(algorithm))),
        _ => None,
    }
}

/// The error for a key whose SSH algorithm is not Ed25519.
pub(super) fn other_ssh_type(name: &str) -> KeyError {
    KeyError::OtherType(match name {
        _ if name.contains("-cert-") => return KeyError::Certificate,
        _ if name.starts_with("sk-") => "a FIDO security key".to_owned(),
        _ if name.starts_with("ecdsa-") => "an ECDSA key".to_owned(),
        "ssh-rsa" => "an RSA key".to_owned(),
        "ssh-dss" => "a DSA key".to_owned(),
        _ => format!("a key of type {name}"),
    })
}

/// The name that a key in SSH's wire format starts with (RFC 4253 §6.6).
pub(super) fn ssh_algorithm(blob: &[u8]) -> Option<&str> {
    str::from_utf8(ssh_string(blob)?.0).ok().filter(|name| !name.is_empty())
}

/// Splits off one `string` of RFC 4251 §5.
pub(super) fn ssh_string(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u32::from_be_bytes(*length) as usize)
}

/// Reads the content of a `PUBLIC KEY` block, as `openssl pkey -pubout` writes it.
pub(crate) fn pem_public_key(der: &[u8]) -> Result<PublicKey, KeyError> {
    let info = SubjectPublicKeyInfoRef::try_from(der).map_err(|_| KeyError::Damaged)?;
    expect_ed25519(info.algorithm.oid)?;
    let bytes = info.subject_public_key.raw_bytes().try_into();
    bytes.map(PublicKey::from_bytes).map_err(|_| KeyError::Damaged)
}

pub(super) fn expect_ed25519(algorithm: ObjectIdentifier) -> Result<(), KeyError> {
    Err(KeyError::OtherType(match algorithm.to_string().as_str() {
        "1.2.840.113549.1.1.1" | "1.2.840.113549.1.1.10" => "an RSA key".to_owned(),
        "1.2.840.10045.2.1" => "an ECDSA key".to_owned(),
        "1.3.101.110" => "an X25519 key".to_owned(),
        "1.3.101.112" => return Ok(()),
        "1.3.101.113" => "an Ed448 key".to_owned(),
        other => format!("a key of type {other}"),
    }))
}
