//! Adding signatures, and making excerpts.

use std::path::PathBuf;
use std::process::Stdio;

use refseal_manifest::bundle::{Bundle, Exclusions, Files, Node, NodeKind, Opened};
use refseal_manifest::seal::Seal;
use refseal_manifest::trust::Policy;

use super::{problems, site};
use crate::support::{BASE, Run, Sandbox};

fn signers(sandbox: &Sandbox) -> usize {
    sandbox.run("verify site --json").exits(0).json()["signers"].as_array().unwrap().len()
}

#[test]
fn signatures_added_at_once_are_all_kept() {
    let sandbox = site();
    let start = |seed| {
        sandbox.fixed_key(&format!("key{seed}"), seed);
        sandbox
            .command(&["sign", "site", "--key", &format!("key{seed}")])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in (1..=6).map(start).collect::<Vec<_>>() {
        Run::from(child.wait_with_output().unwrap()).exits(0).says(BASE).says("exclusions");
    }
    sandbox.run("sign site --key key1").exits(0).says("already");
    assert_eq!(signers(&sandbox), 7);
}

#[test]
fn nothing_is_signed_that_does_not_verify() {
    let sandbox = site();
    sandbox.fixed_key("other", 9);
    let seal = sandbox.read("site/manifest.seal");
    sandbox.run("sign site --key other --trust other.pub").exits(1).says("untrusted");
    sandbox.run("sign site --key other --base https://example.net/").exits(1).says("base-mismatch");
    sandbox.run("excerpt site a --output part").exits(0);
    sandbox.run("sign part --key other").exits(2).says("excerpt");
    sandbox.write("site/a/dot.png", "other");
    sandbox
        .run("sign site --key other")
        .exits(1)
        .says("changed: a/dot.png")
        .says("nothing was signed");
    assert!(seal == sandbox.read("site/manifest.seal"));
}

#[test]
fn an_excerpt_needs_no_private_key_and_holds_nothing_of_other_files() {
    let sandbox = Sandbox::with(&[
        ("site/open/a.html", "<a href=../x>"),
        ("site/open/b.txt", "b"),
        ("site/merger.html", "<a href=acme>"),
    ]);
    sandbox.run(&format!("seal site --base {BASE} --exclude layoffs")).exits(0);
    sandbox.shell("mv home/id_ed25519.pub signer.pub; rm -r home").exits(0);
    sandbox.run("excerpt site ./open/ open/b.txt --output part --trust signer.pub").exits(0);
    sandbox
        .run(&format!("verify part --excerpt --strict --base {BASE} --trust signer.pub"))
        .exits(0)
        .says("2 of 3 files");
    sandbox.run("verify part --trust signer.pub").exits(1).says("--excerpt");
    assert_eq!(sandbox.bindings("part").len(), 1);

    // An excerpt is not compressed, so a search of its bytes sees all that it tells.
    let bytes = sandbox.read("part/manifest.seal");
    let holds = |needle: &[u8]| bytes.windows(needle.len()).any(|window| window == needle);
    assert!(holds(b"open/a.html"));
    let digest = refseal_manifest::Digest::of(b"<a href=acme>").0;
    assert!(![&b"merger"[..], b"acme", b"layoffs", &digest].into_iter().any(holds));
}

#[test]
fn an_excerpt_is_written_whole_or_not_at_all() {
    let sandbox = site();
    sandbox.run("excerpt site a/pag --output part").exits(2).says("`a/pag`");
    sandbox.run("excerpt site index.html --output site/a").exits(2).says("exists already");
    for output in ["site/part", "site/new/part"] {
        let line = format!("excerpt site index.html --output {output}");
        sandbox.run(&line).exits(2).says("inside the bundle");
    }
    assert_eq!(problems(&sandbox), [""; 0]);
    sandbox.shell("echo >> site/a/page.html; rm site/a/dot.png").exits(0);
    sandbox
        .run("excerpt site a --output part")
        .exits(1)
        .says("changed: a/page.html")
        .says("missing: a/dot.png");
    assert_eq!(sandbox.shell("ls -A").stdout, "home\nsite\n");
}

#[test]
fn an_excerpt_of_a_single_document_or_a_symlink_verifies() {
    let sandbox = site();
    sandbox
        .shell(
            "cd site; ln -s a/page.html alias.html; ln -s index.html/x dangling; ln -s ../out out",
        )
        .exits(0);
    sandbox.seal("site");
    sandbox.run("excerpt site alias.html dangling out --output part").exits(0);
    sandbox.run("verify part --excerpt").exits(0).says("3 of 6 files");
    sandbox.seal("site/index.html");
    sandbox.run("excerpt site/index.html index.html --output one").exits(0);
    sandbox.run(&format!("verify one --excerpt --base {BASE}")).exits(0);
}

#[test]
fn excluded_files_are_counted_also_beside_an_excerpt_or_a_single_document() {
    let sandbox = site();
    sandbox.run("excerpt site index.html --output part").exits(0);
    sandbox.write("part/.git/page.html", "");
    let shown = "exclusions: /.git, .DS_Store, Thumbs.db, desktop.ini (1 file excluded)";
    sandbox.run("verify part --excerpt").exits(0).says(shown);
    sandbox.seal("site/index.html");
    sandbox.shell("rm part/manifest.seal").exits(0);
    sandbox.run("verify part --seal site/index.html.seal").exits(0).says(shown);
}

/// The files `0` and `a/x` and the symlink `A`, of which an excerpt is being written in this folder.
struct BesideSymlink(PathBuf);

impl Files for BesideSymlink {
    fn nodes(&self, _: &Exclusions) -> Result<Vec<Node>, refseal_manifest::bundle::BundleError> {
        let link = NodeKind::Link(b"/nowhere"[..].into());
        let nodes = [("0", NodeKind::File), ("A", link), ("a/x", NodeKind::File)];
        Ok(nodes.map(|(path, kind)| Node { path: path.to_owned(), kind }).into())
    }

    fn open(&self, _: &str) -> std::io::Result<Opened<'_>> {
        let unfinished = std::fs::read_dir(&self.0)?.next().unwrap()?.path();
        assert!(unfinished.join("excerpt/a").is_dir());
        Ok(Opened::stream(0, std::io::empty()))
    }
}

/// Where letter case is ignored, the symlink then cannot be made, and nothing is written through it.
#[test]
fn an_excerpt_has_all_its_folders_before_its_first_file_or_symlink() {
    let sandbox = Sandbox::with(&[("site/0", ""), ("site/a/x", "")]);
    sandbox.shell("ln -s /nowhere site/A").exits(0);
    sandbox.seal("site");
    let seal = Seal::find(&sandbox.path("site")).unwrap();
    let policy = Policy::trusting(seal.envelope().keys().next().unwrap().to_owned());
    let bundle = Bundle::of_folder(&sandbox.path("site"), BesideSymlink(sandbox.path("out")));
    let output = sandbox.path("out/part");
    let report = refseal_manifest::excerpt(&bundle, &seal, &[".".into()], &output, &policy, &());
    assert!(report.unwrap().passed() && output.join("A").is_symlink());
}
