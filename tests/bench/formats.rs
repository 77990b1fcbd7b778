//! Each kind of document beside `rhash`, once and in ten copies.

use std::path::Path;

use crate::bundles::{audit, compare, each_file, seal, verify};
use crate::measure::{cost, scratch};

/// The name of each input, and the shell command that puts its files into the folder `one`.
const INPUTS: [(&str, &str); 9] = [
    (
        "Markdown of this project's crates and npm packages",
        "copy md \"${CARGO_HOME:-$HOME/.cargo}/registry/src\" \"$PROJECT/web/node_modules\"",
    ),
    (
        "Office and OpenDocument files",
        "for n in $(seq 20); do mkdir one/$n; find \"$REFSEAL_PUBLIC\" \"$PROJECT/tests/fixtures\" \
         -regex '.*\\.\\(docx\\|xlsx\\|pptx\\|ods\\|odt\\)' -exec cp -t one/$n {} +; done",
    ),
    ("PDFs of debian-reference", "cp /usr/share/debian-reference/*.pdf one"),
    ("the SQLite manual", "cp -RL /usr/share/doc/sqlite3/. one"),
    ("the PostgreSQL manual", "cp -RL /usr/share/doc/postgresql-doc-15/html/. one"),
    ("scripts of this project's npm packages", "copy js \"$PROJECT/web/node_modules\""),
    ("JSON of this project's npm packages", "copy json \"$PROJECT/web/node_modules\""),
    ("XML of shared-mime-info", "copy xml /usr/share/mime"),
    (
        "web archives",
        "for n in $(seq 20); do cp \"$REFSEAL_PUBLIC/iana.warc.gz\" one/$n.warc.gz; done",
    ),
];

/// `copy EXTENSION FOLDER...`
const COPY: &str = "copy() { name=\"*.$1\"; shift; find \"$@\" -name \"$name\" -type f -exec cp --parents -t one {} +; }";

/// Packed files are compared with hashing their content, which no reader can avoid unpacking.
const UNPACK: &str = "cp -R docs hashed; find hashed -type f -regex '.*\\.\\(docx\\|xlsx\\|pptx\\|od.\\)' \
                      -exec sh -c 'unzip -q \"$1\" -d \"$1.parts\" && rm \"$1\"' - {} \\; ; \
                      find hashed -name '*.warc.gz' -exec gunzip {} +";

/// Makes the bundle `docs` in `folder`.
fn gather(folder: &Path, command: &str, copies: usize) {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let copy = format!("for n in $(seq {copies}); do cp -R one docs/$n; done");
    cost(folder, &format!("PROJECT='{project}'; {COPY}; mkdir one docs; {command}; {copy}"));
}

pub fn run() {
    for (name, command) in INPUTS {
        for (copies, rounds) in [(1, 7), (10, 3)] {
            let folder = scratch();
            gather(folder.path(), command, copies);
            cost(folder.path(), &format!("{UNPACK}; sync"));
            println!("\n{name}, {copies} times:");
            let commands = [
                ("`rhash --sha256`", each_file("hashed", "rhash --sha256")),
                ("`refseal seal`", seal("docs")),
                ("`refseal verify`", verify("docs")),
                ("`refseal audit`", audit("docs")),
                ("`seal_bundle`", "$BENCH --library seal docs".to_owned()),
                // The commands above have their seal elsewhere, and would take this one for a file.
                (
                    "`verify_bundle`",
                    "$BENCH --library verify docs; rm docs/manifest.seal".to_owned(),
                ),
            ];
            compare(folder.path(), rounds, commands);
        }
    }
}

/// The same inputs in the verifying page.
pub fn in_browsers() {
    for (name, command) in INPUTS {
        let folder = scratch();
        gather(folder.path(), command, 1);
        println!("\n{name}:");
        crate::measure_pages(&[&folder.path().join("docs")]);
    }
}
