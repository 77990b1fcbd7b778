//! How the vectors with SSH and keyless signatures are made. Their keys come fresh from `ssh-keygen`
//! and `cosign`.

use refseal_manifest::signing::ssh;
use serde_cbor::Value;

use super::recipes::Recipe;
use super::scene::{SEAL, Scene};
use crate::support::BASE;
use crate::trust::{Sigstore, ssh_keygen, with_fido, with_signatures};

/// The order of P-256.
const ORDER: &str = "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551";

impl Scene {
    fn seal_by(&mut self, key_type: &str) -> &mut Self {
        ssh_keygen(&self.sandbox, "key", &format!("-C key -t {key_type}"));
        self.seal_with_file("key");
        self.trust(&[("author@example.org", "key")]);
        self
    }

    fn seal_with_file(&mut self, key: &str) {
        let seal =
            format!("$REFSEAL seal vector/bundle --seal {SEAL} --base {BASE} --key {key} --force");
        with_fido(&self.sandbox, &format!("SOURCE_DATE_EPOCH=1767225600 {seal}")).exits(0);
    }

    /// Seals under a certificate with these options of `ssh-keygen`, from a trusted authority.
    fn seal_certified(&mut self, options: &str) -> &mut Self {
        ssh_keygen(&self.sandbox, "key", "-C key");
        ssh_keygen(&self.sandbox, "ca", "-C ca -t ecdsa");
        self.sandbox.shell(&format!("ssh-keygen -q -s ca -I id {options} key.pub")).exits(0);
        self.seal_with_file("key-cert.pub");
        self.trust(&[("*@example.org cert-authority", "ca")]);
        self
    }

    fn alter_signature(&mut self, change: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        self.damage(|file| {
            *file = with_signatures(file, |signatures| {
                let Value::Array(parts) = &mut signatures[0] else { panic!("no signature") };
                let Value::Bytes(signature) = &mut parts[2] else { panic!("no bytes") };
                change(signature);
            });
        })
    }

    /// Replaces the `mpint` `s` of an ECDSA signature.
    fn alter_s(&mut self, change: impl FnOnce(&[u8]) -> Vec<u8>) -> &mut Self {
        self.alter_signature(|blob| {
            let outer: Vec<_> = ssh::strings(blob).collect();
            let numbers: Vec<_> = ssh::strings(outer[1]).collect();
            *blob = ssh::join(&[outer[0], &ssh::join(&[numbers[0], &change(numbers[1])])]);
        })
    }
}

pub const KEYLESS_RECIPES: &[Recipe] =
    &[("keyless-not-trusted", "The only signature is keyless, and no identity is trusted.", |s| {
        let seal = format!("seal vector/bundle --seal {SEAL} --base {BASE} --keyless --force");
        Sigstore::start(&s.sandbox).run("v1", &seal).exits(0);
        s.fails("untrusted");
    })];

fn negated(s: &[u8]) -> Vec<u8> {
    let (mut result, mut borrow) = (hex::decode(ORDER).unwrap(), false);
    for (digit, taken) in result.iter_mut().rev().zip(s.iter().rev().chain([&0; 32])) {
        (*digit, borrow) = digit.borrowing_sub(*taken, borrow);
    }
    [&[0], &result[..]].concat()
}

pub const RECIPES: &[Recipe] = &[
    ("valid-ecdsa-p256", "An ECDSA key on P-256 signs.", |s| _ = s.seal_by("ecdsa -b 256")),
    ("valid-ecdsa-p384", "An ECDSA key on P-384 signs.", |s| _ = s.seal_by("ecdsa -b 384")),
    ("valid-ecdsa-p521", "An ECDSA key on P-521 signs.", |s| _ = s.seal_by("ecdsa -b 521")),
    ("valid-rsa", "An RSA key signs.", |s| _ = s.seal_by("rsa -b 2048")),
    ("valid-fido-ecdsa", "A FIDO key signs with ECDSA.", |s| _ = s.seal_by("ecdsa-sk")),
    ("valid-fido-untouched", "A FIDO key signs with Ed25519, and nobody touches it.", |s| {
        s.seal_by("ed25519-sk -O no-touch-required");
    }),
    ("valid-certificate", "A trusted authority has certified the key.", |s| {
        s.seal_certified("-n author@example.org");
    }),
    ("certificate-expired", "The key's certificate has expired.", |s| {
        s.seal_certified("-n author@example.org -V 20200101:20260601").fails("untrusted");
    }),
    ("certificate-other-name", "The authority is not trusted for the certificate's name.", |s| {
        s.seal_certified("-n author@example.com").fails("untrusted");
    }),
    ("certificate-of-a-host", "The key's certificate is for a host.", |s| {
        s.seal_certified("-n author@example.org -h").fails("untrusted");
    }),
    ("trust-line-names-nobody", "The key's line negates all of its principals.", |s| {
        s.seal_by("ed25519").trust(&[("author@example.org,!*", "key")]);
        s.fails("untrusted");
    }),
    ("signature-high-s", "An ECDSA signature has the other s that fits.", |s| {
        s.seal_by("ecdsa -b 256").alter_s(negated).fails("bad-signature");
    }),
    ("signature-padded-s", "An ECDSA signature's s has needless zeros before it.", |s| {
        s.seal_by("ecdsa -b 256").alter_s(|s| [&[0], s].concat()).fails("bad-signature");
    }),
    ("signature-trailing-byte", "A byte follows an RSA signature.", |s| {
        s.seal_by("rsa -b 2048").alter_signature(|blob| blob.push(0)).fails("bad-signature");
    }),
    ("signature-other-algorithm", "An RSA signature names another hash.", |s| {
        s.seal_by("rsa -b 2048").alter_signature(|blob| blob[13..16].copy_from_slice(b"256"));
        s.fails("bad-signature");
    }),
    ("signature-touch-added", "A FIDO signature's flags claim a touch that was not signed.", |s| {
        s.seal_by("ed25519-sk -O no-touch-required");
        s.alter_signature(|blob| *blob.iter_mut().nth_back(4).unwrap() |= 1).fails("bad-signature");
    }),
];
