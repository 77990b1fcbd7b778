//! Archives as bundles, and documents that are containers.

mod archives;
pub mod build;
mod commands;
mod damage;
mod epub;
mod fixtures;
mod forms;
mod limits;
mod mailbox;
mod mime;
mod office;
mod opendocument;
mod oracles;
mod packers;
mod pdf;
mod real;
mod refusals;
mod warc;

use serde_json::Value;

use crate::support::{BASE, LIMIT_MEMORY, Run, Sandbox, repository};

/// The containers among the fixtures.
const CONTAINERS: [&str; 9] = [
    "crawl.warc.gz",
    "mail.eml",
    "packed.pdf",
    "page.mhtml",
    "page.pdf",
    "register.xlsx",
    "report.docx",
    "report.epub",
    "report.pptx",
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(repository("tests/fixtures").join(name)).unwrap()
}

/// One file as the bundle.
struct Subject {
    sandbox: Sandbox,
    name: String,
}

impl Subject {
    fn of(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write(name, bytes);
        Self { sandbox, name: name.to_owned() }
    }

    /// The file once it is sealed at [`BASE`], and seen to verify.
    #[track_caller]
    fn sealed(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let subject = Self::of(name, bytes);
        subject.seal().exits(0);
        subject.verify().exits(0);
        subject
    }

    /// Seals it under a cap of 1 GB.
    fn seal(&self) -> Run {
        let line = format!("seal {} --base {BASE} --force", self.name);
        self.sandbox.shell(&format!("{LIMIT_MEMORY}; \"$REFSEAL\" {line}"))
    }

    fn verify(&self) -> Run {
        self.sandbox.run(&format!("verify {} --base {BASE} --json", self.name))
    }

    /// Verifies other bytes against the seal, which must fail.
    #[track_caller]
    fn problems_of(&self, bytes: impl AsRef<[u8]>) -> Vec<Value> {
        self.sandbox.write(&self.name, bytes);
        self.verify().exits(1).json()["problems"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn bindings(&self) -> Vec<Value> {
        self.sandbox.bindings(&format!("{}.seal", self.name))
    }

    /// Each binding as `member: reference -> target (source)`, with [`BASE`] written as `~/`.
    #[track_caller]
    fn lines(&self) -> Vec<String> {
        let line = |binding: &Value| {
            let [document, reference, target, source] =
                ["document", "reference", "target", "base_source"]
                    .map(|key| binding[key].as_str().unwrap_or("nothing").replace(BASE, "~/"));
            format!("{}: {reference} -> {target} ({source})", self.member(&document))
        };
        self.bindings().iter().map(line).collect()
    }

    /// Each note as `member: reason`.
    #[track_caller]
    fn unread(&self) -> Vec<String> {
        let line = |note: &Value| {
            assert_eq!(note["kind"], "unread");
            let [path, reason] = ["path", "reason"].map(|key| note[key].as_str().unwrap());
            format!("{}: {reason}", self.member(path))
        };
        self.verify().exits(0).json()["notes"].as_array().unwrap().iter().map(line).collect()
    }

    fn member<'a>(&self, document: &'a str) -> &'a str {
        document.strip_prefix(&format!("{}!/", self.name)).unwrap_or(document)
    }
}
