//! The head of a signed file, taken apart as `spec/signatures.md` describes it.

use ed25519_dalek::{Signer as _, SigningKey};
use refseal_manifest::seal::Seal;
use refseal_manifest::signing::{
    Envelope, EnvelopeError, Head, Kind, MAX_ENVELOPE_BYTES, PrivateKey, PublicKey, SignError,
    Signer,
};
use refseal_manifest::timestamp::TimestampRequest;
use serde_cbor::Value;
use sha2::{Digest, Sha256};

use super::authority::{Authority, year};
use crate::support::Sandbox;

const PREAMBLE: usize = Head::MAGIC.len() + 1;

/// `file` with its envelope's list of signatures changed.
pub fn with_signatures(file: &[u8], change: impl FnOnce(&mut Vec<Value>)) -> Vec<u8> {
    let mut items = serde_cbor::Deserializer::from_slice(&file[PREAMBLE..]).into_iter();
    let Value::Tag(98, mut sign) = items.next().unwrap().unwrap() else { panic!("no COSE_Sign") };
    change(array(&mut array(&mut sign)[3]));
    let envelope = serde_cbor::to_vec(&Value::Tag(98, sign)).unwrap();
    [&file[..PREAMBLE], &envelope, &file[PREAMBLE + items.byte_offset()..]].concat()
}

/// `file` with the tokens of its first signature changed, and their digests made to fit.
pub fn with_tokens(file: &[u8], change: impl FnOnce(&mut Vec<Vec<u8>>)) -> Vec<u8> {
    with_signatures(file, |signatures| {
        let Value::Map(header) = &mut array(&mut signatures[0])[1] else { panic!("no header") };
        let label = Value::Text("refseal-timestamps".to_owned());
        let pairs = array(header.entry(label).or_insert(Value::Array(Vec::new())));
        let mut tokens: Vec<_> =
            pairs.drain(..).map(|mut pair| bytes(&array(&mut pair)[1])).collect();
        change(&mut tokens);
        pairs.extend(
            tokens.into_iter().map(|token| {
                Value::Array(vec![Sha256::digest(&token).to_vec().into(), token.into()])
            }),
        );
    })
}

fn array(value: &mut Value) -> &mut Vec<Value> {
    let Value::Array(items) = value else { panic!("not an array: {value:?}") };
    items
}

fn bytes(value: &Value) -> Vec<u8> {
    let Value::Bytes(bytes) = value else { panic!("not a byte string: {value:?}") };
    bytes.clone()
}

fn key(seed: u8) -> PrivateKey {
    PrivateKey::from_seed([seed; 32])
}

fn envelope(kind: Kind) -> Envelope {
    Envelope::sign(kind, b"statement".to_vec(), &key(0)).unwrap()
}

fn read(file: &[u8]) -> Result<Head, EnvelopeError> {
    Head::read(&[Kind::Seal], file)
}

#[track_caller]
fn assert_malformed(file: &[u8], reason: &str) {
    match read(file) {
        Err(EnvelopeError::Malformed(said)) => assert!(said.contains(reason), "{said}"),
        other => panic!("{other:?}"),
    }
}

/// A head with one signature, built from the specification alone.
fn by_hand(version: u8, algorithm: u8) -> Vec<u8> {
    let key = SigningKey::from_bytes(&[0; 32]);
    let body = [b"\xa2\x03\x78\x21application/vnd.refseal.seal+cbor\x67refseal", &[version][..]];
    let public = key.verifying_key().to_bytes();
    let signer = [&[0xa2, 0x01, algorithm, 0x04, 0x58, 0x20], &public[..]];
    let [body, signer, none, payload] =
        [body.concat(), signer.concat(), Vec::new(), b"statement".to_vec()].map(Value::Bytes);
    let signed = serde_cbor::to_vec(&("Signature", &body, &signer, none, &payload)).unwrap();
    let empty = Value::Map(Default::default());
    let signatures = [(signer, &empty, Value::Bytes(key.sign(&signed).to_vec()))];
    let sign = serde_cbor::to_vec(&(body, &empty, payload, signatures)).unwrap();
    [b"\x67refseal", &[version, 0xd8, 98][..], &sign].concat()
}

#[test]
fn algorithm_minus_8_is_written_and_minus_19_is_also_read() {
    assert_eq!(Head::encode(&envelope(Kind::Seal)), by_hand(1, 0x27));
    let other = by_hand(1, 0x32);
    assert_eq!(Head::encode(&read(&other).unwrap().envelope), other);
    assert_malformed(&by_hand(1, 0x26), "not marked as Ed25519");
}

#[test]
fn a_later_format_is_told_from_a_damaged_version() {
    assert!(matches!(read(&by_hand(2, 0x27)), Err(EnvelopeError::Newer(2))));
    assert!(matches!(read(b"\x67refseal\x03\xa0"), Err(EnvelopeError::Newer(3))));
    for (signed, stated) in [(1, 3), (2, 1), (1, 0)] {
        let mut file = by_hand(signed, 0x27);
        file[PREAMBLE - 1] = stated;
        assert_malformed(&file, "version");
    }
}

