//! The fields and shapes of a Word document that name other files. They have no relationship.

use std::io::Read;

use super::links::PartLinks;
use crate::container::{Budget, ContainerMember};
use crate::formats::changes;
use crate::formats::xml::{self, Wanted, XmlElement};
use crate::limits::DOCUMENT_BYTES;
use crate::{ReadError, Reading, Role};

const VML: &str = "urn:schemas-microsoft-com:vml";

pub(super) fn read(
    xml: &mut dyn Read,
    part: &ContainerMember,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let (mut fields, mut open_bytes) =
        (Fields { open: Vec::new(), links: PartLinks::begin(part, out) }, 0);
    let wanted = Wanted::Named(&["fldSimple", "fldChar", "instrText", "href"]);
    xml::stream_elements(xml, wanted, "instrText", |element| {
        // A picture or shape of the older kind has its link in place.
        let href = element.attribute(None, "href").filter(|_| &*element.namespace == VML);
        if let Some(href) =
            href.filter(|href| !href.value.is_empty() && !href.value.starts_with('#'))
        {
            fields.links.push(&href.value, Role::Link)?;
        }
        open_bytes += if fields.open.is_empty() { 0 } else { element.leading_text().len() };
        DOCUMENT_BYTES.check(open_bytes + fields.open.len() * size_of::<String>())?;
        fields.take(element)
    })?;
    fields.finish()
}

/// Revision 1 reads only fields, and does not parse a part that can have none. Only UTF-16 has a NUL.
pub(super) fn read_fields(
    xml: &[u8],
    part: &ContainerMember,
    _: &Budget,
    out: &mut Reading,
) -> Result<(), ReadError> {
    let (mut fields, mut taken) =
        (Fields { open: Vec::new(), links: PartLinks::begin(part, out) }, Ok(()));
    if memchr::memmem::find(xml, b"instr").is_some() || memchr::memchr(0, xml).is_some() {
        xml::for_each_element(xml, "instrText", |element| {
            if taken.is_ok() {
                taken = fields.take(element);
            }
        })?;
    }
    taken.and_then(|()| fields.finish())
}

/// Word splits a field's instruction over runs, and fields nest (ECMA-376 §17.16).
struct Fields<'a> {
    /// The instructions of those that have begun.
    open: Vec<String>,
    links: PartLinks<'a>,
}

impl Fields<'_> {
    fn take(&mut self, element: &XmlElement) -> Result<(), ReadError> {
        match (&*element.name, element.value("fldCharType")) {
            ("fldSimple", _) => self.push(element.value("instr").unwrap_or_default())?,
            ("fldChar", Some("begin")) => self.open.push(String::new()),
            ("fldChar", Some("end")) => self.open.pop().map_or(Ok(()), |code| self.push(&code))?,
            ("instrText", _) => {
                self.open.last_mut().map_or((), |code| *code += element.leading_text())
            }
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, code: &str) -> Result<(), ReadError> {
        reference(code, self.links.out)
            .map_or(Ok(()), |(reference, role)| self.links.push(&reference, role))
    }

    fn finish(mut self) -> Result<(), ReadError> {
        std::mem::take(&mut self.open).iter().try_for_each(|code| self.push(code))
    }
}

/// The reference of an instruction such as `HYPERLINK "page.html" \l "part"`.
fn reference(code: &str, out: &Reading) -> Option<(String, Role)> {
    let mut words = words(code);
    let role = match words.next()?.to_ascii_uppercase().as_str() {
        "HYPERLINK" => Role::Link,
        "INCLUDEPICTURE" | "INCLUDETEXT" => Role::Resource,
        // What was pasted as a link. The program's name comes before the file's.
        "LINK" if out.since(changes::MORE_OFFICE_PARTS) => words.next().map(|_| Role::Resource)?,
        _ => return None,
    };
    let (mut reference, mut fragment) = (None, None);
    while let Some(word) = words.next() {
        match word.to_ascii_lowercase().as_str() {
            r"\l" => fragment = words.next(),
            r"\o" | r"\t" | r"\c" | r"\x" | r"\*" => _ = words.next(),
            switch if switch.len() == 2 && switch.starts_with('\\') => {}
            _ => _ = reference.get_or_insert(word),
        }
    }
    // With no address, the field leads to a bookmark, which no base affects.
    let mut reference = reference.filter(|reference| !reference.is_empty())?;
    reference.extend(fragment.map(|fragment| format!("#{fragment}")));
    Some((reference, role))
}

/// The words of an instruction. Quotes group them, and a backslash escapes a quote or itself.
fn words(code: &str) -> impl Iterator<Item = String> {
    let mut rest = code.chars().peekable();
    std::iter::from_fn(move || {
        while rest.next_if(|next| next.is_whitespace()).is_some() {}
        rest.peek()?;
        let (quoted, mut word) = (rest.next_if_eq(&'"').is_some(), String::new());
        while let Some(next) =
            rest.next_if(|&next| next != '"' && (quoted || !next.is_whitespace()))
        {
            let escaped = rest.next_if(|after| next == '\\' && matches!(after, '\\' | '"'));
            word.push(escaped.unwrap_or(next));
        }
        rest.next_if(|_| quoted);
        Some(word)
    })
}
