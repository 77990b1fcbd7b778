//! The timestamp authorities that a verifier trusts.

use der::asn1::AnyRef;
use der::{Encode, Tag};
use jiff::Timestamp;

use super::certificate::Certificate;
use super::chain;
use super::token::{self, Token};
use crate::error::ListError;
use crate::key::text::{self, TextPart};

/// Certificates that are trusted: roots, intermediates or authorities' own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Authorities(Vec<Certificate>);

impl Authorities {
    /// Trusts every certificate in the bytes of a file.
    pub(crate) fn add(&mut self, bytes: &[u8]) -> Result<(), ListError> {
        let encodings = encodings(bytes).map_err(ListError::Certificates)?;
        for (number, der) in (1..).zip(encodings) {
            let damaged = || ListError::Certificates(format!("certificate {number} is damaged"));
            self.0.push(der.and_then(|der| Certificate::parse(der).ok()).ok_or_else(damaged)?);
        }
        Ok(())
    }

    /// Until when the token's signer can be trusted, or why it could not be at `time`.
    pub(super) fn check(&self, token: &Token, time: Timestamp) -> Result<Timestamp, String> {
        if self.0.is_empty() {
            return Err("no timestamp authority is trusted".to_owned());
        }
        token.signer.check_validity(token.time)?;
        token.signer.check_validity(time)?;
        if self.0.iter().any(|trusted| trusted.der == token.signer.der) {
            return Ok(token.signer.expiry());
        }
        chain::check(token, &self.0, time)
    }
}

/// The encoding of each certificate in a file of PEM, or of DER certificates one after another.
fn encodings(bytes: &[u8]) -> Result<Vec<Option<Vec<u8>>>, String> {
    // A SEQUENCE whose length is in the long form, which no text starts as.
    if let [0x30, 0x81..=0x83, ..] = bytes {
        let all = AnyRef::new(Tag::Sequence, bytes).and_then(token::elements);
        return Ok(all.map_or(vec![None], |all| all.iter().map(|one| one.to_der().ok()).collect()));
    }
    let wrapped = |label, command| {
        format!("it has a {label} block, not plain certificates; `openssl {command}` prints those")
    };
    let (text, mut found) = (text::decode(bytes), Vec::new());
    for (_, part) in text::parts(&text) {
        let TextPart::Block { label, bytes } = part else { continue };
        match label {
            "CERTIFICATE" => found.push(bytes.ok().map(|der| der.to_vec())),
            "PKCS7" => return Err(wrapped(label, "pkcs7 -print_certs")),
            "TRUSTED CERTIFICATE" => return Err(wrapped(label, "x509")),
            _ => {}
        }
    }
    if found.is_empty() {
        Err("it has no X.509 certificate, in PEM or DER".into())
    } else {
        Ok(found)
    }
}
