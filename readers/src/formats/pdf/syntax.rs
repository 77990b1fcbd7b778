//! PDF's tokens and values (ISO 32000 §7.2, §7.3).

use std::cell::Cell;

use super::filters::hexadecimal;
use super::object::{Dictionary, Object, ObjectId, PdfName};
use crate::ReadError;
use crate::container::limits::{PDF_DEPTH, PDF_STEPS, PDF_VALUES};

/// About how many bytes are scanned in the time that it takes to make a value.
const STEPS_PER_TOKEN: u64 = 16;

pub(super) fn damaged() -> ReadError {
    ReadError::damaged("an object in it is damaged")
}

pub(super) struct PdfParser<'a> {
    pub rest: &'a [u8],
    /// The fewest bytes that were ever left before it stepped back.
    fewest_left: usize,
    /// The object whose header came last.
    pub owner: Option<ObjectId>,
    /// The work done on the whole file so far.
    steps: &'a Cell<u64>,
    values: u64,
}

const fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0
}

#[inline]
fn is_regular(byte: u8) -> bool {
    static IS_REGULAR: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            let is_delimiter =
                matches!(byte, b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'/' | b'%');
            table[byte as usize] = !is_space(byte) && !is_delimiter;
            byte += 1;
        }
        table
    };
    IS_REGULAR[usize::from(byte)]
}

impl<'a> PdfParser<'a> {
    /// A parser at `offset`, or at the end if there is no such place.
    pub(crate) fn at(bytes: &'a [u8], offset: u64, steps: &'a Cell<u64>) -> Self {
        let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..));
        let rest = rest.unwrap_or_default();
        Self { rest, fewest_left: rest.len(), owner: None, steps, values: 0 }
    }

    /// Whether more bytes after its end could have changed what it read.
    pub(crate) fn has_met_the_end(&self) -> bool {
        self.fewest_left.min(self.rest.len()) <= b"startxref".len()
    }

    /// Takes `count` bytes, or as many as are left.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize) -> Result<&'a [u8], ReadError> {
        let taken;
        (taken, self.rest) = self.rest.split_at(count.min(self.rest.len()));
        self.steps.set(self.steps.get() + taken.len() as u64 + STEPS_PER_TOKEN);
        PDF_STEPS.check(self.steps.get())?;
        Ok(taken)
    }

    #[inline(always)]
    fn take_while(&mut self, mut wanted: impl FnMut(u8) -> bool) -> Result<&'a [u8], ReadError> {
        self.take(self.rest.iter().take_while(|&&byte| wanted(byte)).count())
    }

    #[inline(always)]
    fn skip_space(&mut self) -> Result<(), ReadError> {
        let mut in_comment = false;
        let is_skipped = |byte| {
            in_comment = (in_comment || byte == b'%') && !matches!(byte, b'\r' | b'\n');
            in_comment || is_space(byte)
        };
        match self.rest.first() {
            Some(&byte) if byte == b'%' || is_space(byte) => self.take_while(is_skipped).map(drop),
            _ => Ok(()),
        }
    }

    /// The next keyword or number, which is empty before a delimiter.
    #[inline(always)]
    pub(crate) fn word(&mut self) -> Result<&'a [u8], ReadError> {
        self.skip_space()?;
        self.take_while(is_regular)
    }

    /// Takes `text` if it comes next.
    #[inline(always)]
    pub(crate) fn eat(&mut self, text: &[u8]) -> Result<bool, ReadError> {
        self.skip_space()?;
        Ok(self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some())
    }

    /// Takes a whole number if one comes next.
    #[inline(always)]
    pub(crate) fn number(&mut self) -> Result<Option<u64>, ReadError> {
        self.skip_space()?;
        if !self.rest.first().is_some_and(u8::is_ascii_digit) {
            return Ok(None);
        }
        let digits = self.take_while(|byte| byte.is_ascii_digit())?;
        Ok(whole_number(digits))
    }

    /// Takes `N G obj`, and gives N and G.
    pub(crate) fn object_header(&mut self) -> Result<Option<(u64, u64)>, ReadError> {
        let (id, generation, keyword) = (self.number()?, self.number()?, self.eat(b"obj")?);
        let header = id.zip(generation).filter(|_| keyword);
        self.owner = header.map(|(id, generation)| (id as u32, generation as u16));
        Ok(header)
    }

    pub(crate) fn object(&mut self) -> Result<Object, ReadError> {
        self.value(0)
    }

    #[inline(always)]
    fn value(&mut self, depth: u32) -> Result<Object, ReadError> {
        self.values += 1;
        PDF_VALUES.check(self.values)?;
        PDF_DEPTH.check(depth)?;
        self.skip_space()?;
        Ok(match self.rest {
            [b'/', ..] => {
                self.take(1)?;
                Object::Name(name(self.take_while(is_regular)?))
            }
            [b'<', b'<', ..] => Object::Dictionary(self.dictionary(depth)?),
            [b'[', ..] => Object::Array(self.array(depth)?),
            [b'(', ..] => Object::String(self.literal_string()?, self.owner),
            [b'<', ..] => Object::String(self.hex_string()?, self.owner),
            _ => self.plain_value()?,
        })
    }

    #[inline(never)]
    fn dictionary(&mut self, depth: u32) -> Result<Dictionary, ReadError> {
        self.take("<<".len())?;
        let mut entries = Vec::with_capacity(8);
        while !self.eat(b">>")? {
            let Object::Name(key) = self.value(depth + 1)? else { return Err(damaged()) };
            entries.push((key, self.value(depth + 1)?));
        }
        Ok(Dictionary::new(entries))
    }

    #[inline(never)]
    fn array(&mut self, depth: u32) -> Result<Vec<Object>, ReadError> {
        self.take("[".len())?;
        let mut values = Vec::new();
        while !self.eat(b"]")? {
            values.push(self.value(depth + 1)?);
        }
        Ok(values)
    }

    /// A reference, a number or a keyword.
    #[inline(always)]
    fn plain_value(&mut self) -> Result<Object, ReadError> {
        let word = self.word()?;
        let Some(number) = integer(word) else {
            return match word {
                b"false" => Ok(Object::False),
                b"true" | b"null" | [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => Ok(Object::Null),
                _ => Err(damaged()),
            };
        };
        let after = self.rest;
        if let (Ok(id), Some(_)) = (u32::try_from(number), self.number()?)
            && self.eat(b"R")?
        {
            return Ok(Object::Reference(id));
        }
        (self.fewest_left, self.rest) = (self.fewest_left.min(self.rest.len()), after);
        Ok(Object::Integer(number))
    }

    fn literal_string(&mut self) -> Result<Vec<u8>, ReadError> {
        self.take("(".len())?;
        let (mut depth, mut escaped) = (1_u64, false);
        let raw = self.take_while(|byte| {
            match byte {
                b'(' if !escaped => depth += 1,
                b')' if !escaped => depth -= 1,
                _ => {}
            }
            escaped = !escaped && byte == b'\\';
            depth > 0
        })?;
        if self.take(1)? == b")" { Ok(unescape(raw)) } else { Err(damaged()) }
    }

    fn hex_string(&mut self) -> Result<Vec<u8>, ReadError> {
        self.take("<".len())?;
        hexadecimal(self.take_while(|byte| byte != b'>')?)
            .filter(|_| self.take(1).is_ok_and(|end| end == b">"))
            .ok_or_else(damaged)
    }
}

