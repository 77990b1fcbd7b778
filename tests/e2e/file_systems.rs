//! File systems that lack a system call. `strace` makes the call fail as they do.

use crate::support::{BASE, Run, Sandbox};

/// As on a share of macOS, which has hard links and no `RENAME_EXCL`.
const NO_EXCLUSIVE_RENAME: &str = "-e inject=renameat2:error=EOPNOTSUPP";
/// As on exFAT.
const NOR_HARD_LINKS: &str = "-e inject=renameat2:error=EINVAL -e inject=linkat:error=EPERM";

fn run_with(sandbox: &Sandbox, faults: &str, line: &str) -> Run {
    let run = sandbox.shell(&format!("strace -f -o trace {faults} $REFSEAL {line}"));
    assert!(String::from_utf8_lossy(&sandbox.read("trace")).contains("(INJECTED)"), "{line}");
    run
}

#[test]
#[ignore = "needs strace"]
fn a_key_is_written_without_an_exclusive_rename_or_hard_links() {
    for faults in [NO_EXCLUSIVE_RENAME, NOR_HARD_LINKS] {
        let sandbox = Sandbox::with(&[("site/a.txt", "a")]);
        run_with(&sandbox, faults, "keygen keys/a").exits(0);
        assert_eq!(sandbox.shell("ls -A keys").stdout, "a\na.pub\n");
        sandbox.shell("ls -l keys/a").says("-rw-------");
        sandbox.run(&format!("seal site --base {BASE} --key keys/a")).exits(0);
        sandbox.run(&format!("verify site --base {BASE} --trust keys/a.pub")).exits(0);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_key_that_cannot_get_its_name_leaves_nothing() {
    let sandbox = Sandbox::new();
    let faults = format!("{NOR_HARD_LINKS} -e inject=?rename,?renameat:error=EIO");
    run_with(&sandbox, &faults, "keygen keys/a").exits(2).says("cannot write keys/a");
    assert_eq!(sandbox.shell("ls -A keys").stdout, "");
}
