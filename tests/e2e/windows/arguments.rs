//! Paths as they are typed on Windows.

use super::{command, run, sealed_paths, site};
use crate::support::{BASE, Run, Sandbox};

/// The full path of the sandbox, with its drive.
fn top(sandbox: &Sandbox) -> String {
    let path = sandbox.path("").display().to_string().replace('/', r"\");
    if cfg!(windows) { path } else { format!("Z:{path}") }
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn every_spelling_of_a_folder_gives_one_seal() {
    let sandbox = site();
    let (top, mut seals) = (top(&sandbox), Vec::new());
    let spellings = ["site", r".\site\", "./SITE/", r"site\drafts\..", "site."].map(String::from);
    let full = [&top[..2], &top[2..], &top, &top.to_lowercase(), &format!(r"\\?\{top}")];
    for folder in spellings.into_iter().chain(full.map(|start| format!("{start}site"))) {
        let mut seal = command(&sandbox, &["seal", &folder, "--base", BASE, "--force"]);
        Run::of(seal.env("SOURCE_DATE_EPOCH", "1700000000")).exits(0);
        Run::of(&mut command(&sandbox, &["verify", &folder, "--base", BASE, "--strict"])).exits(0);
        seals.push(sandbox.read("site/manifest.seal"));
    }
    assert!(seals.iter().all(|seal| *seal == seals[0]));
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn backslashes_separate_the_folders_of_a_bundle() {
    let sandbox = site();
    run(&sandbox, r"seal site --base BASE --exclude drafts\old\ --exclude .\契約\*.svg").exits(0);
    assert_eq!(sealed_paths(&sandbox, "site"), ["index.html", "契約/résumé.html"]);
    run(&sandbox, r"excerpt site 契約\résumé.html --output out\proof").exits(0);
    run(&sandbox, r"verify out\proof --excerpt").exits(0).says("1 of 2 files");
    run(&sandbox, r"seal site --base BASE --force --exclude site\drafts")
        .exits(2)
        .says("`/drafts`");
    run(&sandbox, r"seal site --base BASE --seal site\drafts\own.seal").exits(0);
    run(&sandbox, r"verify site --seal SITE\Drafts\OWN.SEAL").exits(0);
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn a_document_is_sealed_under_its_own_name_however_that_is_typed() {
    let sandbox = Sandbox::with(&[("Report.html", "<a href=a>")]);
    for typed in ["REPORT.HTML", "report.html."] {
        run(&sandbox, &format!("seal {typed} --base BASE --force")).exits(0);
        assert_eq!(sealed_paths(&sandbox, "Report.html.seal"), ["Report.html"]);
    }
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn paths_may_be_longer_than_260_characters() {
    let (sandbox, long) = (Sandbox::new(), vec!["long".repeat(15); 5].join("/"));
    sandbox.write(&format!("{long}/site/{long}/a.html"), "<a href=b>");
    for line in [
        "keygen LONG/key",
        "seal LONG/site --base BASE --key LONG/key",
        "sign LONG/site --yes --trust LONG/key.pub",
        "excerpt LONG/site LONG/a.html --output LONG/proof",
        "audit LONG/site --html LONG/report.html",
        "log add LONG/log --base BASE --reference a --content LONG/key.pub",
        "log checkpoint LONG/log --output LONG/checkpoint",
        "log verify LONG/log --checkpoint LONG/checkpoint",
    ] {
        run(&sandbox, &line.replace("LONG", &long)).exits(0);
    }
    assert_eq!(sealed_paths(&sandbox, &format!("{long}/proof")), [format!("{long}/a.html")]);
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn nothing_is_written_to_a_device_or_a_stream_or_under_another_name() {
    let sandbox = site();
    run(&sandbox, "seal site --base BASE").exits(0);
    for (name, cause) in [
        ("NUL", "not a regular file"),
        ("page.html:seal", "Windows allows"),
        ("out.", "Windows drops a dot"),
    ] {
        run(&sandbox, &format!("seal site --base BASE --seal {name}")).exits(2).says(cause);
        run(&sandbox, &format!("excerpt site index.html --output {name}")).exits(2);
        run(&sandbox, &format!("keygen {name}")).exits(2);
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), ["home", "site"].len());
    run(&sandbox, "seal NUL --seal a.seal").exits(2).says("not a regular file");
    run(&sandbox, "seal site/index.html:more --seal a.seal").exits(2).says("Windows allows");
}

#[test]
#[cfg_attr(unix, ignore = "needs Wine")]
fn the_file_that_git_bash_calls_an_agents_socket_is_not_written_to() {
    let sandbox = site();
    sandbox.write("socket", "!<socket >1234");
    run(&sandbox, "keygen a").exits(0);
    let mut seal = command(&sandbox, &["seal", "site", "--base", BASE, "--key", "a.pub"]);
    Run::of(seal.env("SSH_AUTH_SOCK", "socket")).exits(2).says("not a named pipe");
    assert_eq!(sandbox.read("socket"), b"!<socket >1234");
}