/// The value of `digits`, unless there are none or too many, or one is no digit.
fn whole_number(digits: &[u8]) -> Option<u64> {
    let add = |sum: u64, digit: &u8| {
        sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into())
    };
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}

fn integer(word: &[u8]) -> Option<i64> {
    match word {
        [b'-', digits @ ..] => 0_i64.checked_sub_unsigned(whole_number(digits)?),
        [b'+', digits @ ..] | digits => whole_number(digits)?.try_into().ok(),
    }
}

fn name(mut raw: &[u8]) -> PdfName {
    if !raw.contains(&b'#') {
        return PdfName::from_slice(raw);
    }
    let mut name = PdfName::new();
    while let Some((&byte, rest)) = raw.split_first() {
        let mut decoded = [byte];
        let is_escape = byte == b'#'
            && rest
                .get(..2)
                .is_some_and(|digits| hex::decode_to_slice(digits, &mut decoded).is_ok());
        name.extend(decoded);
        raw = if is_escape { &rest[2..] } else { rest };
    }
    name
}

/// §7.3.4.2.
fn unescape(raw: &[u8]) -> Vec<u8> {
    if memchr::memchr2(b'\\', b'\r', raw).is_none() {
        return raw.to_vec();
    }
    let (mut rest, mut text) = (raw.iter().copied().peekable(), Vec::with_capacity(raw.len()));
    while let Some(first) = rest.next() {
        let escaped = rest.next_if(|_| first == b'\\');
        if escaped.unwrap_or(first) == b'\r' {
            rest.next_if_eq(&b'\n');
        }
        text.push(match escaped {
            None if first == b'\r' => b'\n',
            None => first,
            Some(b'\r' | b'\n') => continue,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(b'b') => 0x08,
            Some(b'f') => 0x0c,
            Some(digit @ b'0'..=b'7') => {
                let more = (0..2).map_while(|_| rest.next_if(|next| matches!(next, b'0'..=b'7')));
                more.fold(digit - b'0', |code, digit| code << 3 | (digit - b'0'))
            }
            Some(other) => other,
        });
    }
    text
}
