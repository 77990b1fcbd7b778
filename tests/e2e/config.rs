//! `--config` and `REFSEAL_CONFIG`.

use crate::review::site;
use crate::support::{BASE, Response, Run, Sandbox, Server};

/// A site, and beside it a folder `project` with a key and these settings.
fn project(settings: &str) -> Sandbox {
    let sandbox = site(&[("index.html", "<a href=gone.html>"), ("drafts/a.html", "")]);
    sandbox.shell("mkdir project; $REFSEAL keygen project/key; $REFSEAL keygen other").exits(0);
    sandbox.write("project/refseal.toml", settings);
    sandbox
}

fn run(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&format!("{line} --config project/refseal.toml"))
}

#[test]
fn one_file_serves_every_command_and_its_paths_start_at_it() {
    let sandbox = project(&format!(
        "base = '{BASE}'\nkey = 'key'\ntrust = ['key.pub']\nexclude = 'drafts/'\nthreshold = 1
         deny = ['dangling', 'escapes']\ntimeout = 5\nto = 'https://example.org/new/'
         [audit]\nhtml = 'report.html'\n[log.add]\nnote = 'from the file'"
    ));
    run(&sandbox, "seal site").exits(0).says("1 file excluded").says(BASE);
    run(&sandbox, "verify site").exits(0);
    run(&sandbox, "audit site").exits(1).says("1 denied finding (dangling)");
    assert!(sandbox.path("project/report.html").exists());
    run(&sandbox, "relocate site").exits(0);
    run(&sandbox, "log add log --reference x").exits(0);
    run(&sandbox, "log verify log").exits(0);
    run(&sandbox, "log show log").exits(0).says("from the file");
    sandbox.run("--config project/refseal.toml verify site").exits(0);
    sandbox.shell("cd project; REFSEAL_CONFIG=refseal.toml $REFSEAL verify ../site").exits(0);
    sandbox
        .shell("REFSEAL_CONFIG=gone $REFSEAL verify site --config project/refseal.toml")
        .exits(0);
    sandbox.shell("REFSEAL_CONFIG=gone $REFSEAL verify site").exits(2).says("cannot read gone");

    sandbox.write("project/refseal.toml", "trust = '~/project/key.pub'\njson = true");
    let run = sandbox.shell("HOME=$PWD $REFSEAL verify site --config project/refseal.toml");
    assert_eq!(run.exits(0).json()["ok"], true);
}

#[test]
fn the_command_line_wins_but_restores_no_revoked_key() {
    let sandbox = project(&format!(
        "base = '{BASE}'\nkey = 'key'\ntrust = 'key.pub'\ndeny = 'all'\nfetch = true
         [verify]\nbase = 'https://example.org/other/'"
    ));
    run(&sandbox, "seal site").exits(0);
    run(&sandbox, "verify site").exits(1).says("base-mismatch");
    run(&sandbox, &format!("verify site --base {BASE}")).exits(0);
    run(&sandbox, "audit site --deny escapes").exits(0);
    run(&sandbox, "audit site --deny escapes --trust other.pub").exits(1).says("not trusted");
    run(&sandbox, "audit site --exclude drafts/").exits(2).says("has a seal");
    run(&sandbox, "log add log --reference mailto:a@example.org --content other.pub").exits(0);

    let fingerprint = sandbox.run("verify site --json").json()["signers"][0]["fingerprint"].clone();
    sandbox.write("project/refseal.toml", format!("trust = {fingerprint}"));
    run(&sandbox, "verify site").exits(0);
    let revoking = "trust = 'key.pub'\nrevoked = 'key.pub'\n[verify]\nrevoked = '../other.pub'";
    sandbox.write("project/refseal.toml", revoking);
    for line in ["verify site", "verify site --revoked other.pub"] {
        run(&sandbox, line).exits(1).says("is revoked");
    }
}

