//! The times that records claim, and the times that timestamps prove.

use ed25519_dalek::pkcs8::EncodePrivateKey;
use refseal_manifest::signing::PublicKey;
use serde_json::json;

use super::forge::{Chain, key};
use super::{add, problem, problems, scenarios};
use crate::support::Sandbox;
use crate::trust::{Authority, year};

/// A log by the default key, with a record at the start of each of these years.
pub fn log_dated(years: &[u16]) -> Sandbox {
    let (sandbox, public) =
        (Sandbox::new(), PublicKey::from_bytes(key(1).verifying_key().to_bytes()));
    sandbox.write("home/id_ed25519", key(1).to_pkcs8_pem(Default::default()).unwrap());
    sandbox.write("home/id_ed25519.pub", public.to_openssh() + "\n");
    let records = years.iter().map(|it| scenarios::dated(year(*it).as_millisecond() as u64));
    sandbox.write("log/records", Chain::of(&Vec::from_iter(records)).file());
    sandbox
}

/// Makes the checkpoint `cp`, timestamped at the start of `stamped` under the root `root.der`.
pub fn stamp(sandbox: &Sandbox, stamped: u16) {
    let authority = Authority::new("tsa", year(stamped));
    sandbox.write("root.der", authority.root());
    sandbox.run("log checkpoint log --output cp").exits(0);
    authority.stamp(sandbox, "cp").exits(0);
}

const PROOF: &str = "--checkpoint cp --tsa-ca root.der";

#[test]
fn each_record_shows_its_proven_time_and_one_can_be_demanded() {
    let sandbox = log_dated(&[2019, 2019]);
    stamp(&sandbox, 2020);
    sandbox.run(&format!("log verify log {PROOF} --require-timestamp")).exits(0);
    for unproven in ["", "--checkpoint cp"] {
        let found = problems(&sandbox, &format!("log {unproven} --require-timestamp"));
        assert_eq!(found, [problem("no-proven-time", 1)]);
    }
    add(&sandbox, "later", "");
    let run = sandbox.run(&format!("log verify log {PROOF}")).exits(0);
    run.says("records 1-2 existed at 2020-01-01T00:00:00Z").says("none is proven for record 3");
    assert_eq!(
        problems(&sandbox, &format!("log {PROOF} --require-timestamp")),
        [problem("no-proven-time", 3)]
    );

    let shown = sandbox.run(&format!("log show log {PROOF} --format jsonl")).exits(0).json_lines();
    let times: Vec<_> = shown.iter().map(|record| &record["proven_time"]).collect();
    assert_eq!(json!(times), json!([year(2020), year(2020), null]));
    sandbox
        .run(&format!("log show log {PROOF}"))
        .says("existed at 2020")
        .says("no trusted timestamp");
    sandbox.run("log show log").exits(0).says("no timestamp was checked");

    sandbox.run("log excerpt log 2 --checkpoint cp --output proof").exits(0);
    let demand = "log verify proof --excerpt --require-timestamp";
    sandbox.run(&format!("{demand} --tsa-ca root.der")).exits(0).says("record 2 existed at 2020");
    sandbox.run(demand).exits(1);
}

#[test]
fn a_record_that_is_dated_after_its_timestamp_fails() {
    let sandbox = log_dated(&[2026, 2035, 2036]);
    stamp(&sandbox, 2026);
    assert_eq!(problems(&sandbox, &format!("log {PROOF}")), [problem("false-time", 2)]);
    sandbox.run(&format!("log verify log {PROOF}")).says("dated 2035").says("1 later record");
    sandbox.run("log excerpt log 3 --checkpoint cp --output proof").exits(0);
    assert_eq!(problems(&sandbox, "proof --excerpt --tsa-ca root.der"), [problem("false-time", 3)]);
}

#[test]
fn a_checkpoint_can_be_shown_and_signed_by_a_witness() {
    let sandbox = log_dated(&[2019]);
    stamp(&sandbox, 2020);
    sandbox.run("show cp").exits(0).says("1 record, dated").says("with 1 timestamp");
    sandbox.run("keygen witness").exits(0);
    sandbox.run("sign cp --key witness --trust witness.pub").exits(1).says("nothing was signed");
    sandbox.write("fork/records", log_dated(&[2018]).read("log/records"));
    sandbox
        .run("sign cp --key witness --log fork")
        .exits(1)
        .says("the log forks from the checkpoint");
    sandbox.run("sign cp --key witness --log log").exits(0).says("has 2 signatures");
    sandbox
        .run("sign cp --key witness")
        .exits(0)
        .says("already")
        .says("log itself was not checked");
    assert_eq!(
        sandbox.run("show cp --format jsonl").json()["signers"].as_array().unwrap().len(),
        2
    );
    sandbox.run(&format!("log verify log {PROOF} --strict --require-timestamp")).exits(0);
    sandbox.write("cut", &sandbox.read("cp")[..200]);
    sandbox.run("show cut").exits(1).says("the checkpoint: ");
}

#[test]
fn only_a_file_with_a_timestamp_has_a_token_to_export() {
    let sandbox = log_dated(&[2019]);
    sandbox.run("log checkpoint log --output plain").exits(0);
    sandbox.run("timestamp plain --export tokens").exits(2).says("has no timestamp");
    stamp(&sandbox, 2020);
    sandbox.run("timestamp cp --export tokens").exits(0).says("openssl ts -verify");
    let (token, imprint) =
        (sandbox.read("tokens/1.tst"), super::forge::sha256(&sandbox.read("tokens/1.data")));
    assert!(token.windows(32).any(|bytes| bytes == imprint));
}

#[test]
#[ignore = "needs openssl"]
fn openssl_verifies_an_exported_token() {
    let (sandbox, released) =
        (Sandbox::new(), crate::support::repository("tests/released/format-1"));
    for name in ["log.checkpoint", "tsa.pem"] {
        sandbox.write(name, std::fs::read(released.join(name)).unwrap());
    }
    sandbox.run("timestamp log.checkpoint --export tokens").exits(0);
    // The day on which the token was made, so that its certificates never expire here.
    let verify = "openssl ts -verify -token_in -in tokens/1.tst -data tokens/1.data -CAfile tsa.pem \
                  -attime 1798761600";
    sandbox.shell(verify).exits(0).says("Verification: OK");
    sandbox.shell(&format!("echo >> tokens/1.data; {verify}")).exits(1).says("imprint mismatch");
}
