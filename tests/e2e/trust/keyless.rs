//! Keyless signatures: the real cosign against Sigstore's mock services, and Sigstore's own test suite.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use refseal_manifest::signing::KeylessVerifier;
use refseal_sigstore::SigstoreRoot;
use serde_cbor::Value;
use serde_json::json;

use super::{SEAL, allow, seal_with, signer, site, verify, with_signatures};
use crate::support::{BASE, Run, Sandbox, repository};

const ISSUER: &str = "https://token.actions.githubusercontent.com";
const WORKFLOW: &str = "https://github.com/acme/docs/.github/workflows/release.yml";

/// Sigstore's services on loopback, with their two files in the sandbox, until it is dropped.
pub struct Sigstore<'a> {
    services: Child,
    url: String,
    sandbox: &'a Sandbox,
}

impl<'a> Sigstore<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let mut node = sandbox.program("node");
        node.arg(repository("tests/sigstore/services.js"));
        let mut services = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(services.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http://127.0.0.1:"), "the mock services did not start");
        Self { services, url: url.trim().to_owned(), sandbox }
    }

    pub fn run(&self, tag: &str, line: &str) -> Run {
        self.run_as_job(tag, self.sandbox.command(&line.split_whitespace().collect::<Vec<_>>()))
    }

    /// Runs `command` in a CI job for the tag `tag`. cosign can reach the mock services only.
    fn run_as_job(&self, tag: &str, mut command: Command) -> Run {
        let claims = json!({
            "iss": ISSUER, "sub": format!("{WORKFLOW}@refs/tags/{tag}"), "repository": "acme/docs",
            "sha": "0d71314", "workflow_ref": "acme/docs/.github/workflows/release.yml@refs/heads/main",
        });
        let parts = [json!({"alg": "RS256"}).to_string(), claims.to_string(), "none".to_owned()];
        command
            .env("COSIGN_IDENTITY_TOKEN", parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join("."))
            .env("COSIGN_SIGNING_CONFIG", "signing_config.json")
            .env("COSIGN_TRUSTED_ROOT", "trusted_root.json")
            .env("COSIGN_OIDC_DISABLE_AMBIENT_PROVIDERS", "true")
            .env("TUF_MIRROR", &self.url)
            .env("HTTPS_PROXY", &self.url)
            .env("HOME", self.sandbox.path("cosign"));
        Run::of(&mut command)
    }
}

impl Drop for Sigstore<'_> {
    fn drop(&mut self) {
        // That closes its standard input first.
        let _ = self.services.wait();
    }
}

fn trusting(identity: &str) -> String {
    format!("--identity {identity} --issuer {ISSUER} --sigstore-root trusted_root.json")
}

fn seal_keyless(sigstore: &Sigstore) -> Run {
    sigstore.run("v1", &format!("seal site --base {BASE} --force --keyless")).exits(0)
}

#[test]
#[ignore = "needs cosign and npm ci in tests/sigstore"]
fn a_ci_job_signs_with_no_key_and_is_checked_by_its_whole_name() {
    let sandbox = site(&[]);
    seal_keyless(&Sigstore::start(&sandbox)).says("public log");
    assert!(!sandbox.path("home").exists(), "no key is made");

    let name = format!("{WORKFLOW}@refs/tags/v1");
    let run = verify(&sandbox, &format!("{} --strict", trusting(&name))).exits(0);
    let identity = signer(&run, "identity");
    assert_eq!((&identity["name"], &identity["issuer"]), (&json!(name), &json!(ISSUER)));
    assert_eq!(identity["repository"], "https://github.com/acme/docs");
    assert_eq!(identity["workflow"], format!("{WORKFLOW}@refs/heads/main"));
    assert_eq!(identity["commit"], "0d71314");
    assert!(identity["time"].is_string() && signer(&run, "proven_time") == identity["time"]);
    let pattern = trusting(&format!("{WORKFLOW}@refs/tags/*"));
    sandbox.run(&format!("verify site {pattern}")).exits(0).says(ISSUER).says("commit 0d71314");

    let other_issuer = trusting(&name).replace(ISSUER, "https://other.example.org");
    for options in [trusting(WORKFLOW), trusting("acme/docs*"), other_issuer] {
        assert_eq!(verify(&sandbox, &options).exits(1).kinds("problems"), ["untrusted"]);
    }
    let revoked = format!("{pattern} --revoked {}", signer(&run, "fingerprint").as_str().unwrap());
    assert_eq!(signer(&verify(&sandbox, &revoked).exits(1), "standing"), "revoked");
    assert_eq!(verify(&sandbox, "").exits(1).kinds("problems"), ["untrusted"]);
    sandbox.write("site/index.html", "changed");
    assert_eq!(verify(&sandbox, &pattern).exits(1).kinds("problems"), ["changed"]);
}

