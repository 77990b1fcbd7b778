//! CBOR with one valid encoding. This is the only module that names `serde_cbor`.
//!
//! `serde_cbor` accepts non-shortest integers, indefinite lengths and unknown fields, so decoding
//! encodes the value again and compares. A struct is a map keyed by its field names in the order of
//! their declaration, so stored structs declare shorter names first and names of one length
//! alphabetically: the order of RFC 8949 §4.2.1. A tuple or tuple struct is an array.

use std::io;

use serde::{Deserialize, Serialize};
use serde_cbor::Value;

pub(crate) use serde_cbor::tags::Tagged;

/// Why bytes are not the CBOR that was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CborError {
    /// The bytes end inside an item.
    #[error("it is cut short")]
    CutShort,
    /// The bytes are not CBOR, or not of the expected shape.
    #[error("its CBOR is not as the format defines it ({0})")]
    Invalid(String),
    /// The value is right but has another encoding, or more bytes follow it.
    #[error("its CBOR is not in the one encoding that the format allows")]
    NotCanonical,
}

/// Appends the encoding of `value` to `out`.
pub fn append<T: Serialize>(out: &mut Vec<u8>, value: &T) {
    serde_cbor::to_writer(out, value).expect("our types encode, and a Vec takes every write");
}

/// The encoding of `value`.
pub fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    let mut out = Vec::new();
    append(&mut out, value);
    out
}

/// Decodes the first item of a CBOR sequence, and gives the bytes after it.
pub fn decode_first<'a, T>(bytes: &'a [u8]) -> Result<(T, &'a [u8]), CborError>
where
    T: Serialize + Deserialize<'a>,
{
    let mut decoder = serde_cbor::Deserializer::from_slice(bytes);
    let value = T::deserialize(&mut decoder).map_err(describe)?;
    let (item, rest) = bytes.split_at(decoder.byte_offset());
    let mut expected = Expected(item);
    let same = serde_cbor::to_writer(&mut expected, &value).is_ok() && expected.0.is_empty();
    if same { Ok((value, rest)) } else { Err(CborError::NotCanonical) }
}

/// A writer that takes only the bytes that it still expects.
struct Expected<'a>(&'a [u8]);

impl io::Write for Expected<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.strip_prefix(bytes).ok_or(io::ErrorKind::InvalidData)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads one byte string from a stream, and gives the length of its encoding too.
pub fn read_bytes(stream: impl io::Read) -> Result<(Vec<u8>, usize), CborError> {
    let mut decoder = serde_cbor::Deserializer::from_reader(stream);
    let bytes: Vec<u8> = serde_bytes::deserialize(&mut decoder).map_err(describe)?;
    // A byte string's head is as long as that of the integer which is its length.
    let length = encode(&bytes.len()).len() + bytes.len();
    if decoder.byte_offset() == length { Ok((bytes, length)) } else { Err(CborError::NotCanonical) }
}

fn describe(error: serde_cbor::Error) -> CborError {
    if error.is_eof() { CborError::CutShort } else { CborError::Invalid(error.to_string()) }
}

/// Decodes `bytes`, which must be exactly one item.
pub fn decode<'a, T>(bytes: &'a [u8]) -> Result<T, CborError>
where
    T: Serialize + Deserialize<'a>,
{
    match decode_first(bytes)? {
        (value, []) => Ok(value),
        _ => Err(CborError::NotCanonical),
    }
}

/// The length of the item that `bytes` start with, whatever that is.
pub fn item_length(bytes: &[u8]) -> Option<usize> {
    let mut decoder = serde_cbor::Deserializer::from_slice(bytes);
    serde::de::IgnoredAny::deserialize(&mut decoder).ok().map(|_| decoder.byte_offset())
}

/// The number under the text `key` in the map that `bytes` are, whatever else the map has. This reads
/// a format's version before anything is decoded strictly.
pub fn number_in_map(bytes: &[u8], key: &str) -> Option<u64> {
    let Value::Map(map) = serde_cbor::from_slice(bytes).ok()? else { return None };
    let Value::Integer(number) = map.get(&Value::Text(key.to_owned()))? else { return None };
    (*number).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_shortest_definite_encoding_decodes() {
        assert_eq!(decode::<Vec<u8>>(&[0x81, 0x05]), Ok(vec![5]));
        for other in [&[0x81, 0x18, 0x05][..], &[0x9f, 0x05, 0xff], &[0x81, 0x05, 0x00]] {
            assert_eq!(decode::<Vec<u8>>(other), Err(CborError::NotCanonical));
        }
        assert_eq!(decode::<Vec<u8>>(&[0x82, 0x05]), Err(CborError::CutShort));
    }
}
