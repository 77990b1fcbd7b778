//! How each base of a document follows from the one around it. Readers choose bases this way, and
//! whoever checks a seal or a log chooses them again the same way.

use encoding_rs::{Encoding, UTF_8};

use crate::{Base, BaseError, BaseSource, Rules, Unresolvable};

/// All that makes one base of a document, besides the base around it.
///
/// ```
/// use refseal_core::{BaseSource, Derivation, Rules};
///
/// let page = Derivation::recorded(BaseSource::Retrieval, None, None);
/// let declared = Derivation::recorded(BaseSource::Embedded, Some("../mirror/"), None);
/// let base = declared.inside(&page.outermost("https://example.org/a/b", Rules::Whatwg)?)?;
/// assert_eq!(base.uri(), "https://example.org/mirror/");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Derivation<'a> {
    /// Why the base applies.
    pub source: BaseSource,
    /// The declaration as the document writes it, if there is one.
    pub declared: Option<&'a str>,
    /// The encoding of queries.
    pub encoding: &'static Encoding,
}

impl<'a> Derivation<'a> {
    /// From the fields of a seal or a log. `encoding` is what [`Base::encoding_name`] gave.
    pub fn recorded(source: BaseSource, declared: Option<&'a str>, encoding: Option<&str>) -> Self {
        let encoding = encoding.and_then(|name| Encoding::for_label(name.as_bytes()));
        Self { source, declared, encoding: encoding.unwrap_or(UTF_8) }
    }

    /// The first base of a document at `address`. No declaration has a part in it.
    pub fn outermost(self, address: &str, rules: Rules) -> Result<Base, BaseError> {
        Ok(Base::located(address, self.source, rules)?.with_encoding(self.encoding))
    }

    /// The base that applies inside `outer`. A declaration makes it `embedded`. Without one it keeps
    /// the source of `outer`, unless it is handed on to an inner document as `encapsulating`.
    pub fn inside(self, outer: &Base) -> Result<Base, Unresolvable> {
        let base = match (self.declared, self.source) {
            (Some(declared), _) => outer.embedded(declared)?,
            (None, BaseSource::Encapsulating) => outer.clone().with_source(self.source),
            (None, _) => outer.clone(),
        };
        Ok(base.with_encoding(self.encoding))
    }
}
