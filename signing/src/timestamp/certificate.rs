//! What a timestamp's checks need to know of an X.509 certificate.

use der::Decode;
use der::asn1::ObjectIdentifier as Oid;
use jiff::Timestamp;
use rustls_pki_types::CertificateDer;
use x509_cert::TbsCertificate;
use x509_cert::certificate::Version;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};
use x509_cert::time::Time;

pub(crate) const TIME_STAMPING: Oid = Oid::new_unwrap("1.3.6.1.5.5.7.3.8");

/// A certificate, with the bytes that it came as.
#[derive(Clone, Debug)]
pub(crate) struct Certificate {
    pub der: CertificateDer<'static>,
    pub fields: TbsCertificate,
}

impl Certificate {
    pub(crate) fn parse(der: Vec<u8>) -> der::Result<Self> {
        let fields = x509_cert::Certificate::from_der(&der)?.tbs_certificate().clone();
        Ok(Self { der: der.into(), fields })
    }

    pub(crate) fn subject(&self) -> String {
        self.fields.subject().to_string()
    }

    /// Whether it names itself as its issuer.
    pub(crate) fn is_root(&self) -> bool {
        self.fields.subject() == self.fields.issuer()
    }

    pub(crate) fn expiry(&self) -> Timestamp {
        timestamp(self.fields.validity().not_after)
    }

    /// Passes if `time` is within its period of validity, and else says which end it is past.
    pub(crate) fn check_validity(&self, time: Timestamp) -> Result<(), String> {
        let (from, to) = (timestamp(self.fields.validity().not_before), self.expiry());
        match time.as_second() {
            second if second < from.as_second() => {
                Err(format!("the certificate of {} is not valid until {from}", self.subject()))
            }
            second if second > to.as_second() => {
                Err(format!("the certificate of {} expired at {to}", self.subject()))
            }
            _ => Ok(()),
        }
    }

    /// RFC 3161 §2.3: timestamping is its only purpose, in an extension marked critical.
    pub(crate) fn is_for_timestamping(&self) -> bool {
        let purposes = self.fields.get_extension::<ExtendedKeyUsage>();
        matches!(purposes, Ok(Some((true, purposes))) if purposes.0 == [TIME_STAMPING])
            && self.allows(|usage| usage.digital_signature() || usage.non_repudiation())
    }

    /// RFC 5280 §6.1.4 (k) and (n). `webpki` asks the first only of intermediates, and the second of
    /// none. Roots of version 1 predate both extensions.
    pub(crate) fn may_issue(&self) -> bool {
        let constraints = self.fields.get_extension::<BasicConstraints>();
        let is_ca = matches!(constraints, Ok(Some((_, BasicConstraints { ca: true, .. }))));
        let is_old_root = self.fields.version() == Version::V1 && self.is_root();
        is_old_root || (is_ca && self.allows(KeyUsage::key_cert_sign))
    }

    fn allows(&self, wanted: impl Fn(&KeyUsage) -> bool) -> bool {
        let usage = self.fields.get_extension::<KeyUsage>();
        usage.is_ok_and(|usage| usage.is_none_or(|(_, usage)| wanted(&usage)))
    }
}

/// RFC 5280 §4.1.2.5 writes "no expiry" as the last second of 9999, which is past `Timestamp::MAX`.
fn timestamp(time: Time) -> Timestamp {
    Timestamp::from_second(time.to_unix_duration().as_secs() as i64).unwrap_or(Timestamp::MAX)
}
