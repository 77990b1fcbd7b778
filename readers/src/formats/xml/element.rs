//! An XML element as the parser yields it, and the rules for its names and characters.

use std::rc::Rc;

use wide::u8x16;

use crate::ReadError;
use crate::formats::html::within;

pub(crate) const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";

pub(crate) struct XmlElement {
    /// Empty if it has none. Equal namespaces that are in scope together share their text.
    pub namespace: Rc<str>,
    /// The local name.
    pub name: Box<str>,
    /// All but the declarations of namespaces.
    pub attributes: Box<[XmlAttribute]>,
    /// How many elements are around it.
    pub depth: usize,
    /// The offset of its start tag.
    pub at: usize,
    /// The text directly inside it, if that was asked for and there is any.
    pub text: Option<Box<Text>>,
}

pub(crate) struct XmlAttribute {
    pub namespace: Option<Rc<str>>,
    pub name: Box<str>,
    pub value: String,
    /// The offset of the value as written.
    pub at: usize,
}

pub(crate) struct Text {
    pub all: String,
    /// How much of it comes before any child element, comment or instruction.
    pub leading: usize,
    /// The offset at which it starts.
    pub at: usize,
}

impl XmlElement {
    pub(crate) fn is(&self, namespace: &str, name: &str) -> bool {
        (&*self.name, &*self.namespace) == (name, namespace)
    }

    pub(crate) fn attribute(&self, namespace: Option<&str>, name: &str) -> Option<&XmlAttribute> {
        self.attributes
            .iter()
            .find(|found| (&*found.name, found.namespace.as_deref()) == (name, namespace))
    }

    /// The value of the first attribute with this local name, in any namespace.
    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|found| &*found.name == name).map(|found| &*found.value)
    }

    pub(crate) fn leading_text(&self) -> &str {
        self.text.as_ref().map_or("", |text| &text.all[..text.leading])
    }
}

/// Fails, with what the document has in it, unless `condition` is true.
#[inline]
pub(super) fn require(condition: bool, flaw: &str) -> Result<(), ReadError> {
    if condition { Ok(()) } else { Err(malformed(flaw)) }
}

#[cold]
pub(super) fn malformed(flaw: &str) -> ReadError {
    ReadError::Damaged(format!("it is not well-formed XML: {flaw}"))
}

/// XML §2.2.
#[inline]
pub(super) fn check_characters(text: &str) -> Result<(), ReadError> {
    let is_control = |byte| (byte < b' ') & !matches!(byte, b'\t' | b'\n' | b'\r');
    let is_forbidden = !is_printable_ascii(text.as_bytes())
        && (text.bytes().fold(false, |found, byte| found | is_control(byte))
            || !text.is_ascii() && text.contains(['\u{FFFE}', '\u{FFFF}']));
    require(!is_forbidden, "a character that XML forbids")
}

/// Most tags are shorter than two vectors, so the last one overlaps the one before.
#[inline]
fn is_printable_ascii(bytes: &[u8]) -> bool {
    let is_printable = |chunk: &[u8; 16]| within(u8x16::from_array(*chunk), b' ', b'~').all();
    match bytes.last_chunk() {
        Some(last) => is_printable(last) && bytes.as_chunks().0.iter().all(is_printable),
        None => bytes.iter().all(|byte| matches!(byte, b' '..=b'~')),
    }
}

/// XML §2.3.
pub(super) const fn starts_name(character: char) -> bool {
    matches!(character, 'a'..='z' | 'A'..='Z' | '_' | ':' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}'
        | '\u{F8}'..='\u{2FF}' | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}' | '\u{200D}'
        | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}'
        | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

pub(super) const fn continues_name(character: char) -> bool {
    starts_name(character)
        || matches!(character, '0'..='9' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}' | '\u{2040}')
}

/// For each byte, whether it is a whole character that may be in a prefix or a local name.
static IS_NAME_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte != b':' && continues_name(byte as char);
        byte += 1;
    }
    table
};

/// The prefix, which may be empty, and the local name.
#[inline]
pub(super) fn split_name(name: &str) -> Result<(&str, &str), ReadError> {
    let (first, rest) = split_after_part(name);
    let (prefix, (local, rest)) = match rest.strip_prefix(':') {
        Some(rest) => (first, split_after_part(rest)),
        None => ("", (first, rest)),
    };
    let is_name = rest.is_empty()
        && local.starts_with(starts_name)
        && (prefix.is_empty() || prefix.starts_with(starts_name));
    require(is_name, "a name that XML forbids").map(|()| (prefix, local))
}

/// Splits `text` before the first character that no prefix or local name may have.
#[inline]
fn split_after_part(text: &str) -> (&str, &str) {
    let ascii = text.bytes().take_while(|&byte| IS_NAME_BYTE[usize::from(byte)]).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return text.split_at(ascii);
    }
    text.split_at(text.find(|c| c == ':' || !continues_name(c)).unwrap_or(text.len()))
}