#[test]
#[ignore = "needs cosign and npm ci in tests/sigstore"]
fn a_root_that_lacks_the_log_gives_no_verdict_and_an_altered_proof_fails() {
    let sandbox = site(&[]);
    let sigstore = Sigstore::start(&sandbox);
    seal_keyless(&sigstore);
    let built_in = format!("verify site --identity * --issuer {ISSUER}");
    sandbox.run(&built_in).exits(2).says("--sigstore-root").says("cosign");

    let first = sandbox.read(SEAL);
    let with_bundle = |change: &dyn Fn(&mut serde_json::Value)| {
        sandbox.write(
            SEAL,
            with_signatures(&first, |signatures| {
                let Value::Array(parts) = &mut signatures[0] else { panic!("no signature") };
                let Value::Bytes(bytes) = &mut parts[2] else { panic!("no bundle") };
                let mut bundle = serde_json::from_slice(bytes).unwrap();
                change(&mut bundle);
                *bytes = serde_json::to_vec(&bundle).unwrap();
            }),
        );
        verify(&sandbox, &trusting("*"))
    };
    with_bundle(&|_| {}).exits(0);
    for (field, value) in [("inclusionProof", json!(null)), ("integratedTime", json!("1700000000"))]
    {
        let run = with_bundle(&|bundle| {
            bundle["verificationMaterial"]["tlogEntries"][0][field] = value.clone();
        });
        assert_eq!(signer(&run.exits(1), "standing"), "invalid-certificate", "{field}");
    }

    let mut taken = Vec::new();
    with_signatures(&first, |signatures| taken = signatures.clone());
    sandbox.write("site/more.txt", "");
    seal_keyless(&sigstore);
    sandbox.write(SEAL, with_signatures(&sandbox.read(SEAL), |signatures| *signatures = taken));
    assert_eq!(verify(&sandbox, &trusting("*")).exits(1).kinds("problems"), ["bad-signature"]);
}

#[test]
#[ignore = "needs cosign and npm ci in tests/sigstore"]
fn an_identity_is_one_person_in_a_threshold_beside_keys() {
    let sandbox = site(&["a"]);
    let sigstore = Sigstore::start(&sandbox);
    allow(&sandbox, &[("ann@example.org", "a")]);
    seal_with(&sandbox, "a").exits(0);
    for tag in ["v1", "v2"] {
        sigstore.run(tag, "sign site --trust signers --keyless").exits(0);
    }
    let both = format!("--trust signers {}", trusting(&format!("{WORKFLOW}@*")));
    verify(&sandbox, &format!("{both} --threshold 2")).exits(0);
    let run = verify(&sandbox, &format!("{both} --threshold 3")).exits(1);
    assert_eq!(run.kinds("problems"), ["threshold"]);
    // A root that cannot check them matters only if the verdict depends on them.
    let outdated = both.replace("--sigstore-root trusted_root.json", "");
    verify(&sandbox, &outdated).exits(0);
    verify(&sandbox, &format!("{outdated} --threshold 2")).exits(2);
}

#[test]
#[ignore = "needs cosign and npm ci in tests/sigstore"]
fn a_keyless_checkpoint_proves_when_the_records_existed() {
    let sandbox = site(&["a"]);
    let sigstore = Sigstore::start(&sandbox);
    sandbox.run(&format!("log add log --base {BASE} --reference x --key a")).exits(0);
    sigstore.run("v1", "log checkpoint log --output point --keyless").exits(0);
    let check = "log verify log --checkpoint point --trust a.pub --require-timestamp";
    sandbox.run(&format!("{check} {}", trusting("*"))).exits(0).says("existed at");
    sandbox.run(check).exits(1);
    sandbox
        .run(&format!("{check} --identity * --issuer {ISSUER}"))
        .exits(2)
        .says("--sigstore-root");
}

