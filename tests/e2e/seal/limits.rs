//! The limits on bundles and seals, each past its edge and under a cap of 1 GB.

use serde_cbor::Value;

use super::{notes, problems, site};
use crate::support::forge::{At, Forgery, encode, number, text};
use crate::support::{BASE, LIMIT_MEMORY, Run, Sandbox};

fn capped(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.shell(&format!("{LIMIT_MEMORY}; \"$REFSEAL\" {line}"))
}

fn seal(sandbox: &Sandbox) -> Run {
    capped(sandbox, &format!("seal site --base {BASE} --force"))
}

fn grow(sandbox: &Sandbox, path: &str, size: u64) {
    std::fs::File::create(sandbox.path(path)).unwrap().set_len(size).unwrap();
}

#[test]
fn a_document_past_its_size_is_refused_until_it_is_bytes_only() {
    let sandbox = site();
    grow(&sandbox, "site/index.html", (64 << 20) + 1);
    assert_eq!(problems(&sandbox), ["changed index.html"]);
    seal(&sandbox)
        .exits(2)
        .says("index.html")
        .says("67,108,864 bytes in a document")
        .says("--bytes-only '/index.html'");
    capped(&sandbox, &format!("seal site --base {BASE} --force --bytes-only /index.html")).exits(0);
    assert_eq!(notes(&sandbox), ["bytes-only index.html"]);
}

#[test]
fn a_refusal_names_every_file_that_is_too_large() {
    let sandbox = site();
    grow(&sandbox, "site/a.css", (64 << 20) + 1);
    grow(&sandbox, "site/z.xml", (1 << 30) + 1);
    for run in [seal(&sandbox), sandbox.shell("rm site/manifest.seal; \"$REFSEAL\" audit site")] {
        run.exits(2)
            .says("cannot read 2 files: a.css, z.xml")
            .says("z.xml: it is past the limit of 1,073,741,824 bytes in an XML document")
            .says("--bytes-only '/a.css' --bytes-only '/z.xml'");
    }
}

#[test]
fn a_file_that_is_no_document_may_be_larger_than_memory() {
    let sandbox = site();
    grow(&sandbox, "site/film.bin", 1100 << 20);
    seal(&sandbox).exits(0);
}

#[test]
fn a_long_base_times_many_references_is_refused() {
    let links: String = (0..2_000).map(|link| format!("<a href={link}>")).collect();
    let sandbox =
        Sandbox::with(&[("site/p.html", &format!("<base href=/{}/>{links}", "a".repeat(100_000)))]);
    seal(&sandbox).exits(2).says("p.html").says("bytes of bindings").says("--bytes-only");
}

#[test]
#[ignore = "needs a release build"]
fn entries_just_within_the_limit_are_built_one_at_a_time() {
    let links: String = (0..490_000).map(|link| format!("<a href={link}>")).collect();
    let page = format!("<base href=/{}/>{links}", "a".repeat(200));
    let sandbox =
        Sandbox::with(&["site/a.html", "site/b.html", "site/c.html"].map(|at| (at, &*page)));
    seal(&sandbox).exits(0);
    capped(&sandbox, "verify site").exits(0);
    for path in ["site/a.html", "site/b.html"] {
        sandbox.write(path, format!("{page}\n"));
    }
    capped(&sandbox, "verify site").exits(1).says("changed: b.html");
}

#[test]
fn a_url_past_its_length_is_refused_as_reference_or_base() {
    for tag in ["a", "base"] {
        let sandbox = Sandbox::with(&[(
            "site/p.html",
            &format!("<{tag} href={}>", "a".repeat((2 << 20) + 1)),
        )]);
        seal(&sandbox).exits(2).says("p.html").says("bytes in a URL").says("--bytes-only");
    }
}

#[test]
fn symlinks_that_multiply_are_refused() {
    let sandbox = Sandbox::with(&[("site/30/file", "")]);
    sandbox.shell("cd site; for n in $(seq 0 29); do mkdir $n; ln -s ../$((n+1)) $n/a; ln -s ../$((n+1)) $n/b; done").exits(0);
    seal(&sandbox)
        .exits(2)
        .says("symlink 0/a")
        .says("paths reached through symlinks")
        .says("--bytes-only");
}

#[test]
fn a_path_that_symlinks_make_too_long_is_refused() {
    let sandbox = Sandbox::with(&[("site/20/file", "")]);
    sandbox
        .shell(&format!(
            "cd site; for n in $(seq 0 19); do mkdir $n; ln -s ../$((n+1)) $n/{}; done",
            "a".repeat(250)
        ))
        .exits(0);
    seal(&sandbox).exits(2).says("bytes in a path");
}

#[test]
fn a_seal_that_would_expand_past_a_limit_is_refused_before_it_does() {
    let sandbox = site();
    let key = sandbox.fixed_key("key", 1);
    let block =
        |size: usize| encode(&Value::Bytes(zstd::bulk::compress(&vec![0; size], 1).unwrap()));
    let refused = |change: &dyn Fn(&mut Forgery) -> Vec<u8>| {
        let mut forgery = Forgery::of(&sandbox.read("site/manifest.seal"));
        let body = change(&mut forgery);
        sandbox.write("forged.seal", forgery.sign(&body, &key));
        capped(&sandbox, "verify site --seal forged.seal --trust key.pub")
    };
    let stating = |field: &'static str, value: usize, body: Vec<u8>| {
        refused(&|forgery| {
            *forgery.statement.at(field) = number(value);
            forgery.cover(body.clone())
        })
    };
    stating("size", 17 << 30, block(1 << 20).repeat(17 << 10))
        .exits(2)
        .says("uncompressed bytes in a seal");
    stating("size", 1000, block(1 << 20).repeat(17 << 10))
        .exits(1)
        .says("do not have the size that it states");
    stating("size", 137 << 20, block(137 << 20)).exits(2).says("in one block");
    stating("leaves", 20_000_001, block(1)).exits(2).says("files and members in a seal");
    let patterns = |forgery: &mut Forgery| {
        *forgery.exclusions.at("patterns") = Value::Array(vec![text("*a*b*c*d"); 40_000]);
        forgery.settle()
    };
    refused(&patterns).exits(2).says("bytes of exclusion patterns");
}

#[test]
fn a_verdict_on_very_many_changes_names_every_file_and_counts_the_rest() {
    let links: String = (0..50_001).map(|link| format!("<a href={link}>")).collect();
    let sandbox = Sandbox::with(&[("site/a.html", &links), ("site/b.html", &links)]);
    seal(&sandbox).exits(0);
    let changes = |path: &str| {
        sandbox.write(path, format!("<base href=/x/>{links}"));
        let verdict = capped(&sandbox, "verify site --json").exits(1).json();
        let counts = |problem: &serde_json::Value| {
            (problem["targets"].as_array().unwrap().len(), problem["unlisted"].as_u64().unwrap())
        };
        verdict["problems"].as_array().unwrap().iter().map(counts).collect::<Vec<_>>()
    };
    assert_eq!(changes("site/a.html"), [(50_001, 0)]);
    assert_eq!(changes("site/b.html"), [(2, 49_999); 2]);
}
