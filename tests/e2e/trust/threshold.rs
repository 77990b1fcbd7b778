//! `--threshold` counts people, and `--revoked` takes keys away.

use super::{allow, public, signed_by, signer, verify};

/// An RSA key that is far too short to sign.
pub const RSA: &str = "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAAAAQE=";

#[test]
fn one_key_under_two_names_counts_once() {
    let sandbox = signed_by(&["a"]);
    allow(&sandbox, &[("release@example.org", "a"), ("security@example.org", "a")]);
    let run = verify(&sandbox, "--trust signers --trust a.pub --threshold 2").exits(1);
    assert_eq!(run.kinds("problems"), ["threshold"]);
    let names = signer(&verify(&sandbox, "--trust signers").exits(0), "principals");
    assert_eq!(names, serde_json::json!(["release@example.org", "security@example.org"]));
}

#[test]
fn one_person_with_two_keys_counts_once() {
    let sandbox = signed_by(&["a", "b"]);
    sandbox.run("keygen c").exits(0);
    let (x, y) = ("x@example.org", "y@example.org");
    for (lines, people) in [
        (&[(x, "a"), (y, "b")][..], 2),
        (&[(x, "a"), (x, "b")], 1),
        (&[(x, "a"), ("X@Example.org", "b")], 1),
        (&[(x, "a"), ("y@example.org,x@example.org", "b")], 1),
        (&[(x, "a"), ("*@example.org", "b")], 1),
        (&[("*", "a"), ("*", "b")], 1),
        (&[(x, "a"), ("*@example.org,!x@*", "b")], 2),
        (&[(x, "a"), (y, "b"), (x, "c"), (r#"y@example.org valid-before="20200101""#, "c")], 1),
        (&[(x, "a"), (y, "b"), ("*@example.org cert-authority", "c")], 2),
    ] {
        allow(&sandbox, lines);
        let run = verify(&sandbox, "--trust signers --threshold 3").exits(1);
        assert_eq!(run.json()["problems"][0]["people"], people, "{lines:?}");
        verify(&sandbox, "--trust signers --threshold 2").exits(2 - people);
    }
}

#[test]
fn bare_keys_are_different_people_even_with_one_comment() {
    let sandbox = signed_by(&["a", "b"]);
    let lines = ["a", "b"].map(|key| format!("{} user@laptop\n", public(&sandbox, key)));
    sandbox.write("both.pub", lines.concat());
    verify(&sandbox, "--trust both.pub --threshold 2").exits(0);
    verify(&sandbox, "--trust a.pub --trust a.pub --threshold 2").exits(1);
    verify(&sandbox, "--trust a.pub --threshold 0").exits(2);
}

#[test]
fn a_revoked_key_never_counts() {
    let sandbox = signed_by(&["a", "b"]);
    let a = public(&sandbox, "a");
    for list in [
        format!("{a}\n"),
        format!("\u{feff}# stolen\r\n\r\n{RSA} old\r\n  {a} laptop"),
        format!("a@example.org namespaces=\"git\" {a}\n"),
    ] {
        sandbox.write("revoked", list);
        let run = verify(&sandbox, "--trust a.pub --revoked revoked").exits(1);
        assert_eq!(signer(&run, "standing"), "revoked");
        let both = "--trust a.pub --trust b.pub --revoked revoked";
        verify(&sandbox, both).exits(0);
        let run = verify(&sandbox, &format!("{both} --threshold 2")).exits(1);
        assert_eq!(run.kinds("problems"), ["threshold"]);
    }
    sandbox.write("revoked", "# none so far\n");
    verify(&sandbox, "--trust a.pub --revoked revoked").exits(0).says("revoked lists no key");
}

#[test]
fn a_revocation_list_that_is_not_fully_understood_stops_verification() {
    let sandbox = signed_by(&["a", "b"]);
    let (a, b) = (public(&sandbox, "a"), public(&sandbox, "b"));
    let fingerprint = signer(&verify(&sandbox, "--trust a.pub"), "fingerprint");
    for (list, cause) in [
        (format!("{b}\n{}\n", &a[..60]), "revoked: line 2: the key is damaged"),
        (format!("{}\n", fingerprint.as_str().unwrap()), "expected a public key"),
        (format!("{}\n", &a[12..]), "expected a public key"),
        (format!("{b} laptop{a}\n"), "two keys"),
        (format!("{RSA} laptop{a}\n"), "two keys"),
        ("SSHKRL\n\0\0\0\0\x01".to_owned(), "(KRL)"),
        (String::from_utf8(sandbox.read("a")).unwrap(), "private key"),
        ("#\n".repeat(3 << 20), "past the limit"),
    ] {
        sandbox.write("revoked", list);
        verify(&sandbox, "--trust a.pub --revoked revoked").exits(2).says(cause);
    }
    verify(&sandbox, "--trust a.pub --revoked absent").exits(2).says("cannot read absent");
}
