//! No Sigstore bundle names another identity or time than the one that was certified.
//!
//! cosign made the files in `seeds/keyless`, with the mock services in `tests/sigstore`.

#![no_main]

use std::sync::LazyLock;

use refseal_manifest::signing::{Identity, KeylessVerifier};
use refseal_sigstore::SigstoreRoot;

const MESSAGE: &[u8] = b"message";

static ROOT: LazyLock<SigstoreRoot> = LazyLock::new(|| {
    SigstoreRoot::from_json(include_str!("../seeds/keyless/trusted_root.json")).expect("a root")
});

static CERTIFIED: LazyLock<Identity> = LazyLock::new(|| {
    ROOT.verify(include_str!("../seeds/keyless/bundle.json"), MESSAGE).expect("it is valid")
});

libfuzzer_sys::fuzz_target!(|bundle: &str| {
    let certified = &*CERTIFIED;
    if let Ok(identity) = ROOT.verify(bundle, MESSAGE) {
        assert_eq!(identity, *certified);
        assert!(ROOT.verify(bundle, b"another message").is_err());
    }
});
