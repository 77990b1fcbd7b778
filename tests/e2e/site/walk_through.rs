//! `docs/releases.md`, run behind nginx.

use super::hosts::Host;
use crate::support::repository;
use crate::transcripts::run_blocks;

#[test]
#[ignore = "needs nginx and brotli"]
fn a_monitor_follows_a_new_key_and_catches_a_rollback() {
    let host = Host::nginx("");
    host.sandbox
        .shell("rm -r site/*; ln -s site www; mkdir bin; ln -s \"$REFSEAL\" bin/refseal")
        .exits(0);
    let (shown, real) = ("https://docs.example.org/", format!("http://{}/", host.address));
    let commands = run_blocks(
        (&repository("docs/releases.md"), "shell-session"),
        (&host.sandbox, &host.sandbox.path("")),
        &|command| command.replace(shown, &real),
        &|output| output.replace(&real, shown),
    );
    assert!(commands >= 15);
}
