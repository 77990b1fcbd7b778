//! Keys, trust files and agents as OpenSSH itself makes and reads them.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::allowed_signers::LINES;
use super::{SEAL, allow, public, seal_with, signer, site, verify};
use crate::support::{BASE, Run, Sandbox};

/// OpenSSH's stand-in for a FIDO key, from Debian's `openssh-tests`.
fn sk_dummy() -> String {
    let debian = "/usr/lib/openssh/regress/misc/sk-dummy/sk-dummy.so";
    std::env::var("REFSEAL_SK_DUMMY").unwrap_or(debian.to_owned())
}

/// Runs a script in which OpenSSH finds a FIDO key.
pub fn with_fido(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.shell(&format!("export SSH_SK_PROVIDER='{}'; {script}", sk_dummy()))
}

pub fn ssh_keygen(sandbox: &Sandbox, key: &str, options: &str) {
    with_fido(sandbox, &format!("ssh-keygen -q -a 2 -t ed25519 -N '' {options} -f {key}")).exits(0);
}

/// An `ssh-agent` at the socket `agent` in the sandbox, until it is dropped.
pub struct Agent(Child);

impl Agent {
    pub fn start(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.program("ssh-agent");
        command
            .args(["-D", "-P", &sk_dummy(), "-a"])
            .arg(sandbox.path("agent"))
            .stdout(Stdio::piped());
        let mut agent = Self(command.spawn().unwrap());
        // It prints its address once it is listening.
        BufReader::new(agent.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        agent
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn two_of_three_people_sign_off() {
    let sandbox = site(&[]);
    ["a", "b", "c", "outsider"].iter().for_each(|key| ssh_keygen(&sandbox, key, ""));
    allow(&sandbox, &[("a@example.org", "a"), ("b@example.org", "b"), ("c@example.org", "c")]);
    seal_with(&sandbox, "a").exits(0);
    for key in ["a", "outsider"] {
        sandbox.run(&format!("sign site --key {key} --trust signers")).exits(0);
        let run = verify(&sandbox, "--trust signers --threshold 2").exits(1);
        assert_eq!(run.kinds("problems"), ["threshold"]);
    }
    sandbox.run("sign site --key c --trust signers").exits(0);
    verify(&sandbox, "--trust signers --threshold 2").exits(0);
    verify(&sandbox, "--trust signers --threshold 3").exits(1);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_reads_our_key_and_gives_the_same_fingerprint() {
    let sandbox = site(&["a"]);
    sandbox.shell("ssh-keygen -y -f a").exits(0).says(&public(&sandbox, "a"));
    seal_with(&sandbox, "a").exits(0);
    let fingerprint = signer(&verify(&sandbox, "--trust a.pub"), "fingerprint");
    sandbox.shell("ssh-keygen -l -f a.pub").says(&format!(" {} ", fingerprint.as_str().unwrap()));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_accepts_the_same_allowed_signers_lines() {
    let sandbox = site(&["a"]);
    sandbox.shell("echo text > text; ssh-keygen -Y sign -n refseal -f a text").exits(0);
    for (start, standing) in LINES {
        allow(&sandbox, &[(start, "a")]);
        let run = sandbox.shell(
            "ssh-keygen -Y verify -n refseal -f signers -I a@example.org -s text.sig < text",
        );
        assert_eq!(run.status == Some(0), *standing == "trusted", "{start}: {}", run.stderr);
    }
}

/// refseal asks for no name, so OpenSSH gets one try with each name that a line could mean.
#[test]
#[ignore = "needs ssh-keygen"]
fn no_generated_line_trusts_a_key_that_ssh_keygen_would_not() {
    let principals = [
        "a@x",
        "*",
        "?@x",
        "a@x,b@x",
        "!b@x,*",
        "a@x,!*",
        "a@x,!?@*",
        "*,!?*",
        "!a@x",
        "\"a@x\"",
        ",a@x",
        "@revoked",
        "restrict",
        "restrict,cert-authority",
        "expiry-time=\"20200101\"",
        "a@x,\"",
        "\"\"",
    ];
    let options = [
        "namespaces=\"refseal\"",
        "namespaces=refseal",
        "namespaces=\"git\"",
        "namespaces=\"*,!r*\"",
        "namespaces",
        "namespaces=\"*\"x",
        "valid-after=\"20200101\"",
        "valid-after=\"19700101Z\"",
        "valid-after=\"90000101\"",
        "valid-before=\"20200101\"",
        "valid-before=\"90000101Z\"",
        "valid-before=\"\"",
        "expiry-time=\"20200101\"",
        "cert-authority",
        "no-pty",
        "",
    ];
    let mut starts: Vec<_> = principals.iter().map(|&names| names.to_owned()).collect();
    for (number, first) in options.iter().enumerate() {
        starts.push(format!("a@x {first}"));
        starts.extend(options[..number].iter().map(|second| format!("a@x {first},{second}")));
        starts.push(format!("{} {first}", principals[number]));
    }
    let sandbox = site(&["a"]);
    seal_with(&sandbox, "a").exits(0);
    sandbox.shell("echo text > text; ssh-keygen -Y sign -n refseal -f a text").exits(0);
    let mut trusted = 0;
    for start in &starts {
        allow(&sandbox, &[(start, "a")]);
        let theirs = ["a@x", "b@x"].iter().any(|name| {
            let line =
                format!("ssh-keygen -Y verify -n refseal -f signers -I {name} -s text.sig < text");
            sandbox.shell(&line).status == Some(0)
        });
        let ours = verify(&sandbox, "--trust signers").status == Some(0);
        // OpenSSH passes over an empty option, which refseal takes for an unknown one.
        assert!(ours == theirs || (theirs && start.contains(" ,")), "{start}: refseal says {ours}");
        trusted += usize::from(ours);
    }
    assert!((10..starts.len() / 2).contains(&trusted), "{trusted}");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_passphrase_comes_from_a_file_or_the_environment_and_is_never_waited_for() {
    let sandbox = site(&[]);
    ssh_keygen(&sandbox, "a", "-N 'pass phrasé '");
    sandbox.write("file", "\u{feff}pass phrasé \r\n");
    let seal = |variable: &str, options: &str| {
        sandbox.shell(&format!("{variable} $REFSEAL seal site --force --key a {options}"))
    };
    seal("", "").exits(2).says("needs a passphrase").says("REFSEAL_PASSPHRASE");
    seal("REFSEAL_PASSPHRASE=", "").exits(2).says("from REFSEAL_PASSPHRASE, which is empty");
    seal("REFSEAL_PASSPHRASE=other", "").exits(2).says("passphrase is wrong");
    assert!(!sandbox.path(SEAL).exists());
    seal("REFSEAL_PASSPHRASE='pass phrasé '", "").exits(0);
    seal("REFSEAL_PASSPHRASE=other", "--passphrase-file file").exits(0);

    // A locked default key is trusted without being unlocked.
    sandbox.write("home/id_ed25519", sandbox.read("a"));
    sandbox.run("verify site").exits(0);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn every_cipher_of_ssh_keygen_is_read() {
    let sandbox = site(&[]);
    sandbox.write("file", "secret");
    for cipher in
        ["aes128-ctr", "aes256-cbc", "aes256-gcm@openssh.com", "chacha20-poly1305@openssh.com"]
    {
        ssh_keygen(&sandbox, cipher, &format!("-N secret -Z {cipher}"));
        seal_with(&sandbox, &format!("{cipher} --passphrase-file file")).exits(0);
        verify(&sandbox, &format!("--trust {cipher}.pub")).exits(0);
    }
}

#[test]
#[ignore = "needs ssh-keygen and script"]
fn a_terminal_is_asked_for_the_passphrase() {
    let sandbox = site(&[]);
    ssh_keygen(&sandbox, "a", "-N secret");
    let typing =
        "until grep -qs 'passphrase for a' screen; do sleep 0.1; done; sleep 0.5; echo secret";
    let terminal = format!("script -qefc '$REFSEAL seal site --base {BASE} --key a' screen");
    let run = sandbox.shell(&format!("timeout 60 sh -c \"{typing}\" | {terminal}")).exits(0);
    assert!(!run.stdout.contains("secret"));
    verify(&sandbox, "--trust a.pub").exits(0);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn other_kinds_of_key_are_named() {
    let sandbox = site(&["a"]);
    seal_with(&sandbox, "a").exits(0);
    for (key, options, cause) in [
        ("rsa", "-t rsa -b 1024", "an RSA key of 1024 bits"),
        ("rsa-locked", "-t rsa -b 2047 -N secret", "an RSA key of 2047 bits"),
        ("rsa-pem", "-t rsa -b 1024 -m PEM", "an RSA key of 1024 bits"),
        ("rsa-pkcs8", "-t rsa -b 1024 -m PKCS8", "an RSA key of 1024 bits"),
    ] {
        ssh_keygen(&sandbox, key, options);
        seal_with(&sandbox, key).exits(2).says(cause);
        verify(&sandbox, &format!("--trust {key}.pub")).exits(2).says(cause);
    }
    sandbox.shell("ssh-keygen -q -s rsa -I a a.pub; ssh-keygen -q -k -f krl a.pub").exits(0);
    verify(&sandbox, "--trust a-cert.pub").exits(2).says("an SSH certificate");
    verify(&sandbox, "--trust a.pub --revoked a-cert.pub").exits(1);
    verify(&sandbox, "--trust a.pub --revoked krl").exits(2).says("(KRL)");
}

#[test]
#[ignore = "needs ssh-agent"]
fn a_real_agent_gives_a_seal_the_same_id_as_the_key_file() {
    let sandbox = site(&["a", "b"]);
    ssh_keygen(&sandbox, "other", "-t ecdsa");
    let _agent = Agent::start(&sandbox);
    sandbox.shell("SSH_AUTH_SOCK=agent ssh-add -q other a; cp a locked").exits(0);
    sandbox.shell("ssh-keygen -q -p -a 2 -N secret -f locked").exits(0);
    let seal = |key| {
        let mut command =
            sandbox.command(&["seal", "site", "--base", BASE, "--force", "--key", key]);
        Run::of(command.env("SSH_AUTH_SOCK", "agent").env("SOURCE_DATE_EPOCH", "1700000000"))
    };
    let [by_file, by_agent, unlocked_by_agent] = ["a", "a.pub", "locked"].map(|key| {
        seal(key).exits(0);
        verify(&sandbox, "--trust a.pub").exits(0).json()["id"].as_str().unwrap().to_owned()
    });
    assert!(by_file == by_agent && by_file == unlocked_by_agent);
    seal("b.pub").exits(2).says("does not have");
}