#[test]
fn a_later_envelope_without_a_head_is_told_from_a_damaged_one() {
    let decode = |bytes: &[u8]| Envelope::decode(Kind::Seal, bytes).map(drop);
    assert!(matches!(decode(&by_hand(2, 0x27)[PREAMBLE..]), Err(EnvelopeError::Newer(2))));
    // A new field in the header, and then nothing that format 1 has.
    let unknown = b"\xd8\x62\x84\x4d\xa2\x09\x41\x00\x67refseal\x05\xf6\xf6\xf6";
    assert!(matches!(decode(unknown), Err(EnvelopeError::Newer(5))));
    let whole = envelope(Kind::Seal).encode();
    for bit in 0..whole.len() * 8 {
        let mut altered = whole.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert!(!matches!(decode(&altered), Ok(()) | Err(EnvelopeError::Newer(_))), "{bit}");
    }
}

#[test]
fn every_flipped_bit_and_every_cut_is_damage_even_in_a_token() {
    let mut envelope = envelope(Kind::Seal);
    let mut authority = Authority::new("tsa", year(2020));
    authority.chain.truncate(1);
    for request in TimestampRequest::for_each_signature(&envelope).unwrap() {
        request.accept(&authority.reply(&request.encode())).unwrap().add_to(&mut envelope).unwrap();
    }
    envelope.add_signature(&key(1)).unwrap();
    let file = Head::encode(&envelope);
    assert_eq!(read(&file).unwrap().length, file.len() as u64);
    for bit in 0..file.len() * 8 {
        let mut altered = file.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        let found = read(&altered);
        assert!(
            matches!(found, Err(EnvelopeError::Malformed(_) | EnvelopeError::BadSignature(_))),
            "{bit}"
        );
    }
    (1..file.len()).for_each(|length| assert_malformed(&file[..length], "cut short"));
}

#[test]
fn what_is_not_a_seal_is_named() {
    assert_malformed(b"", "empty");
    assert_malformed(b"<!doctype html>", "does not start as a refseal file");
    assert_malformed(&Head::encode(&envelope(Kind::Checkpoint)), "a checkpoint, not a seal");
    let file = Head::encode(&envelope(Kind::Seal));
    assert_malformed(&with_signatures(&file, Vec::clear), "no signature");
    assert_malformed(&with_signatures(&file, |all| all.push(all[0].clone())), "two signatures by");
}

#[test]
fn a_key_of_small_order_signs_nothing() {
    // With the neutral point as both key and R, and S zero, the lax equation holds for any message.
    let neutral = [&[1][..], &[0; 31]].concat();
    let file = with_signatures(&by_hand(1, 0x27), |signatures| {
        let signature = array(&mut signatures[0]);
        signature[0] = [&bytes(&signature[0])[..6], &neutral].concat().into();
        signature[2] = [neutral, vec![0; 32]].concat().into();
    });
    assert!(matches!(read(&file), Err(EnvelopeError::BadSignature(_))));
}

#[test]
fn a_signer_that_signs_with_another_key_makes_no_envelope() {
    struct Confused;
    impl Signer for Confused {
        fn public_key(&self) -> PublicKey {
            key(0).public_key()
        }
        fn sign(&self, message: &[u8]) -> Result<[u8; 64], SignError> {
            key(1).sign(message)
        }
    }
    assert!(matches!(Envelope::sign(Kind::Seal, Vec::new(), &Confused), Err(SignError::Signer(_))));
}

#[test]
fn nothing_is_written_that_could_not_be_read() {
    let mut full = envelope(Kind::Seal);
    (1..64).for_each(|seed| assert!(full.add_signature(&key(seed)).unwrap()));
    assert!(!full.add_signature(&key(5)).unwrap());
    assert!(matches!(full.add_signature(&key(64)), Err(SignError::Limit(_))));
    assert_eq!(read(&Head::encode(&full)).unwrap().envelope.keys().count(), 64);

    let sign = |length| Envelope::sign(Kind::Seal, vec![0; length], &key(0));
    let room = MAX_ENVELOPE_BYTES - (sign(1 << 16).unwrap().encode().len() - (1 << 16));
    assert!(matches!(sign(room + 1), Err(SignError::Limit(_))));
    let mut longest = sign(room).unwrap();
    assert!(longest.add_signature(&key(1)).is_err());
    let file = [Head::encode(&longest), b"body".to_vec()].concat();
    assert_eq!(read(&file).unwrap().length as usize, PREAMBLE + MAX_ENVELOPE_BYTES);
    let longer = with_signatures(&file, |all| all.push(all[0].clone()));
    assert_malformed(&longer, "past the limit");
    let record = Envelope::decode(Kind::Seal, &longer[PREAMBLE..]);
    assert!(matches!(record, Err(EnvelopeError::Malformed(_))));
}

#[test]
fn signatures_that_are_added_at_once_lose_nothing() {
    let sandbox = Sandbox::with(&[("a.txt", "")]);
    sandbox.seal("a.txt");
    let (seal, before) =
        (&Seal::open(sandbox.path("a.txt.seal")).unwrap(), sandbox.read("a.txt.seal"));
    std::thread::scope(|scope| {
        for seed in 1..=8 {
            scope.spawn(move || assert!(seal.add_signature(&key(seed)).unwrap().0));
        }
    });
    let file = sandbox.read("a.txt.seal");
    let head = read(&file).unwrap();
    assert_eq!(head.envelope.keys().count(), 9);
    assert_eq!(file[head.length as usize..], before[read(&before).unwrap().length as usize..]);
}
