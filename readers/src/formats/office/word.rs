//! The fields of a Word document that name other files. They have no relationship.

use crate::formats::xml;
use crate::{ReadError, Role};

/// Most of a long text holds no field, and need not be parsed. Only UTF-16 has a NUL.
fn may_hold_fields(xml: &[u8]) -> bool {
    memchr::memmem::find(xml, b"instr").is_some() || memchr::memchr(0, xml).is_some()
}

/// Word splits a field's instruction over runs, and fields nest (ECMA-376 §17.16).
pub(super) fn fields(bytes: &[u8]) -> Result<Vec<(String, Role)>, ReadError> {
    let (mut open, mut found) = (Vec::<String>::new(), Vec::new());
    if may_hold_fields(bytes) {
        xml::for_each_element(bytes, "instrText", |element| {
            match (&*element.name, element.value("fldCharType")) {
                ("fldSimple", _) => found.extend(element.value("instr").and_then(reference)),
                ("fldChar", Some("begin")) => open.push(String::new()),
                ("fldChar", Some("end")) => found.extend(open.pop().as_deref().and_then(reference)),
                ("instrText", _) => {
                    open.last_mut().map_or((), |code| *code += element.leading_text())
                }
                _ => {}
            }
        })?;
    }
    found.extend(open.iter().filter_map(|code| reference(code)));
    Ok(found)
}

/// The reference of an instruction such as `HYPERLINK "page.html" \l "part"`.
fn reference(code: &str) -> Option<(String, Role)> {
    let mut words = words(code);
    let role = match words.next()?.to_ascii_uppercase().as_str() {
        "HYPERLINK" => Role::Link,
        "INCLUDEPICTURE" | "INCLUDETEXT" => Role::Resource,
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