#[test]
#[ignore = "needs actionlint, cosign and npm ci in tests/sigstore"]
fn the_documented_job_seals_and_checks_with_no_secret() {
    let page = fs::read_to_string(repository("docs/ci.md")).unwrap();
    let section = page.split_once("## A job with no signing secret").unwrap().1;
    let workflow = section.split("```").nth(1).unwrap().trim_start_matches("yaml");
    assert!(!workflow.contains("secrets."));
    let sandbox = site(&[]);
    sandbox.write("release.yml", workflow);
    sandbox.write("mock.toml", "sigstore-root = 'trusted_root.json'");
    sandbox.shell("actionlint release.yml; mkdir bin; ln -s \"$REFSEAL\" bin").exits(0);

    let steps = workflow.split("- name: ").filter(|step| step.starts_with(['S', 'C']));
    let script: String =
        steps.map(|step| step.split_once("run: ").unwrap().1.trim_start_matches('|')).collect();
    let mut shell = sandbox.program("bash");
    shell.args(["-ec", &format!("PATH=$PWD/bin:$PATH\n{script}")]);
    shell.env("GITHUB_REF_NAME", "v2").env("REFSEAL_CONFIG", "mock.toml");
    let run = Sigstore::start(&sandbox).run_as_job("v2", shell);
    run.exits(0).says("version=v2").says("ok: site is as sealed");
}

#[test]
fn an_identity_needs_its_issuer_and_signing_needs_cosign() {
    let sandbox = site(&["a"]);
    seal_with(&sandbox, "a").exits(0);
    verify(&sandbox, "--identity ann@example.org").exits(2).says("--issuer");
    verify(&sandbox, &format!("--issuer {ISSUER}")).exits(2).says("--identity");
    sandbox.write("trusted_root.json", "[]");
    verify(&sandbox, &trusting("*")).exits(2).says("trusted_root.json");
    // Naming an identity replaces the default trust, as naming a key does.
    sandbox.seal("site");
    verify(&sandbox, &format!("--identity * --issuer {ISSUER}")).exits(1);
    let mut seal = sandbox.command(&["seal", "site", "--force", "--keyless"]);
    if !crate::support::is_wine() {
        Run::of(seal.env("PATH", "")).exits(2).says("needs cosign");
    }
}

#[test]
#[ignore = "needs Sigstore's conformance suite in REFSEAL_SUITES"]
fn the_conformance_suite_of_sigstore_gets_its_verdicts() {
    let suite = PathBuf::from(std::env::var("REFSEAL_SUITES").unwrap()).join("sigstore");
    let (mut checked, mut wrong) = (0, Vec::new());
    for case in fs::read_dir(&suite).unwrap().map(|case| case.unwrap().path()) {
        let text = |name| fs::read_to_string(case.join(name)).ok();
        // A case with a key of its own has no identity.
        let Some(bundle) = text("bundle.sigstore.json").filter(|_| text("key.pub").is_none())
        else {
            continue;
        };
        let artifact = fs::read(case.join("artifact")).or_else(|_| fs::read(suite.join("a.txt")));
        let root = text("trusted_root.json").map(|json| SigstoreRoot::from_json(&json));
        let identity = root.unwrap_or_else(|| Ok(SigstoreRoot::public())).and_then(|root| {
            root.verify(&bundle, &artifact.unwrap()).map_err(|error| format!("{error:?}"))
        });
        let name = case.file_name().unwrap().to_str().unwrap();
        if identity.is_ok() == name.ends_with("_fail") {
            wrong.push(format!("{name}: {identity:?}"));
        }
        if let (Ok(found), Some(expected)) = (identity, text("identity")) {
            assert_eq!(found.name, expected.trim(), "{name}");
        }
        checked += 1;
    }
    println!("{checked} cases");
    assert!(checked >= 60 && wrong.is_empty(), "{wrong:#?}");
}
