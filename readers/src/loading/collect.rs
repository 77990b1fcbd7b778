//! Turns what a reader found into loads.

use encoding_rs::{Encoding, UTF_8};
use refseal_core::{Base, BaseSource, Reach, without_fragment};

use super::frames::FrameRequests;
use super::inline::{InlineContent, frame_content};
use super::request::{Load, Loaded, PageRequest, Served, UnknownLoad};
use super::role::{self, PLAYLIST_START, ReadAs};
use crate::formats::css;
use crate::formats::script::{self, ImportMap};
use crate::limits::{DATA_URL_DEPTH, LOAD_BYTES};
use crate::reading::{Unbound, UnboundKind, UnknownCause, is_inline_content};
use crate::{
    Address, Destination, Document, Format, Integrity, Occurrence, ReadError, ReadOptions,
    Reference, Role,
};

/// The base of a `data:` page, against which no relative URL resolves.
const OPAQUE_BASE: &str = "data:,";

/// Reads `body`, which came from `address` in this `charset`, and gives what it loads.
pub(super) fn read(
    request: &PageRequest,
    role: ReadAs,
    address: &str,
    charset: Option<&'static Encoding>,
    body: &[u8],
) -> Loaded {
    let mut loaded = Loaded::default();
    let mut collector =
        Collector { loaded: &mut loaded, depth: 0, outer_line: None, omits_plain_bindings: false };
    loaded.document = collector.read(request, role, address, charset, body);
    loaded
}

pub(super) fn of_document(request: &PageRequest, document: &Document) -> Loaded {
    let mut loaded = Loaded::default();
    Collector { loaded: &mut loaded, depth: 0, outer_line: None, omits_plain_bindings: true }
        .document(request, document);
    loaded
}

struct Collector<'a> {
    loaded: &'a mut Loaded,
    /// How many `data:` URLs and the like are around what is being read.
    depth: u32,
    /// The line of the outermost of them.
    outer_line: Option<u32>,
    /// Whether to leave out the document's own references that load nothing more.
    omits_plain_bindings: bool,
}

/// A reference where it is written, with what the document or frame around it hands on.
#[derive(Clone, Copy)]
struct WrittenLoad<'a> {
    text: &'a str,
    base: &'a Base,
    line: Option<u32>,
    /// The request for that document, with its own encoding and import map.
    around: &'a PageRequest,
}

