//! Finding what a browser loads to show a fetched document.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fmt;

use encoding_rs::Encoding;
use refseal_core::{BaseSource, Components};
use serde::{Deserialize, Serialize};

use super::limits::{RESOURCE_DEPTH, RESOURCES};
use super::{Fetch, RecordError, RecordedBinding};
use crate::document::{Address, Document};
use crate::host::before;
use crate::readers::{Destination, Format, ReadError, ReadOptions, Role};
use crate::{Count, Fixity, http};

/// Resources that were not fetched, for one reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// How many references, or for [`Omission::Unread`] how many documents.
    pub count: u64,
    /// Why.
    pub reason: Omission,
}

/// The reasons of [`LeftOut`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    /// The signer asked for the target alone.
    NotAsked,
    /// The capture had reached one of its limits.
    Limit,
    /// The URL holds a password.
    Password,
    /// A document could not be read, so what it loads is not known.
    Unread,
    /// The reference has no `http` or `https` target, so a browser fetches nothing for it either.
    NotHttp,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let resources = Count::of(self.count, "resource");
        match self.reason {
            Omission::NotAsked => write!(f, "{resources}, as only the target was asked for"),
            Omission::Limit => write!(f, "{resources} past the limits of one capture"),
            Omission::Password => write!(f, "{resources} with a password in the URL"),
            Omission::NotHttp => write!(f, "{resources} with no http or https target"),
            Omission::Unread => {
                write!(f, "what is loaded by {}", Count::of(self.count, "unreadable document"))
            }
        }
    }
}

/// One fetch, as the caller hands it in.
pub struct Retrieved {
    /// What happened.
    pub fetch: Fetch,
    /// The size and digest of the body, if the whole of one came.
    pub content: Option<Fixity>,
    /// That body as it was sent, if it [may load more](Fetch::may_load_more).
    pub body: Vec<u8>,
}

/// A resource that is still to be fetched.
pub(super) struct Wanted {
    pub binding: RecordedBinding,
    pub parent: Option<usize>,
    pub depth: u64,
    /// Whether it is shown as a page. A page that a server sends in place of an image is not.
    pub is_frame: bool,
}

/// What the documents of one capture load.
#[derive(Default)]
pub(super) struct Search {
    seen: HashSet<String>,
    pub wanted: VecDeque<Wanted>,
    /// How many were ever wanted.
    count: usize,
    pub left_out: BTreeMap<Omission, u64>,
}

impl Search {
    pub(super) fn leave_out(&mut self, reason: Omission) {
        *self.left_out.entry(reason).or_default() += 1;
    }

    /// Adds what is loaded by the document that `target` gave.
    pub(super) fn read(
        &mut self,
        target: &str,
        got: &Retrieved,
        parent: Option<usize>,
        depth: u64,
        is_frame: bool,
    ) {
        let (fetch, address) = (&got.fetch, http::request_url(got.fetch.final_target(target)));
        let Some(address) = address.filter(|_| fetch.succeeded()) else { return };
        self.seen.extend([before(target, &['#']), address.uri()].map(str::to_owned));
        let at = Address { uri: address.uri(), source: BaseSource::Retrieval, rules: None };
        let mut read = |format, text: Option<&[u8]>, charset| {
            let options = ReadOptions { charset, ..ReadOptions::default() };
            match text.map(|text| Document::read(format, text, options, at)) {
                Some(Ok(document)) => self.add(&document, parent, depth),
                // A script that imports nothing.
                Some(Err(ReadError::OtherFormat)) => {}
                _ => self.leave_out(Omission::Unread),
            }
        };
        // HTML defines the header and the element alike.
        if let Some(refresh) = fetch.response.as_ref().and_then(|it| it.header("refresh"))
            && is_frame
        {
            let value = refresh.replace('&', "&amp;").replace('"', "&quot;");
            let page = format!(r#"<meta http-equiv=refresh content="{value}">"#);
            read(Format::Html, Some(page.as_bytes()), Some(encoding_rs::UTF_8));
        }
        if fetch.may_load_more() {
            let text = fetch.decoded(&got.body);
            let is_markup = text.as_ref().is_none_or(|it| it.trim_ascii_start().starts_with(b"<"));
            let by_name = || Format::from_path(address.components().path).filter(is_shown);
            let format = fetch.format().or(is_markup.then_some(Format::Html)).or_else(by_name);
            if let Some(format) = format.filter(|format| is_frame || *format != Format::Html) {
                read(format, text.as_deref(), fetch.media_type.as_deref().and_then(charset));
            }
        }
    }

    fn add(&mut self, document: &Document, parent: Option<usize>, depth: u64) {
        for reference in document.references() {
            // The target of a refresh is a link, and is loaded as a page.
            let is_frame = reference.occurrence.destination == Destination::Document;
            if reference.occurrence.role != Role::Resource && !is_frame {
                continue;
            }
            let target = reference.target().unwrap_or_default();
            let is_inline = matches!(Components::split(&target).scheme, Some("data" | "about"));
            let url = before(&target, &['#']);
            if is_inline || self.seen.contains(url) {
                continue;
            } else if !http::is_http(url) {
                self.leave_out(Omission::NotHttp);
                continue;
            } else if RESOURCES.check(self.count + 1).and(RESOURCE_DEPTH.check(depth)).is_err() {
                self.leave_out(Omission::Limit);
                continue;
            }
            self.seen.insert(url.to_owned());
            self.count += 1;
            match RecordedBinding::in_document(document, reference) {
                Ok(binding) => self.wanted.push_back(Wanted { binding, parent, depth, is_frame }),
                Err(RecordError::Password(_)) => self.leave_out(Omission::Password),
                Err(_) => self.leave_out(Omission::Limit),
            }
        }
    }
}

/// Whether a browser loads what a document of this format refers to.
fn is_shown(format: &Format) -> bool {
    use Format::{Css, Html, Script, Svg, Xhtml, Xml};
    matches!(format, Html | Xhtml | Svg | Xml | Css | Script)
}

impl Fetch {
    /// Whether its body may be a document that loads resources. One with no type is sniffed.
    pub fn may_load_more(&self) -> bool {
        matches!(self.status, Some(200..300))
            && (self.media_type.is_none() || self.format().is_some())
    }

    fn format(&self) -> Option<Format> {
        Format::from_media_type(self.media_type.as_deref()?).filter(is_shown)
    }
}

/// The encoding that a `Content-Type` names.
pub(super) fn charset(media_type: &str) -> Option<&'static Encoding> {
    let media_type: data_url::mime::Mime = media_type.parse().ok()?;
    Encoding::for_label(media_type.get_parameter("charset")?.as_bytes())
}
