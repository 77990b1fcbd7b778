//! `--trust` and its companions: from files to a policy.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_manifest::FileError;
use refseal_manifest::signing::{ListError, Policy, read_small_file};

use super::{signer, store};
use crate::outcome::Failure;
use crate::terminal;

/// What a verdict calls the key in refseal's home.
pub const OWN_KEY: &str = "your key";

#[derive(clap::Args)]
pub struct TrustArgs {
    /// Trust the keys in this .pub or allowed_signers file, or this key or SHA256: fingerprint; may
    /// be repeated [default: refseal's own key, and the allowed_signers beside it]
    #[arg(long, value_name = "KEYS")]
    trust: Vec<PathBuf>,

    /// Never count the public keys that this file lists, or this key or fingerprint; may be repeated
    #[arg(long, value_name = "KEYS")]
    revoked: Vec<PathBuf>,

    /// How many different trusted people must have signed
    #[arg(long, value_name = "N", default_value = "1", value_parser = people)]
    threshold: NonZeroUsize,

    /// Trust timestamps from the authorities that these certificates (PEM or DER) name or vouch for;
    /// may be repeated
    #[arg(long, value_name = "FILE")]
    tsa_ca: Vec<PathBuf>,
}

impl TrustArgs {
    /// Whether any of these options was used, so that a signer is expected.
    pub fn is_given(&self) -> bool {
        let files = [&self.trust, &self.revoked, &self.tsa_ca];
        files.iter().any(|paths| !paths.is_empty()) || self.threshold.get() > 1
    }

    /// Reads the files. It never makes a key or asks for a passphrase.
    pub fn policy(&self) -> Result<Policy, Failure> {
        let mut policy = Policy::new(Timestamp::now());
        policy.set_threshold(self.threshold);
        if self.trust.is_empty() {
            trust_home(&mut policy)?;
        }
        for value in &self.trust {
            add_keys(
                &mut policy,
                ("--trust", value),
                Policy::trust_list,
                Policy::trust_fingerprint,
            )?;
        }
        for value in &self.revoked {
            add_keys(
                &mut policy,
                ("--revoked", value),
                Policy::revoke_list,
                Policy::revoke_fingerprint,
            )?;
        }
        for path in &self.tsa_ca {
            policy.trust_authorities(path)?;
        }
        Ok(policy)
    }
}

fn people(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a number of people, 1 or more")
}

type Add<T> = fn(&mut Policy, &T) -> Result<(), ListError>;

/// Whether the value of --trust or --revoked is a key or a fingerprint, and not a file's name.
///
/// Its form alone decides. Otherwise a bundle could hold a file that is named like a fingerprint,
/// and so supply its own trust.
pub fn is_key_text(value: &str) -> bool {
    // Every SSH key starts with three zero bytes, which are these letters in base64.
    let is_key = |word: &str| word.starts_with("AAAA");
    let value = value.trim_start();
    value.starts_with("SHA256:") || value.split_whitespace().skip(1).any(is_key)
}

fn add_keys(
    policy: &mut Policy,
    (option, value): (&str, &Path),
    add_list: Add<[u8]>,
    add_fingerprint: Add<str>,
) -> Result<(), Failure> {
    let before = policy.listed_keys();
    if let Some(text) = value.to_str().filter(|value| is_key_text(value)) {
        let added = match text.trim_start().starts_with("SHA256:") {
            true => add_fingerprint(policy, text),
            false => add_list(policy, text.as_bytes()),
        };
        added.map_err(|cause| Failure::refused(format_args!("the value of {option}: {cause}")))?;
    } else {
        let added = add_list(policy, &read_small_file(value)?);
        added
            .map_err(|cause| explain(FileError::at("use", value)(std::io::Error::other(cause))))?;
    }
    // An empty list is valid, but it is also what a failed download leaves.
    if policy.listed_keys() == before {
        terminal::note(format_args!("{} lists no key that can sign", value.display()));
    }
    Ok(())
}

fn trust_home(policy: &mut Policy) -> Result<(), Failure> {
    // A user with no home trusts nobody, which the verdict will say.
    let (Ok(home), Ok(private)) = (store::home(), store::default_key()) else { return Ok(()) };
    let allowed_signers = home.join("allowed_signers");
    if exists(&allowed_signers) {
        policy.trust_file(&allowed_signers).map_err(explain)?;
    }
    for path in [&private, &store::public_path(&private)].into_iter().filter(|path| exists(path)) {
        if let Some(key) = signer::read(path)?.public_key() {
            policy.trust_key(key, OWN_KEY);
            break;
        }
    }
    Ok(())
}

/// A link that dangles is there, and reading it says what is wrong.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn explain(error: FileError) -> Failure {
    let hint = match error.cause.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(ListError::PrivateKey(_)) => {
            "give its .pub file, which `ssh-keygen -y -f KEY` or `openssl pkey -pubout` can print"
        }
        Some(ListError::Krl) => "put the revoked keys' .pub lines in a text file, one a line",
        _ => return error.into(),
    };
    Failure::from(error).hint(hint)
}
