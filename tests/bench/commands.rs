//! The other commands that work on a bundle, on a small and a large one, beside `rhash`.

use crate::bundles::{PYTHON_MANUAL, RUST_DOCS, audit, compare, each_file, seal, verify};
use crate::measure::{cost, scratch};

/// Seals `docs` for another base too.
pub const SEAL_MOVED: &str =
    "$REFSEAL seal docs/ --base https://example.org/new/docs/ --seal moved.seal";

/// It exits 1, as some links leave the bundle.
pub const DIFF: &str = "$REFSEAL diff docs.seal moved.seal > /dev/null || [ $? = 1 ]";

pub fn run() {
    for (name, source, rounds) in [("Python manual", PYTHON_MANUAL, 5), ("Rust docs", RUST_DOCS, 3)]
    {
        let folder = scratch();
        let prepare = [
            format!("cp -RL {source} docs; {}; {SEAL_MOVED}", seal("docs")),
            format!("(cd docs; zip -qr -1 ../docs.zip .); {}", seal("docs.zip")),
            format!("tar cf - -C docs . | gzip -1 > docs.tar.gz; {}", seal("docs.tar.gz")),
            "$REFSEAL show docs.seal --format csv > rows.csv; $REFSEAL keygen second; sync"
                .to_owned(),
        ];
        cost(folder.path(), &prepare.join("; "));
        println!("\nThe {name}:");
        let sealed = "docs --seal docs.seal";
        let may_fail = "> /dev/null || [ $? = 1 ]";
        let commands = [
            ("`rhash --sha256`", each_file("docs", "rhash --sha256")),
            ("`diff` of two seals at different bases", DIFF.to_owned()),
            (
                "`relocate`",
                format!("$REFSEAL relocate {sealed} --to https://example.org/new/docs/ {may_fail}"),
            ),
            ("`audit --html`", format!("{} --html report.html", audit("docs"))),
            ("`show --format csv`", "$REFSEAL show docs.seal --format csv > /dev/null".to_owned()),
            ("`check` of those rows", format!("$REFSEAL check rows.csv {may_fail}")),
            (
                "`excerpt` of one file",
                format!("rm -rf part; $REFSEAL excerpt {sealed} index.html --output part"),
            ),
            (
                "`sign`",
                "cp docs.seal signed.seal; $REFSEAL sign docs --seal signed.seal --key second --yes"
                    .to_owned(),
            ),
            ("`verify` of a ZIP", verify("docs.zip")),
            ("`verify` of a gzipped tar", verify("docs.tar.gz")),
        ];
        compare(folder.path(), rounds, commands);
    }
}
