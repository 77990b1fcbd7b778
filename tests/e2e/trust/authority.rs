//! A timestamp authority that needs no outside program, and tells whatever time a test sets.

use ed25519_dalek::{Signer, SigningKey};
use jiff::Timestamp;
use sha2::{Digest, Sha256, Sha512};

use super::der::{bits, integer, item, octets, oid, sequence, short_items, time};
use crate::support::{Response, Run, Sandbox, Server};

pub const TIME_STAMPING: &str = "1.3.6.1.5.5.7.3.8";
const ED25519: &str = "1.3.101.112";
const SHA512: &str = "2.16.840.1.101.3.4.2.3";
const TST_INFO: &str = "1.2.840.113549.1.9.16.1.4";

/// The first moment of a year.
pub fn year(year: u16) -> Timestamp {
    format!("{year}-01-01T00:00:00Z").parse().unwrap()
}

/// What goes into a certificate. Its key follows from its name.
#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub years: (u16, u16),
    pub extensions: Vec<u8>,
}

impl Subject {
    pub fn issuer(name: &str) -> Self {
        let is_ca = extension("2.5.29.19", true, &sequence(&[&item(0x01, &[0xff])]));
        Self { name: name.to_owned(), years: (2000, 9000), extensions: is_ca }
    }

    fn key(&self) -> SigningKey {
        SigningKey::from_bytes(&Sha256::digest(&self.name).into())
    }

    fn distinguished_name(&self) -> Vec<u8> {
        sequence(&[&item(0x31, &sequence(&[&oid("2.5.4.3"), &item(0x0c, self.name.as_bytes())]))])
    }

    pub fn certificate(&self, issuer: &Self) -> Vec<u8> {
        let algorithm = sequence(&[&oid(ED25519)]);
        let fields = sequence(&[
            &item(0xa0, &integer(2)),
            &integer(1),
            &algorithm,
            &issuer.distinguished_name(),
            &sequence(&[&time(year(self.years.0)), &time(year(self.years.1))]),
            &self.distinguished_name(),
            &sequence(&[&algorithm, &bits(self.key().verifying_key().as_bytes())]),
            &item(0xa3, &sequence(&[&self.extensions])),
        ]);
        sequence(&[&fields, &algorithm, &bits(&issuer.key().sign(&fields).to_bytes())])
    }
}

pub fn extension(id: &str, critical: bool, value: &[u8]) -> Vec<u8> {
    let critical = if critical { item(0x01, &[0xff]) } else { Vec::new() };
    sequence(&[&oid(id), &critical, &octets(value)])
}

pub fn purposes(critical: bool, purposes: &[&str]) -> Vec<u8> {
    let purposes: Vec<u8> = purposes.iter().flat_map(|purpose| oid(purpose)).collect();
    extension("2.5.29.37", critical, &sequence(&[&purposes]))
}

/// One way in which an authority's token can be wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Imprint,
    Nonce,
    ContentType,
    MessageDigest,
    CertificateHash,
    SignerName,
    Signature,
}

/// An authority under a root of its own, by way of an intermediate.
#[derive(Clone)]
pub struct Authority {
    /// From the certificate that signs tokens up to the root.
    pub(super) chain: Vec<Subject>,
    pub(super) fault: Option<Fault>,
    /// Whether it sends its signed attributes out of order, and whether it signs them so.
    pub(super) unsorted: (bool, bool),
    time: Timestamp,
}

impl Authority {
    /// One that dates every token at `time`. Its certificates are valid from 2000 to 9000.
    pub fn new(name: &str, time: Timestamp) -> Self {
        let signer =
            Subject { extensions: purposes(true, &[TIME_STAMPING]), ..Subject::issuer(name) };
        let issuers =
            ["intermediate", "root"].map(|role| Subject::issuer(&format!("{name} {role}")));
        Self {
            chain: [vec![signer], issuers.into()].concat(),
            fault: None,
            unsorted: (false, false),
            time,
        }
    }

