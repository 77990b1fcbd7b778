//! A timestamp token (RFC 3161 §2.4.2), and every check of it that needs no trusted root.

use cms::content_info::ContentInfo;
use cms::signed_data::{EncapsulatedContentInfo, SignedAttributes, SignerIdentifier, SignerInfo};
use der::asn1::{Any, AnyRef, ObjectIdentifier as Oid, OctetString};
use der::{Decode, Encode, Reader, Sequence, SliceReader, Tag, TagNumber, Tagged};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use ring::digest;
use x509_cert::ext::pkix::SubjectKeyIdentifier;
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::algorithm::{Hash, SHA256};
use super::certificate::Certificate;
use crate::error::TimestampError;
use crate::limits::TOKEN_BYTES;
use refseal_common::Digest;

const SIGNED_DATA: Oid = Oid::new_unwrap("1.2.840.113549.1.7.2");
const TST_INFO: Oid = Oid::new_unwrap("1.2.840.113549.1.9.16.1.4");
const CONTENT_TYPE: Oid = Oid::new_unwrap("1.2.840.113549.1.9.3");
const MESSAGE_DIGEST: Oid = Oid::new_unwrap("1.2.840.113549.1.9.4");
const SIGNING_CERTIFICATE: Oid = Oid::new_unwrap("1.2.840.113549.1.9.16.2.12");
const SIGNING_CERTIFICATE_V2: Oid = Oid::new_unwrap("1.2.840.113549.1.9.16.2.47");

/// The tag of the certificates in a `SignedData`, and of the signed attributes in a `SignerInfo`.
const FIELD_0: Tag = Tag::ContextSpecific { constructed: true, number: TagNumber(0) };

#[derive(Sequence)]
pub(crate) struct MessageImprint {
    pub algorithm: AlgorithmIdentifierOwned,
    pub hash: OctetString,
}

/// A token for the expected imprint, signed by the timestamping certificate that it carries. Whether
/// that certificate is trusted is still open.
pub(crate) struct Token {
    pub time: Timestamp,
    /// None also for one that is longer than any of ours.
    pub nonce: Option<u64>,
    pub signer: Certificate,
    pub certificates: Vec<Certificate>,
}

impl Token {
    pub(crate) fn check(der: &[u8], imprint: Digest) -> Result<Self, TimestampError> {
        TOKEN_BYTES.check(der.len()).map_err(TimestampError::invalid)?;
        let SignedData { info, certificates, signer_info, attributes_as_sent } =
            SignedData::parse(der)?;
        let (time, nonce) = read_info(info.as_bytes(), imprint)?;

        let Some(attributes) = &signer_info.signed_attrs else {
            return Err(TimestampError::invalid("it has no signed attributes"));
        };
        let hash = Hash::named(signer_info.digest_alg.oid)?;
        check_content(attributes, hash.of(info.as_bytes()).as_ref())?;

        let signer = signing_certificate(attributes, &certificates)?.clone();
        if !identifies(&signer_info.sid, &signer) {
            return Err(TimestampError::invalid("it names two different signers"));
        }
        if !signer.is_for_timestamping() {
            return Err(TimestampError::invalid(
                "its signer's certificate lacks the critical and sole key usage of timestamping",
            ));
        }
        let (key, signature) = (signer.fields.subject_public_key_info(), &signer_info.signature);
        let verify = |signed: &[u8]| {
            hash.verify(&signer_info.signature_algorithm, key, signed, signature.as_bytes())
        };
        // RFC 5652 §5.4 signs the attributes sorted. Some authorities sign them as they send them.
        verify(&attributes_as_sent).or_else(|_| verify(&attributes.to_der()?))?;
        Ok(Self { time, nonce, signer, certificates })
    }

    /// The signer's certificate and, going by names, each one in the token that it may depend on.
    pub(crate) fn chain(&self) -> Vec<&Certificate> {
        let mut others: Vec<_> = self.certificates.iter().filter(|one| one.may_issue()).collect();
        let (mut chain, mut next) = (vec![&self.signer], 0);
        while let Some(name) = chain.get(next).map(|one| one.fields.issuer()) {
            let issuers = others.extract_if(.., |one| one.fields.subject() == name);
            let (valid, outdated): (Vec<_>, Vec<_>) =
                issuers.partition(|one| one.check_validity(self.time).is_ok());
            chain.extend(if valid.is_empty() { outdated } else { valid });
            next += 1;
        }
        chain
    }
}

/// The parts of RFC 5652 §5.1 that matter here. `cms`'s own type refuses the attribute certificates
/// that hardware authorities add.
struct SignedData {
    info: OctetString,
    certificates: Vec<Certificate>,
    signer_info: SignerInfo,
    /// The signed attributes as a SET, in the order sent. `cms` sorts them.
    attributes_as_sent: Vec<u8>,
}

