//! The signing key is never sealed, however it was saved.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{seal_with, site};
use crate::support::Sandbox;

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(order).collect()
}

fn wrapped(bytes: impl AsRef<[u8]>) -> String {
    let letters = STANDARD.encode(bytes).into_bytes();
    String::from_utf8(letters.chunks(76).collect::<Vec<_>>().join(&b'\n')).unwrap()
}

/// The key in `file` as editors, shells and CI systems store it.
fn forms(sandbox: &Sandbox, file: &str) -> Vec<Vec<u8>> {
    let pem = String::from_utf8(sandbox.read(file)).unwrap();
    let body: String = pem.lines().filter(|line| !line.starts_with("-----")).collect();
    let mut forms = vec![
        utf16(&pem, u16::to_le_bytes),
        utf16(&pem, u16::to_be_bytes),
        utf16(&body, u16::to_le_bytes),
        utf16(&wrapped(&pem), u16::to_le_bytes),
        wrapped(utf16(&pem, u16::to_le_bytes)).into(),
        format!("SIGNING_KEY={body}\n").into(),
        format!("data:\n  key: {}\n  other: eA==\n", STANDARD.encode(&pem)).into(),
        STANDARD.decode(&body).unwrap(),
        wrapped(STANDARD.encode(&pem)).into(),
        pem.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
        hex::encode(&pem).into(),
        pem.replace('\n', "\n2027-01-02T12:00:00Z ").into(),
        pem.replace('\n', "<br class=x>\n").into(),
        pem.replace('\n', "&#10;").replace('+', "&#x2B;").into(),
        pem.replace('\n', "\\u000A").replace('+', "\\u002B").into(),
        pem.replace(' ', "%20").replace('\n', "%0A").replace('/', "%2F").into(),
    ];
    // Whatever comes first moves the key within base64's groups, and across its line breaks.
    forms.extend([0, 1, 2, 33].map(|before| wrapped("#".repeat(before) + &pem).into_bytes()));
    forms
}

#[track_caller]
fn assert_refused_in_every_form(sandbox: &Sandbox, key: &str, other: &str) {
    for (number, form) in forms(sandbox, key).iter().enumerate() {
        sandbox.write("site/notes.txt", form);
        let run = seal_with(sandbox, key);
        assert_eq!(run.status, Some(2), "form {number} of {key}");
        run.says("notes.txt").says("private signing key");
    }
    sandbox.write("site/notes.txt", forms(sandbox, key).concat());
    seal_with(sandbox, other).exits(0);
}

#[test]
fn the_signing_key_is_found_in_utf_16_and_in_base64() {
    let sandbox = site(&["a"]);
    sandbox.fixed_key("pkcs8", 7);
    assert_refused_in_every_form(&sandbox, "a", "pkcs8");
    assert_refused_in_every_form(&sandbox, "pkcs8", "a");
}

#[test]
fn the_signing_key_is_found_in_a_small_archive() {
    let sandbox = site(&["a", "b"]);
    sandbox.shell("tar -czf backup.tar.gz b.pub a; gzip -k a").exits(0);
    sandbox.write("backup.ZIP", crate::formats::build::zip(&[("keys/a", &sandbox.read("a"))]));
    for name in ["backup.tar.gz", "a.gz", "backup.ZIP"] {
        sandbox.shell(&format!("cp {name} site")).exits(0);
        seal_with(&sandbox, "a").exits(2).says(name).says("private signing key");
        seal_with(&sandbox, "b").exits(0);
        sandbox.shell(&format!("rm site/{name}")).exits(0);
    }
}

#[test]
#[ignore = "needs openssl and ssh-keygen"]
fn so_is_a_key_of_any_other_type() {
    let sandbox = site(&["a"]);
    for make in [
        "openssl genpkey -algorithm rsa -out key",
        "openssl genrsa -traditional -out key 2048",
        "openssl ecparam -genkey -noout -name secp521r1 -out key",
        "openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out key",
        "rm key; ssh-keygen -q -t ecdsa -b 384 -N '' -f key",
    ] {
        sandbox.shell(make).exits(0);
        assert_refused_in_every_form(&sandbox, "key", "a");
    }
}
