//! One document, read and placed at an address: each of its references has a base.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use refseal_core::{Base, BaseSource, Binding, Derivation, Reach, Rules, Unresolvable};

use crate::container::{Method, ReadText};
use crate::limits::{self, BASE_OVERHEAD, Exceeded};
use crate::{
    Declaration, Format, Occurrence, ReadError, ReadOptions, Reading, Remapping, Scope, ScopeId,
};

/// Where a document was got, and how its references are to be resolved.
#[derive(Clone, Copy, Debug)]
pub struct Address<'a> {
    /// The document's own address, which is its outermost base.
    pub uri: &'a str,
    /// Where that address comes from.
    pub source: BaseSource,
    /// Rules to use in place of the format's own.
    pub rules: Option<Rules>,
}

/// A base that applies somewhere in a document, and how it came about.
#[derive(Clone)]
pub struct DocumentBase {
    /// The base.
    pub base: Base,
    /// The position in [`Document::bases`] of the base that it derives from. The first has none.
    pub parent: Option<usize>,
    /// The declaration as the document writes it, if one made this base of its parent.
    pub declared: Option<String>,
}

/// What became of a [`Scope`].
#[derive(Clone, Copy)]
struct PlacedScope {
    base: usize,
    /// The scope's own declaration took effect.
    declares: bool,
    /// The scope declares a base that does not resolve; `base` is the nearest that does.
    broken: bool,
}

/// A document's references with their bases.
#[derive(Default)]
pub struct Document {
    pub(crate) reading: Reading,
    scopes: Vec<PlacedScope>,
    bases: Vec<DocumentBase>,
}

impl Document {
    /// Reads `bytes` of a [text](Format::is_text) format, and chooses the base of each reference.
    pub fn read(
        format: Format,
        bytes: &[u8],
        options: ReadOptions,
        address: Address,
    ) -> Result<Self, ReadError> {
        let mut document = Self::default();
        document.read_another(format, bytes, options, address).map(|()| document)
    }

    /// As [`read`](Self::read), in place of what it had. One value can serve many documents in turn
    /// with next to no allocation. After an error, what it has means nothing.
    pub fn read_another(
        &mut self,
        format: Format,
        bytes: &[u8],
        options: ReadOptions,
        address: Address,
    ) -> Result<(), ReadError> {
        match format.reader().method {
            Method::Text(read) | Method::LargeText(read, _) => {
                self.read_text(read, bytes, options, address)
            }
            Method::TextIf(may_be, read) if may_be(bytes, options.revision) => {
                self.read_text(read, bytes, options, address)
            }
            Method::TextIf(..) => Err(ReadError::OtherFormat),
            _ => Err(ReadError::Unsupported("it is not of a text format".into())),
        }
    }

    pub(crate) fn read_text(
        &mut self,
        read: ReadText,
        bytes: &[u8],
        options: ReadOptions,
        address: Address,
    ) -> Result<(), ReadError> {
        limits::DOCUMENT_BYTES.check(bytes.len())?;
        self.fill(options, address, |reading| read(bytes, options, reading))
    }

    /// Takes in what `read` finds in a text.
    pub(crate) fn fill(
        &mut self,
        options: ReadOptions,
        address: Address,
        read: impl FnOnce(&mut Reading) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.reading.set_revision(options.revision);
        read(&mut self.reading)?;
        self.reading.check_resolving_work()?;
        self.place(address)
    }

    /// Works out the bases of a reading that has just been filled.
    pub(crate) fn place(&mut self, address: Address) -> Result<(), ReadError> {
        let rules = address.rules.unwrap_or(self.reading.rules);
        let encoding = self.reading.scopes[0].encoding;
        let own = Derivation { source: address.source, declared: None, encoding }
            .outermost(address.uri, rules)
            .map_err(|_| ReadError::damaged("its address is not an absolute URL"))?;
        self.bases.clear();
        self.bases.push(DocumentBase { base: own, parent: None, declared: None });
        self.scopes.clear();
        self.scopes.push(PlacedScope { base: 0, declares: false, broken: false });
        if self.reading.scopes.len() > 1 {
            self.place_inner_scopes().map_err(ReadError::Limit)?;
        }
        Ok(())
    }

    fn place_inner_scopes(&mut self) -> Result<(), Exceeded> {
        let identity = |base: &Base| (base.uri().to_owned(), base.source(), base.encoding().name());
        let mut known = HashMap::from([(identity(&self.bases[0].base), 0)]);
        let mut bytes = 0;
        for scope in &self.reading.scopes[1..] {
            let parent = self.scopes[scope.parent.0 as usize];
            let (base, declared, broken) =
                derive(scope, &self.bases[parent.base].base, parent.broken);
            limits::URL_BYTES.check(base.uri().len())?;
            bytes += 2 * base.uri().len() + declared.map_or(0, str::len) + BASE_OVERHEAD;
            limits::BINDING_BYTES.check(bytes)?;
            // Bindings are a set, so scopes that come to one base share it.
            let base = *known.entry(identity(&base)).or_insert_with(|| {
                self.bases.push(DocumentBase {
                    base,
                    parent: Some(parent.base),
                    declared: declared.map(str::to_owned),
                });
                self.bases.len() - 1
            });
            self.scopes.push(PlacedScope { base, declares: declared.is_some(), broken });
        }
        Ok(())
    }

    /// What the reader found.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// The rules that its references are resolved by.
    pub fn rules(&self) -> Rules {
        self.bases[0].base.rules()
    }

    /// Its distinct bases: its own address first, and each other one after its parent.
    pub fn bases(&self) -> &[DocumentBase] {
        &self.bases
    }

