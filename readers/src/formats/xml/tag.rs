//! The attributes of a start tag or of the XML declaration, as they are written.

use std::ops::Range;
use std::rc::Rc;

use quick_xml::events::attributes::Attributes;
use smallvec::SmallVec;

use super::element::{malformed, split_name};
use crate::ReadError;
use crate::limits::ATTRIBUTES;

/// Something for each attribute of a tag. Few have more than this keeps without an allocation.
pub(super) type PerAttribute<T> = SmallVec<[T; 8]>;

/// An attribute that has been checked, before anything is copied for it.
pub(super) struct CheckedAttribute<'a> {
    pub prefix: &'a str,
    pub namespace: Option<Rc<str>>,
    pub name: &'a str,
    /// Its place among the values of its tag, which lie end to end.
    pub value: Range<usize>,
    pub at: usize,
}

/// Adds the name, the value as written, and the offset of that value, of each attribute from `from` on.
#[inline]
pub(super) fn written_attributes<'a>(
    tag: &'a str,
    from: usize,
    written: &mut PerAttribute<(&'a str, &'a str, usize)>,
) -> Result<(), ReadError> {
    if from == tag.len() {
        return Ok(());
    }
    let offset = |part: &str| part.as_ptr().addr() - tag.as_ptr().addr();
    for attribute in Attributes::new(tag, from).with_checks(false) {
        let is_apart =
            |name| tag.as_bytes()[..offset(name)].last().is_some_and(u8::is_ascii_whitespace);
        let attribute = attribute.ok().filter(|attribute| is_apart(attribute.key.0));
        let attribute = attribute.ok_or_else(|| malformed("a damaged attribute"))?;
        let at = offset(&attribute.value);
        written.push((attribute.key.0, &tag[at..at + attribute.value.len()], at));
        ATTRIBUTES.check(written.len())?;
    }
    Ok(())
}

/// XML §2.8, for the text between `<?` and `?>`.
pub(super) fn is_declaration(text: &str) -> bool {
    let mut expected = ["version", "encoding", "standalone"].into_iter();
    let mut is_next =
        |name: &str| split_name(name).is_ok() && expected.any(|word| name.starts_with(word));
    let mut found = PerAttribute::new();
    written_attributes(text, "xml".len(), &mut found).is_ok()
        && !text.contains('<')
        && found.first().is_some_and(|(name, ..)| name.starts_with("version"))
        && found.iter().all(|(name, ..)| is_next(name))
}

pub(super) fn has_repeat(attributes: &[CheckedAttribute]) -> bool {
    if attributes.len() < 2 {
        return false;
    }
    // Declared namespaces may be long, so they are told apart by address.
    let mut names = PerAttribute::new();
    for CheckedAttribute { namespace, name, .. } in attributes {
        names.push((name.len(), namespace.as_ref().map_or(0, |uri| uri.as_ptr().addr()), name));
    }
    names.sort_unstable();
    names.windows(2).any(|pair| pair[0] == pair[1])
}
