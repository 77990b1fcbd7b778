//! A private key or a passphrase that is put in the wrong place is never printed.

use super::{SEAL, public, signed_by, verify, with_fido};
use crate::support::{BASE, Run, Sandbox};

fn text(sandbox: &Sandbox, file: &str) -> String {
    String::from_utf8(sandbox.read(file)).unwrap()
}

/// The ways in which the key in `file` ends up in a variable.
fn forms(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let pem = text(sandbox, file);
    let body: Vec<_> = pem.lines().filter(|line| !line.starts_with("-----")).collect();
    let encoded = sandbox.shell(&format!("base64 < {file}")).exits(0).stdout;
    let one_line = [pem.replace('\n', "\\n"), body.concat(), encoded.replace('\n', "")];
    [body.join("\n"), pem.clone(), encoded].into_iter().chain(one_line).collect()
}

/// Asserts that no sixteen characters of the secret's base64 were printed.
#[track_caller]
fn assert_hidden(run: &Run, secret: &str) {
    let printed = [&*run.stdout, &run.stderr].concat();
    for word in secret.split([' ', '\n', '-', '\\']) {
        for start in 0..word.len().saturating_sub(15) {
            assert!(!printed.contains(&word[start..start + 16]), "{printed}");
        }
    }
}

fn with_secret(sandbox: &Sandbox, secret: &str, line: &str) -> Run {
    let mut shell = sandbox.program("sh");
    shell.env("REFSEAL", crate::support::refseal()).env("SECRET", secret);
    Run::of(shell.args(["-c", line]))
}

#[test]
fn a_key_on_the_command_line_is_refused_wherever_it_stands() {
    let sandbox = signed_by(&["a"]);
    sandbox.fixed_key("pkcs8", 7);
    let entries = || sandbox.path("").read_dir().unwrap().count();
    let before = entries();
    for secret in [forms(&sandbox, "a"), forms(&sandbox, "pkcs8")].concat() {
        for line in [
            r#"$REFSEAL seal site --force --key "$SECRET""#,
            r#"$REFSEAL seal site --force --key="$SECRET""#,
            r#"$REFSEAL seal site --force --key $SECRET"#,
            r#"$REFSEAL verify site --trust="$SECRET" --json"#,
            r#"$REFSEAL verify site --threshold="$SECRET""#,
            r#"$REFSEAL keygen -- "keys/$SECRET""#,
            r#"$REFSEAL log add log --base https://example.org/ --reference x --note="$SECRET""#,
            r#"$REFSEAL "$SECRET""#,
            r#"REFSEAL_HOME="$SECRET" $REFSEAL keygen"#,
        ] {
            let run = with_secret(&sandbox, &secret, line).exits(2).says("contains a private key");
            assert_hidden(&run, &secret);
            assert!(!line.contains("--json") || run.json()["ok"] == false);
        }
    }
    assert_eq!(entries(), before);
}

#[test]
fn a_passphrase_or_a_seed_in_place_of_its_file_is_not_repeated() {
    let sandbox = signed_by(&["a"]);
    for secret in ["correct horse battery", "--horse", "horse/9d61b19deffd5a60ba844af492ec2cc4"] {
        for option in ["--passphrase-file", "--key"] {
            for value in [r#" "$SECRET""#, r#"="$SECRET""#, " $SECRET"] {
                let line = format!("$REFSEAL sign site {option}{value}");
                let run = with_secret(&sandbox, secret, &line).exits(2);
                assert!(
                    !run.says(&format!("the file that {option} names")).stderr.contains("horse")
                );
            }
        }
    }
    for line in ["--passphrase horse", "--passphrase=horse"] {
        assert!(!sandbox.run(&format!("sign site {line}")).exits(2).stderr.contains("horse"));
    }
}

#[test]
fn a_key_in_a_file_or_a_variable_of_another_kind_is_not_quoted() {
    let sandbox = signed_by(&["a"]);
    for secret in forms(&sandbox, "a") {
        sandbox.write("secret", &secret);
        for line in [
            "$REFSEAL verify site --json --trust secret",
            "$REFSEAL verify site --json --revoked secret",
            "$REFSEAL verify site --json --tsa-ca secret",
            "$REFSEAL verify site --json --seal secret",
            "$REFSEAL verify site --json --config secret",
            "$REFSEAL audit site --json --baseline secret",
            r#"REFSEAL_CONFIG="$SECRET" $REFSEAL verify site"#,
            "$REFSEAL check secret --json",
            "$REFSEAL log import log secret --key a",
            r#"SOURCE_DATE_EPOCH="$SECRET" $REFSEAL seal site --force --key a"#,
        ] {
            let run = with_secret(&sandbox, &secret, line);
            assert_ne!(run.status, Some(0), "{line}");
            assert_hidden(&run, &secret);
        }
    }
}

#[test]
fn a_key_in_any_field_of_a_trust_file_is_refused() {
    let sandbox = signed_by(&["a"]);
    let key = public(&sandbox, "a");
    for secret in forms(&sandbox, "a").iter().filter(|secret| !secret.contains('\n')) {
        for line in [
            format!("{secret} {key}"),
            format!("a valid-before=\"{secret}\" {key}"),
            format!("a namespaces=\"{secret}\" {key}"),
            format!("a {secret} {key}"),
            format!("{key} {secret}"),
        ] {
            sandbox.write("signers", line);
            let run = verify(&sandbox, "--trust signers").exits(2).says("it is a private key");
            assert_hidden(&run, secret);
        }
    }
}

#[test]
fn what_is_public_is_not_taken_for_a_secret() {
    let sandbox = signed_by(&["a"]);
    sandbox.write("root", super::Authority::new("tsa", super::year(2020)).root());
    for file in ["a.pub", "root", SEAL] {
        let note = sandbox.shell(&format!("base64 < {file}")).stdout + &public(&sandbox, "a");
        let add = ["log", "add", "log", "--base", BASE, "--reference", "x", "--note", &note];
        Run::of(&mut sandbox.command(&add)).exits(0);
    }
}

#[test]
#[ignore = "needs openssl, ssh-keygen and sk-dummy.so"]
fn keys_of_other_algorithms_and_locked_ones_are_recognised() {
    let sandbox = Sandbox::new();
    for make in [
        "openssl genpkey -algorithm ed25519 -aes256 -pass pass:secret -out key",
        "openssl genpkey -algorithm rsa -pkeyopt rsa_keygen_bits:1024 -out key",
        "openssl genrsa -traditional -out key 1024",
        "openssl ecparam -genkey -noout -name prime256v1 -out key",
        "openssl ecparam -genkey -noout -name secp521r1 -out key",
        "openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-384 -out key",
        "rm key; ssh-keygen -q -t ecdsa -N secret -f key",
        "rm key; ssh-keygen -q -t rsa -b 2048 -N '' -f key",
        "rm key; ssh-keygen -q -t ecdsa -m PEM -N secret -f key",
        "rm key; ssh-keygen -q -t ed25519-sk -N '' -f key",
    ] {
        with_fido(&sandbox, make).exits(0);
        // Without its first line, a key in OpenSSL's old encryption is only random bytes.
        let is_marked = |form: &String| !form.starts_with("Proc-Type");
        for secret in forms(&sandbox, "key").into_iter().filter(is_marked) {
            let run = with_secret(&sandbox, &secret, r#"$REFSEAL verify . --trust "$SECRET""#);
            assert_hidden(&run.exits(2).says("contains a private key"), &secret);
        }
    }
}
