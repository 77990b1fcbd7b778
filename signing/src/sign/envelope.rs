//! Adds signatures and timestamps to an envelope.

use super::signer::Signer;
use crate::envelope::cose::{Algorithm, SignerHeader, StoredSignature, StoredToken, Tokens};
use crate::envelope::{Envelope, Kind, keyless};
use crate::error::SignError;
use crate::key::PublicKey;
use crate::key::public::ED25519;
use crate::limits::{ENVELOPE_BYTES, SIGNATURES, TOKENS};
use crate::ssh;
use refseal_common::{Digest, Exceeded};

impl Envelope {
    /// Signs `payload`.
    pub fn sign(kind: Kind, payload: Vec<u8>, signer: &dyn Signer) -> Result<Self, SignError> {
        let mut envelope = Self { kind, payload, signatures: Vec::with_capacity(1) };
        envelope.add_signature(signer)?;
        Ok(envelope)
    }

    /// Adds a signature, or gives `false` if that key has signed already.
    pub fn add_signature(&mut self, signer: &dyn Signer) -> Result<bool, SignError> {
        let key = signer.public_key();
        if self.keys().any(|signed| signed.is_same_key(&key)) {
            return Ok(false);
        }
        SIGNATURES.check(self.signatures.len() + 1).map_err(SignError::Limit)?;
        let signature = if key == PublicKey::none() {
            self.keyless_signature(signer)
        } else {
            self.signature_by(signer, key)
        };
        self.signatures.push(signature?);
        if let Err(exceeded) = ENVELOPE_BYTES.check(self.encode().len()) {
            self.signatures.pop();
            return Err(SignError::Limit(exceeded));
        }
        Ok(true)
    }

    fn signature_by(
        &self,
        signer: &dyn Signer,
        key: PublicKey,
    ) -> Result<StoredSignature, SignError> {
        let mut header = SignerHeader { algorithm: Algorithm::Ssh, key };
        let message = header.to_be_signed(self.kind, &self.payload);
        let mut blob = signer.sign_ssh(&message)?;
        // Only an SSH signature has a place for a certificate.
        if blob.is_none() && header.key.is_certified() {
            let value = signer.sign(&ssh::signed_data(&message))?;
            blob = Some(ssh::join(&[ED25519.as_bytes(), &value]));
        }
        let value = if let Some(blob) = blob {
            header.key.checked_ssh_signature(&ssh::signed_data(&message), &blob)
        } else {
            header.algorithm = Algorithm::EdDsa;
            header.key.ed25519().ok_or_else(SignError::not_ed25519)?;
            let message = header.to_be_signed(self.kind, &self.payload);
            let value = signer.sign(&message)?.to_vec();
            (signer.is_checked() || header.verifies(&message, &value)).then_some(value)
        };
        let wrong = || SignError::Signer(format!("the signature is not one by {}", header.key));
        let value = value.ok_or_else(wrong)?;
        Ok(StoredSignature(header, Tokens::default(), value))
    }

    fn keyless_signature(&self, signer: &dyn Signer) -> Result<StoredSignature, SignError> {
        let refused = |reason: &str| SignError::Signer(reason.to_owned());
        if self.kind == Kind::Record {
            return Err(refused("a log's record needs a key; its checkpoint can be keyless"));
        }
        let mut header = SignerHeader { algorithm: Algorithm::Sigstore, key: PublicKey::none() };
        let message = header.to_be_signed(self.kind, &self.payload);
        let bundle = signer.sign_keyless(&message)?;
        header.key = keyless::key_of(&bundle).unwrap_or(header.key);
        if !header.verifies(&message, &bundle) {
            return Err(refused(
                "the Sigstore bundle has no certificate with a P-256 signature of the message",
            ));
        }
        Ok(StoredSignature(header, Tokens::default(), bundle))
    }

    /// Adds `token` after those that the signature at `index` has.
    pub(super) fn add_token(&mut self, index: usize, token: Vec<u8>) -> Result<(), Exceeded> {
        let mut changed = self.clone();
        let tokens = &mut changed.signatures[index].1.list;
        tokens.push(StoredToken(Digest::of(&token), token));
        TOKENS.check(tokens.len())?;
        ENVELOPE_BYTES.check(changed.encode().len())?;
        *self = changed;
        Ok(())
    }
}
