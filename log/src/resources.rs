//! Finding what a browser loads to show a fetched document.

use std::collections::{BTreeMap, HashSet, VecDeque};

use encoding_rs::Encoding;
use refseal_core::{BaseSource, Components, without_fragment};

use crate::limits::{RESOURCE_DEPTH, RESOURCES};
use crate::loading::{self, LoadedAs};
use crate::{Fetch, Omission, RecordError, RecordedBinding};
use crate::{Fixity, http};
use refseal_readers::{Address, Document};
use refseal_readers::{Format, ReadError, ReadOptions};

/// One fetch, as the caller hands it in.
pub struct Retrieved {
    /// What happened.
    pub fetch: Fetch,
    /// The size and digest of the body, if the whole of one came.
    pub content: Option<Fixity>,
    /// That body as it was sent, if it [may load more](Fetch::may_load_more).
    pub body: Vec<u8>,
}

/// How a URL is loaded.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    kind: LoadedAs,
    /// The number of steps from the page to it.
    depth: u64,
    /// The encoding of the document that loads it.
    encoding: Option<&'static Encoding>,
}

impl Load {
    pub(crate) const TARGET: Self = Self { kind: LoadedAs::Page, depth: 0, encoding: None };
}

/// A resource that is still to be fetched.
pub(crate) struct Wanted {
    pub binding: RecordedBinding,
    pub parent: Option<usize>,
    pub load: Load,
}

/// What the documents of one capture load. A URL is fetched again only if it is then read otherwise,
/// as a frame is that was first prefetched.
#[derive(Default)]
pub(crate) struct Search {
    seen: HashSet<(String, LoadedAs)>,
    /// Those of them that an answer to a request for that URL has settled.
    settled: HashSet<(String, LoadedAs)>,
    wanted: VecDeque<Wanted>,
    /// How many were ever wanted.
    count: usize,
    pub left_out: BTreeMap<Omission, u64>,
    /// The URLs that are shown as pages, in a frame or after a refresh.
    pub frames: HashSet<String>,
}

impl Search {
    pub(crate) fn leave_out(&mut self, reason: Omission) {
        *self.left_out.entry(reason).or_default() += 1;
    }

    pub(crate) fn next_wanted(&mut self) -> Option<Wanted> {
        std::iter::from_fn(|| self.wanted.pop_front()).find(|Wanted { binding, load, .. }| {
            !self.settled.contains(&(without_fragment(binding.target()).to_owned(), load.kind))
        })
    }

    /// Adds what is loaded by the document that `target` gave, which is the resource at `position`.
    pub(crate) fn read(
        &mut self,
        target: &str,
        got: &Retrieved,
        position: Option<usize>,
        load: Load,
    ) {
        let (fetch, url) = (&got.fetch, without_fragment(target));
        let address = http::request_url(fetch.final_target(target));
        let Some(address) = address.filter(|_| fetch.succeeded()) else {
            return LoadedAs::ALL.into_iter().for_each(|kind| self.settle(url, url, kind));
        };
        let decoded = fetch.may_load_more().then(|| fetch.decoded(&got.body)).flatten();
        let text = decoded.as_deref();
        let format_as = |kind: LoadedAs| kind.format(fetch, address.components().path, text);
        let format = format_as(load.kind);
        let headers = fetch.response.as_ref().map(loading::headers_as_html).unwrap_or_default();
        let omitted = fetch.response.as_ref().and_then(|response| response.omitted_load);
        if let Some(reason) = omitted.filter(|_| load.kind == LoadedAs::Page) {
            self.leave_out(reason);
        }
        for kind in LoadedAs::ALL {
            let adds_nothing = (format_as(kind).is_none() || format_as(kind) == format)
                && (kind != LoadedAs::Page || headers.is_empty() && omitted.is_none());
            if kind == load.kind || adds_nothing {
                self.settle(url, address.uri(), kind);
            }
        }

        let at = Address { uri: address.uri(), source: BaseSource::Retrieval, rules: None };
        let mut read = |format, text: Option<&[u8]>, charset| {
            let options = ReadOptions { charset, detail: true, ..ReadOptions::default() };
            match text.map(|text| Document::read(format, text, options, at)) {
                Some(Ok(document)) => self.add(&document, at, position, load.depth + 1),
                // A script that imports nothing.
                Some(Err(ReadError::OtherFormat)) => {}
                _ => self.leave_out(Omission::Unread),
            }
        };
        if load.kind == LoadedAs::Page && !headers.is_empty() {
            read(Format::Html, Some(headers.as_bytes()), Some(encoding_rs::UTF_8));
        }
        // CSS Syntax §3.2: a style that names no encoding has that of the document that loads it.
        let is_legacy =
            |text: &[u8]| !text.starts_with(b"@charset") && str::from_utf8(text).is_err();
        let inherited =
            load.encoding.filter(|_| format == Some(Format::Css) && text.is_some_and(is_legacy));
        let charset = fetch.media_type.as_deref().and_then(loading::charset).or(inherited);
        let may_transform =
            load.kind == LoadedAs::Other && matches!(format, None | Some(Format::Xml));
        if may_transform && text.is_some_and(loading::is_transform) {
            self.leave_out(Omission::Unread);
        } else if let Some(format) = format {
            read(format, text, charset);
        }
    }

    fn settle(&mut self, requested: &str, address: &str, kind: LoadedAs) {
        self.settled.insert((requested.to_owned(), kind));
        self.seen.extend([requested, address].map(|url| (url.to_owned(), kind)));
    }

    fn add(&mut self, document: &Document, at: Address, parent: Option<usize>, depth: u64) {
        // Their references would have no address to be bound under.
        let inline = document.reading().inline_documents.iter();
        inline
            .filter(|url| loading::loads_more(url, at))
            .for_each(|_| self.leave_out(Omission::Unread));
        for reference in document.references() {
            let Some(kind) = LoadedAs::of(reference) else { continue };
            let target = reference.target().unwrap_or_default();
            let is_inline = matches!(Components::split(&target).scheme, Some("data" | "about"));
            let key = (without_fragment(&target).to_owned(), kind);
            if kind == LoadedAs::Page && !is_inline && http::is_http(&key.0) {
                self.frames.insert(key.0.clone());
            }
            if is_inline || self.seen.contains(&key) {
                continue;
            } else if !http::is_http(&key.0) {
                self.leave_out(Omission::NotHttp);
                continue;
            } else if RESOURCES.check(self.count + 1).and(RESOURCE_DEPTH.check(depth)).is_err() {
                self.leave_out(Omission::Limit);
                continue;
            }
            self.seen.insert(key);
            self.count += 1;
            let load = Load { kind, depth, encoding: Some(reference.base.base.encoding()) };
            match RecordedBinding::in_document(document, reference) {
                Ok(binding) => self.wanted.push_back(Wanted { binding, parent, load }),
                Err(RecordError::Password(_)) => self.leave_out(Omission::Password),
                Err(_) => self.leave_out(Omission::Limit),
            }
        }
    }
}