    /// The root certificate, in DER: the content of a file for `--tsa-ca`.
    pub fn root(&self) -> Vec<u8> {
        self.certificate(self.chain.len() - 1)
    }

    /// Runs `refseal timestamp` on `file`, with this authority serving on loopback.
    pub fn stamp(&self, sandbox: &Sandbox, file: &str) -> Run {
        let server = self.serve();
        sandbox.run(&format!("timestamp {file} --tsa {}", server.url("/")))
    }

    pub fn serve(&self) -> Server {
        let authority = self.clone();
        Server::start(move |request| Response::new(200, authority.reply(&request.body)))
    }

    pub(super) fn reply(&self, query: &[u8]) -> Vec<u8> {
        let [_version, imprint, nonce, _wants_certificate] = short_items(query)[..] else {
            panic!("not the request that refseal makes: {query:?}");
        };
        sequence(&[&sequence(&[&integer(0)]), &self.token(imprint, nonce)])
    }

    pub(super) fn certificate(&self, index: usize) -> Vec<u8> {
        self.chain[index].certificate(self.chain.get(index + 1).unwrap_or(&self.chain[index]))
    }

    /// A token for an encoded `MessageImprint` and nonce.
    pub(super) fn token(&self, imprint: &[u8], nonce: &[u8]) -> Vec<u8> {
        let info = sequence(&[
            &integer(1),
            &oid("1.2.3.4"),
            &self.spoil(Fault::Imprint, imprint),
            &integer(7),
            &time(self.time),
            &self.spoil(Fault::Nonce, nonce),
        ]);
        let certificates = (0..self.chain.len()).flat_map(|index| self.certificate(index));
        // Hardware authorities add an attribute certificate, which a verifier must pass over.
        let certificates: Vec<u8> = certificates.chain(item(0xa1, &integer(0))).collect();
        let signed_data = sequence(&[
            &integer(3),
            &item(0x31, &sequence(&[&oid(SHA512)])),
            &sequence(&[&oid(TST_INFO), &item(0xa0, &octets(&info))]),
            &item(0xa0, &certificates),
            &item(0x31, &self.signer_info(&info)),
        ]);
        sequence(&[&oid("1.2.840.113549.1.7.2"), &item(0xa0, &signed_data)])
    }

    fn signer_info(&self, info: &[u8]) -> Vec<u8> {
        let attribute = |id, value: &[u8]| sequence(&[&oid(id), &item(0x31, value)]);
        let hash =
            octets(&self.spoil(Fault::CertificateHash, &Sha256::digest(self.certificate(0))));
        let digest = octets(&self.spoil(Fault::MessageDigest, &Sha512::digest(info)));
        let attributes = [
            attribute("1.2.840.113549.1.9.3", &self.spoil(Fault::ContentType, &oid(TST_INFO))),
            attribute(
                "1.2.840.113549.1.9.16.2.47",
                &sequence(&[&sequence(&[&sequence(&[&hash])])]),
            ),
            attribute("1.2.840.113549.1.9.4", &digest),
        ];
        let [sent, signed] = <[bool; 2]>::from(self.unsorted).map(|unsorted| {
            let mut attributes = attributes.clone();
            attributes.rotate_left(usize::from(unsorted));
            attributes.concat()
        });
        let signature = self.chain[0].key().sign(&item(0x31, &signed)).to_bytes();
        let issuer = self.chain.get(1).unwrap_or(&self.chain[0]).distinguished_name();
        sequence(&[
            &integer(1),
            &sequence(&[&self.spoil(Fault::SignerName, &issuer), &integer(1)]),
            &sequence(&[&oid(SHA512)]),
            &item(0xa0, &sent),
            &sequence(&[&oid(ED25519)]),
            &octets(&self.spoil(Fault::Signature, &signature)),
        ])
    }

    /// `bytes`, with the last bit flipped if this authority has that fault.
    fn spoil(&self, fault: Fault, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        *bytes.last_mut().unwrap() ^= u8::from(self.fault == Some(fault));
        bytes
    }
}
