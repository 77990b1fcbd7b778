//! Finds the signer's private key in a file that is about to be sealed, and so published.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use crate::signing::{KeyFile, PublicKey};

/// More than any key file that can be read.
const LONGEST_KEY: usize = 16 << 10;

/// Whether `bytes` hold the private half of `key` as PEM text, under any name and among any other
/// text. A key behind a passphrase counts too, where it shows its public half.
pub(super) fn is_in(bytes: &[u8], key: &PublicKey) -> bool {
    static LABEL: LazyLock<Finder> = LazyLock::new(|| Finder::new("PRIVATE KEY-----"));
    let mut start = 0;
    LABEL.find_iter(bytes).any(|found| {
        let end = found + LABEL.needle().len();
        let before = &bytes[start.max(end.saturating_sub(LONGEST_KEY))..end];
        let Some(begin) = memmem::rfind(before, b"-----BEGIN ") else { return false };
        if memmem::find(&before[begin..], b"-----END ").is_none() {
            return false;
        }
        start = end;
        // In JSON and in `.env` files, line breaks are escaped.
        let text =
            String::from_utf8_lossy(&before[begin..]).replace("\\r", "").replace("\\n", "\n");
        KeyFile::parse(text.as_bytes()).is_ok_and(|file| file.public_key().as_ref() == Some(key))
    })
}
