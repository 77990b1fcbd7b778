//! `--trust` and its companions: from files to a policy.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use refseal_manifest::FileError;
use refseal_manifest::host::browser_base;
use refseal_manifest::signing::{ListError, Policy};
use refseal_net::{have_one_origin, is_url};

use super::identities::IdentityArgs;
use super::{published, signer, store};
use crate::outcome::Failure;
use crate::terminal;

/// What a verdict calls the key in refseal's home.
pub const OWN_KEY: &str = "your key";

#[derive(clap::Args)]
pub struct TrustArgs {
    /// Trust the keys in this .pub or allowed_signers file, or at this https URL, or this key or
    /// SHA256: fingerprint; may be repeated [default: refseal's own key, and the allowed_signers
    /// beside it]
    #[arg(long, value_name = "KEYS")]
    trust: Vec<PathBuf>,

    #[command(flatten)]
    identities: IdentityArgs,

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
        files.iter().any(|paths| !paths.is_empty())
            || self.threshold.get() > 1
            || self.identities.is_given()
    }

    /// The [`policy`](Self::policy) for checking these bundles, of which some may be sites. A site
    /// cannot supply the keys that it is checked with.
    pub fn policy_for(&self, bundles: &[&Path]) -> Result<Policy, Failure> {
        // A base is read as a browser reads it, which takes `http:host/` and spaces around a URL.
        for site in bundles.iter().filter_map(|bundle| browser_base(bundle.to_str()?)) {
            let mut values = self.trust.iter().filter_map(|value| value.to_str());
            if values.any(|keys| is_url(keys) && have_one_origin([site.uri(), keys]) == Some(true))
            {
                return Err(Failure::refused(
                    "the URL of --trust is on the site that is being checked",
                )
                .hint(
                    "whoever can change the site can change those keys; get them from another host",
                ));
            }
        }
        self.policy()
    }

    /// The same for one bundle, which may be a copy from the site at `base`.
    pub fn policy_at(&self, bundle: &Path, base: Option<&str>) -> Result<Policy, Failure> {
        self.policy_for(&[bundle, Path::new(base.unwrap_or_default())])
    }

    /// Reads the files, and fetches the URLs. It never makes a key or asks for a passphrase.
    pub fn policy(&self) -> Result<Policy, Failure> {
        let mut policy = Policy::new(Timestamp::now());
        policy.set_threshold(self.threshold);
        self.identities.add_to(&mut policy)?;
        if self.trust.is_empty() && !self.identities.is_given() {
            trust_home(&mut policy)?;
        }
        for value in &self.trust {
            note_if_empty(&mut policy, value, trust)?;
        }
        for value in &self.revoked {
            note_if_empty(&mut policy, value, revoke)?;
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

/// Whether the value of --trust or --revoked is a key or a fingerprint, and not a file's name.
///
/// Its form alone decides. Otherwise a bundle could contain a file that is named like a fingerprint,
/// and so supply its own trust.
pub fn is_key_text(value: &str) -> bool {
    // Every SSH key starts with three zero bytes, which are these letters in base64.
    let is_key = |word: &str| word.starts_with("AAAA");
    is_fingerprint(value) || value.split_whitespace().skip(1).any(is_key)
}

fn trust(policy: &mut Policy, value: &Path) -> Result<(), Failure> {
    let text = value.to_str().unwrap_or_default();
    if is_url(text) {
        return published::trust(policy, text);
    }
    if !is_key_text(text) {
        return policy.trust_file(value).map_err(explain);
    }
    let added = if is_fingerprint(text) {
        policy.trust_fingerprint(text)
    } else {
        policy.trust_named_list("the value of --trust", text.as_bytes())
    };
    added.map_err(|cause| Failure::from(cause).about("the value of --trust"))
}

fn revoke(policy: &mut Policy, value: &Path) -> Result<(), Failure> {
    let Some(text) = value.to_str().filter(|text| is_key_text(text)) else {
        return policy.revoke_file(value).map_err(explain);
    };
    let added = if is_fingerprint(text) {
        policy.revoke_fingerprint(text)
    } else {
        policy.revoke_list(text.as_bytes())
    };
    added.map_err(|cause| Failure::from(cause).about("the value of --revoked"))
}

fn is_fingerprint(text: &str) -> bool {
    text.trim_start().starts_with("SHA256:")
}

/// An empty list is valid, but it is also what a failed download leaves.
fn note_if_empty(
    policy: &mut Policy,
    value: &Path,
    add: fn(&mut Policy, &Path) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let before = policy.listed_keys();
    add(policy, value)?;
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
