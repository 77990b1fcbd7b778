//! `keygen`, the default key, and the forms that `--key` takes.

use std::process::Stdio;

use refseal_manifest::signing::KeyFile;

use super::threshold::RSA;
use super::{SEAL, seal_with, signed_by, signer, site, verify};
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
    #[cfg(unix)]
    sandbox.shell("ls -l keys/release.v1").says("-rw-------");
    assert_eq!(sandbox.path("keys").read_dir().unwrap().count(), 2);

    let before = sandbox.read("keys/release.v1");
    sandbox.symlink("nowhere", "link");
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

    // As 1Password exports it.
    let start = b"\x30\x53\x02\x01\x01\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
    let exported = [&start[..], &seed, b"\xa1\x23\x03\x21\x00", public[1]];
    sandbox.write("key.pem", pem(&sandbox, "PRIVATE KEY", &exported.concat()));
    seal_with(&sandbox, "key.pem").exits(0);
    verify(&sandbox, "--trust public.pem").exits(0);
}

#[test]
fn a_key_or_its_fingerprint_stands_in_for_a_file_and_is_never_taken_for_one() {
    let sandbox = signed_by(&["a"]);
    sandbox.run("keygen b").exits(0);
    let forms = |key: &str| {
        let line = String::from_utf8(sandbox.read(&format!("{key}.pub"))).unwrap();
        let key = KeyFile::parse(line.as_bytes()).unwrap().public_key().unwrap();
        [key.to_openssh(), key.fingerprint(), format!("name {line}"), line]
    };
    let verify = |options: &[&str]| Run::of(sandbox.command(&["verify", "site"]).args(options));
    for (own, other) in forms("a").iter().zip(forms("b")) {
        verify(&["--trust", own]).exits(0);
        verify(&["--trust", "a.pub", "--revoked", own]).exits(1).says("is revoked");
        verify(&["--trust", own, "--trust", "a.pub", "--threshold", "2"]).exits(1);
        sandbox.write(&other, sandbox.read("a.pub"));
        verify(&["--trust", &other]).exits(1).says("not trusted");
    }
    verify(&["--trust", &forms("a")[1][..30]]).exits(2).says("43 more characters");
    verify(&["--trust", &forms("a")[0][..50]]).exits(2).says("damaged or cut short");
}

#[test]
fn a_key_that_cannot_sign_is_named_and_nothing_is_written() {
    let sandbox = site(&["a", "b"]);
    let [a, b] = ["a", "b"].map(|file| String::from_utf8(sandbox.read(file)).unwrap());
    for (text, cause) in [
        (String::new(), "contains no key"),
        (a[..200].to_owned(), "damaged or cut short"),
        (a.replacen("AAAA", "AAAB", 1), "damaged or cut short"),
        (format!("{a}{b}"), "several keys"),
        (RSA.to_owned(), "an RSA key"),
        (pem(&sandbox, "EC PRIVATE KEY", b"any"), "damaged or cut short"),
        (pem(&sandbox, "DSA PRIVATE KEY", b"any"), "a DSA key"),
        (pem(&sandbox, "PGP PRIVATE KEY BLOCK", b"any"), "gpg --export-ssh-key"),
        ("PuTTY-User-Key-File-3: ssh-ed25519".to_owned(), "puttygen"),
    ] {
        sandbox.write("bad", text);
        seal_with(&sandbox, "bad").exits(2).says("cannot use the key bad").says(cause);
    }
    seal_with(&sandbox, "a.pub").exits(2).says("is a public key").says("SSH_AUTH_SOCK");
    seal_with(&sandbox, "absent").exits(2).says("the file that --key names: ");
    assert!(!sandbox.path(SEAL).exists() && !sandbox.path("absent").exists());
}