    /// The base that applies in a scope of [`reading`](Self::reading).
    pub fn base_of(&self, scope: ScopeId) -> &DocumentBase {
        &self.bases[self.scopes[scope.0 as usize].base]
    }

    /// The declaration that gave a scope its own base, if one took effect there.
    pub fn declared_in(&self, ScopeId(scope): ScopeId) -> Option<&str> {
        self.reading.scopes[scope as usize]
            .declared()
            .filter(|_| self.scopes[scope as usize].declares)
    }

    /// Every occurrence of a reference, repeats included.
    #[inline]
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.reading.occurrences.iter().map(|occurrence| self.reference(occurrence))
    }

    /// Calls `each` with every occurrence, and the position in [`references`](Self::references) of
    /// the first that has the same binding. Pages repeat their references, and hashing finds a repeat
    /// sooner than sorting does.
    #[inline]
    pub fn for_each_with_first<'a>(&'a self, mut each: impl FnMut(Reference<'a>, usize)) {
        let (all, hasher) = (&self.reading.occurrences, RandomState::default());
        let mut firsts = HashTable::<u32>::with_capacity(all.len());
        let earlier = |position: &u32| self.reference(&all[*position as usize]);
        let hash = |reference: Reference| hasher.hash_one((reference.base_index, reference.text));
        for (reference, position) in self.references().zip(0..) {
            let own = hash(reference);
            let found = firsts.find(own, |first| earlier(first).has_binding_of(&reference));
            let first = found.copied().unwrap_or_else(|| {
                *firsts.insert_unique(own, position, |first| hash(earlier(first))).get()
            });
            each(reference, first as usize);
        }
    }

    /// With detail, the entries of an XML catalog: the address that is asked for, whether that is only
    /// the start of one, and the reference that takes its place.
    pub fn remappings(&self) -> impl Iterator<Item = (&str, bool, Reference<'_>)> {
        self.reading.remappings.iter().map(|Remapping { from, is_prefix, position }| {
            (&**from, *is_prefix, self.reference(&self.reading.occurrences[*position]))
        })
    }

    /// The first `<link rel=canonical>` of an HTML or XHTML page itself.
    pub fn canonical(&self) -> Option<Reference<'_>> {
        Some(self.reference(&self.reading.occurrences[self.reading.canonical?]))
    }

    #[inline]
    fn reference<'a>(&'a self, occurrence: &'a Occurrence) -> Reference<'a> {
        let PlacedScope { base, broken, .. } = self.scopes[occurrence.scope.0 as usize];
        Reference {
            text: self.reading.reference(occurrence),
            occurrence,
            base: &self.bases[base],
            base_index: base,
            broken,
        }
    }
}

/// A scope's base, the declaration that made it, and whether the scope is broken.
fn derive<'a>(scope: &'a Scope, parent: &Base, broken: bool) -> (Base, Option<&'a str>, bool) {
    let inside = |source, declared| {
        Derivation { source, declared, encoding: scope.encoding }.inside(parent).ok()
    };
    let declare = |text: &'a str| {
        let usable = !broken || parent.reach(text) == Reach::Absolute;
        Some((usable.then(|| inside(BaseSource::Embedded, Some(text)))??, Some(text), false))
    };
    // HTML §4.2.3, "set the frozen base URL".
    let is_barred = |base: &Base| {
        let scheme = base.uri().split(':').next().unwrap_or_default();
        scheme.eq_ignore_ascii_case("data") || scheme.eq_ignore_ascii_case("javascript")
    };
    let inherit =
        |source, broken| (inside(source, None).expect("only a declaration can fail"), None, broken);
    let unchanged = |broken| inherit(parent.source(), broken);
    match &scope.declaration {
        Declaration::Same => unchanged(broken),
        Declaration::Inherited => inherit(BaseSource::Encapsulating, broken),
        Declaration::Html(text) => {
            declare(text).filter(|(base, ..)| !is_barred(base)).unwrap_or_else(|| unchanged(broken))
        }
        Declaration::Strict(text) => declare(text).unwrap_or_else(|| unchanged(true)),
        Declaration::Unknown => unchanged(true),
    }
}

/// One occurrence of a reference, with its base.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The reference as the document gives it.
    pub text: &'a str,
    /// Its role, line and scope.
    pub occurrence: &'a Occurrence,
    /// Its base.
    pub base: &'a DocumentBase,
    /// The position of that in [`Document::bases`].
    pub base_index: usize,
    broken: bool,
}

impl Reference<'_> {
    #[inline]
    fn has_binding_of(&self, other: &Self) -> bool {
        (self.base_index, self.text) == (other.base_index, other.text)
            && self.obstacle() == other.obstacle()
    }

    /// Its target, or why it has none.
    pub fn target(&self) -> Result<String, Unresolvable> {
        self.obstacle().map_or_else(|| self.base.base.resolve(self.text), Err)
    }

    /// It, its base and its target together, unless an [obstacle](Self::obstacle) is in the way.
    pub fn binding(&self) -> Result<Binding, Unresolvable> {
        self.obstacle().map_or_else(|| Ok(self.base.base.bind(self.text)), Err)
    }

    /// Why it has no target, where that lies in the document and not in its text and base.
    #[inline]
    pub fn obstacle(&self) -> Option<Unresolvable> {
        if self.occurrence.undecodable {
            Some(Unresolvable::Undecodable)
        } else if self.broken && self.base.base.reach(self.text) != Reach::Absolute {
            Some(Unresolvable::UnresolvableBase)
        } else {
            None
        }
    }
}
