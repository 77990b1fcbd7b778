//! The timestamp authorities that a verifier trusts.

use std::time::Duration;

use der::asn1::AnyRef;
use der::{Encode, Tag};
use jiff::Timestamp;
use rustls_pki_types::UnixTime;
use webpki::{EndEntityCert, KeyUsage};

use super::algorithm::SIGNATURES;
use super::certificate::{Certificate, TIME_STAMPING};
use super::token::{self, Token};
use crate::key::text::{self, Item};

/// Why a file gives no certificates to trust.
#[derive(Debug, thiserror::Error)]
pub enum AuthoritiesError {
    /// It has none.
    #[error("holds no X.509 certificate, in PEM or DER")]
    Empty,
    /// It has certificates in another form, which the `openssl` command after the label converts.
    #[error("holds a {0} block, not plain certificates; `openssl {1}` prints those")]
    Wrapped(&'static str, &'static str),
    /// The one at this place, counted from 1, is damaged.
    #[error("holds a damaged certificate (number {0})")]
    Damaged(usize),
}

/// Certificates that are trusted: roots, intermediates or authorities' own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Authorities(Vec<Certificate>);

impl Authorities {
    /// Trusts every certificate in a file.
    pub fn add(&mut self, bytes: &[u8]) -> Result<(), AuthoritiesError> {
        let encodings = encodings(bytes)
            .map_err(|(label, command)| AuthoritiesError::Wrapped(label, command))?;
        if encodings.is_empty() {
            return Err(AuthoritiesError::Empty);
        }
        for (number, der) in (1..).zip(encodings) {
            let certificate = der.and_then(|der| Certificate::parse(der).ok());
            self.0.push(certificate.ok_or(AuthoritiesError::Damaged(number))?);
        }
        Ok(())
    }

    /// Passes if the token's signer was trustworthy at `time`, and else says why not.
    pub(super) fn vouch_for(&self, token: &Token, time: Timestamp) -> Result<(), String> {
        if self.0.is_empty() {
            return Err("no timestamp authority is trusted".to_owned());
        }
        token.signer.check_validity(token.time)?;
        token.signer.check_validity(time)?;
        if self.0.iter().any(|trusted| trusted.der == token.signer.der) {
            return Ok(());
        }
        // `webpki` takes no notice of a root's own dates, so each is tried by itself.
        let mut refusal = webpki::Error::UnknownIssuer;
        let mut outdated = None;
        for root in self.0.iter().filter(|root| root.may_issue()) {
            match chain(token, root, time).map(|()| root.check_validity(time)) {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(reason)) => outdated = Some(reason),
                Err(webpki::Error::UnknownIssuer) => {}
                Err(error) => refusal = error,
            }
        }
        Err(outdated.unwrap_or_else(|| {
            format!("its authority, {}, {}", token.signer.subject(), explain(&refusal))
        }))
    }
}

/// The encoding of each certificate in a file of PEM, or of DER certificates one after another.
/// The error is the label of a block that wraps certificates, and the command that unwraps them.
fn encodings(bytes: &[u8]) -> Result<Vec<Option<Vec<u8>>>, (&'static str, &'static str)> {
    // A SEQUENCE whose length is in the long form, which no text starts as.
    if let [0x30, 0x81..=0x83, ..] = bytes {
        let all = AnyRef::new(Tag::Sequence, bytes).and_then(token::elements);
        return Ok(all.map_or(vec![None], |all| all.iter().map(|one| one.to_der().ok()).collect()));
    }
    let text = text::decode(bytes);
    let blocks = text::items(&text).filter_map(|(_, item)| match item {
        Item::Block { label: "CERTIFICATE", bytes } => Some(Ok(bytes.map(|der| der.to_vec()))),
        Item::Block { label: "PKCS7", .. } => Some(Err(("PKCS7", "pkcs7 -print_certs"))),
        Item::Block { label: "TRUSTED CERTIFICATE", .. } => {
            Some(Err(("TRUSTED CERTIFICATE", "x509")))
        }
        _ => None,
    });
    blocks.collect()
}

fn chain(token: &Token, root: &Certificate, time: Timestamp) -> Result<(), webpki::Error> {
    static PURPOSE: der::asn1::ObjectIdentifier = TIME_STAMPING;
    let issuers = token.certificates.iter().filter(|certificate| certificate.may_issue());
    let intermediates: Vec<_> = issuers.map(|certificate| certificate.der.clone()).collect();
    let seconds = time.as_second().try_into().unwrap_or(0);
    EndEntityCert::try_from(&token.signer.der)?
        .verify_for_usage(
            &SIGNATURES,
            &[webpki::anchor_from_trusted_cert(&root.der)?],
            &intermediates,
            UnixTime::since_unix_epoch(Duration::from_secs(seconds)),
            KeyUsage::required_if_present(PURPOSE.as_bytes()),
            None,
            None,
        )
        .map(drop)
}

fn explain(error: &webpki::Error) -> String {
    use webpki::Error::*;
    let fault = match error {
        UnknownIssuer | InvalidSignatureForPublicKey | CaUsedAsEndEntity => {
            return "is not trusted".to_owned();
        }
        CertExpired { .. } => "has expired",
        CertNotValidYet { .. } => "is not valid yet",
        RequiredEkuNotFoundContext(_) => "is not for timestamping",
        UnsupportedCriticalExtension => "has a critical extension that refseal does not implement",
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            "is signed in a way that refseal does not accept"
        }
        other => return format!("has no valid chain of certificates ({other})"),
    };
    format!("depends on a certificate that {fault}")
}
