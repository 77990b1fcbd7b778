//! `refseal keygen`.

use std::io;
use std::path::PathBuf;

use crate::keys;
use crate::outcome::{Failure, Outcome, Verdict};
use crate::terminal::{LABEL, Out};

/// Make an Ed25519 signing key
///
/// Writes an OpenSSH private key that only you can read, and its public key beside it. It never
/// overwrites either. To protect the key with a passphrase, run `ssh-keygen -p -f PATH`.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  refseal keygen release
  refseal seal site --key release --base https://example.org/docs/
  refseal verify site --trust release.pub")]
pub struct Args {
    /// Where to write the private key; the public key goes to PATH.pub [default: refseal's own key]
    path: Option<PathBuf>,
}

pub fn run(args: Args, out: &mut Out) -> Outcome {
    let path = args.path.map_or_else(keys::default_key, Ok)?;
    let key = keys::create(&path).map_err(|error| match error.cause.kind() {
        io::ErrorKind::AlreadyExists => {
            Failure::from(error).hint("keygen never overwrites; give it another path")
        }
        _ => error.into(),
    })?;
    out.labelled(LABEL, "private key", path.display())?;
    out.labelled(LABEL, "public key", keys::public_path(&path).display())?;
    out.labelled(LABEL, "fingerprint", key)?;
    Ok(Verdict::Passes)
}
