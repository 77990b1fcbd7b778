//! ECDSA, RSA and FIDO keys, as OpenSSH and OpenSSL make them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use refseal_manifest::signing::ssh;
use serde_cbor::Value;

use super::openssh::{Agent, ssh_keygen, with_fido};
use super::{SEAL, allow, public, seal_with, signer, site, verify};
use crate::support::{BASE, Sandbox};

const TYPES: [&str; 7] = [
    "ed25519",
    "ecdsa -b 256",
    "ecdsa -b 384",
    "ecdsa -b 521",
    "rsa -b 2048",
    "ecdsa-sk",
    "ed25519-sk",
];

/// Runs a script at a fixed time, with the sandbox's agent if there is one.
fn script(sandbox: &Sandbox, text: &str) -> crate::support::Run {
    with_fido(sandbox, &format!("export SSH_AUTH_SOCK=agent SOURCE_DATE_EPOCH=1700000000; {text}"))
}

fn seal(sandbox: &Sandbox, key: &str) -> Vec<u8> {
    script(sandbox, &format!("$REFSEAL seal site --base {BASE} --force --key {key}")).exits(0);
    sandbox.read(SEAL)
}

/// Writes what the seal's first signature signs to `signed`, and that signature to `signed.sig`.
fn export_for_ssh_keygen(sandbox: &Sandbox, key: &str) {
    type Signatures = Vec<(Value, Value, Value)>;
    let file = sandbox.read(SEAL);
    let mut items = serde_cbor::Deserializer::from_slice(&file[11..]).into_iter();
    let (header, _, payload, signatures): (Value, Value, Value, Signatures) =
        items.next().unwrap().unwrap();
    let (own, _, Value::Bytes(signature)) = &signatures[0] else { panic!("no signature") };
    let signed = ("Signature", header, own, Value::Bytes(Vec::new()), payload);
    sandbox.write("signed", serde_cbor::to_vec(&signed).unwrap());
    let key = STANDARD.decode(public(sandbox, key).split_once(' ').unwrap().1).unwrap();
    let fields = ssh::join(&[&key, b"refseal", b"", b"sha512", signature]);
    let body = STANDARD.encode([b"SSHSIG\0\0\0\x01", &fields[..]].concat());
    let armored = format!("-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----\n");
    sandbox.write("signed.sig", armored);
}

fn ssh_keygen_verifies(sandbox: &Sandbox, key: &str) -> bool {
    export_for_ssh_keygen(sandbox, key);
    let run =
        sandbox.shell("ssh-keygen -Y verify -n refseal -f signers -I a -s signed.sig < signed");
    run.status == Some(0)
}

#[test]
#[ignore = "needs ssh-keygen, ssh-agent and sk-dummy.so"]
fn every_type_signs_everything_from_a_file_and_from_an_agent() {
    for key_type in TYPES {
        let sandbox = site(&["first"]);
        ssh_keygen(&sandbox, "a", &format!("-t {key_type}"));
        allow(&sandbox, &[("a", "a"), ("first", "first")]);
        let sign_everything = |key: &str| {
            seal(&sandbox, "first");
            let commands = format!(
                "$REFSEAL sign site --trust signers --key {key}
                 $REFSEAL verify site --trust signers --threshold 2
                 $REFSEAL log add log --base {BASE} --reference x --key {key}
                 $REFSEAL log checkpoint log --output checkpoint --key {key}
                 $REFSEAL log verify log --checkpoint checkpoint --trust a.pub"
            );
            script(&sandbox, &commands).exits(0);
            let sealed = seal(&sandbox, key);
            let run = verify(&sandbox, "--trust a.pub").exits(0);
            let fingerprint = signer(&run, "fingerprint");
            sandbox.shell("ssh-keygen -l -f a.pub").says(fingerprint.as_str().unwrap());
            verify(&sandbox, "--trust signers --revoked a.pub").exits(1);
            (sealed, run.json()["id"].as_str().unwrap().to_owned())
        };
        let (by_file, id_by_file) = sign_everything("a");
        let is_fido = key_type.ends_with("-sk");
        assert_eq!(seal(&sandbox, "a") == by_file, !is_fido, "{key_type}");
        assert!(key_type == "ed25519" || ssh_keygen_verifies(&sandbox, "a"), "{key_type}");

        let _agent = Agent::start(&sandbox);
        script(&sandbox, "ssh-add -q a; mv a site/backup").exits(0);
        script(&sandbox, "$REFSEAL seal site --force --key a.pub").exits(2).says("backup");
        script(&sandbox, "rm site/backup").exits(0);
        let (by_agent, id_by_agent) = sign_everything("a.pub");
        assert!(ssh_keygen_verifies(&sandbox, "a"), "{key_type}");
        // The id covers the salts. Those of the other keys are random.
        let derives_salts = matches!(key_type, "ed25519" | "rsa -b 2048");
        assert_eq!(id_by_agent == id_by_file, derives_salts, "{key_type}");
        assert_eq!(seal(&sandbox, "a.pub") == by_agent, derives_salts, "{key_type}");
    }
}

