//! A PDF's strings as URLs and file names. No one decoder serves: a URL has no encoding of its own,
//! and writers put UTF-8 with no byte order mark where the standard has PDFDocEncoding.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::container::header;

/// Where PDFDocEncoding differs from Latin-1, from 0x18 and from 0x7F (ISO 32000 Annex D). A NUL
/// stands for no character.
const FROM_18: &str = "˘ˇˆ˙˝˛˚˜";
const FROM_7F: &str = "\0•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\0€";

/// A URI is in UTF-8, though some writers make it a text string in UTF-16.
pub(super) fn uri(bytes: &[u8]) -> String {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => header::escape_undecodable(bytes).collect(),
    }
}

/// `allows_little_endian` is for UTF-16, which the standard has only in the other order.
pub(super) fn file_name(bytes: &[u8], allows_little_endian: bool) -> String {
    match Encoding::for_bom(bytes).map(|(encoding, _)| encoding) {
        Some(encoding) if encoding == UTF_16BE => uri(&bytes[..bytes.len() & !1]),
        Some(encoding) if encoding != UTF_16LE || allows_little_endian => uri(bytes),
        _ if str::from_utf8(bytes).is_ok() => uri(bytes),
        _ => bytes.iter().filter_map(|&byte| pdf_doc_character(byte)).collect(),
    }
}

fn pdf_doc_character(byte: u8) -> Option<char> {
    let character = match byte {
        0x18..=0x1f => FROM_18.chars().nth(usize::from(byte - 0x18))?,
        0x7f..=0xa0 => FROM_7F.chars().nth(usize::from(byte - 0x7f))?,
        b'\t' | b'\n' | b'\r' | 0x20..=0xac | 0xae.. => char::from(byte),
        _ => return None,
    };
    (character != '\0').then_some(character)
}
