//! SSH certificates, as `ssh-keygen` issues and judges them.

use serde_json::json;

use super::openssh::Agent;
use super::{Authority, SEAL, allow, seal_with, signer, site, ssh_keygen, verify, with_fido, year};
use crate::support::{BASE, Sandbox};

const AUTHORITY: &str = "*@example.org cert-authority";

/// A site, with the keys `ca`, `a` and `b`, whose file `signers` trusts what `ca` certifies.
fn organisation() -> Sandbox {
    let sandbox = site(&["ca", "a", "b"]);
    allow(&sandbox, &[(AUTHORITY, "ca")]);
    sandbox
}

/// Seals at a date before any of the tests' certificates expires.
fn seal_long_ago(sandbox: &Sandbox) {
    let seal = format!("$REFSEAL seal site --base {BASE} --force --key a-cert.pub");
    sandbox.shell(&format!("SOURCE_DATE_EPOCH=0 {seal}")).exits(0);
}

fn certify(sandbox: &Sandbox, key: &str, options: &str) {
    with_fido(sandbox, &format!("ssh-keygen -q -s ca -I id {options} {key}.pub")).exits(0);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_certificate_counts_exactly_when_ssh_keygen_accepts_it() {
    let sandbox = organisation();
    let ann = "-n ann@example.org";
    for (line, options, standing) in [
        (AUTHORITY, ann, "trusted"),
        (AUTHORITY, "-n root,ann@example.org -V -1d:+1d", "trusted"),
        (AUTHORITY, "-n ann@example.org -V 20200101:20210101", "expired"),
        (AUTHORITY, "-n ann@example.org -V +1d:+2d", "not-yet-valid"),
        (AUTHORITY, "-n ann@example.com", "invalid-certificate"),
        (AUTHORITY, "", "invalid-certificate"),
        (AUTHORITY, "-n ann@example.org -h", "invalid-certificate"),
        ("*@example.org,!ann@* cert-authority", ann, "invalid-certificate"),
        (r#"* cert-authority,namespaces="git""#, ann, "other-namespace"),
        (r#"* cert-authority,valid-before="20200101""#, ann, "expired"),
        ("*@example.org", ann, "unknown"),
    ] {
        allow(&sandbox, &[(line, "ca")]);
        certify(&sandbox, "a", options);
        seal_long_ago(&sandbox);
        let run = verify(&sandbox, "--trust signers").exits(i32::from(standing != "trusted"));
        assert_eq!(signer(&run, "standing"), standing, "{line} {options}");
        let theirs = sandbox.shell(
            "echo x | ssh-keygen -Y sign -n refseal -f a-cert.pub > sig
             echo x | ssh-keygen -Y verify -n refseal -f signers -I ann@example.org -s sig",
        );
        assert_eq!(theirs.status == Some(0), standing == "trusted", "{line} {options}");
    }
}

#[test]
#[ignore = "needs ssh-keygen and sk-dummy.so"]
fn keys_and_authorities_of_every_type_work() {
    for (authority, key, algorithm, status) in [
        ("-t rsa -b 2048", "-t ecdsa", "", 0),
        ("-t rsa -b 2048", "-t ed25519-sk", "-t rsa-sha2-256", 0),
        ("-t rsa -b 2048", "", "-t ssh-rsa", 1),
        ("-t ecdsa -b 384", "-t rsa -b 2048", "", 0),
        ("-t ed25519-sk", "-t ecdsa-sk", "", 0),
    ] {
        let sandbox = site(&[]);
        ssh_keygen(&sandbox, "ca", authority);
        ssh_keygen(&sandbox, "a", key);
        allow(&sandbox, &[(AUTHORITY, "ca")]);
        certify(&sandbox, "a", &format!("-n ann@example.org {algorithm}"));
        with_fido(&sandbox, &format!("$REFSEAL seal site --base {BASE} --key a-cert.pub")).exits(0);
        verify(&sandbox, "--trust signers").exits(status);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn the_verdict_names_the_authority_and_either_key_can_be_revoked() {
    let sandbox = organisation();
    certify(&sandbox, "a", "-n root,ann@example.org");
    seal_with(&sandbox, "a-cert.pub").exits(0);
    let run = verify(&sandbox, "--trust signers").exits(0);
    assert_eq!(signer(&run, "principals"), json!(["ann@example.org"]));
    sandbox.shell("ssh-keygen -l -f ca.pub").says(signer(&run, "certified_by").as_str().unwrap());
    sandbox.shell("ssh-keygen -l -f a.pub").says(signer(&run, "fingerprint").as_str().unwrap());
    for revoked in ["a.pub", "a-cert.pub", "ca.pub"] {
        let run = verify(&sandbox, &format!("--trust signers --revoked {revoked}")).exits(1);
        assert_eq!(signer(&run, "standing"), "revoked");
    }
    // Whoever trusts the key itself gets no name from a certificate.
    assert_eq!(signer(&verify(&sandbox, "--trust a.pub").exits(0), "principals"), json!([]));

    certify(&sandbox, "a", "-n ann@example.org -O force-command=backup");
    seal_with(&sandbox, "a-cert.pub").exits(0);
    verify(&sandbox, "--trust signers").exits(1).says("force-command");
    sandbox.shell("cp a-cert.pub b-cert.pub").exits(0);
    seal_with(&sandbox, "b-cert.pub").exits(2).says("the key beside it");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_certificate_with_another_name_written_into_it_does_not_count() {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;

    let sandbox = organisation();
    certify(&sandbox, "a", "-n ann@example.com");
    let line = super::public(&sandbox, "a-cert");
    let (key_type, encoded) = line.split_once(' ').unwrap();
    let mut blob = STANDARD.decode(encoded).unwrap();
    let at = blob.windows(11).position(|found| found == b"example.com").unwrap();
    blob[at..at + 11].copy_from_slice(b"example.org");
    sandbox.write("a-cert.pub", format!("{key_type} {}", STANDARD.encode(blob)));
    seal_with(&sandbox, "a-cert.pub").exits(0);
    let run = verify(&sandbox, "--trust signers").exits(1);
    assert_eq!(signer(&run, "standing"), "invalid-certificate");
    assert_eq!(signer(&run, "principals"), json!([]));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_threshold_counts_the_people_that_certificates_name() {
    for (second, status) in [("bo@example.org", 0), ("bo@example.org,Ann@example.org", 1)] {
        let sandbox = organisation();
        certify(&sandbox, "a", "-n ann@example.org");
        certify(&sandbox, "b", &format!("-n {second}"));
        seal_with(&sandbox, "a-cert.pub").exits(0);
        sandbox.run("sign site --trust signers --key a").exits(0).says("already");
        sandbox.run("sign site --trust signers --key b-cert.pub").exits(0);
        verify(&sandbox, "--trust signers --threshold 2").exits(status);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_timestamp_keeps_a_signature_valid_after_its_certificate() {
    let sandbox = organisation();
    certify(&sandbox, "a", "-n ann@example.org -V 20190101:20210101");
    seal_with(&sandbox, "a-cert.pub").exits(2).says("expired at 202");
    seal_long_ago(&sandbox);
    let authority = Authority::new("tsa", year(2020));
    sandbox.write("root.der", authority.root());
    authority.stamp(&sandbox, SEAL).exits(0);
    verify(&sandbox, "--trust signers").exits(1);
    verify(&sandbox, "--trust signers --tsa-ca root.der").exits(0);
}

#[test]
#[ignore = "needs ssh-agent"]
fn a_certificate_signs_a_log_through_the_agent() {
    let sandbox = organisation();
    certify(&sandbox, "a", "-n ann@example.org");
    let _agent = Agent::start(&sandbox);
    sandbox
        .shell(&format!(
            "export SSH_AUTH_SOCK=agent; ssh-add -q a; rm a
             for reference in x y; do
                 $REFSEAL log add log --base {BASE} --reference $reference --key a-cert.pub
             done
             $REFSEAL log checkpoint log --output point --key a-cert.pub"
        ))
        .exits(0);
    let run = sandbox.run("log verify log --checkpoint point --trust signers --json").exits(0);
    assert_eq!(signer(&run, "principals"), json!(["ann@example.org"]));
}
