//! A folder that is sealed as a bag verifies, and is no valid bag once a byte of its payload changes.

#![no_main]

use std::path::Path;

use refseal_fuzz::{Folder, key};
use refseal_manifest::bundle::{Bundle, Exclusions, Files};
use refseal_manifest::seal::{self, Request, Seal};
use refseal_manifest::signing::Signer;
use refseal_manifest::trust::Policy;
use refseal_manifest::verify::{Checks, verify};
use refseal_manifest::{Error, Settings};

const BASE: &str = "https://example.org/a/";

fn seal_bag(bundle: &Bundle, output: &Path) -> Result<(), Error> {
    let settings = Settings::at(bundle.location(Some(BASE))?);
    let request = Request { bag: true, replace: true, ..Request::new(settings, output) };
    seal::create(bundle, &request, key(), &()).map(drop)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut folder = Folder::parse(input);
    // Only a folder that exists is taken for a bag. Its files still come from the input.
    let place = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let output = scratch.path().join("bag.seal");
    let bundle = Bundle::of_folder(place, folder.clone());
    if seal_bag(&bundle, &output).is_err() {
        return;
    }

    let seal = Seal::from_bytes(std::fs::read(&output).expect("it was written"));
    let policy = Policy::trusting(key().public_key());
    let checks = Checks { found_at: Some(BASE), ..Checks::new(&policy) };
    let report = verify(&bundle, &seal.expect("it is whole"), &checks, &()).expect("it was read");
    assert!(report.passed(), "{:?}", report.problems());

    let nodes = folder.nodes(&Exclusions::default()).expect("they are in memory");
    let last = nodes.iter().rfind(|node| node.path.starts_with("data/")).expect("it has a payload");
    let file = folder.0.iter_mut().find(|(name, _)| *name == last.path).expect("it was listed");
    if let Some(byte) = file.1.first_mut() {
        *byte ^= 1;
        let changed = seal_bag(&Bundle::of_folder(place, folder), &output);
        assert!(matches!(changed, Err(Error::InvalidBag(_))), "{changed:?}");
    }
});
