//! What a reader finds in one document.

mod ambiguity;
mod anchors;
mod decode;
mod integrity;
mod source;
mod unbound;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

pub use ambiguity::{Ambiguity, AmbiguityCause};
pub(crate) use anchors::Anchors;
pub use decode::xml_encoding;
pub(crate) use decode::{Decoding, UNDECODED, declared_encoding, decode};
use encoding_rs::{Encoding, UTF_8};
pub use integrity::{HashFunction, Integrity};
use refseal_core::{Rules, idna_bytes};
pub(crate) use source::{Lines, Source};
pub use unbound::UnknownCause;
pub(crate) use unbound::{Unbound, UnboundKind, has_loading_word};

use crate::limits::{self, BASE_STEPS, Exceeded, HOST_BYTES, HOST_STEPS, REFERENCES};
use crate::{ReadError, Revision};

/// How to read a document.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions {
    /// The encoding that a container or an HTTP header gives. It yields to a byte order mark, and
    /// overrides the document's own declaration.
    pub charset: Option<&'static Encoding>,
    /// Whether to gather lines, anchors and ambiguities. It changes no reference and no base.
    pub detail: bool,
    /// The revision whose references are wanted.
    pub revision: Revision,
}

/// Names a scope of one [`Reading`]: a part of the document in which one base and one encoding apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub u32);

impl ScopeId {
    /// The scope whose base is the document's own address.
    pub const DOCUMENT: Self = Self(0);
}

/// A part of a document in which one base and one encoding apply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scope {
    /// The scope that this one derives from. It always comes earlier, but for the first scope's.
    pub parent: ScopeId,
    /// How the base derives from the parent's.
    pub(crate) declaration: Declaration,
    /// The encoding of queries under WHATWG rules.
    pub encoding: &'static Encoding,
}

impl Scope {
    pub(crate) fn declared(&self) -> Option<&str> {
        match &self.declaration {
            Declaration::Html(text) | Declaration::Strict(text) => Some(text),
            _ => None,
        }
    }
}

/// How a scope's base derives from its parent's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Declaration {
    /// It is the parent's base, with the parent's source.
    Same,
    /// It is the parent's base, handed to a document inside the document (`srcdoc`).
    Inherited,
    /// HTML's `<base href>`: one that is unparsable, `data:` or `javascript:` leaves the parent's.
    Html(String),
    /// `xml:base` and its like: under one that does not resolve, no relative reference does.
    Strict(String),
    /// A declaration with undecodable bytes, or `@base: null`: no relative reference under it resolves.
    Unknown,
}

/// What a reader of the document does with a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// It is followed on request, or only cited.
    Link,
    /// It is loaded as a part of the document: a script, style, image, font, medium or frame.
    Resource,
    /// A program that validates or interprets the document loads it, and no browser does: a schema,
    /// a DTD, a taxonomy or a JSON-LD context.
    Schema,
    /// A form is submitted to it.
    FormAction,
    /// It is notified when a link is followed.
    Ping,
    /// Scripts are loaded from under it. It is no file itself.
    Prefix,
    /// It only names something, such as a schema's dialect or an application's scope.
    Name,
}

impl Role {
    /// Whether it stands for a file that can be asked for.
    pub fn is_fetched(self) -> bool {
        matches!(self, Self::Link | Self::Resource | Self::Schema)
    }
}

/// What a browser loads a [`Role::Resource`] as. It decides what is asked of the server, and which
/// media types will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Destination {
    /// A page, in a frame or by itself. A refresh is the one link that has this too.
    Document,
    /// A classic script.
    Script,
    /// A module script.
    Module,
    /// A stylesheet.
    Style,
    /// An image.
    Image,
    /// The script of a worker.
    Worker,
    /// The manifest of a web application.
    Manifest,
    /// An XSLT stylesheet, which makes the page that is shown.
    Transform,
    /// Sound or video. Only its first bytes matter here, which show whether it is a playlist.
    Media,
    /// Something else, or the document does not say.
    #[default]
    Other,
}

impl Destination {
    /// Whether what is loaded as this can make a browser load something else.
    pub fn may_load_more(self) -> bool {
        !matches!(self, Self::Image | Self::Media | Self::Other)
    }

    /// Whether it is run as JavaScript.
    pub fn is_script(self) -> bool {
        matches!(self, Self::Script | Self::Module | Self::Worker)
    }
}

/// One occurrence of a reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    text: Range<u32>,
    /// Where it takes its base from.
    pub scope: ScopeId,
    /// What it is for.
    pub role: Role,
    /// What it is loaded as, if it is a resource of a page.
    pub destination: Destination,
    /// Whether it has bytes that the document's encoding does not define.
    pub undecodable: bool,
    /// With detail, whether it is a JSON Pointer into its own document at which nothing is.
    pub names_nothing: bool,
    /// Its line, from 1, where the reader was asked for detail and the format has lines.
    pub line: Option<u32>,
    /// Whether an import map applies to it.
    pub(crate) is_specifier: bool,
}

