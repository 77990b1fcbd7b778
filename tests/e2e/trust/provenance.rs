//! Claims, expiry, and the order of releases.

use serde_json::json;

use super::{SEAL, allow, signed_by, site, verify};
use crate::review::report::report_data;
use crate::support::{BASE, Run, Sandbox};

/// Seals `site` with the key `a` at this many seconds since 1970, and keeps a copy as `name`.
fn release(sandbox: &Sandbox, name: &str, date: u32, options: &str) -> Run {
    let line = format!("$REFSEAL seal site --base {BASE} --force --key a {options}");
    sandbox.shell(&format!("SOURCE_DATE_EPOCH={date} {line}; cp {SEAL} {name}"))
}

fn remembering(sandbox: &Sandbox, seal: &str) -> Run {
    sandbox.write(SEAL, sandbox.read(seal));
    verify(sandbox, "--trust a.pub --remember memory")
}

#[test]
fn claims_are_shown_compared_and_demanded() {
    let sandbox = site(&["a"]);
    release(&sandbox, "one", 1, "--claim version=1.0 --claim doi=10.5281/z.1 --claim z=1").exits(0);
    let reason = "--claim 'reason=a = b\nok: <b>Zoë'";
    release(&sandbox, "two", 2, &format!("--claim version=2.0 {reason} --claim z=1")).exits(0);
    let claims = json!({"version": "2.0", "reason": "a = b\nok: <b>Zoë", "z": "1"});
    assert_eq!(
        verify(&sandbox, "--trust a.pub --claim version=2.0").exits(0).json()["claims"],
        claims
    );
    for line in
        ["verify site --trust a.pub", "show site", "audit site --trust a.pub --html report.html"]
    {
        let run = sandbox.run(line).exits(0).says("version=2.0");
        assert!(!run.stdout.contains("\nok: <b>"), "{}", run.stdout);
    }
    assert!(report_data(&sandbox, "report.html").to_string().contains("version=2.0"));

    for demand in ["version=2", "Version=2.0", "doi=10.5281/z.1"] {
        let run = verify(&sandbox, &format!("--trust a.pub --claim z=1 --claim {demand}"));
        assert_eq!(run.exits(1).kinds("problems"), ["wrong-claim"]);
    }
    let changes = json!({
        "doi": ["10.5281/z.1", null], "reason": [null, claims["reason"]], "version": ["1.0", "2.0"],
    });
    let diff = "diff one two --trust a.pub";
    assert_eq!(sandbox.run(&format!("{diff} --json")).exits(0).json()["claims"], changes);
    sandbox.run(diff).says(r#"version was "1.0", is now "2.0""#);
}

#[test]
fn a_claim_or_a_date_that_is_likely_a_mistake_is_refused() {
    let sandbox = site(&["a"]);
    for (options, cause) in [
        ("--claim commit", "NAME=VALUE"),
        ("--claim commit=$UNSET", "no value"),
        ("--claim 'the commit=1'", "ASCII letters"),
        ("--claim a=1 --claim a=2", "twice"),
        (&format!("--claim a={}", "x".repeat(5000)), "limit"),
        ("--expires 12/31/2030", "expected a day"),
        ("--expires 2030-12-31T12:00", "with its offset"),
        ("--expires 30", "expected a day"),
        ("--expires 0d", "not after"),
        ("--expires 2001-01-01", "not after"),
    ] {
        release(&sandbox, "copy", 1_700_000_000, options).exits(2).says(cause);
    }
    assert!(!sandbox.path(SEAL).exists());
}

#[test]
fn a_seal_fails_after_its_expiry() {
    let sandbox = site(&["a"]);
    for (given, expires, problems) in [
        ("30d", "1970-01-31T00:00:10Z", &["expired"][..]),
        ("2020-02-29", "2020-02-29T23:59:59Z", &["expired"]),
        ("9000-01-01T01:00:00.5+01:00", "9000-01-01T00:00:00Z", &[]),
    ] {
        release(&sandbox, "copy", 10, &format!("--expires {given}")).exits(0).says(expires);
        let run = verify(&sandbox, "--trust a.pub --strict").exits(problems.len() as i32);
        assert_eq!(run.json()["expires"], expires);
        assert_eq!(run.kinds("problems"), problems);
    }
}

#[test]
fn an_older_seal_is_a_rollback_also_if_releases_were_missed() {
    // Later releases may have the same date, or an earlier one, if each names the one before it.
    for (dates, links) in [([10, 20, 30], false), ([10, 10, 10], true), ([30, 10, 20], true)] {
        let sandbox = site(&["a"]);
        for (number, date) in dates.into_iter().enumerate() {
            let link =
                if links && number > 0 { format!("--supersedes {SEAL}") } else { String::new() };
            release(&sandbox, &format!("v{number}"), date, &link).exits(0);
        }
        for seal in ["v0", "v2", "v2"] {
            remembering(&sandbox, seal).exits(0);
        }
        let memory = sandbox.read("memory");
        for seal in ["v0", "v1"] {
            assert_eq!(remembering(&sandbox, seal).exits(1).kinds("problems"), ["rollback"]);
        }
        assert_eq!(sandbox.read("memory"), memory);
    }
}

#[test]
fn a_seal_whose_order_is_unknown_does_not_pass_as_newer() {
    let sandbox = site(&["a"]);
    release(&sandbox, "one", 10, "--claim n=1").exits(0);
    release(&sandbox, "two", 10, "--claim n=2").exits(0);
    remembering(&sandbox, "one").exits(0);
    assert_eq!(remembering(&sandbox, "two").exits(1).kinds("problems"), ["rollback"]);
}

#[test]
fn only_a_pass_is_remembered_and_a_damaged_file_is_kept() {
    let sandbox = site(&["a", "b"]);
    release(&sandbox, "new", 20, "").exits(0);
    verify(&sandbox, "--trust b.pub --remember memory").exits(1);
    sandbox.run("verify site --trust a.pub --strict --remember memory").exits(1);
    assert!(!sandbox.path("memory").exists());
    release(&sandbox, "old", 10, "").exits(0);
    remembering(&sandbox, "new").exits(0);

    let text = String::from_utf8(sandbox.read("memory")).unwrap();
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    sandbox.write("memory", Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes)));
    remembering(&sandbox, "old").exits(1);
    for other in ["", &text[..text.len() / 2], "{\"findings\": []}"] {
        sandbox.write("memory", other);
        remembering(&sandbox, "new").exits(2).says("not a file of --remember");
        assert_eq!(sandbox.read("memory"), other.as_bytes());
    }
    verify(&sandbox, "--trust a.pub --remember no/such/folder").exits(2);
    sandbox.run("seal site --force --key a").exits(0);
    sandbox.run("verify site --trust a.pub --remember other").exits(2).says("has none");
}

