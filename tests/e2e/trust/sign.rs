//! What `sign` asks, and what it says of the new signature.

use super::{SEAL, allow, signed_by, signer, verify};

#[test]
#[ignore = "needs script"]
fn a_terminal_is_shown_the_seal_and_must_agree() {
    let sandbox = signed_by(&["a"]);
    let before = sandbox.read(SEAL);
    let answer = |answer: &str| {
        let typing = format!("until grep -qs 'y/N' screen; do sleep 0.1; done; echo {answer}");
        let terminal = "script -qefc '$REFSEAL sign site --trust a.pub' screen";
        sandbox.shell(&format!("rm -f screen; timeout 60 sh -c \"{typing}\" | {terminal}"))
    };
    for refusal in ["", "n"] {
        let screen = answer(refusal).exits(2).says("nothing was signed").stdout;
        assert!(screen.split_once("y/N").unwrap().0.contains(crate::support::BASE));
        assert_eq!(sandbox.read(SEAL), before);
    }
    answer("y").exits(0);
    verify(&sandbox, "").exits(0);
}

#[test]
fn a_new_signature_that_would_not_count_is_pointed_out() {
    let sandbox = signed_by(&["a"]);
    sandbox.shell("for key in b c d; do $REFSEAL keygen $key; done").exits(0);
    allow(&sandbox, &[("ann", "a"), ("bo", "b"), ("cy valid-before=\"20200101\"", "c")]);
    let sign = |key| sandbox.run(&format!("sign site --trust signers --key {key}")).exits(0);
    assert_eq!(sign("b").stderr, "");
    sign("c").says("the key that signed is expired");
    sign("d").says("the key that signed is not trusted");
}

#[test]
fn a_new_key_countersigns_after_the_old_one_has_retired() {
    let sandbox = signed_by(&["old"]);
    sandbox.run("keygen new").exits(0);
    allow(&sandbox, &[(r#"ann valid-before="20200101""#, "old"), ("ann", "new")]);
    verify(&sandbox, "--trust signers").exits(1);
    for distrust in ["--trust new.pub", "--trust signers --revoked old.pub"] {
        sandbox.run(&format!("sign site --key new {distrust}")).exits(1).says("nothing was signed");
    }
    sandbox.run("sign site --key new --trust signers").exits(0).says("has retired");
    let run = verify(&sandbox, "--trust signers").exits(0);
    assert_eq!(signer(&run, "counts"), false);
}

#[test]
fn a_threshold_of_nobody_is_refused() {
    verify(&signed_by(&["a"]), "--threshold 0").exits(2).says("1 or more");
}
