//! No timestamp token makes judging panic, or proves another time than its authority signed. The
//! input takes the place of the token in a released seal.

#![no_main]

use std::sync::LazyLock;

use refseal_fuzz::{STAMPED, with_token};
use refseal_manifest::signing::{Head, Kind};
use refseal_manifest::trust::Policy;

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let mut policy = Policy::new("2027-01-01T00:00:00Z".parse().expect("it is a time"));
    let roots = include_bytes!("../../tests/released/format-1/tsa.pem");
    policy.trust_certificates(roots).expect("it is a certificate");
    policy
});

fn proven_times(seal: &[u8]) -> Vec<String> {
    let Ok(head) = Head::read(&[Kind::Seal], seal) else { return Vec::new() };
    let signers = POLICY.judge(&head.envelope).signers;
    signers.iter().filter_map(|signer| Some(signer.proven_time?.to_string())).collect()
}

static TRUE_TIMES: LazyLock<Vec<String>> = LazyLock::new(|| proven_times(STAMPED));

libfuzzer_sys::fuzz_target!(|token: &[u8]| {
    assert!(!TRUE_TIMES.is_empty());
    assert!(proven_times(&with_token(token).0).iter().all(|time| TRUE_TIMES.contains(time)));
});
