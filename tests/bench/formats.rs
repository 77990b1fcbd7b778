//! Each kind of document beside `rhash`, once and in ten copies.

use crate::bundles::{RUST_DOCS, audit, compare, each_file, seal, verify};
use crate::measure::{cost, scratch};

/// The name of each input, and the shell command that puts its files into the folder `one`.
const INPUTS: [(&str, &str); 4] = [
    (
        "Markdown of this project's crates and npm packages",
        "find \"${CARGO_HOME:-$HOME/.cargo}/registry/src\" \"$PROJECT/web/node_modules\" -name '*.md' -type f \
         -exec cp --parents -t one {} +",
    ),
    (
        "Office and OpenDocument files",
        "for n in $(seq 20); do mkdir one/$n; find \"$REFSEAL_PUBLIC\" \"$PROJECT/tests/fixtures\" \
         -regex '.*\\.\\(docx\\|xlsx\\|pptx\\|ods\\|odt\\)' -exec cp -t one/$n {} +; done",
    ),
    ("PDFs of debian-reference", "cp /usr/share/debian-reference/*.pdf one"),
    ("the SQLite manual", "cp -RL /usr/share/doc/sqlite3/. one"),
];

/// Office files are compared with hashing their parts, which no reader can avoid unpacking.
const UNPACK: &str = "cp -R docs hashed; find hashed -type f -regex '.*\\.\\(...x\\|od.\\)' \
                      -exec sh -c 'unzip -q \"$1\" -d \"$1.parts\" && rm \"$1\"' - {} \\;";

pub fn run() {
    let project = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    for (name, gather) in INPUTS {
        for copies in [1, 10] {
            let folder = scratch();
            let copy = format!("for n in $(seq {copies}); do cp -R one docs/$n; done");
            let prepare =
                format!("PROJECT='{project}'; mkdir one docs; {gather}; {copy}; {UNPACK}; sync");
            cost(folder.path(), &prepare);
            println!("\n{name}, {copies} times:");
            let commands = [
                ("`rhash --sha256`", each_file("hashed", "rhash --sha256")),
                ("`refseal seal`", seal("docs")),
                ("`refseal verify`", verify("docs")),
                ("`refseal audit`", audit("docs")),
            ];
            compare(folder.path(), 5, commands);
        }
    }
}

/// Two seals of the Rust docs at different bases. `diff` exits 1, as some links leave the bundle.
pub fn diff() {
    let folder = scratch();
    let moved = "$REFSEAL seal docs/ --base https://example.org/new/docs/ --seal moved.seal";
    cost(folder.path(), &format!("cp -R {RUST_DOCS} docs; {}; {moved}; sync", seal("docs")));
    let commands = [
        ("`rhash --sha256`", each_file("docs", "rhash --sha256")),
        ("`refseal diff`", "$REFSEAL diff docs.seal moved.seal > changes || [ $? = 1 ]".to_owned()),
    ];
    compare(folder.path(), 3, commands);
}
