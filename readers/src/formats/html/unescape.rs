//! The value of an attribute, from its text as written.

use std::borrow::Cow;
use std::ops::Range;

use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};

use super::lexer::{find, is};

/// The value at `span` of `text`, by HTML's rules for newlines, NUL and character references.
#[inline(always)]
pub(crate) fn attribute(text: &str, span: Range<usize>) -> Cow<'_, str> {
    // Looking a little past the value lets the search take whole vectors.
    let bytes = &text.as_bytes()[..text.len().min(span.end + 16)];
    let special = find(bytes, span.start, |b| is(b, b'&') | is(b, b'\r') | is(b, 0));
    if special < span.end { unescaped(&text[span]).into() } else { text[span].into() }
}

fn unescaped(mut rest: &str) -> String {
    let mut value = String::with_capacity(rest.len());
    while let Some(at) = memchr::memchr3(b'&', b'\r', 0, rest.as_bytes()) {
        value.push_str(&rest[..at]);
        let after = &rest[at + 1..];
        let (first, second, length) = match rest.as_bytes()[at] {
            b'\r' => ('\n', None, usize::from(after.starts_with('\n'))),
            0 => (char::REPLACEMENT_CHARACTER, None, 0),
            _ => (numeric(after).map(|(c, length)| (c, None, length)))
                .or_else(|| named(after))
                .unwrap_or(('&', None, 0)),
        };
        value.push(first);
        value.extend(second);
        rest = &after[length..];
    }
    value + rest
}

/// The character and the length of the numeric reference that follows an `&`.
fn numeric(text: &str) -> Option<(char, usize)> {
    let number = text.strip_prefix('#')?;
    let (radix, digits) = number.strip_prefix(['x', 'X']).map_or((10, number), |hex| (16, hex));
    let after = digits.trim_start_matches(|c: char| c.is_digit(radix));
    let digits = Some(&digits[..digits.len() - after.len()]).filter(|digits| !digits.is_empty())?;
    let character = match u32::from_str_radix(digits, radix) {
        Ok(0) | Err(_) => None,
        Ok(code @ 0x80..=0x9F) => C1_REPLACEMENTS[code as usize - 0x80].or(char::from_u32(code)),
        Ok(code) => char::from_u32(code),
    };
    let length = text.len() - after.len() + usize::from(after.starts_with(';'));
    Some((character.unwrap_or(char::REPLACEMENT_CHARACTER), length))
}

/// In an attribute, a name without its `;` counts only if no letter, digit or `=` follows it. So
/// no shorter match than the whole run of letters and digits can count.
fn named(text: &str) -> Option<(char, Option<char>, usize)> {
    let end = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let length = match text.as_bytes().get(end) {
        Some(b';') => end + 1,
        Some(b'=') => return None,
        _ if end < "lt".len() => return None,
        _ => end,
    };
    let (first, second) = named_characters(&text[..length])?;
    Some((first, second, length))
}

/// What a name of HTML's table stands for. Most names end in `;`.
pub(crate) fn named_characters(name: &str) -> Option<(char, Option<char>)> {
    // The table also has every prefix of a name, as zero.
    let character = |code| char::from_u32(code).filter(|&c| c != '\0');
    let &(first, second) = NAMED_ENTITIES.get(name)?;
    Some((character(first)?, character(second)))
}