/// An entry of an XML catalog, which sends the programs that use it to another address.
#[derive(Clone, Debug)]
pub(crate) struct Remapping {
    /// The address that is asked for.
    pub from: String,
    /// Whether it is the start of many addresses, whose rest is kept.
    pub is_prefix: bool,
    /// The position among the catalog's references of the one that takes its place.
    pub position: usize,
}

/// The references and bases of one document. One value serves many documents in turn, so that
/// reading allocates nothing per reference.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The reader's name, as a seal records it.
    pub reader: &'static str,
    /// The rules that this format's own readers use.
    pub rules: Rules,
    /// The scopes, the document's own first.
    pub(crate) scopes: Vec<Scope>,
    /// Every occurrence, repeats included.
    pub occurrences: Vec<Occurrence>,
    /// With detail, the fragment identifiers that the document defines, if they can be known.
    pub(crate) anchors: Option<Anchors>,
    /// With detail, where programs would choose different bases.
    pub ambiguities: Vec<Ambiguity>,
    /// With detail, what else may make a browser load something.
    pub(crate) unbound: Vec<Unbound>,
    /// With detail, whether it has an inline script or an event handler.
    pub(crate) runs_scripts: bool,
    /// The encoding of its text, which its scripts and styles inherit.
    pub(crate) encoding: Option<&'static Encoding>,
    /// With detail, the entries of an XML catalog.
    pub(crate) remappings: Vec<Remapping>,
    /// What processing its JSON-LD contexts has taken.
    pub(crate) context_steps: u64,
    /// Whether lines, anchors and ambiguities are wanted.
    pub(crate) detail: bool,
    /// Whether the text may contain [`UNDECODED`].
    pub(crate) lossy: bool,
    pub(crate) html_work: HtmlWork,
    /// The position in `occurrences` of the page's canonical link.
    pub(crate) canonical: Option<usize>,
    /// The lines of base declarations, in the order of their scopes.
    declared_on: Vec<(ScopeId, u32)>,
    /// With detail, each `integrity` attribute that browsers honour, by the start of its reference.
    integrities: Vec<(u32, Integrity)>,
    /// Likewise each `charset` attribute.
    charsets: Vec<(u32, &'static Encoding)>,
    /// What converting its international host names will take.
    pub(crate) host_steps: u64,
    revision: Revision,
    /// Whether a reader has passed over something that a later revision brought.
    is_outdated: Cell<bool>,
    text: String,
}

/// What all the HTML in one document has taken, which the limits apply to.
#[derive(Clone, Debug, Default)]
pub(crate) struct HtmlWork {
    pub tree_steps: u64,
    /// Whether the scanner took the `id` of a tag that the tree builder may drop.
    pub doubts_anchor: bool,
    pub srcdoc_depth: u32,
    pub srcdoc_bytes: usize,
}

/// How much a [`Reading`] contained at one moment.
#[derive(Clone, Copy, Default)]
pub(crate) struct ReadingMark {
    host_steps: u64,
    text: usize,
    occurrences: usize,
    scopes: usize,
    declared_on: usize,
    ambiguities: usize,
    unbound: usize,
}

