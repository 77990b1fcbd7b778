//! An XML element as the parser yields it, and the rules for its names and characters.

use std::rc::Rc;

use crate::ReadError;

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
pub(super) fn require(condition: bool, flaw: &str) -> Result<(), ReadError> {
    if condition { Ok(()) } else { Err(malformed(flaw)) }
}

pub(super) fn malformed(flaw: &str) -> ReadError {
    ReadError::Damaged(format!("it is not well-formed XML: {flaw}"))
}

/// XML §2.2.
pub(super) fn check_characters(text: &str) -> Result<(), ReadError> {
    let is_control = |byte| (byte < b' ') & !matches!(byte, b'\t' | b'\n' | b'\r');
    let is_forbidden = text.bytes().fold(false, |found, byte| found | is_control(byte))
        || !text.is_ascii() && text.contains(['\u{FFFE}', '\u{FFFF}']);
    require(!is_forbidden, "a character that XML forbids")
}

/// XML §2.3.
pub(super) fn starts_name(character: char) -> bool {
    matches!(character, 'a'..='z' | 'A'..='Z' | '_' | ':' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}'
        | '\u{F8}'..='\u{2FF}' | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}' | '\u{200D}'
        | '\u{2070}'..='\u{218F}' | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}'
        | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}' | '\u{10000}'..='\u{EFFFF}')
}

pub(super) fn continues_name(character: char) -> bool {
    starts_name(character)
        || matches!(character, '0'..='9' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}' | '\u{2040}')
}

/// The prefix, which may be empty, and the local name.
pub(super) fn split_name(name: &str) -> Result<(&str, &str), ReadError> {
    let is_name = |part: &str| {
        part.starts_with(starts_name) && part.chars().all(|c| c != ':' && continues_name(c))
    };
    let (prefix, local) = name.split_once(':').unwrap_or(("", name));
    require((prefix.is_empty() || is_name(prefix)) && is_name(local), "a name that XML forbids")?;
    Ok((prefix, local))
}
