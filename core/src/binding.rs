//! A reference together with its base and its target.

use crate::components::{Components, cut, folder};
use crate::{Base, Reach, Unresolvable};

/// A reference, its base and the target that follows from them. Only [`Base::bind`] makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    reference: String,
    base: Base,
    target: Result<String, Unresolvable>,
}

impl Base {
    /// Binds `reference` to this base. One that does not resolve is bound too, with the reason.
    pub fn bind(&self, reference: &str) -> Binding {
        Binding {
            reference: reference.to_owned(),
            base: self.clone(),
            target: self.resolve(reference),
        }
    }

    /// How many bytes at the start of `target`, which `reference` resolves to, came from this base.
    pub fn inherited_bytes(&self, reference: &str, target: &str) -> usize {
        let mut offered = String::with_capacity(self.uri().len());
        self.write_offered(reference, target, &mut offered);
        let shared = offered.bytes().zip(target.bytes()).take_while(|(a, b)| a == b).count();
        target.floor_char_boundary(shared)
    }

    /// Writes the start of this base that `reference` leaves in place.
    fn write_offered(&self, reference: &str, target: &str, out: &mut String) {
        let base = self.components();
        let root =
            Components { scheme: base.scheme, authority: base.authority, ..Components::default() };
        match self.reach(reference) {
            Reach::Absolute => {}
            Reach::Network => Components { authority: None, ..root }.write(out),
            Reach::Root => root.write(out),
            Reach::Path { up } => {
                // Resolving takes any dot segments out of the base's own folder.
                let here = match self.resolve_plain("name") {
                    Some((folder, _)) => folder,
                    None => &self.resolve("./").unwrap_or_default(),
                };
                let mut path = Components::split(here).path;
                for _ in 0..up {
                    match path.strip_suffix('/') {
                        Some(parent) if !parent.is_empty() => path = folder(parent),
                        _ => break,
                    }
                }
                Components { path, ..root }.write(out)
            }
            Reach::Document if reference.is_empty() => out.push_str(target),
            Reach::Document => {
                let own_query = cut(reference, b'#').0.contains('?');
                Components { query: base.query.filter(|_| !own_query), fragment: None, ..base }
                    .write(out)
            }
        }
    }
}

impl Binding {
    /// The reference as it was written.
    pub fn reference(&self) -> &str {
        &self.reference
    }

    /// The base, with its source and rules.
    pub fn base(&self) -> &Base {
        &self.base
    }

    /// The target, or why there is none.
    pub fn target(&self) -> Result<&str, Unresolvable> {
        self.target.as_deref().map_err(|reason| *reason)
    }

    /// Whether target and base are the same but for the fragment (RFC 3986 §4.4).
    pub fn is_same_document(&self) -> bool {
        is_same_document(&self.reference)
            || self.target().is_ok_and(|target| cut(target, b'#').0 == cut(self.base.uri(), b'#').0)
    }

    /// The target in two: the start that came from the base, and the rest, which came from the reference.
    ///
    /// ```
    /// # use refseal_core::{Base, BaseSource, Rules};
    /// let base = Base::new("https://example.org/a/b/", BaseSource::Retrieval, Rules::Rfc3986)?;
    /// assert_eq!(base.bind("../b/c").target_parts()?, ("https://example.org/a/", "b/c"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn target_parts(&self) -> Result<(&str, &str), Unresolvable> {
        let target = self.target()?;
        Ok(target.split_at(self.base.inherited_bytes(&self.reference, target)))
    }
}

/// Whether `reference` stays in its document whatever the base: it is empty or a fragment alone.
///
/// Any other reference may do so too, which only [`Binding::is_same_document`] can tell.
pub fn is_same_document(reference: &str) -> bool {
    reference.is_empty() || reference.starts_with('#')
}
