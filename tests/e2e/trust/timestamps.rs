//! `refseal timestamp`, and the lifetimes of keys and authorities.

use std::net::TcpListener;
use std::sync::{Barrier, Mutex, mpsc};

use serde_json::Value;

use super::authority::year;
use super::der::{bits, integer, item, sequence};
use super::envelope::with_tokens;
use super::{Authority, SEAL, allow, seal_with, signed_by, signer, site, verify};
use crate::support::{BASE, Response, Run, Sandbox, Server};

const TRUST: &str = "--trust signers --tsa-ca root.der";

/// A site that `a` has sealed, whose key expired at the start of 2021.
fn expired() -> Sandbox {
    let sandbox = signed_by(&["a"]);
    allow(&sandbox, &[(r#"a@example.org valid-before="20210101""#, "a")]);
    sandbox
}

/// Timestamps the seal in the given year, with an authority whose root goes to `root.der`.
fn stamp_in(sandbox: &Sandbox, when: u16) {
    let authority = Authority::new("tsa", year(when));
    sandbox.write("root.der", authority.root());
    authority.stamp(sandbox, SEAL).exits(0);
}

#[test]
fn a_backdated_signature_by_an_expired_key_fails() {
    let sandbox = expired();
    let mut seal = sandbox.command(&["seal", "site", "--base", BASE, "--force", "--key", "a"]);
    Run::of(seal.env("SOURCE_DATE_EPOCH", year(2020).as_second().to_string())).exits(0);
    let run = verify(&sandbox, "--trust signers").exits(1);
    assert_eq!(run.kinds("problems"), ["untrusted"]);
    assert_eq!(signer(&run, "standing"), "expired");

    let mut backdated = sandbox.command(&["verify", "site", "--trust", "signers"]);
    Run::of(backdated.env("SOURCE_DATE_EPOCH", "0")).exits(1).says("expired since 2021-01-01");

    stamp_in(&sandbox, 2022);
    assert_eq!(verify(&sandbox, TRUST).exits(1).kinds("problems"), ["untrusted"]);
}

#[test]
fn an_expired_key_counts_if_a_trusted_token_proves_that_it_signed_in_time() {
    let sandbox = expired();
    stamp_in(&sandbox, 2020);
    let run = verify(&sandbox, &format!("{TRUST} --strict")).exits(0);
    assert_eq!(signer(&run, "proven_time"), "2020-01-01T00:00:00Z");
    sandbox.run(&format!("verify site {TRUST}")).exits(0).says("timestamped 2020-01-01T00:00:00Z");

    sandbox.write("other.der", Authority::new("other", year(2020)).root());
    for options in ["--trust signers", "--trust signers --tsa-ca other.der"] {
        let run = verify(&sandbox, options).exits(1);
        assert_eq!(run.kinds("problems"), ["untrusted"]);
        assert_eq!(run.kinds("notes"), ["unchecked-timestamp"]);
        assert_eq!(signer(&run, "proven_time"), Value::Null);
    }
    let revoked = verify(&sandbox, &format!("{TRUST} --revoked a.pub")).exits(1);
    assert_eq!(signer(&revoked, "standing"), "revoked");
}

#[test]
fn the_date_by_which_to_renew_is_given_and_stressed_in_its_last_year() {
    let sandbox = signed_by(&["a"]);
    allow(&sandbox, &[("a@example.org", "a")]);
    let next_year = jiff::Timestamp::now().strftime("%Y").to_string().parse::<u16>().unwrap() + 1;
    sandbox.run(&format!("log add log --base {BASE} --reference x --key a")).exits(0);
    sandbox.run("log checkpoint log --output point --key a").exits(0);
    let mut roots = Vec::new();
    // The intermediate, and then the root, is the first of the chain to expire.
    for (weakest, expiry, label) in [(1, next_year, "renew soon: by"), (2, 8000, "renew by:")] {
        let mut authority = Authority::new(&format!("tsa {weakest}"), jiff::Timestamp::now());
        authority.chain[weakest].years.1 = expiry;
        roots.extend(authority.root());
        sandbox.write("root.der", &roots);
        for (file, check) in [(SEAL, "verify site"), ("point", "log verify log --checkpoint point")]
        {
            authority.stamp(&sandbox, file).exits(0);
            sandbox
                .run(&format!("{check} {TRUST}"))
                .exits(0)
                .says(&format!("{label} {}", year(expiry)));
            let json = sandbox.run(&format!("{check} {TRUST} --json")).json();
            assert_eq!(json["renew_by"], year(expiry).to_string());
        }
    }
    assert_eq!(verify(&sandbox, "--trust a.pub").exits(0).json()["renew_by"], Value::Null);
}

#[test]
fn a_lifetime_includes_both_of_its_ends() {
    let sandbox = signed_by(&["a"]);
    let authority = Authority::new("tsa", "2020-06-01T12:30:15.25Z".parse().unwrap());
    sandbox.write("root.der", authority.root());
    authority.stamp(&sandbox, SEAL).exits(0);
    for (option, standing) in [
        (r#"valid-before="20200601123015Z""#, "trusted"),
        (r#"valid-before="20200601123014Z""#, "expired"),
        (r#"valid-before="202006011230""#, "expired"),
        (r#"valid-before="20200601""#, "expired"),
        (r#"valid-after="20200601123015""#, "trusted"),
        (r#"valid-after="20200601123016""#, "not-yet-valid"),
    ] {
        allow(&sandbox, &[(&format!("a {option}"), "a")]);
        let run = sandbox.shell(&format!("TZ=EST5 $REFSEAL verify site --json {TRUST}"));
        assert_eq!(signer(&run, "standing"), standing, "{option}");
    }
}

#[test]
fn an_unchecked_token_is_a_note_that_fails_only_strict_verification() {
    let sandbox = signed_by(&["a"]);
    stamp_in(&sandbox, 2020);
    assert_eq!(verify(&sandbox, "--trust a.pub").exits(0).kinds("notes"), ["unchecked-timestamp"]);
    verify(&sandbox, "--trust a.pub --strict").exits(1);
}

#[test]
fn a_token_taken_from_another_seal_fails_with_or_without_a_root() {
    let sandbox = expired();
    stamp_in(&sandbox, 2020);
    let mut taken = Vec::new();
    with_tokens(&sandbox.read(SEAL), |tokens| taken = tokens.clone());
    sandbox.write("site/late.txt", "added after the key expired");
    seal_with(&sandbox, "a").exits(0);
    sandbox.write(SEAL, with_tokens(&sandbox.read(SEAL), |tokens| *tokens = taken));

    assert_eq!(verify(&sandbox, TRUST).exits(1).kinds("problems"), ["bad-signature", "untrusted"]);
    let run = verify(&sandbox, "--trust a.pub").exits(1).says("made for another signature");
    assert_eq!(run.kinds("problems"), ["bad-signature"]);
    Authority::new("tsa", year(2021)).stamp(&sandbox, SEAL).exits(1).says("another signature");
}

#[test]
fn a_seal_outlives_its_first_authority_only_if_renewed_in_time() {
    for expiring in 0..3 {
        for (renewal, holds) in [(None, false), (Some(2021), true), (Some(2023), false)] {
            let sandbox = expired();
            let mut first = Authority::new("first", year(2020));
            first.chain[expiring].years.1 = 2022;
            first.stamp(&sandbox, SEAL).exits(0);
            sandbox.write("first.der", first.root());
            let second = Authority::new("second", year(renewal.unwrap_or(2021)));
            sandbox.write("root.der", second.root());
            if renewal.is_some() {
                second.stamp(&sandbox, SEAL).exits(0);
            }
            let run = verify(&sandbox, &format!("{TRUST} --tsa-ca first.der"));
            if holds {
                assert_eq!(signer(&run.exits(0), "proven_time"), "2020-01-01T00:00:00Z");
                // The renewal is worth nothing from an authority that is not trusted.
                verify(&sandbox, "--trust signers --tsa-ca first.der").exits(1);
            } else {
                assert!(run.exits(1).json()["notes"][0]["reason"].to_string().contains("expired"));
            }
        }
    }
}

#[test]
fn a_renewal_covers_the_tokens_before_it() {
    let sandbox = expired();
    stamp_in(&sandbox, 2020);
    Authority::new("stranger", year(2021)).stamp(&sandbox, SEAL).exits(0);
    assert_eq!(verify(&sandbox, TRUST).exits(0).kinds("notes"), ["unchecked-timestamp"]);
    sandbox.write(SEAL, with_tokens(&sandbox.read(SEAL), |tokens| drop(tokens.remove(0))));
    assert_eq!(verify(&sandbox, "--trust a.pub").exits(1).kinds("problems"), ["bad-signature"]);
}

#[test]
fn co_signing_breaks_no_token_and_borrows_none() {
    let sandbox = site(&["a", "b"]);
    seal_with(&sandbox, "a").exits(0);
    stamp_in(&sandbox, 2020);
    sandbox.run("sign site --key b --trust a.pub").exits(0);
    let proven = || {
        let report = verify(&sandbox, "--trust a.pub --tsa-ca root.der").exits(0).json();
        [0, 1].map(|index| report["signers"][index]["proven_time"].clone())
    };
    assert_eq!(proven(), ["2020-01-01T00:00:00Z".into(), Value::Null]);
    stamp_in(&sandbox, 2022);
    assert_eq!(proven(), ["2020-01-01T00:00:00Z", "2022-01-01T00:00:00Z"]);
}

#[test]
fn an_authority_that_is_down_slow_or_answers_garbage_leaves_the_seal_untouched() {
    let sandbox = signed_by(&["a", "b"]);
    let before = sandbox.read(SEAL);
    let fails = |url: &str, cause: &str| {
        let run = sandbox.run(&format!("timestamp {SEAL} --tsa {url}")).exits(2).says(cause);
        assert_eq!(sandbox.read(SEAL), before);
        assert_eq!(sandbox.path("site").read_dir().unwrap().count(), 2);
        run
    };
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    fails(&format!("http://{address}/ --timeout 1"), "did not answer within 1 s");
    drop(silent);
    let down = fails(&format!("http://user:secret@{address}/?key=secret"), "refused");
    assert!(!down.stderr.contains("secret"));
    fails("tsa.example.org", "needs an http:// or https:// address");

    let refusal = |why: &[u8]| sequence(&[&sequence(&[&integer(2), why])]);
    for (status, body, cause) in [
        (200, b"<html>hello</html>".to_vec(), "not an RFC 3161 response"),
        (200, Vec::new(), "not an RFC 3161 response"),
        (200, sequence(&[&sequence(&[&integer(0)])]), "not an RFC 3161 response"),
        (200, sequence(&[&sequence(&[&integer(0)]), &integer(0)]), "not an RFC 3161 token"),
        (200, vec![0x30; 1 << 17], "too long"),
        (200, refusal(&sequence(&[&item(0x0c, b"over \x1b[2Jquota")])), r"over \u{1b}[2Jquota"),
        (200, refusal(&bits(&[0, 2])), "source of time is not available"),
        (503, Vec::new(), "HTTP 503"),
    ] {
        let run =
            fails(&Server::start(move |_| Response::new(status, body.clone())).url("/"), cause);
        let may_pass = ["quota", "source of time", "503"].iter().any(|word| cause.contains(word));
        assert_eq!(run.stderr.contains("try again later"), may_pass, "{cause}");
    }
    fails(&Server::start(|_| Response::redirect("/moved")).url("/"), "pointing to /moved");
    for location in ["//user:secret@tsa.invalid/", "/moved?key=secret"] {
        let moved = fails(&Server::start(|_| Response::redirect(location)).url("/"), "HTTP 302");
        assert!(!moved.stderr.contains("secret"));
    }

    let once = Mutex::new(Some(Authority::new("tsa", year(2020))));
    let gives_up = Server::start(move |request| match once.lock().unwrap().take() {
        Some(authority) => Response::new(200, authority.reply(&request.body)),
        None => Response::new(429, ""),
    });
    fails(&gives_up.url("/"), "HTTP 429");
}

#[test]
fn what_is_added_while_the_authority_thinks_is_kept_and_covered() {
    let sandbox = site(&["a", "b"]);
    seal_with(&sandbox, "a").exits(0);
    let (authority, (asked, wait)) = (Authority::new("tsa", year(2020)), mpsc::channel());
    let first = Mutex::new(Some(asked));
    let slow = Server::start(move |request| {
        if let Some(asked) = first.lock().unwrap().take() {
            let release = std::sync::Arc::new(Barrier::new(2));
            asked.send(release.clone()).unwrap();
            release.wait();
        }
        Response::new(200, authority.reply(&request.body))
    });
    std::thread::scope(|scope| {
        scope.spawn(|| sandbox.run(&format!("timestamp {SEAL} --tsa {}", slow.url("/"))).exits(0));
        let release = wait.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
        stamp_in(&sandbox, 2020);
        sandbox.run("sign site --key b --trust a.pub").exits(0);
        release.wait();
    });
    verify(&sandbox, "--trust a.pub --trust b.pub --threshold 2 --tsa-ca root.der --strict")
        .exits(0);
    assert_eq!(verify(&sandbox, "--trust a.pub").kinds("notes").len(), 3);
}

#[test]
fn an_excerpt_keeps_its_timestamps_and_takes_new_ones() {
    let sandbox = expired();
    stamp_in(&sandbox, 2020);
    sandbox.run("excerpt site index.html --output part --trust a.pub").exits(0);
    Authority::new("tsa", year(2022)).stamp(&sandbox, "part").exits(0);
    let run = sandbox.run(&format!("verify part --excerpt --json {TRUST}")).exits(0);
    assert_eq!(signer(&run, "proven_time"), "2020-01-01T00:00:00Z");
}

#[test]
fn a_checkpoint_takes_a_timestamp() {
    let sandbox = crate::log::log_dated(&[2019]);
    sandbox.fixed_key("a", 1);
    allow(&sandbox, &[(r#"a@example.org valid-before="20210101""#, "a")]);
    sandbox.run("log checkpoint log --output checkpoint --key a").exits(0);
    let authority = Authority::new("tsa", year(2020));
    sandbox.write("root.der", authority.root());
    let verify = || sandbox.run(&format!("log verify log --checkpoint checkpoint {TRUST}"));
    verify().exits(1);
    authority.stamp(&sandbox, "checkpoint").exits(0);
    verify().exits(0);

    sandbox.run("log excerpt log 1 --output proof --key a").exits(0);
    let verify = || sandbox.run(&format!("log verify proof --excerpt {TRUST}"));
    verify().exits(1);
    authority.stamp(&sandbox, "proof").exits(0).says("expires, at 9000-01-01T00:00:00Z");
    verify().exits(0);

    sandbox.write("checkpoint", [sandbox.read("checkpoint"), vec![0]].concat());
    authority.stamp(&sandbox, "checkpoint").exits(1);
}

#[test]
fn a_damaged_seal_is_not_timestamped() {
    let sandbox = signed_by(&["a"]);
    let (intact, authority) = (sandbox.read(SEAL), Authority::new("tsa", year(2020)));
    for at in [0, 80, intact.len() - 1] {
        let mut damaged = intact.clone();
        damaged[at] ^= 1;
        sandbox.write(SEAL, &damaged);
        authority.stamp(&sandbox, SEAL).exits(1);
        assert_eq!(sandbox.read(SEAL), damaged);
    }
    authority.stamp(&sandbox, "absent.seal").exits(2).says("cannot read absent.seal");
    sandbox.run("seal site/index.html --key a --base https://example.org/").exits(0);
    authority.stamp(&sandbox, "site/index.html").exits(1).says("its seal is site/index.html.seal");
}
