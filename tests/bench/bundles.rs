//! Sealing, verifying and auditing: real manuals beside other tools, and the growth with size.

use std::fs;
use std::path::Path;

use crate::commands::{DIFF, SEAL_MOVED};
use crate::measure::{Cost, cost, in_turns, scratch};

pub const RUST_DOCS: &str = "\"$(rustc --print sysroot)/share/doc/rust/html\"";
pub const PYTHON_MANUAL: &str = "/usr/share/doc/python3.11/html";

pub fn seal(bundle: &str) -> String {
    format!("$REFSEAL seal {bundle} --base https://example.org/docs/ --seal {bundle}.seal --force")
}

pub fn verify(bundle: &str) -> String {
    format!("$REFSEAL verify {bundle} --base https://example.org/docs/ --seal {bundle}.seal")
}

pub fn audit(bundle: &str) -> String {
    verify(bundle).replacen("verify", "audit", 1)
}

/// Runs `tool` on each file of `bundle`, on every core.
pub fn each_file(bundle: &str, tool: &str) -> String {
    let cores = std::thread::available_parallelism().unwrap();
    format!("find {bundle}/ -type f -print0 | xargs -0 -P{cores} {tool} > /dev/null")
}

/// Times the commands in turns, and prints each beside the first.
pub fn compare<const N: usize>(folder: &Path, rounds: usize, commands: [(&str, String); N]) {
    let costs = in_turns(folder, rounds, commands.each_ref().map(|(_, script)| &**script));
    let rows: Vec<_> =
        commands.iter().zip(costs).map(|(it, cost)| (it.0, cost, costs[0])).collect();
    table(&format!("that of {}", commands[0].0), &rows);
}

fn table(against: &str, rows: &[(&str, Cost, Cost)]) {
    println!(
        "| command | wall s | processor s | peak MB | wall time / {against} |\n|---|---|---|---|---|"
    );
    for (name, Cost { wall, processor, megabytes }, yardstick) in rows {
        println!(
            "| {name} | {wall:.3} | {processor:.3} | {megabytes:.0} | {:.2} |",
            wall / yardstick.wall
        );
    }
}

pub fn beside_peers() {
    let (folder, cores) = (scratch(), std::thread::available_parallelism().unwrap());
    let folder = folder.path();
    // BagIt moves the files into `data`, so every tool reads them there.
    cost(folder, &format!("cp -R {RUST_DOCS} bag"));
    let bagit = format!("bagit.py --quiet --processes {cores}");
    cost(folder, &format!("{bagit} --sha256 bag; ln -s bag/data docs; sync"));
    let commands = [
        ("`rhash --sha256`", each_file("docs", "rhash --sha256")),
        ("`refseal seal`", seal("docs")),
        ("`refseal verify`", verify("docs")),
        ("`refseal audit`", audit("docs")),
        ("`sha256sum`", each_file("docs", "sha256sum")),
        ("`bagit.py --validate`", format!("{bagit} --validate bag")),
    ];
    compare(folder, 7, commands);
    println!(
        "\nThe seal has {:.1} MB.",
        folder.join("docs.seal").metadata().unwrap().len() as f64 / 1e6
    );
}

/// Ten copies of the Rust docs in one bundle.
pub fn tenfold() {
    let folder = scratch();
    let copy = format!("mkdir docs; for n in $(seq 10); do cp -R {RUST_DOCS} docs/$n; done; sync");
    cost(folder.path(), &format!("{copy}; {SEAL_MOVED}"));
    let commands = [
        ("`rhash --sha256`", each_file("docs", "rhash --sha256")),
        ("`refseal seal`", seal("docs")),
        ("`refseal verify`", verify("docs")),
        ("`refseal audit`", audit("docs")),
        ("`refseal diff`", DIFF.to_owned()),
    ];
    compare(folder.path(), 1, commands);
}

/// The Python manual, once and ten times. lychee exits 2 when it finds a broken link.
pub fn beside_lychee() {
    for (copies, rounds) in [(1, 3), (10, 1)] {
        let folder = scratch();
        let copy = format!("for n in $(seq {copies}); do cp -RL {PYTHON_MANUAL} docs/$n; done");
        cost(folder.path(), &format!("mkdir docs; {copy}; sync; {}", seal("docs")));
        let lychee = "lychee --offline --include-fragments --no-progress --root-dir \"$PWD/docs\" \
                      'docs/**/*.html' > found 2>&1 || [ $? = 2 ]; grep -q Total found";
        println!("\n{copies} of the Python manual:");
        compare(
            folder.path(),
            rounds,
            [("`lychee`", lychee.to_owned()), ("`refseal audit`", audit("docs"))],
        );
    }
}

/// Small pages with two references each.
pub fn write_pages(bundle: &Path, pages: usize) {
    for page in 0..pages {
        let section = bundle.join(format!("section-{}", page / 500));
        fs::create_dir_all(&section).unwrap();
        let next = page + 1;
        let text =
            format!("<link rel=stylesheet href=../style.css><a href=page-{next}.html#top>next</a>");
        fs::write(section.join(format!("page-{page}.html")), text).unwrap();
    }
}

pub fn growth() {
    let folder = scratch();
    let folder = folder.path();
    write_pages(&folder.join("few"), 50_000);
    write_pages(&folder.join("many"), 500_000);
    cost(folder, "sync");
    let [seal_few, seal_many, verify_few, verify_many] =
        in_turns(folder, 3, [&seal("few"), &seal("many"), &verify("few"), &verify("many")]);
    table(
        "that for 50,000",
        &[
            ("seal 50,000 pages", seal_few, seal_few),
            ("seal 500,000 pages", seal_many, seal_few),
            ("verify 50,000 pages", verify_few, verify_few),
            ("verify 500,000 pages", verify_many, verify_few),
        ],
    );

    fs::File::create(folder.join("large")).unwrap().set_len(5_000_000_000).unwrap();
    let commands = [
        ("`rhash` of 5 GB", "rhash --sha256 large".to_owned()),
        ("seal 5 GB", seal("large")),
        ("verify 5 GB", verify("large")),
    ];
    println!();
    compare(folder, 1, commands);
}
