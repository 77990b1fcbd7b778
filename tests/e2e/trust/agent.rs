//! Signing through a stand-in agent, which can misbehave as a real one will not.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;

use refseal_manifest::signing::{PrivateKey, Signer};

use super::{SEAL, site, verify};
use crate::support::{BASE, Run, Sandbox};

fn string(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn signature_by(seed: u8, message: &[u8]) -> Vec<u8> {
    let signature = PrivateKey::from_seed([seed; 32]).sign(message).unwrap();
    let blob = [string(b"ssh-ed25519"), string(&signature)].concat();
    string(&[&[14], &string(&blob)[..]].concat())
}

/// Seals with the key of seed 1, through an agent that lists the key of seed `holds`, and answers a
/// message to sign with the bytes that `sign` gives.
fn seal_through(holds: u8, sign: fn(&[u8]) -> Vec<u8>) -> (Sandbox, Run) {
    let sandbox = site(&[]);
    let public = |seed| PrivateKey::from_seed([seed; 32]).public_key();
    sandbox.write("a.pub", public(1).to_openssh());
    let listener = UnixListener::bind(sandbox.path("agent")).unwrap();
    std::thread::spawn(move || {
        let blob = string(&public(holds).to_ssh_blob());
        for mut stream in listener.incoming().flatten() {
            let mut length = [0; 4];
            stream.read_exact(&mut length).unwrap();
            let mut request = vec![0; u32::from_be_bytes(length) as usize];
            stream.read_exact(&mut request).unwrap();
            let answer = match request[0] {
                11 => string(&[&[12, 0, 0, 0, 1], &blob[..], &string(b"comment")].concat()),
                _ => sign(&request[1 + blob.len() + 4..request.len() - 4]),
            };
            stream.write_all(&answer).unwrap();
        }
    });
    let mut seal = sandbox.command(&["seal", "site", "--base", BASE, "--key", "a.pub"]);
    let run = Run::of(seal.env("SSH_AUTH_SOCK", sandbox.path("agent")));
    (sandbox, run)
}

#[test]
fn an_agent_whose_smartcard_takes_256_bytes_signs_for_a_public_key() {
    let (sandbox, run) = seal_through(1, |message| match message.len() {
        ..=256 => signature_by(1, message),
        _ => string(&[5]),
    });
    run.exits(0);
    verify(&sandbox, "--trust a.pub").exits(0);
}

#[test]
fn an_agent_that_fails_leaves_no_seal() {
    for ((sandbox, run), cause) in [
        (seal_through(2, |message| signature_by(2, message)), "does not have"),
        (seal_through(1, |message| signature_by(2, message)), "answer is not valid"),
        (seal_through(1, |_| string(&[5])), "refused"),
        (seal_through(1, |_| string(&[])), "answer is not valid"),
        (seal_through(1, |_| Vec::new()), "closed the connection"),
        (seal_through(1, |_| vec![0xff; 4]), "past the limit"),
    ] {
        run.exits(2).says(cause);
        assert!(!sandbox.path(SEAL).exists());
    }
}

#[test]
#[ignore = "needs ten seconds"]
fn an_agent_that_never_answers_is_given_up() {
    let sandbox = site(&["a"]);
    let _silent = UnixListener::bind(sandbox.path("agent")).unwrap();
    sandbox
        .shell("SSH_AUTH_SOCK=agent $REFSEAL seal site --key a.pub")
        .exits(2)
        .says("did not answer");
}
