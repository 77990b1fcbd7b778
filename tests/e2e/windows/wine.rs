//! The Windows program and this system's, on the same files.

use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::process::{Child, Stdio};
use std::time::Duration;

use super::{command, run, site};
use crate::support::{BASE, Run, Sandbox};

type Program = fn(&Sandbox, &str) -> Run;

fn native(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&line.replace("BASE", BASE))
}

#[test]
#[ignore = "needs Wine"]
fn a_seal_of_either_system_verifies_on_both_and_fails_on_both_when_it_is_moved() {
    for sealer in [run as Program, native] {
        let sandbox = site();
        sealer(&sandbox, "keygen clé").exits(0);
        sealer(&sandbox, "seal site --base BASE --key clé").exits(0);
        for verifier in [run as Program, native] {
            verifier(&sandbox, "verify site --base BASE --trust clé.pub --strict")
                .exits(0)
                .says("4 files, 4 bindings");
            verifier(
                &sandbox,
                "verify site --base https://example.org/moved/docs/ --trust clé.pub",
            )
            .exits(1)
            .says("base-mismatch")
            .says("契約/résumé.html: `../../politique` meant https://example.org/politique");
        }
    }
}

#[test]
#[ignore = "needs Wine"]
fn both_systems_write_the_same_bytes_for_documents_of_every_format() {
    let sandbox = site();
    for folder in ["tests/reading", "tests/cases"] {
        Run::of(
            sandbox.program("cp").arg("-R").arg(crate::support::repository(folder)).arg("site"),
        )
        .exits(0);
    }
    let arguments = ["seal", "site", "--base", BASE, "--force"];
    let seals = [command(&sandbox, &arguments), sandbox.command(&arguments)].map(|mut seal| {
        Run::of(seal.env("SOURCE_DATE_EPOCH", "1700000000")).exits(0);
        sandbox.read("site/manifest.seal")
    });
    assert!(seals[0] == seals[1]);
}

#[test]
#[ignore = "needs Wine"]
fn both_systems_add_to_one_log() {
    let sandbox = site();
    for program in [run as Program, native, run] {
        program(&sandbox, "log add registre --base BASE --reference é --content site/契約/😀.svg")
            .exits(0);
    }
    for program in [run as Program, native] {
        program(&sandbox, "log verify registre").exits(0).says("3 records");
    }
}

/// Wine keeps an access list as the nearest mode. It adds the folder's even when it is told not to,
/// so only `ntfs.rs` can test a folder that others may read.
#[test]
#[ignore = "needs Wine"]
fn others_cannot_read_a_new_key() {
    let sandbox = Sandbox::new();
    sandbox.shell("chmod 700 .").exits(0);
    run(&sandbox, "keygen key").exits(0);
    let others = |path| sandbox.path(path).metadata().unwrap().permissions().mode() & 0o007;
    assert_eq!((others("key"), others("key.pub")), (0, 4));
}

struct Started(Child);

impl Drop for Started {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn pass_message(from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    to.write_all(&length)?;
    io::copy(&mut from.take(u32::from_be_bytes(length).into()), to).map(drop)
}

#[test]
#[ignore = "needs Wine and OpenSSH"]
fn the_agent_signs_through_its_usual_pipe() {
    let sandbox = site();
    let mut agent = sandbox.program("ssh-agent");
    let _agent = Started(agent.args(["-D", "-a", "agent"]).stdout(Stdio::null()).spawn().unwrap());
    let connect = |_| {
        std::thread::sleep(Duration::from_millis(50));
        UnixStream::connect(sandbox.path("agent")).ok()
    };
    let mut socket = (0..200).find_map(connect).unwrap();
    sandbox
        .shell("ssh-keygen -q -t ed25519 -N '' -f a; SSH_AUTH_SOCK=agent ssh-add -q a; rm a")
        .exits(0);
    run(&sandbox, "seal site --base BASE --key a.pub").exits(2).says("no ssh-agent is running");

    let mut pipe = sandbox.program("wine");
    pipe.arg(r"C:\pipe.exe").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut pipe = Started(pipe.spawn().unwrap());
    let (mut requests, mut answers) = (pipe.0.stdout.take().unwrap(), pipe.0.stdin.take().unwrap());
    requests.read_exact(&mut [0]).unwrap();
    std::thread::spawn(move || {
        while pass_message(&mut requests, &mut socket).is_ok() {
            pass_message(&mut socket, &mut answers).unwrap();
        }
    });
    run(&sandbox, "seal site --base BASE --key a.pub").exits(0);
    native(&sandbox, "verify site --trust a.pub").exits(0);
}
