//! The base that references are resolved against.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::components::{Components, cut, is_scheme};
use crate::plain::{self, BaseLayout};
use crate::rfc::{self, rfc1630, rfc1808, rfc2396, rfc3986};
use crate::trace::Trace;
use crate::{BaseError, BaseSource, Rules, Unresolvable, whatwg};

/// An absolute URI, why it is the base, and the rules that resolve against it. Clones share the text.
#[derive(Clone, Debug)]
pub struct Base {
    uri: Arc<str>,
    source: BaseSource,
    rules: Rules,
    encoding: &'static Encoding,
    /// Present when plain references may take the fast path.
    layout: Option<BaseLayout>,
}

impl Base {
    /// A base as a user typed it, which must be absolute and valid under `rules`.
    ///
    /// Its fragment is dropped, except under RFC 1808. WHATWG rules give its serialisation.
    pub fn new(uri: &str, source: BaseSource, rules: Rules) -> Result<Self, BaseError> {
        let base = Self::located(uri, source, rules)?;
        if rules != Rules::Whatwg {
            rfc::validate(uri, rules)?;
        }
        Ok(base)
    }

    /// The address of a document, as a browser encodes it.
    ///
    /// Browsers leave characters such as `[` and `|` in a path, so the RFC rules ask only for a scheme.
    pub fn located(uri: &str, source: BaseSource, rules: Rules) -> Result<Self, BaseError> {
        if rules == Rules::Whatwg && !plain::is_absolute(uri) {
            return Ok(Self::absolute(&whatwg::serialise(uri)?, source, rules));
        }
        let scheme = match rules {
            Rules::Rfc1808 => rfc1808::parse(uri).parts.scheme,
            _ => uri.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| is_scheme(scheme)),
        };
        scheme.map(|_| Self::absolute(uri, source, rules)).ok_or(BaseError::NoScheme)
    }

    fn absolute(uri: &str, source: BaseSource, rules: Rules) -> Self {
        let uri = if rules == Rules::Rfc1808 { uri } else { cut(uri, b'#').0 };
        let parts = Components::split(uri);
        let fast = match rules {
            Rules::Rfc3986 => true,
            Rules::Rfc3986Nonstrict | Rules::Whatwg => {
                matches!(parts.scheme, Some("http" | "https"))
            }
            Rules::Rfc1630 | Rules::Rfc1808 | Rules::Rfc2396 => false,
        };
        let layout = if fast { BaseLayout::of(&parts) } else { None };
        Self { uri: uri.into(), source, rules, encoding: UTF_8, layout }
    }

    /// The base that a document declares with the reference `declared`, where this one applied before.
    pub fn embedded(&self, declared: &str) -> Result<Self, Unresolvable> {
        let base = Self::absolute(&self.resolve(declared)?, BaseSource::Embedded, self.rules);
        Ok(Self { encoding: self.encoding, ..base })
    }

    /// The same base, for another reason.
    #[must_use]
    pub fn with_source(self, source: BaseSource) -> Self {
        Self { source, ..self }
    }

    /// The same base for a document in `encoding`, which WHATWG rules alone use, and only for queries.
    #[must_use]
    pub fn with_encoding(self, encoding: &'static Encoding) -> Self {
        let encoding = if self.rules == Rules::Whatwg { encoding.output_encoding() } else { UTF_8 };
        Self { encoding, ..self }
    }

    /// The absolute URI.
    #[inline]
    pub fn uri(&self) -> &str {
        &self.uri
    }

    /// Why this is the base.
    pub fn source(&self) -> BaseSource {
        self.source
    }

    /// The rules that resolve against it.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The encoding of queries.
    pub fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    /// The name of that encoding as seals and logs record it: none for UTF-8.
    pub fn encoding_name(&self) -> Option<&'static str> {
        (self.encoding != UTF_8).then(|| self.encoding.name())
    }

    /// The components of the URI.
    pub fn components(&self) -> Components<'_> {
        Components::split(&self.uri)
    }

    pub(crate) fn scheme(&self) -> &str {
        cut(&self.uri, b':').0
    }

    /// Whether the URI contains a password.
    pub fn has_password(&self) -> bool {
        crate::has_password(&self.uri)
    }

    /// The target of `reference`.
    pub fn resolve(&self, reference: &str) -> Result<String, Unresolvable> {
        let mut target = String::with_capacity(self.uri.len() + reference.len());
        self.resolve_into(reference, &mut target)?;
        Ok(target)
    }

    /// Appends the target of `reference` to `out`, which an error leaves unchanged.
    ///
    /// Plain references, which are nearly all, need no allocation.
    pub fn resolve_into(&self, reference: &str, out: &mut String) -> Result<(), Unresolvable> {
        let Some((inherited, rest)) = self.resolve_plain(reference) else {
            return self.resolve_traced(reference, out, &mut Trace::default());
        };
        out.push_str(inherited);
        out.push_str(rest);
        Ok(())
    }

    #[inline]
    pub(crate) fn resolve_plain<'a>(&'a self, reference: &'a str) -> Option<(&'a str, &'a str)> {
        let layout = self.layout.as_ref()?;
        if plain::is_absolute(reference) {
            Some(("", reference))
        } else {
            layout.resolve(&self.uri, reference)
        }
    }

    pub(crate) fn resolve_traced(
        &self,
        reference: &str,
        out: &mut String,
        trace: &mut Trace,
    ) -> Result<(), Unresolvable> {
        if self.rules != Rules::Whatwg {
            rfc::validate(reference, self.rules).map_err(|_| Unresolvable::Invalid)?;
        }
        match self.rules {
            Rules::Rfc1630 => {
                rfc1630::resolve(&self.components(), &Components::split(reference), out, trace)
            }
            Rules::Rfc1808 => rfc1808::resolve(&self.uri, reference, out, trace),
            Rules::Rfc2396 => {
                rfc2396::resolve(&self.components(), &Components::split(reference), out, trace)
            }
            Rules::Rfc3986 | Rules::Rfc3986Nonstrict => {
                let base = self.components();
                let r = rfc3986::parse(&base, reference, self.rules == Rules::Rfc3986);
                rfc3986::resolve(&base, &r, out, trace)
            }
            Rules::Whatwg => whatwg::resolve(&self.uri, self.encoding, reference, out),
        }
    }
}

impl PartialEq for Base {
    fn eq(&self, other: &Self) -> bool {
        (&self.uri, self.source, self.rules, self.encoding)
            == (&other.uri, other.source, other.rules, other.encoding)
    }
}

impl Eq for Base {}
