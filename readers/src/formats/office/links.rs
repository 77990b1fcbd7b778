//! Collects the references of one part under the package's hyperlink base.

use std::borrow::Cow;

use refseal_core::Rules;

use crate::container::ContainerMember;
use crate::formats::{changes, windows};
use crate::{Declaration, ReadError, Reading, Role, ScopeId};

pub(super) struct PartLinks<'a> {
    pub out: &'a mut Reading,
    /// The hyperlink base, until it is declared. It is recorded only with the parts that use it.
    base: Option<&'a str>,
    scope: ScopeId,
}

impl<'a> PartLinks<'a> {
    pub(crate) fn begin(part: &ContainerMember<'a>, out: &'a mut Reading) -> Self {
        out.begin(
            "office",
            if out.since(changes::BROWSER_RULES) { Rules::Whatwg } else { Rules::Rfc3986 },
        );
        Self { out, base: part.declared, scope: ScopeId::DOCUMENT }
    }

    pub(crate) fn push(&mut self, reference: &str, role: Role) -> Result<(), ReadError> {
        if let Some(base) = self.base.take() {
            let base = self.url(base);
            self.scope =
                self.out.declare_base(ScopeId::DOCUMENT, Declaration::Strict, &base, None)?;
        }
        Ok(self.out.push(&self.url(reference), self.scope, role, None)?)
    }

    fn url<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.out.since(changes::BROWSER_RULES) { windows::as_url(text) } else { text.into() }
    }
}
