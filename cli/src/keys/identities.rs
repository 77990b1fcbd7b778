//! `--identity` and its companions: whose keyless signatures count.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use encoding_rs::UTF_8;
use refseal_manifest::signing::{Policy, read_small_file};
use refseal_sigstore::SigstoreRoot;

use crate::outcome::Failure;

#[derive(clap::Args)]
pub struct IdentityArgs {
    /// Trust keyless signatures by this email address or CI job; `*` stands for any text, and the
    /// whole name must match; may be repeated
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    identity: Vec<String>,

    /// The OpenID provider that must have given the identity; one for all, or one for each
    #[arg(long, value_name = "URL", value_parser = NonEmptyStringValueParser::new())]
    issuer: Vec<String>,

    /// Check keyless signatures against this trusted_root.json [default: that of the public Sigstore,
    /// as it was when refseal was built]
    #[arg(long, value_name = "FILE")]
    sigstore_root: Option<PathBuf>,
}

impl IdentityArgs {
    pub fn is_given(&self) -> bool {
        !self.identity.is_empty() || !self.issuer.is_empty()
    }

    pub fn add_to(&self, policy: &mut Policy) -> Result<(), Failure> {
        // A settings file may give either, so clap cannot check this.
        let (identities, issuers) = (self.identity.len(), self.issuer.len());
        if identities != issuers && (identities == 0 || issuers != 1) {
            return Err(Failure::refused("--identity and --issuer must be given together")
                .hint("any provider can give any name, so name one --issuer for all, or one for each --identity"));
        }
        for (identity, issuer) in self.identity.iter().zip(self.issuer.iter().cycle()) {
            policy.trust_identity(identity, issuer);
        }
        let Some(path) = &self.sigstore_root else {
            policy.set_keyless_verifier(SigstoreRoot::public());
            return Ok(());
        };
        let root =
            SigstoreRoot::from_json(&UTF_8.decode(&read_small_file(path)?).0).map_err(|cause| {
                Failure::refused(format_args!(
                    "{} is not a trusted root of Sigstore: {cause}",
                    path.display()
                ))
            })?;
        policy.set_keyless_verifier(root);
        Ok(())
    }
}
