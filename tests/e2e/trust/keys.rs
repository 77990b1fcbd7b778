//! `keygen`, the default key, and the forms that `--key` takes.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use super::threshold::RSA;
use super::{SEAL, seal_with, signer, site, verify};
use crate::support::{BASE, Run, Sandbox};

/// Wraps DER as PEM. The keys here are built from a fixed seed, so that none is stored.
fn pem(sandbox: &Sandbox, label: &str, der: &[u8]) -> String {
    sandbox.write("der", der);
    let body = sandbox.shell("base64 < der").exits(0).stdout;
    format!("-----BEGIN {label}-----\n{body}-----END {label}-----\n")
}

#[test]
fn keygen_writes_a_private_file_and_never_overwrites() {
    let sandbox = Sandbox::with(&[("taken.pub", "someone's key")]);
    sandbox.run("keygen keys/release.v1").exits(0).says("keys/release.v1.pub").says("SHA256:");
    let mode = sandbox.path("keys/release.v1").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    assert_eq!(sandbox.path("keys").read_dir().unwrap().count(), 2);

    let before = sandbox.read("keys/release.v1");
    symlink("nowhere", sandbox.path("link")).unwrap();
    for path in ["keys/release.v1", "taken", "link", "keys"] {
        sandbox.run(&format!("keygen {path}")).exits(2).says("already exists");
    }
    assert_eq!(sandbox.read("keys/release.v1"), before);
    assert_eq!(sandbox.read("taken.pub"), b"someone's key");
    assert!(["taken", "nowhere", "link.pub"].iter().all(|path| !sandbox.path(path).exists()));
}

#[test]
fn eight_first_uses_at_once_make_one_key() {
    let sandbox = site(&[]);
    let start = |number| {
        let seal = format!("{number}.seal");
        let mut command = sandbox.command(&["seal", "site", "--base", BASE, "--seal", &seal]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let children: Vec<_> = (0..8).map(start).collect();
    let runs =
        children.into_iter().map(|child| Run::from(child.wait_with_output().unwrap()).exits(0));
    assert_eq!(runs.filter(|run| run.stderr.contains("made a new signing key")).count(), 1);
    for number in 0..8 {
        verify(&sandbox, &format!("--seal {number}.seal --trust home/id_ed25519.pub")).exits(0);
    }
    sandbox.run("keygen").exits(2).says("already exists");
}

#[test]
fn how_a_key_was_saved_changes_nothing() {
    let sandbox = site(&["a"]);
    let [text, public] = ["a", "a.pub"].map(|file| String::from_utf8(sandbox.read(file)).unwrap());
    for saved in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        format!("# the release key\n\n{text}\nkeep this safe\n"),
        text.replace('\n', " \n    ").trim_end().to_owned(),
        format!("{public}{text}"),
    ] {
        sandbox.write("saved", saved);
        seal_with(&sandbox, "saved").exits(0);
        verify(&sandbox, "--trust a.pub").exits(0);
    }
    sandbox.shell("cat a | $REFSEAL seal site --force --key /dev/stdin").exits(0);
}

#[test]
fn a_pkcs8_key_signs_and_its_pem_public_key_verifies() {
    let (sandbox, seed) = (site(&[]), [7; 32]);
    let public = ed25519_dalek::SigningKey::from_bytes(&seed).verifying_key().to_bytes();
    // RFC 8410 §7 and §4.
    let private = [&b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20"[..], &seed];
    let public = [&b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00"[..], &public];
    sandbox.write("key.pem", pem(&sandbox, "PRIVATE KEY", &private.concat()));
    sandbox.write("public.pem", pem(&sandbox, "PUBLIC KEY", &public.concat()));
    seal_with(&sandbox, "key.pem").exits(0);
    assert_eq!(signer(&verify(&sandbox, "--trust public.pem").exits(0), "counts"), true);
    verify(&sandbox, "--trust key.pem").exits(2).says("it is a private key");
}

#[test]
fn a_key_that_cannot_sign_is_named_and_nothing_is_written() {
    let sandbox = site(&["a", "b"]);
    let [a, b] = ["a", "b"].map(|file| String::from_utf8(sandbox.read(file)).unwrap());
    for (text, cause) in [
        (String::new(), "holds no key"),
        (a[..200].to_owned(), "damaged or cut short"),
        (a.replacen("AAAA", "AAAB", 1), "damaged or cut short"),
        (format!("{a}{b}"), "several keys"),
        (RSA.to_owned(), "an RSA key"),
        (pem(&sandbox, "EC PRIVATE KEY", b"any"), "an ECDSA key"),
    ] {
        sandbox.write("bad", text);
        seal_with(&sandbox, "bad").exits(2).says("cannot use the key bad").says(cause);
    }
    seal_with(&sandbox, "a.pub").exits(2).says("is a public key").says("SSH_AUTH_SOCK");
    seal_with(&sandbox, "absent").exits(2).says("the file that --key names: No such file");
    assert!(!sandbox.path(SEAL).exists() && !sandbox.path("absent").exists());
}
