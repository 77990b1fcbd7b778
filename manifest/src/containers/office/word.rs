//! The fields of a Word document that name other files. They have no relationship.

use super::Push;
use crate::bundle::archive::Fault;
use crate::readers::Role;
use crate::readers::XmlText;

/// Most of a long text holds no field, and need not be parsed. Only UTF-16 has a NUL.
fn may_hold_fields(xml: &[u8]) -> bool {
    memchr::memmem::find(xml, b"instr").is_some() || memchr::memchr(0, xml).is_some()
}

/// Word splits a field's instruction over runs, and fields nest (ECMA-376 §17.16).
pub(super) fn read(xml: &[u8], push: Push) -> Result<(), Fault> {
    if !may_hold_fields(xml) {
        return Ok(());
    }
    let text = XmlText::new(xml, None)?;
    let mut open: Vec<String> = Vec::new();
    for node in text.parse()?.descendants() {
        let attribute =
            |name| node.attributes().find(|found| found.name() == name).map(|found| found.value());
        match (node.tag_name().name(), attribute("fldCharType")) {
            ("fldSimple", _) => field(attribute("instr").unwrap_or_default(), push)?,
            ("fldChar", Some("begin")) => open.push(String::new()),
            ("fldChar", Some("end")) => field(&open.pop().unwrap_or_default(), push)?,
            ("instrText", _) => open.last_mut().map_or((), |code| code.extend(node.text())),
            _ => {}
        }
    }
    open.iter().try_for_each(|code| field(code, push))
}

/// Pushes the reference of an instruction such as `HYPERLINK "page.html" \l "part"`.
fn field(code: &str, push: Push) -> Result<(), Fault> {
    let mut words = words(code);
    let role = match words.next().unwrap_or_default().to_ascii_uppercase().as_str() {
        "HYPERLINK" => Role::Link,
        "INCLUDEPICTURE" | "INCLUDETEXT" => Role::Resource,
        _ => return Ok(()),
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
    match (reference.filter(|reference| !reference.is_empty()), fragment) {
        (None, _) => Ok(()),
        (Some(reference), None) => push(&reference, role),
        (Some(reference), Some(fragment)) => push(&format!("{reference}#{fragment}"), role),
    }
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
