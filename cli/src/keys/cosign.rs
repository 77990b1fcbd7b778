//! `--keyless`: signs through `cosign`, which gets a certificate for the CI job or the person.

use std::fs;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use refseal_manifest::Digest;
use refseal_manifest::signing::{PublicKey, SignError, Signer};

use super::signer::KeyArgs;
use crate::outcome::Failure;
use crate::terminal;

/// Who signs a seal or a checkpoint. A log's records take only a key.
#[derive(clap::Args)]
pub struct SignerArgs {
    #[command(flatten)]
    pub key: KeyArgs,

    /// Sign through cosign, as the CI job or the person who logs in; that identity becomes public
    #[arg(long, conflicts_with_all = ["key", "passphrase_file"])]
    pub keyless: bool,
}

impl SignerArgs {
    pub fn signer(&self) -> Result<Box<dyn Signer>, Failure> {
        if !self.keyless {
            return self.key.signer();
        }
        // Sealing can take minutes, so a missing program should show first.
        if let Err(cause) = Command::new("cosign").arg("version").stdin(Stdio::null()).output() {
            return Err(Failure::refused(format_args!(
                "--keyless needs cosign, which cannot be run: {cause}"
            ))
            .hint("install cosign 3 or later, and put it on the PATH"));
        }
        Ok(Box::new(Cosign))
    }

    /// What to call the signer whose key is `key`.
    pub fn describe(&self, key: &PublicKey) -> String {
        if self.keyless { "a keyless identity".to_owned() } else { key.to_string() }
    }
}

struct Cosign;

impl Cosign {
    fn bundle(message: &[u8]) -> io::Result<Vec<u8>> {
        terminal::note(
            "the signer's identity, such as an email address or a repository's name, goes into \
             Sigstore's public log, and cannot be removed",
        );
        let folder = tempfile::tempdir()?;
        let (file, bundle) = (folder.path().join("message"), folder.path().join("bundle"));
        fs::write(&file, message)?;
        let mut command = Command::new("cosign");
        command.args(["sign-blob", "--new-bundle-format", "--bundle"]).arg(&bundle).arg(&file);
        // At a terminal, cosign may ask for consent.
        if !io::stdin().is_terminal() {
            command.arg("--yes").stdin(Stdio::null());
        }
        if !command.stdout(io::stderr()).status()?.success() {
            return Err(io::Error::other("it made no signature"));
        }
        fs::read(bundle)
    }
}

impl Signer for Cosign {
    fn public_key(&self) -> PublicKey {
        PublicKey::none()
    }

    fn sign_keyless(&self, message: &[u8]) -> Result<Vec<u8>, SignError> {
        Self::bundle(message).map_err(|cause| SignError::Signer(format!("cosign failed: {cause}")))
    }

    fn derive_secret(&self, _label: &[u8]) -> Result<Option<Digest>, SignError> {
        Ok(None)
    }
}
