//! The attributes of a start tag or of the XML declaration, as they are written.

use std::rc::Rc;

use quick_xml::events::attributes::Attributes;

use super::element::{XML_NAMESPACE, XmlAttribute, malformed, split_name};
use crate::ReadError;
use crate::limits::ATTRIBUTES;

/// The name, the value as written, and the offset of that value, of each attribute from `from` on.
pub(super) fn written_attributes(
    tag: &str,
    from: usize,
) -> Result<Vec<(&str, &str, usize)>, ReadError> {
    let offset = |part: &str| part.as_ptr().addr() - tag.as_ptr().addr();
    let mut written = Vec::new();
    for attribute in Attributes::new(tag, from).with_checks(false) {
        let is_apart = |name| tag[..offset(name)].ends_with(|c: char| c.is_ascii_whitespace());
        let attribute = attribute.ok().filter(|attribute| is_apart(attribute.key.0));
        let attribute = attribute.ok_or_else(|| malformed("a damaged attribute"))?;
        let at = offset(&attribute.value);
        written.push((attribute.key.0, &tag[at..at + attribute.value.len()], at));
        ATTRIBUTES.check(written.len())?;
    }
    Ok(written)
}

/// XML §2.8, for the text between `<?` and `?>`.
pub(super) fn is_declaration(text: &str) -> bool {
    let mut expected = ["version", "encoding", "standalone"].into_iter();
    let mut is_next =
        |name: &str| split_name(name).is_ok() && expected.any(|word| name.starts_with(word));
    let found = written_attributes(text, "xml".len()).unwrap_or_default();
    !text.contains('<')
        && found.first().is_some_and(|(name, ..)| name.starts_with("version"))
        && found.iter().all(|(name, ..)| is_next(name))
}

pub(super) fn has_repeat(attributes: &[XmlAttribute]) -> bool {
    // Declared namespaces may be long, so they are told apart by address.
    let identity = |uri: &Rc<str>| if **uri == *XML_NAMESPACE { 0 } else { uri.as_ptr().addr() };
    let mut names: Vec<_> =
        attributes.iter().map(|one| (&one.name, one.namespace.as_ref().map(identity))).collect();
    names.sort_unstable();
    names.windows(2).any(|pair| pair[0] == pair[1])
}
