//! The vectors of what format 2 brought, and of the checks that came with it.

use super::super::forge::{
    Cbor, Chain, TIME, array, bytes, fixity, key, map, number, sha256, text,
};
use super::{CONTENT, PAGE, SOURCE, Scenario, binding, dated, file, log, noted, retrieved, source};
use crate::support::repository;

const DAY: u64 = 24 * 60 * 60 * 1000;
const IMAGE: &[u8] = b"an image\n";

fn answer() -> Cbor {
    let headers = array(&[array(&[text("content-type"), text("text/html")])]);
    let response = [("server", text("192.0.2.1")), ("headers", headers), ("omitted", number(1))];
    let response = map(&[&response[..], &[("certificates", fixity(CONTENT))]].concat());
    map(&[("status", number(200)), ("media_type", text("text/html")), ("response", response)])
}

/// A page with one resource, which is resolved against `base` and names this `parent`.
fn page(base: &str, parent: Cbor) -> Cbor {
    let resource = map(&[
        (
            "binding",
            binding("/price.png", "whatwg", &[retrieved(base)], "https://example.org/price.png"),
        ),
        ("parent", parent),
        ("fetch", answer()),
        ("content", fixity(IMAGE)),
    ]);
    source(&[
        ("fetch", answer()),
        ("content", fixity(CONTENT)),
        ("resources", array(&[resource])),
        ("left_out", array(&[map(&[("count", number(2)), ("reason", text("limit"))])])),
    ])
}

/// `chain`, and then `record` in format 2.
fn then(chain: Chain, record: &Cbor) -> Chain {
    Chain(chain.0, Some(2)).then(record, &[key(1)])
}

fn withholding(record: u64, of: &[u8]) -> Cbor {
    let withheld =
        [("id", bytes(&sha256(of))), ("record", number(record)), ("reason", text("erased"))];
    source(&[("withheld", map(&withheld))])
}

fn pages() -> Vec<Scenario> {
    let one = |name, description, record: &Cbor| {
        file(name, description, then(Chain::default(), record).file()).content(CONTENT)
    };
    let image = &format!("log/content/{}", hex::encode(sha256(IMAGE)));
    let sound = &page(SOURCE, Vec::new());
    let row = map(&[
        ("kept", vec![0xf5]),
        ("line", number(2)),
        ("table", fixity(CONTENT)),
        ("columns", array(&[array(&[text("Exhibit No"), text("7")])])),
    ]);
    vec![
        one("valid-page", "A page, its headers and an image.", sound).with(image, IMAGE),
        one("valid-import-columns", "A row, with its table.", &source(&[("imported", row)])),
        one("resource-missing", "The image is not stored.", sound).fails("missing", 1),
        one("resource-detached", "The image's base is not the page.", &page(PAGE, Vec::new()))
            .with(image, IMAGE)
            .fails("base-not-covered", 1),
        one("resource-own-parent", "The image loads itself.", &page(SOURCE, number(0)))
            .with(image, IMAGE)
            .fails("malformed", 1),
        one("format-needless", "Format 1 could hold the record.", &source(&[]))
            .fails("malformed", 1),
        log("format-unnamed", "A page does not name format 2.", std::slice::from_ref(sound))
            .fails("malformed", 1),
    ]
}

fn withheld() -> Vec<Scenario> {
    let first = Chain::of(&[source(&[("content", fixity(CONTENT))])]);
    let with = |record, of: &[u8]| then(first.clone(), &withholding(record, of));
    let (id, notes) = (&first.0[0], ["withheld", "no-checkpoint"]);
    let excerpt = |name, description, withholding: &[u8]| {
        let proof = map(&[
            ("path", array(&[])),
            ("record", bytes(id)),
            ("withholding", bytes(withholding)),
        ]);
        Scenario::new(name, description, ("excerpt", proof))
            .with("log/checkpoint", &first.checkpoint(key(1)))
            .set("options", &["--excerpt"])
    };
    vec![
        file("valid-withheld", "The second record withholds the first.", with(1, id).file())
            .set("notes", &notes),
        file("withheld-changed", "Withheld content is there, and differs.", with(1, id).file())
            .content(b"what was put\n")
            .set("notes", &notes)
            .fails("changed", 1),
        file("withheld-other", "The id is not the first record's.", with(1, b"other").file())
            .set("notes", &notes)
            .fails("missing", 1),
        file("withheld-ahead", "A record withholds itself.", with(2, id).file())
            .fails("missing", 1)
            .fails("malformed", 2),
        excerpt("valid-excerpt-withheld", "An excerpt of a withheld record.", &with(1, id).0[1])
            .set("notes", &["excerpt", "withheld"]),
        excerpt("excerpt-withheld-other", "It withholds another record.", &with(1, b"other").0[1])
            .set("notes", &["excerpt"])
            .fails("missing", 1)
            .fails("malformed", 1),
    ]
}

fn checks() -> Vec<Scenario> {
    let one = Chain::of(&noted(1));
    let readme =
        std::fs::read(repository("spec/vectors/log/valid-excerpt-readme/log/README.txt")).unwrap();
    let excerpt = |name, description| {
        Scenario::new(name, description, ("excerpt", one.excerpt(&one.0[0], 0)))
            .with("log/checkpoint", &one.checkpoint(key(1)))
            .with("log/README.txt", &readme)
            .set("options", &["--excerpt"])
            .set("notes", &["excerpt"])
    };
    vec![
        log("valid-day-earlier", "A time falls by one day.", &[dated(TIME), dated(TIME - DAY)]),
        log("valid-backdated", "A time falls by more.", &[dated(TIME), dated(TIME - DAY - 1)])
            .set("notes", &["backdated", "no-checkpoint"]),
        excerpt("valid-excerpt-readme", "An excerpt with its text for strangers."),
        excerpt("excerpt-planted", "It holds content that its record does not name.")
            .content(CONTENT)
            .fails("added", None),
    ]
}

pub fn all() -> Vec<Scenario> {
    [pages(), withheld(), checks()].into_iter().flatten().collect()
}
