//! What `spec/vectors/log` contains. Each expectation is written here by reading the specification.

mod format_2;
mod format_3;

use serde_json::{Value, json};

use super::forge::{Cbor, Chain, MAGIC, TIME, array, fixity, key, map, number, sha256, text};

const PAGE: &str = "https://example.org/a/b/page.html";
const SOURCE: &str = "https://example.org/a/source";
const CONTENT: &[u8] = b"what was got\n";

pub struct Scenario {
    pub name: &'static str,
    pub files: Vec<(String, Vec<u8>)>,
    pub expected: Value,
}

impl Scenario {
    fn new(name: &'static str, description: &str, log_file: (&str, Vec<u8>)) -> Self {
        let expected = json!({
            "description": description, "options": [], "ok": true, "problems": [],
            "notes": ["no-checkpoint"],
        });
        Self { name, files: vec![(format!("log/{}", log_file.0), log_file.1)], expected }
    }

    fn with(mut self, path: &str, bytes: &[u8]) -> Self {
        self.files.push((path.to_owned(), bytes.to_vec()));
        self
    }

    fn content(self, bytes: &[u8]) -> Self {
        self.with(&format!("log/content/{}", hex::encode(sha256(CONTENT))), bytes)
    }

    fn set(mut self, field: &str, words: &[&str]) -> Self {
        self.expected[field] = json!(words);
        self
    }

    fn checkpoint(self, bytes: Vec<u8>) -> Self {
        self.with("checkpoint", &bytes)
            .set("options", &["--checkpoint", "checkpoint"])
            .set("notes", &[])
    }

    fn fails(mut self, kind: &str, record: impl Into<Option<u64>>) -> Self {
        self.expected["ok"] = json!(false);
        let problem = json!({ "kind": kind, "record": record.into() });
        self.expected["problems"].as_array_mut().unwrap().push(problem);
        self
    }
}

fn file(name: &'static str, description: &str, records: Vec<u8>) -> Scenario {
    Scenario::new(name, description, ("records", records))
}

fn log(name: &'static str, description: &str, records: &[Cbor]) -> Scenario {
    file(name, description, Chain::of(records).file())
}

fn base(uri: &str, source: &str, more: &[(&str, Cbor)]) -> Cbor {
    map(&[&[("uri", text(uri)), ("source", text(source))], more].concat())
}

fn binding(reference: &str, rules: &str, bases: &[Cbor], target: &str) -> Cbor {
    let (base, outer) = bases.split_last().unwrap();
    map(&[
        ("reference", text(reference)),
        ("rules", text(rules)),
        ("outer", if outer.is_empty() { Vec::new() } else { array(outer) }),
        ("base", base.clone()),
        ("target", text(target)),
    ])
}

fn record(binding: Cbor, more: &[(&str, Cbor)]) -> Cbor {
    map(&[&[("time", number(TIME)), ("action", text("cite")), ("binding", binding)], more].concat())
}

/// A record at this many milliseconds since 1970.
pub fn dated(time: u64) -> Cbor {
    let binding = binding("../source", "rfc3986", &[retrieved(PAGE)], SOURCE);
    map(&[("time", number(time)), ("action", text("cite")), ("binding", binding)])
}

fn retrieved(uri: &str) -> Cbor {
    base(uri, "retrieval", &[])
}

fn source(more: &[(&str, Cbor)]) -> Cbor {
    record(binding("../source", "rfc3986", &[retrieved(PAGE)], SOURCE), more)
}

fn noted(count: usize) -> Vec<Cbor> {
    (1..=count).map(|number| source(&[("note", text(&format!("visit {number}")))])).collect()
}

fn embedded(declared: &str) -> Cbor {
    let encoding = ("encoding", text("windows-1252"));
    let outer = base(PAGE, "retrieval", std::slice::from_ref(&encoding));
    let inner =
        base("https://example.org/v2/", "embedded", &[("declared", text(declared)), encoding]);
    let binding =
        binding("find?q=é", "whatwg", &[outer, inner], "https://example.org/v2/find?q=%E9");
    record(binding, &[("document", map(&[("content", fixity(b"the page"))]))])
}

fn redirected(from: &str) -> Cbor {
    let hop = binding("/moved#top", "whatwg", &[retrieved(from)], "https://example.org/moved#top");
    let redirects = array(&[map(&[("status", number(301)), ("binding", hop)])]);
    let fetch = map(&[
        ("typed_hosts", array(&[text("example.org")])),
        ("redirects", redirects),
        ("status", number(200)),
        ("media_type", text("text/plain")),
    ]);
    source(&[("fetch", fetch), ("content", fixity(CONTENT))])
}

fn timed_out(content: Cbor) -> Cbor {
    let failure = map(&[("kind", text("timeout")), ("reason", text("no answer came"))]);
    source(&[("fetch", map(&[("failure", failure)])), ("content", content)])
}

