//! SSH certificates (OpenSSH's PROTOCOL.certkeys), in which an authority names the owner of a key.

use crate::ssh;
use refseal_common::Digest;

/// How the name of a certificate's type ends.
const SUFFIX: &str = "-cert-v01@openssh.com";

/// The type of a certificate for a person. A host's has type 2.
const USER: u32 = 1;

/// What a certificate says. Whether its authority signed it is still open.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SshCertificate {
    pub blob: Vec<u8>,
    pub is_for_user: bool,
    pub principals: Vec<String>,
    /// The seconds since 1970 in which it is valid. The end is not included.
    pub lifetime: (u64, u64),
    /// The first of the conditions that a verifier must enforce, if it has any.
    pub critical_option: Option<String>,
    /// The authority's key, in SSH's wire format.
    pub authority: Vec<u8>,
    pub signature: Vec<u8>,
}

/// The type of the key inside a certificate of this type. `None` if it is no certificate's type.
pub(crate) fn certified_type(key_type: &str) -> Option<String> {
    let name = key_type.strip_suffix(SUFFIX)?;
    Some(if name.starts_with("sk-") { format!("{name}@openssh.com") } else { name.to_owned() })
}

impl SshCertificate {
    /// Reads a certificate, and gives the key inside it in SSH's wire format too.
    pub(crate) fn parse(blob: &[u8]) -> Option<(Self, Vec<u8>)> {
        let rest = &mut &*blob;
        let key_type = str::from_utf8(ssh::take(rest)?).ok()?;
        let inner_type = certified_type(key_type)?;
        let _nonce = ssh::take(rest)?;
        // Ed25519 has one number, the other keys have two, and a FIDO key adds its application.
        let numbers = if inner_type.contains("ed25519") { 1 } else { 2 };
        let mut key = vec![inner_type.as_bytes()];
        for _ in 0..numbers + usize::from(inner_type.starts_with("sk-")) {
            key.push(ssh::take(rest)?);
        }
        let _serial = take_array::<8>(rest)?;
        let is_for_user = u32::from_be_bytes(take_array(rest)?) == USER;
        let _key_id = ssh::take(rest)?;
        let principals = principals(ssh::take(rest)?)?;
        let lifetime =
            (u64::from_be_bytes(take_array(rest)?), u64::from_be_bytes(take_array(rest)?));
        let critical_option = match ssh::take(rest)? {
            [] => None,
            mut options => Some(String::from_utf8_lossy(ssh::take(&mut options)?).into_owned()),
        };
        let (_extensions, _reserved) = (ssh::take(rest)?, ssh::take(rest)?);
        let certificate = Self {
            blob: blob.to_vec(),
            is_for_user,
            principals,
            lifetime,
            critical_option,
            authority: ssh::take(rest)?.to_vec(),
            signature: ssh::take(rest)?.to_vec(),
        };
        rest.is_empty().then(|| (certificate, ssh::join(&key)))
    }

    /// What the fingerprint of its authority spells.
    pub(crate) fn authority_digest(&self) -> Digest {
        Digest::of(&self.authority)
    }

    /// What the authority signs: all that comes before the signature and its length.
    pub(crate) fn signed_part(&self) -> &[u8] {
        &self.blob[..self.blob.len() - self.signature.len() - 4]
    }
}

fn take_array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (array, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*array)
}

fn principals(mut list: &[u8]) -> Option<Vec<String>> {
    let mut names = Vec::new();
    while !list.is_empty() {
        names.push(str::from_utf8(ssh::take(&mut list)?).ok()?.to_owned());
    }
    Some(names)
}
