//! Makes well-signed seals of what the fuzzer gives.

use std::sync::LazyLock;

use ct_merkle::mem_backed_tree::MemoryBackedTree;
use refseal_manifest::seal::Statement;
use refseal_manifest::signing::{Envelope, Head, Kind, PrivateKey};
use refseal_manifest::{Digest, Fixity};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use serde_cbor::Value;
use sha2::Sha256;

/// A seal with a timestamp.
pub const STAMPED: &[u8] =
    include_bytes!("../../tests/released/format-1/signed-twice/manifest.seal");

/// Starts an input of the `seal` target that is a whole seal.
pub const WHOLE: u8 = 0;
/// Starts one that is a statement and a body.
pub const BODY: u8 = 1;
/// Starts one that is a statement and leaves, each after a [`SEPARATOR`].
pub const LEAVES: u8 = 2;

/// No UTF-8 text or definite-length CBOR item starts like this. Unlike a length, it lets the fuzzer
/// make a leaf longer or shorter.
pub const SEPARATOR: [u8; 4] = [0xFF; 4];

/// The key that signs the fuzzed seals.
pub fn key() -> &'static PrivateKey {
    static KEY: LazyLock<PrivateKey> = LazyLock::new(|| PrivateKey::from_seed([1; 32]));
    &KEY
}

/// The seal that an input stands for. Its digests and signature are made to fit, so that the
/// decoder goes on to what they cover.
pub fn signed(input: &[u8]) -> Option<Vec<u8>> {
    let (&shape, rest) = input.split_first()?;
    if shape == WHOLE {
        return Some(rest.to_vec());
    }
    let Some((mut statement, rest)) = first_item::<Statement>(rest) else { return head(rest) };
    let body = if shape == BODY { rest.to_vec() } else { block(rest, &mut statement) };
    statement.blocks = Fixity { size: body.len() as u64, sha256: Digest::of(&body) };
    Some([head(&encode(&statement))?, body].concat())
}

fn head(payload: &[u8]) -> Option<Vec<u8>> {
    Some(Head::encode(&Envelope::sign(Kind::Seal, payload.to_vec(), key()).ok()?))
}

/// The head of [`STAMPED`] with `token` in place of its first one, and the token that was there.
pub fn with_token(token: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let head = Head::read(&[Kind::Seal], STAMPED).expect("the seal is whole");
    let bytes = &STAMPED[..head.length as usize];
    let (envelope, _) = first_item(&bytes[Head::MAGIC.len() + 1..]).expect("it is CBOR");
    let old = first_token(&envelope).expect("the seal has a timestamp");
    let stored = |token: &[u8]| encode(&(Digest::of(token), Bytes::new(token)));
    let was = stored(old);
    let at = bytes.windows(was.len()).position(|window| window == was).expect("it is there");
    ([&bytes[..at], &stored(token), &bytes[at + was.len()..]].concat(), old.to_vec())
}

/// A token is stored after its digest.
fn first_token(item: &Value) -> Option<&[u8]> {
    match item {
        Value::Array(items) => match &items[..] {
            [Value::Bytes(_), Value::Bytes(token)] => Some(token),
            _ => items.iter().find_map(first_token),
        },
        Value::Map(map) => map.values().find_map(first_token),
        Value::Tag(_, inner) => first_token(inner),
        _ => None,
    }
}

/// What the statement counts of an entry's header.
#[derive(Deserialize)]
struct Counted {
    member: Option<String>,
    bindings: u64,
}

/// Puts the leaves into one block, and makes the statement fit them.
fn block(leaves: &[u8], statement: &mut Statement) -> Vec<u8> {
    const SALT: [u8; 16] = [0; 16];
    let (mut plain, mut tree) = (Vec::new(), MemoryBackedTree::<Sha256, Vec<u8>>::new());
    (statement.files, statement.bindings) = (0, 0);
    for leaf in separated(leaves) {
        plain.extend(encode(&(Bytes::new(&SALT), Bytes::new(leaf))));
        tree.push([&SALT[..], &Digest::of(leaf).0].concat());
        if let Some((Counted { member, bindings }, _)) = first_item(leaf) {
            statement.files += u64::from(member.is_none());
            statement.bindings = statement.bindings.wrapping_add(bindings);
        }
    }
    (statement.leaves, statement.size) = (tree.len(), plain.len() as u64);
    statement.root = Digest((*tree.root().as_bytes()).into());
    encode(&Bytes::new(&zstd::bulk::compress(&plain, 1).expect("the level is valid")))
}

/// What stands after each [`SEPARATOR`].
pub(crate) fn separated(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(at) = bytes.windows(SEPARATOR.len()).rposition(|window| window == SEPARATOR) {
        parts.push(&bytes[at + SEPARATOR.len()..]);
        bytes = &bytes[..at];
    }
    parts.reverse();
    parts
}

/// The first item of a CBOR sequence, and the rest.
pub fn first_item<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<(T, &'a [u8])> {
    let mut items = serde_cbor::Deserializer::from_slice(bytes).into_iter();
    Some((items.next()?.ok()?, &bytes[items.byte_offset()..]))
}

pub(crate) fn encode(item: &impl Serialize) -> Vec<u8> {
    serde_cbor::to_vec(item).expect("writing to memory cannot fail")
}
