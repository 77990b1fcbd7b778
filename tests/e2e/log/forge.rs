//! A second writer of logs, made from `spec/log.md` with none of refseal's code. It signs whatever
//! it is given, which refseal would not.

use ed25519_dalek::{Signer, SigningKey};
use sha2::{Digest, Sha256};

pub const MAGIC: &[u8] = b"refseal log\n";

/// 2026-01-01T00:00:00Z.
pub const TIME: u64 = 1_767_225_600_000;

/// One encoded item.
pub type Cbor = Vec<u8>;

fn item(major: u8, argument: u64, rest: &[u8]) -> Cbor {
    let (mark, size) = match argument {
        ..24 => (argument as u8, 0),
        24..0x100 => (24, 1),
        0x100..0x1_0000 => (25, 2),
        0x1_0000..0x1_0000_0000 => (26, 4),
        _ => (27, 8),
    };
    [&[major << 5 | mark], &argument.to_be_bytes()[8 - size..], rest].concat()
}

pub fn number(value: u64) -> Cbor {
    item(0, value, &[])
}

pub fn bytes(value: &[u8]) -> Cbor {
    item(2, value.len() as u64, value)
}

pub fn text(value: &str) -> Cbor {
    item(3, value.len() as u64, value.as_bytes())
}

pub fn array(items: &[Cbor]) -> Cbor {
    item(4, items.len() as u64, &items.concat())
}

/// A map of the fields that are not empty, sorted as RFC 8949 §4.2.1 says.
pub fn map(fields: &[(&str, Cbor)]) -> Cbor {
    let present = fields.iter().filter(|(_, value)| !value.is_empty());
    let mut pairs: Vec<_> = present.map(|(key, value)| [&text(key), &value[..]].concat()).collect();
    pairs.sort();
    item(5, pairs.len() as u64, &pairs.concat())
}

pub fn sha256(data: &[u8]) -> Vec<u8> {
    Sha256::digest(data).to_vec()
}

pub fn fixity(data: &[u8]) -> Cbor {
    map(&[("size", number(data.len() as u64)), ("sha256", bytes(&sha256(data)))])
}

pub fn key(seed: u8) -> SigningKey {
    SigningKey::from_bytes(&[seed; 32])
}

pub fn envelope(kind: &str, payload: &[u8], keys: &[SigningKey]) -> Cbor {
    let content_type = text(&format!("application/vnd.refseal.{kind}+cbor"));
    let header =
        bytes(&item(5, 2, &[number(3), content_type, text("refseal"), number(1)].concat()));
    let signature = |key: &SigningKey| {
        let id = bytes(key.verifying_key().as_bytes());
        let own = bytes(&item(5, 2, &[number(1), item(1, 7, &[]), number(4), id].concat()));
        let signed = [text("Signature"), header.clone(), own.clone(), bytes(&[]), bytes(payload)];
        array(&[own, map(&[]), bytes(&key.sign(&array(&signed)).to_bytes())])
    };
    let signatures = array(&keys.iter().map(signature).collect::<Vec<_>>());
    item(6, 98, &array(&[header, map(&[]), bytes(payload), signatures]))
}

pub fn frame(body: &[u8]) -> Vec<u8> {
    let (length, mut crc) = ((body.len() as u32).to_be_bytes(), flate2::Crc::new());
    crc.update(&length);
    let head = [length, crc.sum().to_be_bytes()].concat();
    let foot: Vec<_> = head.iter().rev().map(|byte| !byte).collect();
    [&head, body, &foot].concat()
}

/// The records of a log, each as its envelope, and the format that further ones name.
#[derive(Clone, Default)]
pub struct Chain(pub Vec<Cbor>, pub Option<u64>);

impl Chain {
    pub fn of(records: &[Cbor]) -> Self {
        records.iter().fold(Self::default(), |chain, record| chain.then(record, &[key(1)]))
    }

    pub fn then(mut self, record: &Cbor, keys: &[SigningKey]) -> Self {
        let place = self.0.len() as u64 + 1;
        let payload = map(&[
            ("number", number(place)),
            ("previous", self.0.last().map_or(Vec::new(), |last| bytes(&sha256(last)))),
            ("nonce", bytes(&[place as u8; 16])),
            ("record", record.clone()),
            ("format", self.1.map_or(Vec::new(), number)),
        ]);
        self.0.push(envelope("record", &payload, keys));
        self
    }

    pub fn file(&self) -> Vec<u8> {
        self.0.iter().fold(MAGIC.to_vec(), |file, record| [file, frame(record)].concat())
    }

    pub fn checkpoint(&self, key: SigningKey) -> Vec<u8> {
        let (size, root) = (number(self.0.len() as u64), bytes(&root(&self.0)));
        let payload = map(&[("size", size), ("root", root), ("time", number(TIME))]);
        [text("refseal"), number(1), envelope("checkpoint", &payload, &[key])].concat()
    }

    /// The `excerpt` file of `record`, with the audit path of the leaf at `index`.
    pub fn excerpt(&self, record: &[u8], index: usize) -> Cbor {
        map(&[("record", bytes(record)), ("path", array(&path(index, &self.0)))])
    }
}

fn halves(records: &[Cbor]) -> (&[Cbor], &[Cbor]) {
    records.split_at(records.len().next_power_of_two() / 2)
}

/// MTH of RFC 9162 §2.1.1.
fn root(records: &[Cbor]) -> Vec<u8> {
    match (records, halves(records)) {
        ([only], _) => sha256(&[vec![0], sha256(only)].concat()),
        (_, (left, right)) => sha256(&[vec![1], root(left), root(right)].concat()),
    }
}

/// PATH of RFC 9162 §2.1.3.1.
fn path(index: usize, records: &[Cbor]) -> Vec<Cbor> {
    let (mut path, sibling) = match halves(records) {
        ([], _) => return Vec::new(),
        (left, right) if index < left.len() => (path(index, left), right),
        (left, right) => (path(index - left.len(), right), left),
    };
    path.push(bytes(&root(sibling)));
    path
}