impl Reading {
    /// Each scope with the one that it derives from. The first is the document's, and its own parent.
    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, ScopeId)> {
        (0..).map(ScopeId).zip(self.scopes.iter().map(|scope| scope.parent))
    }

    /// The encoding in which a browser writes the queries of the document's URLs.
    pub fn query_encoding(&self) -> &'static Encoding {
        self.scopes[0].encoding
    }

    /// With detail, the fragment identifiers that the document defines, if they can be known.
    pub fn anchors(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        self.anchors.as_ref().map(Anchors::iter)
    }

    /// Sets the revision for the next document.
    pub(crate) fn set_revision(&mut self, revision: Revision) {
        (self.revision, self.is_outdated) = (revision, Cell::new(false));
    }

    /// Whether to apply a change that the revision with this number brought. A no makes a verifier
    /// read the document again, so ask only where the change would make a difference.
    pub(crate) fn since(&self, number: u64) -> bool {
        let applies = self.revision.has(number);
        if !applies {
            self.mark_outdated();
        }
        applies
    }

    /// Records that a later revision reads the document otherwise.
    pub(crate) fn mark_outdated(&self) {
        self.is_outdated.set(true);
    }

    /// Whether the current revision may find something else in the document.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.get()
    }

    /// Empties the reading for a new document.
    pub(crate) fn begin(&mut self, reader: &'static str, rules: Rules) {
        (self.reader, self.rules) = (reader, rules);
        (self.anchors, self.detail, self.lossy) = (None, false, false);
        self.html_work = HtmlWork::default();
        self.context_steps = 0;
        self.remappings.clear();
        (self.runs_scripts, self.encoding) = (false, None);
        self.rewind(ReadingMark::default());
        self.declare(Scope {
            parent: ScopeId::DOCUMENT,
            declaration: Declaration::Same,
            encoding: UTF_8,
        });
    }

    /// Begins a text document under browsers' rules, and decodes it. `declared` finds the encoding
    /// that the document itself names.
    pub(crate) fn begin_text<'a>(
        &mut self,
        reader: &'static str,
        bytes: &'a [u8],
        options: ReadOptions,
        declared: fn(&[u8]) -> Option<&'static Encoding>,
    ) -> Result<Cow<'a, str>, ReadError> {
        self.begin(reader, Rules::Whatwg);
        let decoded = decode(bytes, options.charset, declared)?;
        (self.detail, self.lossy) = (options.detail, decoded.lossy);
        self.scopes[0].encoding = decoded.encoding.output_encoding();
        self.encoding = Some(decoded.encoding);
        Ok(decoded.text)
    }

    /// Adds a scope.
    pub(crate) fn declare(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// Adds the scope of a base that the document declares as `text`.
    pub(crate) fn declare_base(
        &mut self,
        parent: ScopeId,
        kind: fn(String) -> Declaration,
        text: &str,
        line: Option<u32>,
    ) -> Result<ScopeId, Exceeded> {
        self.admit(text)?;
        let undecodable = self.lossy && text.contains(UNDECODED);
        let declaration = if undecodable { Declaration::Unknown } else { kind(text.into()) };
        let encoding = self.scopes[parent.0 as usize].encoding;
        let scope = self.declare(Scope { parent, declaration, encoding });
        self.declared_on.extend(line.map(|line| (scope, line)));
        Ok(scope)
    }

    /// Adds an occurrence of a reference. `data:` and `javascript:` URLs are none, and are dropped.
    #[inline]
    pub(crate) fn push(
        &mut self,
        reference: &str,
        scope: ScopeId,
        role: Role,
        line: Option<u32>,
    ) -> Result<(), Exceeded> {
        self.push_as(reference, scope, (role, Destination::Other), line)
    }

    /// The same for a reference that says what it is loaded as.
    #[inline]
    pub(crate) fn push_as(
        &mut self,
        reference: &str,
        scope: ScopeId,
        (role, destination): (Role, Destination),
        line: Option<u32>,
    ) -> Result<(), Exceeded> {
        if is_inline_content(reference) {
            self.note_inline(reference, scope, (role, destination), line);
            return Ok(());
        }
        self.admit(reference)?;
        limits::BINDING_BYTES.check(self.text.len() + reference.len())?;
        REFERENCES.check(self.occurrences.len() + 1)?;
        let start = self.text.len() as u32;
        let undecodable = self.lossy && reference.contains(UNDECODED);
        if undecodable {
            self.text.push_str(&reference.replace(UNDECODED, "\u{FFFD}"));
        } else {
            self.text.push_str(reference);
        }
        let text = start..self.text.len() as u32;
        self.occurrences.push(Occurrence {
            text,
            scope,
            role,
            destination,
            undecodable,
            line,
            is_specifier: false,
            names_nothing: false,
        });
        Ok(())
    }

    /// Keeps those of the occurrences from `first` on whose reference passes `keep`.
    pub(crate) fn retain_from(&mut self, first: usize, mut keep: impl FnMut(&str) -> bool) {
        let mut later = self.occurrences.split_off(first);
        later.retain(|found| keep(self.reference(found)));
        self.occurrences.append(&mut later);
    }

    /// Checks what resolving this URL will cost.
    #[inline]
    fn admit(&mut self, url: &str) -> Result<(), Exceeded> {
        limits::URL_BYTES.check(url.len())?;
        self.host_steps += refseal_core::host_steps(url);
        HOST_STEPS.check(self.host_steps)
    }

    /// Notes a fragment identifier, if anchors are being gathered.
    pub(crate) fn anchor(&mut self, name: &str) {
        self.anchors.take_if(|anchors| !anchors.add(name));
    }

    /// Notes the `integrity` and `charset` attributes of the occurrence at `index`, if one was added there.
    pub(crate) fn note_demands(
        &mut self,
        index: usize,
        integrity: Option<Integrity>,
        charset: Option<&'static Encoding>,
    ) {
        let added = self.occurrences.get(index).filter(|found| !found.text.is_empty());
        let start = added.map(|found| found.text.start);
        self.integrities.extend(start.zip(integrity));
        self.charsets.extend(start.zip(charset));
    }

    /// With detail, the encoding that the page gives for what `occurrence` loads.
    pub(crate) fn charset(&self, occurrence: &Occurrence) -> Option<&'static Encoding> {
        let found = self.charsets.binary_search_by_key(&occurrence.text.start, |(at, _)| *at);
        Some(self.charsets[found.ok()?].1)
    }

    /// With detail, the digests that a browser demands of what `occurrence` loads.
    pub fn integrity(&self, occurrence: &Occurrence) -> Option<&Integrity> {
        let found = self.integrities.binary_search_by_key(&occurrence.text.start, |(at, _)| *at);
        Some(&self.integrities[found.ok().filter(|_| !occurrence.text.is_empty())?].1)
    }

    /// Notes an ambiguity, if detail is wanted.
    pub(crate) fn ambiguous(&mut self, cause: AmbiguityCause, text: &str, line: Option<u32>) {
        if self.detail {
            let declaration = text.replace(UNDECODED, "\u{FFFD}");
            self.ambiguities.push(Ambiguity { cause, line, declaration });
        }
    }

    pub(crate) fn checkpoint(&self) -> ReadingMark {
        ReadingMark {
            host_steps: self.host_steps,
            text: self.text.len(),
            occurrences: self.occurrences.len(),
            scopes: self.scopes.len(),
            declared_on: self.declared_on.len(),
            ambiguities: self.ambiguities.len(),
            unbound: self.unbound.len(),
        }
    }

    /// Forgets the references, scopes and ambiguities that were added since `checkpoint`.
    pub(crate) fn rewind(&mut self, checkpoint: ReadingMark) {
        self.host_steps = checkpoint.host_steps;
        self.text.truncate(checkpoint.text);
        let kept = self.integrities.partition_point(|(at, _)| (*at as usize) < checkpoint.text);
        self.integrities.truncate(kept);
        let kept = self.charsets.partition_point(|(at, _)| (*at as usize) < checkpoint.text);
        self.charsets.truncate(kept);
        self.unbound.truncate(checkpoint.unbound);
        self.occurrences.truncate(checkpoint.occurrences);
        self.canonical.take_if(|index| *index >= checkpoint.occurrences);
        self.scopes.truncate(checkpoint.scopes);
        self.declared_on.truncate(checkpoint.declared_on);
        self.ambiguities.truncate(checkpoint.ambiguities);
    }

    /// With detail, the line of the `<base>` or `xml:base` that opens `scope`.
    pub fn declaration_line(&self, scope: ScopeId) -> Option<u32> {
        let found = self.declared_on.binary_search_by_key(&scope, |&(scope, _)| scope);
        found.ok().map(|index| self.declared_on[index].1)
    }

    /// Checks the work of resolving all references. A page of usual size with no base of its own
    /// takes no time here.
    pub(crate) fn check_resolving_work(&self) -> Result<(), Exceeded> {
        let declarations = self.scopes.iter().map(|scope| scope.declared().unwrap_or_default());
        let hosts: usize = declarations.clone().map(idna_bytes).sum();
        if HOST_BYTES.check(hosts + self.text.len()).is_err() {
            let references = self.occurrences.iter().map(|found| self.reference(found));
            HOST_BYTES.check(hosts + references.map(idna_bytes).sum::<usize>())?;
        }
        if self.scopes.len() == 1 {
            return Ok(());
        }
        // Each reference and each scope takes the length of all the declarations that make up its base.
        let mut lengths = vec![0];
        for (scope, declared) in self.scopes.iter().zip(declarations).skip(1) {
            lengths.push(lengths[scope.parent.0 as usize] + declared.len() as u64);
        }
        let references = self.occurrences.iter().map(|found| lengths[found.scope.0 as usize]);
        BASE_STEPS.check(references.chain(lengths.iter().copied()).sum::<u64>())
    }

    /// The reference as the document gives it, after the format's own unescaping.
    #[inline]
    pub fn reference(&self, occurrence: &Occurrence) -> &str {
        &self.text[occurrence.text.start as usize..occurrence.text.end as usize]
    }
}

/// Whether the scheme is `data` or `javascript` to the URL parser, which skips leading controls and
/// spaces, and tabs and newlines anywhere.
#[inline]
pub(crate) fn is_inline_content(reference: &str) -> bool {
    let mut bytes = reference.bytes().skip_while(|&byte| byte <= b' ');
    let rest: &[u8] = match bytes.next() {
        Some(b'd' | b'D') => b"ata:",
        Some(b'j' | b'J') => b"avascript:",
        _ => return false,
    };
    let mut bytes = bytes.filter(|byte| !matches!(byte, b'\t' | b'\n' | b'\r'));
    rest.iter().all(|expected| bytes.next().is_some_and(|byte| byte.eq_ignore_ascii_case(expected)))
}
