//! Where a key's passphrase comes from.

use std::io::{self, IsTerminal};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use refseal_manifest::signing::read_small_file;
use zeroize::Zeroizing;

use crate::outcome::Failure;
use crate::terminal::Safe;

type Passphrase = Zeroizing<Vec<u8>>;

/// The first line of `file`, else `REFSEAL_PASSPHRASE`. An empty one is still given: a CI secret
/// that is missing must fail, not wait for a prompt.
pub fn given(file: Option<&Path>) -> Result<Option<Passphrase>, Failure> {
    let Some(file) = file else {
        return Ok(
            std::env::var_os("REFSEAL_PASSPHRASE").map(|text| text.into_encoded_bytes().into())
        );
    };
    let mut bytes = read_small_file(file)?;
    // Windows PowerShell saves text as UTF-16. Any other passphrase is bytes, as it is to OpenSSH.
    if let Some((encoding, _)) = Encoding::for_bom(&bytes).filter(|found| found.0 != UTF_8) {
        bytes = encoding.decode(&bytes).0.into_owned().into_bytes().into();
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Ok(text.split(|byte| b"\r\n".contains(byte)).next().map(|line| line.to_vec().into()))
}

/// Where a passphrase that was [`given`] came from.
pub fn origin(file: Option<&Path>, passphrase: &[u8]) -> String {
    let source = file.map_or("REFSEAL_PASSPHRASE".to_owned(), |file| {
        format!("the first line of {}", file.display())
    });
    let empty = if passphrase.is_empty() { ", which is empty" } else { "" };
    format!("the passphrase was taken from {source}{empty}")
}

/// Asks on the terminal, if someone is at one.
pub fn ask(key: &Path) -> Result<Passphrase, Failure> {
    let needed = |why: &dyn std::fmt::Display| {
        Failure::refused(format_args!("the key {} needs a passphrase, and {why}", key.display()))
            .hint("set REFSEAL_PASSPHRASE, give --passphrase-file, or load the key with `ssh-add`")
    };
    if !io::stdin().is_terminal() {
        return Err(needed(&"standard input is not a terminal to ask on"));
    }
    rpassword::prompt_password(format!("passphrase for {}: ", Safe(key.display())))
        .map(|typed| typed.into_bytes().into())
        .map_err(|error| needed(&format_args!("the terminal cannot be read: {error}")))
}
