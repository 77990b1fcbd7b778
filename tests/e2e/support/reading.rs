//! Runs the cases in `tests/reading`, and makes seals as older releases did.

use std::fs;

use refseal_manifest::Settings;
use refseal_manifest::bundle::Bundle;
use refseal_manifest::readers::Revision;
use refseal_manifest::seal::{self, Request};
use refseal_manifest::signing::PrivateKey;
use serde_json::Value;

use super::{BASE, Run, Sandbox, repository};

/// Seals the case called `name`. Each file must bind its `targets`, nothing may bind an `absent`
/// one, and just the files in `unread` are noted so. A seal of revision 1 must verify too.
#[track_caller]
pub fn check(name: &str) {
    let (case, sandbox) = (repository("tests/reading").join(name), Sandbox::new());
    let expected: Value =
        serde_json::from_slice(&fs::read(case.join("expected.json")).unwrap()).unwrap();
    assert_eq!(expected["base"], BASE);
    Run::of(sandbox.program("cp").arg("-R").arg(case.join("site")).arg("site")).exits(0);
    sandbox.seal("site");

    let bindings = sandbox.bindings("site/manifest.seal");
    for (path, targets) in expected["targets"].as_object().unwrap() {
        let is_own = |binding: &&Value| {
            binding["document"].as_str().unwrap().split("!/").next() == Some(path)
        };
        let found: Vec<_> = bindings.iter().filter(is_own).map(|it| &it["target"]).collect();
        for target in targets.as_array().unwrap() {
            assert!(found.contains(&target), "{path} does not bind {target}, but {found:#?}");
        }
    }
    for target in expected["absent"].as_array().unwrap() {
        assert_eq!(bindings.iter().find(|binding| binding["target"] == *target), None);
    }
    let verdict = sandbox.run(&format!("verify site --base {BASE} --json")).exits(0).json();
    let notes = verdict["notes"].as_array().unwrap();
    let unread = notes.iter().filter(|note| note["kind"] == "unread").map(|note| &note["path"]);
    assert!(unread.eq(expected["unread"].as_array().unwrap()), "{notes:#?}");

    sandbox.seal_at_revision("site", 1);
    sandbox.run(&format!("verify site --base {BASE} --trust old.pub")).exits(0);
}

impl Sandbox {
    /// Seals `bundle` at [`BASE`] with the readers of `revision`. The signer is `old.pub`.
    #[track_caller]
    pub fn seal_at_revision(&self, bundle: &str, revision: u64) {
        self.seal_at_revision_and_base(bundle, revision, BASE);
    }

    pub fn seal_at_revision_and_base(&self, bundle: &str, revision: u64, base: &str) {
        self.fixed_key("old", 9);
        let bundle = Bundle::open(self.path(bundle)).unwrap();
        let settings = Settings {
            revision: Revision::new(revision).unwrap(),
            ..Settings::at(bundle.location(Some(base)).unwrap())
        };
        let path = bundle.seal_path();
        let request = Request { replace: true, ..Request::new(settings, &path) };
        seal::create(&bundle, &request, &PrivateKey::from_seed([9; 32]), &()).unwrap();
    }
}
