//! Changes to a log that refseal wrote. `spec/vectors/log` has those that need the signer's key.

use std::{fs, io};

use refseal_manifest::bundle::{BundleError, Exclusions, Files, Node, NodeKind, Opened};
use refseal_manifest::log::{Checks, Reader};
use refseal_manifest::trust::Policy;

use super::forge::{frame, sha256};
use super::{add, frames, log_of, problem, problems, write_frames};
use crate::support::{BASE, Sandbox};

/// A log that has only these records, and is on no disk.
struct InMemory(Vec<u8>);

impl Files for InMemory {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, BundleError> {
        Ok(vec![Node { path: "records".to_owned(), kind: NodeKind::File }])
    }

    fn open(&self, name: &str) -> io::Result<Opened<'_>> {
        match name {
            "records" => Ok(Opened::whole(self.0.clone())),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

#[test]
fn no_byte_can_change_unseen() {
    let sandbox = log_of(2);
    let mut policy = Policy::new(jiff::Timestamp::now());
    let home = fs::read_dir(sandbox.path("home")).unwrap().map(|entry| entry.unwrap().path());
    let public = home.filter(|path| path.extension().is_some_and(|it| it == "pub"));
    public.for_each(|path| policy.trust_file(&path).unwrap());
    let checks = Checks::new(&policy);
    let verify = |records| Reader::new("log".as_ref(), InMemory(records))?.verify(&checks, [], &());
    assert!(verify(sandbox.read("log/records")).unwrap().passed());

    let (sound, mut random) = (sandbox.read("log/records"), fastrand::Rng::with_seed(5));
    let second = sound.len() - frames(&sandbox)[1].len();
    for at in 0..sound.len() {
        let mut changed = sound.clone();
        changed[at] ^= random.u8(1..);
        let report = verify(changed).unwrap();
        let record = (at >= 12).then_some(1 + u64::from(at >= second));
        assert!(!report.passed(), "byte {at}");
        assert_eq!(report.problems()[0].record(), record, "byte {at}");
    }
}

#[test]
fn the_first_record_out_of_place_is_named() {
    let sandbox = log_of(4);
    let sound = frames(&sandbox);
    for (order, first) in
        [(&[1, 2, 3][..], 1), (&[0, 1, 3], 3), (&[0, 2, 1, 3], 2), (&[0, 1, 2, 3, 3], 5)]
    {
        write_frames(&sandbox, &order.iter().map(|at| sound[*at].clone()).collect::<Vec<_>>());
        assert_eq!(problems(&sandbox, "log")[0], problem("malformed", first));
        sandbox.run("log verify log").exits(1).says(&format!("the first bad record is {first}"));
    }
}

#[test]
fn an_edit_fails_even_in_a_mended_frame() {
    let sandbox = log_of(3);
    let mut all = frames(&sandbox);
    let mut body = all[1][8..all[1].len() - 8].to_vec();
    let at = body.windows(5).position(|window| window == b"page2").unwrap();
    body[at] = b'c';
    all[1] = frame(&body);
    write_frames(&sandbox, &all);
    assert_eq!(problems(&sandbox, "log"), [problem("bad-signature", 2)]);
}

#[test]
fn every_record_whose_content_changed_or_went_is_named() {
    let sandbox = Sandbox::with(&[("one", "one"), ("two", "two")]);
    for name in ["one", "two", "one"] {
        add(&sandbox, "a", &format!("--content {name}"));
    }
    let stored = |text: &[u8]| format!("log/content/{}", hex::encode(sha256(text)));
    sandbox.write(&stored(b"one"), "uno");
    fs::remove_file(sandbox.path(&stored(b"two"))).unwrap();
    let expected = [problem("changed", 1), problem("missing", 2), problem("changed", 3)];
    assert_eq!(problems(&sandbox, "log"), expected);
}

#[test]
fn each_signer_is_judged() {
    let sandbox = log_of(1);
    sandbox.run("keygen other").exits(0);
    add(&sandbox, "a", "--key other");
    add(&sandbox, "b", "--key other");
    assert_eq!(problems(&sandbox, "log"), [problem("untrusted", 2)]);
    assert_eq!(problems(&sandbox, "log --trust other.pub"), [problem("untrusted", 1)]);
    sandbox.run("log verify log").says("and in 1 later record").says("ssh-ed25519");

    sandbox.shell("cat home/*.pub other.pub > both").exits(0);
    let report = sandbox.run("log verify log --trust both --json").exits(0).json();
    assert_eq!(report["signers"].as_array().unwrap().len(), 2);
    assert_eq!(
        problems(&sandbox, "log --trust both --revoked other.pub"),
        [problem("untrusted", 2)]
    );
    sandbox.run("log verify log --trust both --threshold 2").exits(2).says("one signer");
}

#[test]
fn a_damaged_end_is_neither_extended_nor_moved() {
    let sandbox = log_of(2);
    let sound = sandbox.read("log/records");
    let last = sound.len() - frames(&sandbox)[1].len();
    let flipped = [last + 1, last + 6, last + 200, sound.len() - 3, sound.len() - 1].map(|at| {
        let mut damaged = sound.clone();
        damaged[at] ^= 1;
        damaged
    });
    let shortened = [&sound[..last + 200], &sound[last + 201..]].concat();
    for damaged in flipped.into_iter().chain([shortened, [&sound[..], b"\n"].concat()]) {
        sandbox.write("log/records", &damaged);
        sandbox
            .run(&format!("log add log --base {BASE} --reference c"))
            .exits(1)
            .says("not extended");
        sandbox.run("log verify log").exits(1);
        assert!(sandbox.read("log/records") == damaged && !sandbox.path("log/torn").exists());
    }
}