impl Collector<'_> {
    fn read(
        &mut self,
        request: &PageRequest,
        role: ReadAs,
        address: &str,
        charset: Option<&'static Encoding>,
        body: &[u8],
    ) -> Option<Document> {
        let format = match role {
            ReadAs::Format(format) => format,
            ReadAs::Media if body.starts_with(PLAYLIST_START) => {
                self.unknown(UnknownCause::Playlist, None);
                return None;
            }
            ReadAs::Media | ReadAs::Nothing => return None,
            ReadAs::Unknown(cause) => {
                self.unknown(cause, None);
                return None;
            }
        };
        let Ok(document) = parse(request, format, address, charset, body) else {
            self.unknown(UnknownCause::Unreadable, None);
            return None;
        };
        self.document(request, &document);
        Some(document)
    }

    fn document(&mut self, request: &PageRequest, document: &Document) {
        self.loaded.runs_scripts |= document.reading().runs_scripts;
        let frames = FrameRequests::of(request, document);
        for line in &frames.uncertain_maps {
            self.unknown(UnknownCause::UncertainImportMap, *line);
        }
        let is_known = self.omits_plain_bindings && self.depth == 0;
        for (position, reference) in document.references().enumerate() {
            let occurrence = reference.occurrence;
            let is_plain =
                matches!(occurrence.destination, Destination::Image | Destination::Other)
                    && !occurrence.is_specifier;
            if is_load(occurrence) && !(is_known && is_plain) && self.admits(&reference.base.base) {
                self.bound(position, reference, document, frames.around(occurrence.scope));
            }
        }
        for Unbound { kind, text, scope, line } in &document.reading().unbound {
            let base = &document.base_of(*scope).base;
            if self.admits(base) {
                self.unbound(
                    *kind,
                    WrittenLoad { text, base, line: *line, around: frames.around(*scope) },
                );
            }
        }
    }

    /// Whether there is room for one more load under `base`.
    fn admits(&mut self, base: &Base) -> bool {
        self.loaded.cost += size_of::<Load>() + 2 * base.uri().len();
        let has_room = LOAD_BYTES.check(self.loaded.cost).is_ok();
        if !has_room {
            self.unknown(UnknownCause::TooMany, None);
        }
        has_room
    }

    fn bound(
        &mut self,
        position: usize,
        reference: Reference,
        document: &Document,
        around: &PageRequest,
    ) {
        let occurrence = reference.occurrence;
        let place = WrittenLoad {
            text: reference.text,
            base: &reference.base.base,
            line: occurrence.line,
            around,
        };
        if occurrence.undecodable {
            return self.unknown(UnknownCause::Undecodable, place.line);
        }
        let own_target = reference.target().ok();
        let target =
            if occurrence.is_specifier { import_target(place) } else { own_target.clone() };
        let Some(target) = target else { return };
        let mut request = place.request(&target, occurrence.destination);
        request.is_framed &= occurrence.role != Role::Link || around.is_framed;
        if matches!(request.destination, Destination::Script | Destination::Style) {
            request.encoding = document.reading().charset(occurrence).or(request.encoding);
        }
        let is_own_target = self.depth == 0 && own_target.is_some_and(|own| own == target);
        let is_pinned = document.reading().integrity(occurrence).is_some_and(Integrity::pins);
        if let Some(load) = self.add(request, place) {
            load.position = is_own_target.then_some(position);
            (load.is_import, load.is_pinned) = (occurrence.is_specifier, is_pinned);
            load.is_refresh = occurrence.role == Role::Link;
        }
    }

    fn unbound(&mut self, kind: UnboundKind, place: WrittenLoad) {
        match kind {
            UnboundKind::Url(destination) => _ = self.url(place, destination),
            UnboundKind::PageUrl(destination) => match &place.around.page_base() {
                Some(base) => {
                    if let Some(load) = self.url(WrittenLoad { base, ..place }, destination) {
                        load.depends_on_page = true;
                    }
                }
                None if place.around.destination == Destination::Document
                    || place.base.reach(place.text) == Reach::Absolute =>
                {
                    self.url(place, destination);
                }
                // No page is known to run this script.
                None => {}
            },
            UnboundKind::Specifier(destination) => {
                let Some(target) = import_target(place) else { return };
                if let Some(load) = self.add(place.request(&target, destination), place) {
                    load.is_import = true;
                }
            }
            // That of the page itself takes the visitor away.
            UnboundKind::Refresh if !place.around.is_framed => {}
            UnboundKind::Refresh => _ = self.url(place, Destination::Document),
            UnboundKind::ScriptLink => {
                if let Some(InlineContent::Script(code)) = InlineContent::of(place.text) {
                    self.code(&code, place);
                }
            }
            UnboundKind::Code => self.code(place.text, place),
            UnboundKind::Css => self.text(Destination::Style, Format::Css, place.text, place),
            UnboundKind::ImportMap { .. } => {}
            UnboundKind::Unknown(cause) => self.unknown(cause, place.line),
        }
    }

    fn url(&mut self, place: WrittenLoad, destination: Destination) -> Option<&mut Load> {
        let mut request = place.request("", destination);
        request.url = match is_inline_content(place.text) {
            // In a `javascript:` URL, `#` starts no fragment.
            true => place.text.to_owned(),
            false => without_fragment(&place.base.resolve(place.text).ok()?).to_owned(),
        };
        self.add(request, place)
    }

    /// Adds a load, or else what the content of an inline URL loads.
    fn add(&mut self, request: PageRequest, place: WrittenLoad) -> Option<&mut Load> {
        self.loaded.runs_scripts |= request.destination.is_script();
        self.loaded.cost += request.url.len() + place.text.len();
        if is_inline_content(&request.url) {
            self.inline(&request, place);
            return None;
        }
        if request.url.starts_with("about:") || request.url.starts_with("blob:") {
            return None;
        }
        Some(self.loaded.loads.push_mut(Load {
            request,
            reference: place.text.to_owned(),
            base: place.base.clone(),
            line: if self.depth == 0 { place.line } else { self.outer_line },
            position: None,
            is_import: false,
            is_refresh: false,
            is_pinned: false,
            depends_on_page: false,
        }))
    }

    fn inline(&mut self, request: &PageRequest, place: WrittenLoad) {
        match InlineContent::of(&request.url) {
            Some(InlineContent::Data { media_type, body }) => {
                let served =
                    Served { address: OPAQUE_BASE, media_type: Some(&media_type), body: &body };
                let (role, charset) = role::of_response(request, &served);
                self.nested(place, |inner| {
                    inner.read(request, role, OPAQUE_BASE, charset, &body);
                });
                // Browsers differ on the base of a `data:` style or script, so both count.
                if request.destination != Destination::Document {
                    self.nested(place, |inner| {
                        inner.read(request, role, place.base.uri(), charset, &body);
                    });
                }
            }
            Some(InlineContent::Script(code)) if request.destination == Destination::Document => {
                match frame_content(&code) {
                    Some(html) => self.text(Destination::Document, Format::Html, &html, place),
                    None => self.unknown(UnknownCause::ComputedFrame, place.line),
                }
            }
            _ => {}
        }
    }

    fn code(&mut self, code: &str, place: WrittenLoad) {
        self.loaded.runs_scripts = true;
        self.text(Destination::Script, Format::Script, code, place);
    }

    /// Reads a `text` that stands in a document, and has that document's base.
    fn text(&mut self, destination: Destination, format: Format, text: &str, place: WrittenLoad) {
        let (request, role) = (place.request("", destination), ReadAs::Format(format));
        self.nested(place, |inner| {
            inner.read(&request, role, place.base.uri(), Some(UTF_8), text.as_bytes());
        });
    }

    fn nested(&mut self, place: WrittenLoad, read: impl FnOnce(&mut Collector)) {
        if DATA_URL_DEPTH.check(self.depth + 1).is_err() {
            return self.unknown(UnknownCause::Nesting, place.line);
        }
        let outer_line = if self.depth == 0 { place.line } else { self.outer_line };
        read(&mut Collector { loaded: self.loaded, depth: self.depth + 1, outer_line, ..*self });
    }

    fn unknown(&mut self, cause: UnknownCause, line: Option<u32>) {
        let unknown =
            UnknownLoad { cause, line: if self.depth == 0 { line } else { self.outer_line } };
        if self.loaded.unknown.last() != Some(&unknown) {
            self.loaded.unknown.push(unknown);
        }
    }
}

