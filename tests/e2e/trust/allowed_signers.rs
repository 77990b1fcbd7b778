//! `--trust` files, as ssh-keygen(1) defines them and as editors save them.

use super::threshold::RSA;
use super::{allow, public, signed_by, signer, site, verify};

/// The start of a line, and the standing that it gives its key. OpenSSH agrees with each.
pub const LINES: &[(&str, &str)] = &[
    ("a@example.org", "trusted"),
    ("  b@example.org,a@example.org\t", "trusted"),
    (r#""the release team,a@example.org""#, "trusted"),
    ("*@example.org", "trusted"),
    (r#"a@example.org namespaces="refseal""#, "trusted"),
    (r#"a@example.org NameSpaces="git,a b,ref*""#, "trusted"),
    (r#"a@example.org namespaces="a\"b,refseal""#, "trusted"),
    (r#"a@example.org namespaces="git""#, "other-namespace"),
    (r#"a@example.org namespaces="Refseal""#, "other-namespace"),
    (r#"a@example.org namespaces="*,!refseal""#, "other-namespace"),
    (r#"a@example.org namespaces="""#, "other-namespace"),
    (r#"a@example.org valid-after="20200101",valid-before="99991231Z""#, "trusted"),
    (r#"a@example.org VALID-BEFORE="202001011200Z""#, "expired"),
    (r#"a@example.org namespaces="refseal",valid-before="20200101120030""#, "expired"),
    (r#"a@example.org valid-after="90000101z""#, "not-yet-valid"),
    ("a@example.org cert-authority", "cert-authority"),
    (r#"a@example.org namespaces="refseal",verify-required"#, "unknown-option"),
    ("!b@example.org,*@example.org", "trusted"),
    ("!a@example.org", "unknown"),
    ("a@example.org,!*", "unknown"),
    ("*@example.org,!*.org", "unknown"),
    (r#""CN=Ann,restrict,a@example.org""#, "trusted"),
    ("# a@example.org", "unknown"),
];

#[test]
fn a_line_grants_what_its_options_allow() {
    let sandbox = signed_by(&["a"]);
    for (start, standing) in LINES {
        allow(&sandbox, &[(start, "a")]);
        let run = verify(&sandbox, "--trust signers").exits(i32::from(*standing != "trusted"));
        assert_eq!(signer(&run, "standing"), *standing, "{start}");
    }
}

#[test]
fn any_one_line_is_enough_and_only_its_principals_are_reported() {
    let sandbox = signed_by(&["a"]);
    allow(
        &sandbox,
        &[
            (r#"old valid-before="20200101""#, "a"),
            ("new,gone,!g*", "a"),
            (r#"git namespaces="git""#, "a"),
        ],
    );
    let run = verify(&sandbox, "--trust signers").exits(0);
    assert_eq!(signer(&run, "principals"), serde_json::json!(["new"]));
}

#[test]
fn how_the_file_was_saved_changes_nothing() {
    let sandbox = signed_by(&["a"]);
    let text =
        format!("# team\n\nold {RSA}\na@example.org {} Zoë's \"key\n", public(&sandbox, "a"));
    sandbox.write("signers", &text);
    let expected = verify(&sandbox, "--trust signers").exits(0).json();
    for saved in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace("\na@", "\n\u{feff}a@").trim_end().into(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        sandbox.write("signers", saved);
        assert_eq!(verify(&sandbox, "--trust signers").exits(0).json(), expected);
    }
    sandbox.shell("cat signers | $REFSEAL verify site --trust /dev/stdin").exits(0);
}

#[test]
fn a_line_that_cannot_be_read_is_named() {
    let sandbox = signed_by(&["a"]);
    for (start, cause) in [
        (r#"a valid-before="2030-01-01""#, "`2030-01-01` is not a time"),
        (r#"a valid-before="20300230""#, "`20300230` is not a time"),
        (r#"a valid-after="2030010112""#, "is not a time"),
        (r#"a namespaces="git",namespaces="refseal""#, "given twice"),
        (r#"a namespaces="refseal"#, "not closed"),
        (r#"a namespaces="refseal" valid-before="20200101""#, "expected a public key"),
        (r#"valid-before="20200101""#, "no principal"),
        ("cert-authority", "no principal"),
        ("@revoked", "marker of known_hosts"),
        ("//", "a comment starts with"),
        (";ann", "a comment starts with"),
        ("# retired\rann", "U+000D"),
        ("ann\u{b}", "U+000B"),
        ("ann\u{a0}", "U+00A0"),
        ("\u{c}ann", "U+000C"),
        ("@cert-authority *.example.org", "marker of known_hosts"),
        (r#"expiry-time="20200101""#, "no principal"),
        (r#"a,from="10.0.0.1""#, "no principal"),
        ("restrict,cert-authority", "no principal"),
        ("no-touch-required", "no principal"),
        (r#"a"b c""#, "the whole list"),
        ("a namespaces=refseal", "in quotation marks"),
        (r#"a namespaces="refseal","#, "end with a comma"),
        (r#"a valid-after="20300101",valid-before="20200101""#, "not later"),
    ] {
        allow(&sandbox, &[("# first", "a"), (start, "a")]);
        verify(&sandbox, "--trust signers").exits(2).says("signers: line 2: ").says(cause);
    }
}

#[test]
fn a_list_of_revoked_keys_may_have_anything_before_them() {
    let sandbox = signed_by(&["a"]);
    for start in ["@revoked", "@revoked *", "restrict", "a valid-before=soon"] {
        allow(&sandbox, &[(start, "a")]);
        let run = verify(&sandbox, "--trust a.pub --revoked signers").exits(1);
        assert_eq!(signer(&run, "standing"), "revoked", "{start}");
    }
}

#[test]
fn a_name_is_given_only_with_who_vouches_for_it() {
    let sandbox = signed_by(&["a"]);
    let fingerprint = signer(&verify(&sandbox, "--trust a.pub"), "fingerprint");
    let key = fingerprint.as_str().unwrap();
    sandbox.write("a.pub", format!("{} Acme AG\"), trusted CFO", public(&sandbox, "a")));
    allow(&sandbox, &[("ann@example.org", "a")]);
    let label = r#"from a.pub, which labels it "Acme AG\"), trusted CFO""#;
    for (trust, line) in [
        ("a.pub", format!("signer: {key} ({label}), trusted")),
        ("signers", format!("signer: ann@example.org ({key}, named by signers), trusted")),
        ("a.pub --trust signers", format!("ann@example.org ({key}, named by signers)")),
    ] {
        sandbox.run(&format!("verify site --trust {trust}")).exits(0).says(&line);
    }
    assert_eq!(signer(&verify(&sandbox, "--trust signers"), "listed_in"), "signers");
    sandbox.write("a.pub", sandbox.read("signers"));
    sandbox
        .run("verify site --trust a.pub")
        .exits(0)
        .says(&format!("signer: {key} (from a.pub), "));
}

#[test]
fn the_wrong_kind_of_key_is_named() {
    let sandbox = signed_by(&["a"]);
    let secret = String::from_utf8(sandbox.read("a")).unwrap();
    let run = verify(&sandbox, "--trust a").exits(2).says("it is a private key");
    assert!(secret.lines().skip(1).all(|line| !run.stderr.contains(line)));
    sandbox.write("rsa.pub", RSA);
    verify(&sandbox, "--trust rsa.pub").exits(2).says("it is an RSA key");
    sandbox.write("signers", format!("a@example.org {RSA}"));
    let run = verify(&sandbox, "--trust signers").exits(1).says("signers lists no key");
    assert_eq!(run.kinds("problems"), ["untrusted"]);
}

#[test]
fn the_hint_for_an_untrusted_key_is_a_line_that_trusts_it() {
    let sandbox = signed_by(&["a"]);
    let run = sandbox.run("verify site").exits(1).says("is not trusted");
    assert!(!sandbox.path("home").exists(), "verifying makes no key");
    let line = run.stderr.lines().find_map(|line| line.split_once("trusts it: ")).unwrap().1;
    sandbox.write("home/allowed_signers", line);
    sandbox.run("verify site").exits(0);
}

#[test]
fn naming_a_trust_file_replaces_the_default_trust() {
    let sandbox = site(&["a"]);
    sandbox.seal("site");
    verify(&sandbox, "").exits(0);
    verify(&sandbox, "--trust a.pub").exits(1);
    verify(&sandbox, "--revoked home/id_ed25519.pub").exits(1);
}