impl SignedData {
    fn parse(der: &[u8]) -> Result<Self, TimestampError> {
        let ContentInfo { content_type: SIGNED_DATA, content } = ContentInfo::from_der(der)? else {
            return Err(TimestampError::not_a_token());
        };
        let [_version, _hashes, content, optional @ .., signers] = &elements(content.to_ref())?[..]
        else {
            return Err(TimestampError::not_a_token());
        };
        let EncapsulatedContentInfo { econtent_type: TST_INFO, econtent: Some(info) } =
            content.decode_as()?
        else {
            return Err(TimestampError::not_a_token());
        };
        let [signer_info] = elements(*signers)?[..] else {
            return Err(TimestampError::invalid("it does not have exactly one signer"));
        };
        let attributes = elements(signer_info)?.into_iter().find(|field| field.tag() == FIELD_0);
        let set = optional.iter().find(|field| field.tag() == FIELD_0);
        let certificates = set.map_or(Ok(Vec::new()), |set| elements(*set))?.into_iter();
        Ok(Self {
            info: info.decode_as()?,
            certificates: certificates
                .filter_map(|choice| choice.to_der().and_then(Certificate::parse).ok())
                .collect(),
            signer_info: signer_info.decode_as()?,
            attributes_as_sent: AnyRef::new(Tag::Set, attributes.map_or(&[], AnyRef::value))?
                .to_der()?,
        })
    }
}

/// The items of a SEQUENCE or SET, in the order given.
pub(crate) fn elements(outer: AnyRef<'_>) -> der::Result<Vec<AnyRef<'_>>> {
    let mut reader = SliceReader::new(outer.value())?;
    std::iter::from_fn(|| (!reader.is_finished()).then(|| reader.decode())).collect()
}

/// The time and nonce of a `TSTInfo`, if it is for `expected`.
fn read_info(der: &[u8], expected: Digest) -> Result<(Timestamp, Option<u64>), TimestampError> {
    let [version, _policy, imprint, _serial, time, optional @ ..] =
        &Vec::<AnyRef>::from_der(der)?[..]
    else {
        return Err(TimestampError::not_a_token());
    };
    if version.decode_as::<u8>()? != 1 || time.tag() != Tag::GeneralizedTime {
        return Err(TimestampError::not_a_token());
    }
    let MessageImprint { algorithm, hash } = imprint.decode_as()?;
    if algorithm.oid != SHA256 || hash.as_bytes() != expected.0 {
        return Err(TimestampError::invalid("it was made for another signature"));
    }
    // `der` follows RFC 5280 in refusing fractions of a second, which RFC 3161 allows.
    let time = DateTime::strptime("%Y%m%d%H%M%S%.fZ", time.value())
        .and_then(|time| Offset::UTC.to_timestamp(time))
        .map_err(|_| TimestampError::invalid("its time is not a valid one"))?;
    let nonce = optional.iter().find(|field| field.tag() == Tag::Integer);
    Ok((time, nonce.and_then(|nonce| nonce.decode_as().ok())))
}

/// RFC 5652 §11.1 and §11.2: the signature reaches the content through these two attributes.
fn check_content(attributes: &SignedAttributes, digest: &[u8]) -> Result<(), TimestampError> {
    if attribute(attributes, CONTENT_TYPE)?.map(Any::decode_as).transpose()? != Some(TST_INFO) {
        return Err(TimestampError::invalid("its signed content type is not that of a timestamp"));
    }
    match attribute(attributes, MESSAGE_DIGEST)? {
        Some(signed) if signed.tag() == Tag::OctetString && signed.value() == digest => Ok(()),
        _ => Err(TimestampError::invalid("its content is not what its authority signed")),
    }
}

fn attribute(attributes: &SignedAttributes, oid: Oid) -> Result<Option<&Any>, TimestampError> {
    let found = attributes.iter().filter(|attribute| attribute.oid == oid);
    let mut values = found.flat_map(|attribute| attribute.values.iter());
    match (values.next(), values.next()) {
        (value, None) => Ok(value),
        _ => Err(TimestampError::invalid("one of its signed attributes has several values")),
    }
}

/// The certificate whose hash is signed, by RFC 5035 or else RFC 2634 §5.4. SHA-1 there only picks
/// among certificates, of which the chosen one must still have the key and be trusted.
fn signing_certificate<'a>(
    attributes: &SignedAttributes,
    certificates: &'a [Certificate],
) -> Result<&'a Certificate, TimestampError> {
    let (value, default) = match attribute(attributes, SIGNING_CERTIFICATE_V2)? {
        Some(value) => (Some(value), &digest::SHA256),
        None => (attribute(attributes, SIGNING_CERTIFICATE)?, &digest::SHA1_FOR_LEGACY_USE_ONLY),
    };
    let value = value.ok_or(TimestampError::invalid("it has no signing-certificate attribute"))?;
    let first = |outer| elements(outer)?.first().copied().ok_or_else(TimestampError::not_a_token);
    let (function, hash) = match elements(first(first(value.to_ref())?)?)?[..] {
        [hash, ..] if hash.tag() == Tag::OctetString => (default, hash),
        [named, hash, ..] => {
            (Hash::named(named.decode_as::<AlgorithmIdentifierOwned>()?.oid)?.function, hash)
        }
        _ => return Err(TimestampError::not_a_token()),
    };
    certificates
        .iter()
        .find(|certificate| digest::digest(function, &certificate.der).as_ref() == hash.value())
        .ok_or(TimestampError::invalid("it does not carry the certificate that signed it"))
}

fn identifies(identifier: &SignerIdentifier, Certificate { fields, .. }: &Certificate) -> bool {
    match identifier {
        SignerIdentifier::IssuerAndSerialNumber(named) => {
            named.issuer == *fields.issuer() && named.serial_number == *fields.serial_number()
        }
        SignerIdentifier::SubjectKeyIdentifier(named) => {
            matches!(fields.get_extension::<SubjectKeyIdentifier>(), Ok(Some((_, own))) if own == *named)
        }
    }
}
