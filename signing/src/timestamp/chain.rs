//! The path from a token's signer to a trusted certificate (RFC 5280 §6), which `webpki` checks.

use std::time::Duration;

use der::asn1::{AnyRef, ObjectIdentifier as Oid};
use der::{Decode, Encode};
use jiff::Timestamp;
use rustls_pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm, UnixTime,
};
use webpki::{EndEntityCert, KeyUsage};

use super::algorithm::{SIGNATURES, uses_sha1};
use super::certificate::{Certificate, TIME_STAMPING};
use super::token::Token;

const CERTIFICATE_POLICIES: Oid = Oid::new_unwrap("2.5.29.32");

/// Until when one of `roots` vouches for the token's signer, or why none does at `time`.
pub(super) fn check(
    token: &Token,
    roots: &[Certificate],
    time: Timestamp,
) -> Result<Timestamp, String> {
    static PURPOSE: Oid = TIME_STAMPING;
    let mut edits = Vec::new();
    let signer = with_optional_policies(&token.signer, &mut edits);
    let originals: Vec<_> = token.certificates.iter().filter(|one| one.may_issue()).collect();
    let issuers: Vec<_> =
        originals.iter().map(|one| with_optional_policies(one, &mut edits)).collect();
    let unedited: Vec<_> = SIGNATURES.iter().map(|inner| Unedited(*inner, &edits)).collect();
    let algorithms: Vec<_> = unedited.iter().map(|algorithm| algorithm as _).collect();
    let seconds = Duration::from_secs(time.as_second().try_into().unwrap_or(0));
    let leads_to = |root: &Certificate| {
        let anchor = [webpki::anchor_from_trusted_cert(&root.der)?];
        let (time, usage) = (UnixTime::since_unix_epoch(seconds), PURPOSE.as_bytes());
        let usage = KeyUsage::required_if_present(usage);
        let signer = EndEntityCert::try_from(&signer)?;
        let path =
            signer.verify_for_usage(&algorithms, &anchor, &issuers, time, usage, None, None)?;
        let is_used = |der| path.intermediate_certificates().any(|used| used.der() == der);
        let used = originals.iter().zip(&issuers).filter(|(_, der)| is_used((*der).clone()));
        let expiries = used.map(|(issuer, _)| issuer.expiry()).chain([root.expiry()]);
        Ok(expiries.fold(token.signer.expiry(), Ord::min))
    };

    // `webpki` ignores a root's own dates, so each root is tried by itself.
    let (mut latest, mut refusal, mut outdated) = (None, webpki::Error::UnknownIssuer, None);
    for root in roots.iter().filter(|root| root.may_issue()) {
        match (leads_to(root), root.check_validity(time)) {
            (Ok(expiry), Ok(())) => latest = latest.max(Some(expiry)),
            (Ok(_), Err(reason)) => outdated = Some(reason),
            (Err(webpki::Error::UnknownIssuer), _) => {}
            (Err(error), _) => refusal = error,
        }
    }
    let distrusted =
        || format!("its authority, {}, {}", token.signer.subject(), explain(token, &refusal));
    latest.ok_or_else(|| outdated.unwrap_or_else(distrusted))
}

fn explain(token: &Token, error: &webpki::Error) -> String {
    use webpki::Error::*;
    let is_sha1 = |one: &Certificate| !one.is_root() && uses_sha1(one.fields.signature().oid);
    let fault = match error {
        UnknownIssuer | InvalidSignatureForPublicKey | CaUsedAsEndEntity => {
            return "is not trusted".to_owned();
        }
        CertExpired { .. } => "has expired",
        CertNotValidYet { .. } => "is not valid yet",
        RequiredEkuNotFoundContext(_) => "is not for timestamping",
        UnsupportedCriticalExtension => "has a critical extension that refseal does not implement",
        UnsupportedSignatureAlgorithmContext(_) if token.chain().into_iter().any(is_sha1) => {
            "is signed with SHA-1, which refseal does not accept"
        }
        UnsupportedSignatureAlgorithmContext(_)
        | UnsupportedSignatureAlgorithmForPublicKeyContext(_) => {
            "is signed in a way that refseal does not accept"
        }
        other => return format!("has no valid chain of certificates ({other})"),
    };
    format!("depends on a certificate that {fault}")
}

/// The signed part of a certificate as `webpki` is shown it, and as its issuer signed it.
type Edit = (Vec<u8>, Vec<u8>);

/// `webpki` refuses a critical certificatePolicies. We accept any policy, and then RFC 5280 §6.1
/// lets every value pass, so it is shown a copy in which that extension is not marked critical.
fn with_optional_policies(
    original: &Certificate,
    edits: &mut Vec<Edit>,
) -> CertificateDer<'static> {
    let signed_part = |der: &[u8]| Vec::<AnyRef>::from_der(der).ok()?.first()?.to_der().ok();
    let mut edit = || {
        let mut extensions = original.fields.extensions()?.iter();
        let policies =
            extensions.find(|one| one.extn_id == CERTIFICATE_POLICIES && one.critical)?;
        let (whole, value) = (policies.to_der().ok()?, policies.extn_value.to_der().ok()?);
        let mut copy = original.der.to_vec();
        let start = copy.windows(whole.len()).position(|found| found == whole)?;
        // The flag is the last byte before the value.
        copy[start + whole.len() - value.len() - 1] = 0;
        edits.push((signed_part(&copy)?, signed_part(&original.der)?));
        Some(copy.into())
    };
    edit().unwrap_or_else(|| original.der.clone())
}

/// An algorithm that checks the signature on an edited certificate against the original.
#[derive(Debug)]
struct Unedited<'a>(&'a dyn SignatureVerificationAlgorithm, &'a [Edit]);

impl SignatureVerificationAlgorithm for Unedited<'_> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let edit = self.1.iter().find(|(shown, _)| shown == message);
        self.0.verify_signature(key, edit.map_or(message, |(_, signed)| signed), signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.0.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.0.signature_alg_id()
    }
}