fn records() -> Vec<Scenario> {
    let claim =
        map(&[("table", fixity(b"a table")), ("line", number(2)), ("claimed_time", text("3 May"))]);
    let with_content = [source(&[("content", fixity(CONTENT))])];
    let bound = |base| [record(binding("../source", "rfc3986", &[base], SOURCE), &[])];
    vec![
        log("valid", "Three records.", &noted(3)),
        log(
            "valid-embedded-base",
            "A page in windows-1252 declares its base.",
            &[embedded("/v2/")],
        ),
        log(
            "valid-fetches",
            "A redirect that was followed, and a time-out.",
            &[redirected(SOURCE), timed_out(Vec::new())],
        )
        .content(CONTENT),
        log(
            "valid-import",
            "A record that was copied from a table.",
            &[source(&[("imported", claim)])],
        ),
        log("content-changed", "The stored content is not what was signed.", &with_content)
            .content(b"what was put\n")
            .fails("changed", 1),
        log("content-missing", "The content is not stored.", &with_content).fails("missing", 1),
        log(
            "content-of-failed-fetch",
            "A fetch failed, yet has content.",
            &[timed_out(fixity(CONTENT))],
        )
        .content(CONTENT)
        .fails("malformed", 1),
        log(
            "target-mismatch",
            "The target is that of another base.",
            &bound(retrieved("https://example.org/a/b")),
        )
        .fails("target-mismatch", 1),
        log(
            "base-absent",
            "The base's URI is left out.",
            &bound(map(&[("source", text("retrieval"))])),
        )
        .fails("base-not-covered", 1),
        log(
            "base-undeclared",
            "An embedded base lacks its declaration.",
            &bound(base(PAGE, "embedded", &[])),
        )
        .fails("base-not-covered", 1),
        log("base-misdeclared", "The declaration gives another base.", &[embedded("/v1/")])
            .fails("base-not-covered", 1),
        log(
            "redirect-detached",
            "A redirect's base is not what was requested.",
            &[redirected(PAGE)],
        )
        .content(CONTENT)
        .fails("base-not-covered", 1),
        log(
            "unknown-field",
            "A record has a field that the format lacks.",
            &[source(&[("colour", text("red"))])],
        )
        .fails("malformed", 1),
    ]
}

fn chains() -> Vec<Scenario> {
    let (three, two) = (Chain::of(&noted(3)), Chain::of(&noted(2)));
    let pick =
        |order: &[usize]| Chain(order.iter().map(|at| three.0[*at].clone()).collect(), None).file();
    let flip = |at: usize| {
        let mut bytes = three.file();
        bytes[at] ^= 1;
        bytes
    };
    let (whole, third) = (three.file(), two.file().len());
    let mut spliced = Chain::of(&[source(&[]), source(&[])]);
    spliced.0.push(three.0[2].clone());
    let torn = ["no-checkpoint", "torn-write"];
    vec![
        file("valid-torn-write", "The third write stopped early.", whole[..third + 100].to_vec())
            .set("notes", &torn),
        file(
            "valid-zero-tail",
            "A power cut left zeros after the last record.",
            [&whole[..], &[0; 300]].concat(),
        )
        .set("notes", &torn),
        file("empty", "There is no record.", MAGIC.to_vec()).fails("truncated", None),
        file("length-damaged", "The last length points past the end.", flip(third + 1))
            .fails("malformed", 3),
        file(
            "bytes-lost",
            "The last record lost bytes from its middle.",
            [&whole[..third + 50], &whole[third + 60..]].concat(),
        )
        .fails("malformed", 3),
        file("record-edited", "A bit of the second record is flipped.", flip(third - 130))
            .fails("bad-signature", 2),
        file("record-removed", "The second record is gone.", pick(&[0, 2])).fails("malformed", 2),
        file("first-record-removed", "The first record is gone.", pick(&[1, 2]))
            .fails("malformed", 1),
        file("records-reordered", "The last two have changed places.", pick(&[0, 2, 1]))
            .fails("malformed", 2)
            .fails("malformed", 3),
        file("record-repeated", "The second record is there twice.", pick(&[0, 1, 1, 2]))
            .fails("malformed", 3),
        file("record-spliced", "The third record is from another log.", spliced.file())
            .fails("malformed", 3),
        file(
            "signer-untrusted",
            "Another key signed the third record.",
            two.clone().then(&source(&[]), &[key(2)]).file(),
        )
        .fails("untrusted", 3),
        file(
            "signature-added",
            "The last record has two signatures.",
            two.then(&source(&[]), &[key(1), key(2)]).file(),
        )
        .fails("malformed", 3),
    ]
}

fn checkpoints() -> Vec<Scenario> {
    let of = |count, seed| Chain::of(&noted(count)).checkpoint(key(seed));
    let five = Chain::of(&noted(5));
    let excerpt = |name, description, record: &[u8]| {
        let made = Scenario::new(name, description, ("excerpt", five.excerpt(record, 2)));
        made.with("log/checkpoint", &of(5, 1))
            .set("options", &["--excerpt"])
            .set("notes", &["excerpt"])
    };
    let other = Chain::of(&noted(2)).then(&source(&[]), &[key(1)]);
    let misplaced = [text("refseal"), number(1), five.0[0].clone()].concat();
    vec![
        log("valid-checkpoint", "A checkpoint covers all five records.", &noted(5))
            .checkpoint(of(5, 1)),
        log("valid-grown", "The log has grown since its checkpoint.", &noted(5))
            .checkpoint(of(3, 1))
            .set("notes", &["no-checkpoint"]),
        log("shortened", "The last record under the checkpoint is gone.", &noted(4))
            .checkpoint(of(5, 1))
            .fails("truncated", None),
        file("forked", "The signer wrote another third record.", other.file())
            .checkpoint(of(3, 1))
            .fails("truncated", None),
        log("checkpoint-untrusted", "Another key signed the checkpoint.", &noted(3))
            .checkpoint(of(3, 2))
            .fails("untrusted", None),
        log("record-as-checkpoint", "A record stands in for a checkpoint.", &noted(3))
            .checkpoint(misplaced)
            .fails("malformed", None),
        excerpt("valid-excerpt", "The third of five records.", &five.0[2]),
        excerpt("excerpt-as-log", "An excerpt, where a log is asked for.", &five.0[2])
            .set("options", &[])
            .fails("truncated", None),
        excerpt("excerpt-unproved", "The record is not under the checkpoint.", &other.0[2])
            .fails("truncated", 3),
    ]
}

pub fn all() -> impl Iterator<Item = Scenario> {
    [records(), chains(), checkpoints(), format_2::all(), format_3::all()].into_iter().flatten()
}