#[test]
fn runs_at_once_for_different_bases_lose_nothing() {
    let sandbox = site(&["a"]);
    std::thread::scope(|scope| {
        for number in 0..6 {
            let sandbox = &sandbox;
            scope.spawn(move || {
                let options = format!("site --seal {number}.seal --base {BASE}{number}/");
                sandbox.run(&format!("seal {options} --key a")).exits(0);
                sandbox.run(&format!("verify {options} --trust a.pub --remember memory")).exits(0);
            });
        }
    });
    let memory: serde_json::Value = serde_json::from_slice(&sandbox.read("memory")).unwrap();
    assert_eq!(memory["newest"].as_object().unwrap().len(), 6);
}

#[test]
fn only_a_trusted_seal_can_be_superseded() {
    let sandbox = signed_by(&["old"]);
    sandbox.run("keygen a").exits(0);
    let before = sandbox.read(SEAL);
    allow(&sandbox, &[(r#"ann valid-before="20200101""#, "old")]);
    for options in ["", "--trust signers --revoked old.pub"] {
        release(&sandbox, "copy", 1, &format!("--supersedes site {options}"))
            .exits(2)
            .says("not trusted");
        assert_eq!(sandbox.read(SEAL), before);
    }
    release(&sandbox, "copy", 1, "--supersedes site --trust signers").exits(0);
    release(&sandbox, "copy", 2, "--supersedes site").exits(0);
}

#[test]
fn diff_compares_a_seal_that_has_expired_and_shows_its_end() {
    let sandbox = site(&["a"]);
    release(&sandbox, "one", 1, "--expires 1d").exits(0);
    release(&sandbox, "two", 2, "").exits(0);
    let run = sandbox.run("diff one two --trust a.pub").exits(0).says("expires: the old seal, at ");
    assert!(!run.stdout.contains("the new seal, at"), "{}", run.stdout);
}
