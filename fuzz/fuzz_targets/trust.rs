//! The files that say whom and what a verifier accepts. The first byte of the input says which it is.

#![no_main]

use std::sync::LazyLock;

use refseal_fuzz::{CERTIFICATE, KEY_LIST, REMEMBERED};
use refseal_manifest::seal::{NewestSeals, Seal};
use refseal_manifest::signing::PublicKey;
use refseal_manifest::trust::Policy;
use refseal_manifest::verify::{Checks, verify_statement};

macro_rules! vector {
    ($path:literal) => {
        include_bytes!(concat!("../../spec/vectors/seal/", $path))
    };
}

/// The first is signed by a certified key.
static SEALS: LazyLock<[Seal; 4]> = LazyLock::new(|| {
    let seals: [&[u8]; _] = [
        vector!("valid-certificate/manifest.seal"),
        vector!("valid-supersedes/manifest.seal"),
        vector!("valid-rsa/manifest.seal"),
        vector!("valid-fido-ecdsa/manifest.seal"),
    ];
    seals.map(|seal| Seal::from_bytes(seal.to_vec()).expect("it is whole"))
});

fn empty_policy() -> Policy {
    Policy::new("2027-01-01T00:00:00Z".parse().expect("it is a time"))
}

/// A list that is also given as the list of revoked keys lets no key count.
fn check_list(list: &[u8]) {
    let mut policy = empty_policy();
    let revoked = policy.revoke_list(list);
    if policy.trust_list(list).is_err() || revoked.is_err() {
        return;
    }
    for key in SEALS.iter().flat_map(|seal| seal.envelope().keys()) {
        assert!(!policy.standing(&key, None).counts());
    }
}

/// Only what the authority signed counts. The signature itself may be spelled in several ways.
fn check_certificate(blob: &[u8]) {
    let mut policy = empty_policy();
    policy.trust_list(vector!("valid-certificate/allowed_signers")).expect("it is a list");
    let certified = SEALS[0].envelope().keys().next().expect("it is signed");
    let Ok(key) = PublicKey::from_ssh_blob(blob) else { return };
    assert_eq!(key.to_ssh_blob(), blob);
    let report = policy.report(key, None);
    assert!(report.counts || blob != certified.to_ssh_blob());
    if report.counts {
        assert!(report.key.is_same_key(&certified));
        assert_eq!(report.key.certificate_expiry(), certified.certificate_expiry());
        assert_eq!(report.principals, policy.report(certified, None).principals);
    }
}

/// Remembering a seal does not change whether it passes, and the file is read as it was written.
fn check_remembered(file: &[u8]) {
    let Ok(mut newest) = serde_json::from_slice::<NewestSeals>(file) else { return };
    let (seal, policy) = (&SEALS[1], empty_policy());
    let problems = |newest: &NewestSeals| {
        let checks = Checks { newest: Some(newest), ..Checks::new(&policy) };
        verify_statement(seal, &checks).expect("no address is given").problems.len()
    };
    let before = problems(&newest);
    newest.remember(seal.id(), seal.unverified_manifest().statement(), None);
    assert_eq!(problems(&newest), before);
    let written = serde_json::to_vec(&newest).expect("it can be written");
    assert_eq!(serde_json::from_slice::<NewestSeals>(&written).expect("it can be read"), newest);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match input.split_first() {
        Some((&KEY_LIST, list)) => check_list(list),
        Some((&CERTIFICATE, blob)) => check_certificate(blob),
        Some((&REMEMBERED, file)) => check_remembered(file),
        _ => {}
    }
});