impl WrittenLoad<'_> {
    /// The request for `target`. It inherits only what its answer can depend on.
    fn request(&self, target: &str, destination: Destination) -> PageRequest {
        let mut request = PageRequest::new(target, destination);
        request.is_framed = destination == Destination::Document;
        if matches!(destination, Destination::Script | Destination::Style) {
            request.encoding = self.around.encoding;
        }
        if matches!(destination, Destination::Script | Destination::Module) {
            request.import_map = self.around.import_map.clone();
            request.page_folder = match self.around.destination {
                Destination::Document => self.base.resolve(".").ok(),
                _ => self.around.page_folder.clone(),
            };
        }
        request
    }
}

/// A refresh is a link that a browser follows by itself. A server can answer an import of a folder
/// with any script.
fn is_load(occurrence: &Occurrence) -> bool {
    match occurrence.role {
        Role::Resource => true,
        Role::Link => occurrence.destination == Destination::Document,
        Role::Prefix => occurrence.is_specifier && occurrence.destination.may_load_more(),
        _ => false,
    }
}

fn import_target(place: WrittenLoad) -> Option<String> {
    match &place.around.import_map {
        Some(map) => map.resolve(place.text, place.base),
        None => ImportMap::default().resolve(place.text, place.base),
    }
}

fn parse(
    request: &PageRequest,
    format: Format,
    address: &str,
    charset: Option<&'static Encoding>,
    body: &[u8],
) -> Result<Document, ReadError> {
    let charset = match request.destination {
        // These are UTF-8 whatever the server says.
        Destination::Module | Destination::Worker | Destination::Manifest => None,
        Destination::Style => charset.or(css::charset_rule(body)).or(request.encoding),
        _ => charset.or(request.encoding),
    };
    let options = ReadOptions { charset, detail: true, ..ReadOptions::default() };
    let address =
        Address { uri: without_fragment(address), source: BaseSource::Retrieval, rules: None };
    if format != Format::Script {
        return Document::read(format, body, options, address);
    }
    let mut document = Document::default();
    document.read_text(script::read_loaded, body, options, address)?;
    Ok(document)
}