#[test]
#[ignore = "needs ssh-keygen and sk-dummy.so"]
fn a_fido_key_is_touched_once_and_a_touch_is_judged_as_ssh_keygen_does() {
    let sandbox = site(&[]);
    ssh_keygen(&sandbox, "touch", "-t ed25519-sk -N secret");
    ssh_keygen(&sandbox, "none", "-t ecdsa-sk -O no-touch-required");
    let piped = "cat touch | REFSEAL_PASSPHRASE=secret $REFSEAL seal site --key /dev/stdin";
    let run = script(&sandbox, piped).exits(0);
    assert_eq!(run.stderr.matches("Confirm user presence").count(), 1, "{}", run.stderr);
    assert_eq!(
        signer(&sandbox.run("verify site --json --trust touch.pub").exits(0), "touched"),
        true
    );

    seal(&sandbox, "none");
    sandbox.run("verify site --trust none.pub").exits(0).says("signed without a touch");
    for start in ["a", "a no-touch-required", "a verify-required"] {
        allow(&sandbox, &[(start, "none")]);
        let counts = signer(&verify(&sandbox, "--trust signers"), "counts");
        assert_eq!(counts, ssh_keygen_verifies(&sandbox, "none"), "{start}");
    }
    let without_device = "SSH_SK_PROVIDER=/absent.so $REFSEAL seal site --force --key none";
    sandbox.shell(without_device).exits(2).says("ssh-keygen, which failed");
}

#[test]
#[ignore = "needs ssh-keygen and openssl"]
fn every_form_of_a_key_signs_and_is_kept_out_of_a_bundle() {
    for (key_type, form) in [
        ("rsa -b 3072", "RFC4716"),
        ("rsa -b 2048", "PEM"),
        ("rsa -b 2048", "PKCS8"),
        ("rsa -b 2560", "RFC4716"),
        ("ecdsa -b 256", "RFC4716"),
        ("ecdsa -b 384", "PEM"),
        ("ecdsa -b 521", "PKCS8"),
        ("ecdsa-sk", "RFC4716"),
    ] {
        let sandbox = site(&[]);
        ssh_keygen(&sandbox, "a", &format!("-t {key_type} -m {form}"));
        seal(&sandbox, "a");
        verify(&sandbox, "--trust a.pub").exits(0);
        if form != "RFC4716" {
            let locking = "openssl pkey -in a -pubout -out a.pem
                openssl pkey -in a -aes256 -passout pass:secret -out locked; echo secret > phrase";
            sandbox.shell(locking).exits(0);
            seal(&sandbox, "locked --passphrase-file phrase");
            verify(&sandbox, "--trust a.pem").exits(0);
        }
        let text = String::from_utf8(sandbox.read("a")).unwrap();
        sandbox.write("site/env.json", serde_json::json!({"key": text}).to_string());
        script(&sandbox, "$REFSEAL seal site --force --key a").exits(2).says("env.json");
    }
}

#[test]
#[ignore = "needs ssh-keygen and openssl"]
fn a_key_that_cannot_be_read_is_converted_by_the_command_in_the_hint() {
    let old_cipher =
        "openssl genpkey -algorithm ed25519 | openssl pkcs8 -topk8 -passout pass:secret";
    let (keygen, openssl) = ("-P secret -N secret", "-passin pass:secret -passout pass:secret");
    for (make, hint, answers) in [
        (
            "ssh-keygen -q -t ed25519 -a 2 -N secret -Z 3des-cbc -f KEY",
            "ssh-keygen -p -f KEY",
            keygen,
        ),
        ("ssh-keygen -q -t ecdsa -m PEM -N secret -f KEY", "ssh-keygen -p -f KEY", keygen),
        (
            &format!("{old_cipher} -v2 des3 -out KEY"),
            "openssl pkey -aes256 -in KEY -out NEW",
            openssl,
        ),
        (
            &format!("{old_cipher} -v1 PBE-SHA1-3DES -out KEY"),
            "openssl pkey -aes256 -in KEY -out NEW",
            openssl,
        ),
        (
            "openssl ecparam -genkey -name prime256v1 -param_enc explicit -out KEY",
            "openssl pkey -in KEY -out NEW",
            "-ec_param_enc named_curve",
        ),
    ] {
        let sandbox = site(&[]);
        sandbox.shell(&format!("{make}; echo secret > phrase")).exits(0);
        let run = seal_with(&sandbox, "KEY --passphrase-file phrase").exits(2);
        run.says("which refseal cannot read").says(hint);
        sandbox.shell(&format!("{hint} {answers}; test -e NEW || mv KEY NEW")).exits(0);
        seal_with(&sandbox, "NEW --passphrase-file phrase").exits(0);
    }
}
