//! Finds the signer's private key in a file that is about to be sealed, and so published.

use std::cell::Cell;
use std::io;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::Error;
use crate::bundle::{Bundle, Listing, NodeKind, Opened};
use crate::signing::{KeyFile, PublicKey};

/// Twice the PEM text of the longest RSA key that can sign.
const LONGEST_KEY: usize = 16 << 10;

/// Makes reading `file` set `found` if it holds the private half of `key`.
pub(super) fn watch<'a>(file: Opened<'a>, key: &'a PublicKey, found: &'a Cell<bool>) -> Opened<'a> {
    let (mut before, mut left) = (Vec::new(), file.size());
    file.watched_by(move |bytes| {
        found.set(found.get() || is_in(bytes, key));
        // A key may start in one read and end in the next.
        left -= bytes.len() as u64;
        if !before.is_empty() {
            let start = &bytes[..bytes.len().min(LONGEST_KEY)];
            found.set(found.get() || is_in(&[&before, start].concat(), key));
        }
        if left > 0 {
            before.extend(&bytes[bytes.len().saturating_sub(LONGEST_KEY)..]);
            before.drain(..before.len().saturating_sub(LONGEST_KEY));
        }
    })
}

/// An archive is signed and published whole, with the members that its seal excludes.
pub(super) fn check_excluded_members(
    bundle: &Bundle,
    listing: &Listing,
    key: &PublicKey,
) -> Result<(), Error> {
    if !bundle.is_archive() || listing.excluded == 0 {
        return Ok(());
    }
    for node in bundle.files()?.nodes(&Default::default())? {
        let found = Cell::new(false);
        if matches!(node.kind, NodeKind::File) && listing.find(&node.path).is_none() {
            // A member that cannot be read may be excluded for that reason.
            let file = listing.open_path(&node.path).map(|file| watch(file, key, &found));
            let _ = file.and_then(|mut file| io::copy(&mut file, &mut io::sink()));
        }
        if found.get() {
            return Err(Error::HoldsKey(node.path));
        }
    }
    Ok(())
}

/// Whether `bytes` hold the private half of `key` as PEM text, among any other text. A key behind a
/// passphrase counts too, where it shows its public half.
pub(super) fn is_in(bytes: &[u8], key: &PublicKey) -> bool {
    static LABEL_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("PRIVATE KEY-----"));
    LABEL_END.find_iter(bytes).any(|at| {
        let label = ["OPENSSH ", "RSA ", "EC "]
            .into_iter()
            .find(|label| bytes[..at].ends_with(label.as_bytes()))
            .unwrap_or("");
        let rest = bytes[at + LABEL_END.needle().len()..].iter().take(LONGEST_KEY);
        let body: String =
            rest.take_while(|byte| **byte != b'-').copied().map(char::from).collect();
        // Its line breaks may be escaped, as in JSON, or be spaces, as `echo $KEY` leaves them.
        let mut body = body.replace("\\r", "").replace("\\n", "");
        body.retain(|letter| letter.is_ascii_alphanumeric() || "+/=".contains(letter));
        let pem =
            format!("-----BEGIN {label}PRIVATE KEY-----\n{body}\n-----END {label}PRIVATE KEY-----");
        KeyFile::parse(pem.as_bytes()).is_ok_and(|file| file.public_key().as_ref() == Some(key))
    })
}