#[test]
fn a_file_that_is_not_named_is_not_read() {
    let sandbox = project("");
    for name in ["refseal.toml", ".refseal.toml", "site/refseal.toml", "home/config.toml"] {
        sandbox.write(name, format!("trust = '{}'", sandbox.path("other.pub").display()));
    }
    sandbox.run("seal site --key other").exits(0);
    sandbox.shell("cd site; REFSEAL_CONFIG= $REFSEAL verify .").exits(1).says("not trusted");
    sandbox.run("verify site").exits(1).says("not trusted");
    sandbox.run("verify site --config refseal.toml").exits(0);
}

#[test]
fn a_mistake_is_named_and_no_secret_is_shown() {
    let sandbox = project("");
    let key = String::from_utf8(sandbox.read("other")).unwrap();
    for (command, settings, message) in [
        ("verify", "bsae = 'x'", "unknown key `bsae`; the nearest is `base`"),
        ("verify", "Bytes_Only = 'x'", "the nearest is `bytes-only`"),
        ("verify", "config = 'x'", "unknown key `config`"),
        ("verify", "[audit]\ndney = 'all'", "unknown key `audit.dney`; the nearest is `deny`"),
        ("verify", "[seal]\ndeny = 'all'", "unknown key `seal.deny`"),
        ("verify", "[log.ad]", "no command is named `log.ad`; the nearest is `add`"),
        ("verify", "strict = 'yes'", "strict: it must be true or false"),
        ("verify", "base = ['a', 'b']", "base: it takes one value"),
        ("verify", "trust = [true]", "trust: it must be text"),
        ("verify", "trust = ''", "trust: it must not be empty"),
        ("verify", "threshold = 0", "threshold: expected a number of people"),
        ("audit", "deny = 'danglin'", "deny: `danglin` is none of"),
        ("verify", "\nbase = horse battery", "line 2: "),
        ("seal", "passphrase = 'horse battery'", "the nearest is `passphrase-file`"),
        ("seal", "passphrase-file = 'horse battery'", "its value is not shown"),
        ("seal", &format!("\nkey = '''{key}'''"), "line 2 contains a private key"),
    ] {
        sandbox.write("project/refseal.toml", settings);
        let run = run(&sandbox, &format!("{command} site")).exits(2).says(message);
        let run = run.says("project/refseal.toml: ");
        assert!(!run.stderr.contains("horse") && !run.stderr.contains("b3BlbnNz"), "{run:?}");
    }
    sandbox.write("project/refseal.toml", "proxy = 'http://127.0.0.1:9'");
    let add = "log add log --base http://127.0.0.1:9/ --reference x --fetch";
    run(&sandbox, add).exits(2).says("--allow-private");
}

#[test]
fn a_file_from_a_windows_editor_is_read_alike() {
    let sandbox = project("");
    let text = format!("\u{feff}# Sch\u{f6}n\r\nbase = \"{BASE}\"\r\n");
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        sandbox.write("project/refseal.toml", bytes);
        run(&sandbox, "seal site --force").exits(0).says(BASE);
    }
}

#[test]
fn the_file_of_a_team_serves_co_signing_and_timestamps_too() {
    let authority = Server::start(|_| Response::new(403, ""));
    let settings = format!(
        "base = '{BASE}'\nkey = 'key'\ntrust = ['key.pub', '../other.pub']\nthreshold = 2\ntsa = '{}'",
        authority.url("/")
    );
    let sandbox = project(&settings);
    run(&sandbox, "seal site").exits(0);
    run(&sandbox, "verify site").exits(1).says("2 trusted people must sign");
    sandbox.write("project/own.toml", format!("{settings}\n[sign]\nthreshold = 2"));
    sandbox.run("sign site --key other --config project/own.toml").exits(1);
    run(&sandbox, "sign site --key other").exits(0);
    run(&sandbox, "verify site").exits(0);
    run(&sandbox, "timestamp site").exits(2).says("it answered HTTP 403");

    run(&sandbox, "log add log --reference x").exits(0);
    run(&sandbox, "log checkpoint log --output point").exits(0);
    run(&sandbox, "sign point --key other").exits(0);
    run(&sandbox, &format!("sign point --base {BASE}")).exits(2).says("a checkpoint has no base");
}
