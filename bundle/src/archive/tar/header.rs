//! One block of header, in the V7, ustar or GNU form. Offsets are those of POSIX's `ustar` format.

use std::ops::Range;

use crate::archive::Span;
use refseal_common::ReadError;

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

/// Its checksum, as the sum of unsigned bytes and, as some old packers had it, of signed ones.
fn sums(block: &[u8; BLOCK]) -> [i64; 2] {
    let bytes = || block[..148].iter().chain(b"        ").chain(&block[156..]);
    [bytes().map(|&byte| i64::from(byte)).sum(), bytes().map(|&byte| i64::from(byte as i8)).sum()]
}

pub(super) fn has_checksum(block: &[u8; BLOCK]) -> bool {
    as_gnu(&block[148..156]).is_some_and(|stated| sums(block).contains(&stated))
}

/// Unpackers go by a file's bytes and not its name, and most of them try tar first. Any bytes may
/// happen to have a checksum, so the numbers that each program needs must be there too.
pub(crate) fn check_is_no_tar(file: Span) -> Result<(), ReadError> {
    let Ok(block) = <[u8; BLOCK]>::try_from(file.bytes_in(0..BLOCK as u64)?) else { return Ok(()) };
    let (checksum, size) = (&block[148..156], &block[124..136]);
    let is_sum = |stated: Option<i64>| stated.is_some_and(|it| sums(&block).contains(&it));
    let is_number =
        |at: Range<usize>| as_gnu(&block[at.clone()]).or(as_python(&block[at])).is_some();
    // GNU tar also reads a size in base 64, after a sign.
    let has_size = as_gnu(size).is_some() || matches!(unpadded(size), [b'+' | b'-', ..]);
    let for_gnu = is_sum(as_gnu(checksum)) && has_size;
    let for_python_or_bsdtar = is_sum(as_python(checksum))
        && [100..108, 108..116, 116..124, 124..136, 136..148].into_iter().all(is_number);
    match for_gnu || for_python_or_bsdtar {
        true => Err(ReadError::unusual("first bytes that are also a tar header")),
        false => Ok(()),
    }
}

/// GNU tar passes over one NUL, and then over white space.
fn unpadded(field: &[u8]) -> &[u8] {
    let field = field.strip_prefix(&[0]).unwrap_or(field);
    &field[field.iter().take_while(|&&byte| is_space(byte)).count()..]
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The number that GNU tar reads in `field`, if it reads one.
fn as_gnu(field: &[u8]) -> Option<i64> {
    let text = unpadded(field);
    let (value, count) = octal(text);
    let is_ended = text.get(count).is_none_or(|&byte| byte == 0 || is_space(byte));
    as_binary(text).or((is_ended && !text.is_empty()).then_some(value as i64))
}

/// The number that Python reads in `field`. It takes no text for 0, and also `+0o1_0` for 8.
fn as_python(field: &[u8]) -> Option<i64> {
    let is_filler = |byte: u8| is_space(byte) || b"_oO\x1c\x1d\x1e\x1f".contains(&byte);
    let text = before_nul(field).iter().filter(|&&byte| !is_filler(byte));
    let text: String = text.map(|&byte| char::from(byte)).collect();
    as_binary(field).or(text.is_empty().then_some(0)).or(i64::from_str_radix(&text, 8).ok())
}

fn as_binary(field: &[u8]) -> Option<i64> {
    let [sign @ (0x80 | 0xff), rest @ ..] = field else { return None };
    Some(rest.iter().fold(-i64::from(*sign == 0xff), |sum, &byte| sum << 8 | i64::from(byte)))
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
