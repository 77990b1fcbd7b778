//! Seals and verifies through the library. The benchmark starts itself for that, so that the process
//! is measured just as the command is.

use refseal_manifest::signing::{Policy, PrivateKey, Signer};
use refseal_manifest::{seal_bundle, verify_bundle};

const BASE: &str = "https://example.org/docs/";

pub fn run(job: &str, bundle: &str) {
    let key = PrivateKey::from_seed([1; 32]);
    match job {
        "seal" => drop(seal_bundle(bundle, BASE, &key).unwrap()),
        "verify" => drop(verify_bundle(bundle, BASE, &Policy::trusting(key.public_key())).unwrap()),
        other => panic!("`{other}` is no job"),
    }
}
