//! The vectors of records in parts, of erasure, and of later formats.

use serde_json::Value;

use super::super::forge::{
    Cbor, Chain, TIME, array, bytes, envelope, fixity, key, map, number, sha256, text,
};
use super::{CONTENT, SOURCE, Scenario, base, binding, dated, file, log, noted, source};
use crate::support::repository;

const TRUE: u8 = 0xf5;

fn facts(record: &Cbor) -> Cbor {
    map(&[("salt", bytes(&[3; 16])), ("record", record.clone()), ("software", text("forge 1"))])
}

fn notes() -> Cbor {
    map(&[("salt", bytes(&[4; 16])), ("note", text("a private note"))])
}

fn zeroed(part: &[u8]) -> Cbor {
    vec![0; part.len()]
}

/// The envelopes of a log, and the parts that follow each.
#[derive(Clone, Default)]
struct Parted(Chain, Vec<Vec<Cbor>>);

impl Parted {
    /// Signs these `parts` onto the end, with `more` in the payload.
    fn then(mut self, parts: &[Cbor], more: &[(&str, Cbor)]) -> Self {
        let digest = |part: Option<&Cbor>| part.map_or(Vec::new(), |part| bytes(&sha256(part)));
        let own = [
            ("time", number(TIME)),
            ("format", number(3)),
            ("number", number(self.0.0.len() as u64 + 1)),
            ("previous", digest(self.0.0.last())),
            ("facts", digest(parts.first())),
            ("notes", digest(parts.get(1))),
        ];
        self.1.resize(self.0.0.len(), Vec::new());
        self.0.0.push(envelope("record", &map(&[&own, more].concat()), &[key(1)]));
        self.1.push(parts.to_vec());
        self
    }

    /// Adds a record that withholds the first, and the `whole` of it unless that is empty.
    fn withholding(self, whole: &[u8]) -> Self {
        let place = [
            ("id", bytes(&sha256(&self.0.0[0]))),
            ("record", number(1)),
            ("whole", whole.to_vec()),
        ];
        let withheld = map(&[&place[..], &[("reason", text("an order"))]].concat());
        self.then(&[facts(&source(&[("withheld", withheld)]))], &[("withheld", map(&place))])
    }

    /// Puts other `parts` after the first envelope.
    fn with_first(mut self, parts: &[Cbor]) -> Self {
        self.1[0] = parts.to_vec();
        self
    }

    fn body(&self, index: usize) -> Cbor {
        self.1[index]
            .iter()
            .fold(self.0.0[index].clone(), |body, part| [body, bytes(part)].concat())
    }

    fn file(&self) -> Vec<u8> {
        Chain((0..self.1.len()).map(|index| self.body(index)).collect(), None).file()
    }

    fn excerpt(&self, name: &'static str, description: &str, indexes: &[usize]) -> Scenario {
        let proved =
            Vec::from_iter(indexes.iter().map(|index| self.0.excerpt(&self.body(*index), *index)));
        let excerpt = map(&[("format", number(3)), ("records", array(&proved))]);
        Scenario::new(name, description, ("excerpt", excerpt))
            .with("log/checkpoint", &self.0.checkpoint(key(1)))
            .set("options", &["--excerpt"])
            .set("notes", &["excerpt"])
    }
}

fn posted() -> Cbor {
    let url = "https://example.org/api?token=REMOVED";
    let response =
        map(&[("names", array(&[text("x-key")])), ("headers", array(&[])), ("omitted", number(1))]);
    let fetch = map(&[
        ("time", number(TIME)),
        ("method", text("POST")),
        ("status", number(200)),
        ("recoded", vec![TRUE]),
        ("request", array(&[array(&[text("accept"), text("*/*")])])),
        ("response", response),
    ]);
    let got = [("fetch", fetch), ("content", fixity(CONTENT))];
    let binding = binding(url, "whatwg", &[base("about:blank", "default", &[])], url);
    let resource = map(&[&got[..], &[("binding", binding)]].concat());
    source(
        &[&got[..], &[("resources", array(&[resource])), ("removed", array(&[text("token")]))]]
            .concat(),
    )
}

