//! Archives of one sealed folder, in the forms that packers write and in many that they do not.

mod tar;
mod unpackers;
mod zip;

use crate::support::{BASE, Run, Sandbox};

const FILES: [(&str, &str); 3] = [
    ("index.html", "<a href=sub/page.html>"),
    ("sub/page.html", "<p>page"),
    ("sub/note.txt", "note"),
];

/// What a forger would have unpacked.
const FORGED: &[u8] = b"<a href=https://example.net/>";

/// Always excluded, and so free to hold anything.
const EXCLUDED: &str = ".DS_Store";

/// A change to an archive at one of its members, and the reason for refusing it, if there is one.
type Form<T> = (Option<&'static str>, fn(&mut T, usize));

/// The sandbox with the sealed folder `site`, and its files with the seal last.
fn sealed_site() -> (Sandbox, Vec<(&'static str, Vec<u8>)>) {
    let sandbox = Sandbox::new();
    FILES.iter().for_each(|(path, text)| sandbox.write(&format!("site/{path}"), text));
    sandbox.seal("site");
    let paths = FILES.iter().map(|(path, _)| *path).chain(["manifest.seal"]);
    let files = paths.map(|path| (path, sandbox.read(&format!("site/{path}")))).collect();
    (sandbox, files)
}

fn verify(sandbox: &Sandbox, name: &str, bytes: &[u8]) -> Run {
    sandbox.write(name, bytes);
    sandbox.run(&format!("verify {name} --base {BASE} --strict"))
}

#[track_caller]
fn check(sandbox: &Sandbox, name: &str, bytes: &[u8], refusal: Option<&str>) {
    let run = verify(sandbox, name, bytes);
    let Some(reason) = refusal else { return drop(run.exits(0)) };
    run.says(reason).exits(2);
    sandbox.run(&format!("seal {name} --base {BASE}")).says(reason).exits(2);
}

#[test]
fn each_form_of_tar_passes_or_is_refused_by_name() {
    let (sandbox, files) = sealed_site();
    for (refusal, change) in tar::FORMS {
        let mut archive = tar::Tar::of(&files);
        change(&mut archive, 0);
        check(&sandbox, "a.tar", &archive.bytes(), *refusal);
    }
}

#[test]
fn each_form_of_zip_passes_or_is_refused_by_name() {
    let (sandbox, files) = sealed_site();
    for (refusal, change) in zip::FORMS {
        let mut archive = zip::Zip::of(&files);
        change(&mut archive, 0);
        check(&sandbox, "a.zip", &archive.bytes(), *refusal);
    }
}

#[test]
fn a_gzip_stream_that_starts_as_a_tar_is_refused() {
    let (sandbox, files) = sealed_site();
    let packed = super::build::gzip(tar::Tar::of(&files).bytes());
    // The stream's extra field holds all of the other tar but its first twelve bytes.
    let mut other = tar::Tar::of(&[("x", Vec::new()), ("index.html", FORGED.to_vec())]);
    other.entries[0].set(0, b"\x1f\x8b\x08\x04\0\0\0\0\0\0\xf4\x09");
    let both = [&other.bytes()[..12 + 0x09f4], &packed[10..]].concat();
    check(&sandbox, "a.tgz", &both, Some("also a tar header"));
}
