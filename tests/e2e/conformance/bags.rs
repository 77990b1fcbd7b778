//! How the vectors of BagIt bags are made.

use refseal_manifest::Digest;

use super::recipes::Recipe;
use super::scene::{LIST, Scene};
use crate::support::forge::{At, number};

/// Makes the bundle the payload of a bag.
fn make_bag(scene: &Scene) {
    scene.shell("mkdir ../payload; mv * ../payload; mv ../payload data");
    let line = |path| {
        let digest = Digest::of(&scene.sandbox.read(&format!("vector/bundle/data/{path}")));
        format!("{digest}  data/{path}\n")
    };
    let manifest = [LIST, "index.html", "notes.txt"].map(line).concat();
    scene.sandbox.write("vector/bundle/manifest-sha256.txt", manifest);
    let declaration = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n";
    scene.sandbox.write("vector/bundle/bagit.txt", declaration);
}

pub const RECIPES: &[Recipe] = &[
    ("valid-bag", "A bag that has gained a tag file since its payload was sealed.", |s| {
        make_bag(s);
        s.seal("--bag").shell("echo 'Title: later' > bag-info.txt");
        s.notes("tag-files");
    }),
    ("bag-payload-added", "A file was added to a bag's payload.", |s| {
        make_bag(s);
        s.seal("--bag").shell("echo more > data/more.txt");
        s.notes("tag-files").fails("added");
    }),
    ("bag-around-folder", "A folder was sealed, and then made the payload of a bag.", |s| {
        make_bag(s);
        s.fails("added missing");
    }),
    ("bag-in-format-2", "A statement of format 2 is of a bag.", |s| {
        make_bag(s);
        s.seal("--bag");
        s.misstate(|statement| *statement.at("version") = number(2)).fails("malformed");
    }),
];