fn records() -> Vec<Scenario> {
    let one = |name, description, record: &Cbor| {
        file(name, description, Parted::default().then(&[facts(record)], &[]).file())
    };
    let after_older =
        Parted(Chain::of(&noted(1)), Vec::new()).then(&[facts(&source(&[])), notes()], &[]);
    let as_format_2 = Chain(Vec::new(), Some(2)).then(&posted(), &[key(1)]).file();
    vec![
        file("valid-parts", "Facts and notes follow a record of format 1.", after_older.file())
            .checkpoint(after_older.0.checkpoint(key(1))),
        one("valid-script-request", "A page with the answer to a POST.", &posted())
            .content(CONTENT),
        file("format-too-early", "That page names format 2.", as_format_2)
            .content(CONTENT)
            .fails("malformed", 1),
        one("parts-note-in-facts", "The note is among the facts.", &noted(1)[0])
            .fails("malformed", 1),
        one("parts-other-time", "The facts have another time than the payload.", &dated(TIME + 1))
            .fails("malformed", 1),
    ]
}

fn erasures() -> Vec<Scenario> {
    let own = facts(&source(&[]));
    let first = Parted::default().then(&[own.clone(), notes()], &[]);
    let (zeros, withheld) = ([zeroed(&own), zeroed(&notes())], ["withheld", "no-checkpoint"]);
    let other = facts(&source(&[("content", fixity(SOURCE.as_bytes()))]));
    let with = |parts: &[Cbor]| first.clone().with_first(parts);
    let three = first
        .clone()
        .then(std::slice::from_ref(&other), &[])
        .then(std::slice::from_ref(&own), &[])
        .with_first(std::slice::from_ref(&own));
    let readme = std::fs::read(repository("log/src/excerpt-readme-3.txt")).unwrap();
    vec![
        file(
            "valid-erased",
            "The first record is erased, after its checkpoint.",
            with(&zeros).withholding(&[TRUE]).file(),
        )
        .checkpoint(first.0.checkpoint(key(1)))
        .set("notes", &withheld),
        file("erased-unsigned", "No record says that it was erased.", with(&zeros).file())
            .fails("missing", 1),
        file(
            "erased-not-whole",
            "Only its content is withheld.",
            with(&zeros).withholding(&[]).file(),
        )
        .set("notes", &withheld)
        .fails("missing", 1),
        file("parts-replaced", "Other facts follow the envelope.", with(&[other, notes()]).file())
            .fails("bad-signature", 1),
        file(
            "parts-notes-dropped",
            "A log lacks a record's notes.",
            with(std::slice::from_ref(&own)).file(),
        )
        .fails("missing", 1),
        file("parts-surplus", "A third part follows.", with(&[own, notes(), notes()]).file())
            .fails("malformed", 1),
        three
            .excerpt("valid-excerpt-of-parts", "Two of three records, without notes.", &[0, 2])
            .with("log/README.txt", &readme),
        three
            .excerpt("excerpt-repeated", "One record is listed twice.", &[0, 0])
            .fails("malformed", 1),
        with(&[])
            .excerpt("excerpt-without-facts", "It has only the envelope.", &[0])
            .fails("missing", 1),
    ]
}

fn later_formats() -> Vec<Scenario> {
    let later = map(&[("format", number(4)), ("colour", text("red"))]);
    let checkpoint =
        [text("refseal"), number(1), envelope("checkpoint", &later, &[key(1)])].concat();
    let record = Chain(vec![envelope("record", &later, &[key(1)])], None);
    let mut both = vec![
        file("newer-record", "A record is in format 4.", record.file()).set("notes", &[]),
        log("newer-checkpoint", "A checkpoint is in format 4.", &noted(1)).checkpoint(checkpoint),
    ];
    both.iter_mut().for_each(|scenario| scenario.expected["ok"] = Value::Null);
    both
}

pub fn all() -> Vec<Scenario> {
    [records(), erasures(), later_formats()].into_iter().flatten().collect()
}
