//! One block of header, in the V7, ustar or GNU form. Offsets are those of POSIX's `ustar` format.

use crate::ReadError;
use crate::archive::Span;

pub(super) const BLOCK: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    V7,
    Ustar,
    Gnu,
}

pub(super) struct Header {
    pub form: Form,
    pub kind: u8,
    pub name: Vec<u8>,
    pub link: Vec<u8>,
    pub size: u64,
}

impl Header {
    pub(super) fn parse(block: &[u8; BLOCK]) -> Result<Self, ReadError> {
        let prefix = before_nul(&block[345..500]);
        let form = match (&block[257..265], prefix) {
            (b"ustar\x0000", _) => Form::Ustar,
            (b"ustar  \0", []) => Form::Gnu,
            ([0, 0, 0, 0, 0, 0, 0, 0], []) => Form::V7,
            (b"ustar  \0", _) => {
                return Err(ReadError::unusual("the header of an incremental dump"));
            }
            _ => {
                return Err(ReadError::unusual(
                    "a header that is not of the V7, ustar or GNU form",
                ));
            }
        };
        // Python stops unpacking at a number that is malformed, or too large for the system.
        let time = &block[136..148];
        let mut fits = time.starts_with(&[0xff; 7]) || number(time)? < 1 << 40;
        for at in [100, 108, 116, 148, 329, 337] {
            fits &= number(&block[at..at + 8])? < if at == 100 { 1 << 24 } else { 1 << 32 };
        }
        if !fits {
            return Err(ReadError::unusual("a mode, owner or time that is out of range"));
        }
        let slash: &[u8] = if prefix.is_empty() { b"" } else { b"/" };
        if prefix.ends_with(b"/") || block[0] == 0 {
            return Err(ReadError::unusual("an empty name, or a prefix that ends in a slash"));
        }
        Ok(Self {
            form,
            kind: block[156],
            name: [prefix, slash, before_nul(&block[..100])].concat(),
            link: before_nul(&block[157..257]).to_vec(),
            size: number(&block[124..136])?,
        })
    }
}

pub(super) fn before_nul(field: &[u8]) -> &[u8] {
    &field[..memchr::memchr(0, field).unwrap_or(field.len())]
}

pub(super) fn is_zeros(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

/// Octal digits between padding, or GNU's binary form.
pub(super) fn number(field: &[u8]) -> Result<u64, ReadError> {
    let spaces = field.iter().take_while(|&&byte| byte == b' ').count();
    let (value, count) = octal(&field[spaces..]);
    let is_padded = field[spaces + count..].iter().all(|byte| matches!(byte, b' ' | 0));
    let add = |sum: u64, &byte: &u8| Some(sum.checked_mul(256)? + u64::from(byte));
    match field {
        [0x80, binary @ ..] => binary.iter().try_fold(0, add),
        _ => ((count > 0 && is_padded) || is_zeros(field)).then_some(value),
    }
    .ok_or_else(|| ReadError::unusual("a number that is neither octal nor binary"))
}

/// The value of the octal digits that a field starts with, and how many there are.
fn octal(field: &[u8]) -> (u64, usize) {
    let digits = field.iter().take_while(|byte| matches!(byte, b'0'..=b'7'));
    digits.fold((0, 0), |(value, count), digit| (value * 8 + u64::from(digit - b'0'), count + 1))
}

/// Whether any program would find its checksum right. Some old packers summed signed bytes.
pub(super) fn has_checksum(block: &[u8; BLOCK]) -> bool {
    let field = &block[148..156];
    let (stated, _) = octal(field.strip_prefix(&[0]).unwrap_or(field).trim_ascii_start());
    let bytes = || block[..148].iter().chain(b"        ").chain(&block[156..]);
    bytes().map(|&byte| u64::from(byte)).sum::<u64>() == stated
        || bytes().map(|&byte| i64::from(byte as i8)).sum::<i64>() == stated as i64
}

/// Unpackers go by a file's bytes and not its name, and most of them try tar first.
pub(crate) fn check_is_no_tar(file: Span) -> Result<(), ReadError> {
    match file.bytes_in(0..BLOCK as u64)?.as_array().is_some_and(has_checksum) {
        true => Err(ReadError::unusual("first bytes that are also a tar header")),
        false => Ok(()),
    }
}

/// Python and bsdtar first try every compression. Of their signatures, only bzip2's is plain text.
pub(super) fn check_first_name(block: &[u8; BLOCK]) -> Result<(), ReadError> {
    let name = before_nul(&block[..100]);
    let is_text = str::from_utf8(&block[..4]).err().and_then(|error| error.error_len()).is_none()
        && !name.iter().any(u8::is_ascii_control)
        && is_zeros(&block[name.len()..100]);
    match is_text && &block[4..10] != b"1AY&SY" {
        true => Ok(()),
        false => Err(ReadError::unusual("a first name that is not plain UTF-8 text")),
    }
}
