//! What the first pass learns: every file, every member's address, and their anchors.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use super::Finding;
use super::fragment::Anchors;
use crate::Item;
use crate::document::Document;
use crate::entry::{Content, Treatment};
use crate::host::before;

#[derive(Default)]
pub(super) struct Index(HashMap<String, Seen>);

/// One file of the bundle.
#[derive(Default)]
pub(super) struct Seen {
    /// `None` if it could not be read to its end.
    pub content: Option<Content>,
    pub bytes_only: bool,
    /// Whether it holds references, or may hold some that were not read.
    pub has_references: bool,
    /// Roughly the memory that its findings would take if every reference and base had one.
    pub weight: usize,
    pub anchors: Anchors,
    members: Option<Box<Members>>,
}

#[derive(Default)]
struct Members {
    /// By each address that names one.
    anchors: HashMap<String, Anchors>,
    /// The names of those that are EPUBs themselves.
    books: HashSet<String>,
}

impl Index {
    pub fn add(&mut self, item: &Item, anchors: Anchors) {
        let seen = self.0.entry(item.name.path.to_owned()).or_default();
        seen.weight += size_of::<Finding>() + item.document.map_or(0, weight);
        let Some(member) = item.name.member else {
            seen.content = Some(item.content);
            seen.bytes_only = item.treatment == Treatment::BytesOnly;
            seen.has_references = item.treatment != Treatment::Bytes;
            seen.anchors = anchors;
            return;
        };
        let members = seen.members.get_or_insert_default();
        if item.treatment == Treatment::Container("epub") {
            members.books.insert(member.to_owned());
        }
        for name in item.address.map(key).into_iter().chain(item.content_id.map(Cow::from)) {
            // Of two captures of one address, nothing says which a reader gets.
            let known = members.anchors.entry(name.into_owned());
            known.and_modify(|known| *known = Anchors::default()).or_insert(anchors.clone());
        }
    }

    pub fn file(&self, path: &str) -> Option<&Seen> {
        self.0.get(path).filter(|seen| seen.content.is_some())
    }
}

impl Seen {
    /// The anchors of the member at `address`, if there is one.
    pub fn member(&self, address: &str) -> Option<&Anchors> {
        self.members.as_ref()?.anchors.get(&*key(address))
    }

    /// The path of `member` within the innermost EPUB that is a member too, if it lies in one.
    pub fn path_in_book<'m>(&self, member: &'m str) -> Option<&'m str> {
        let books = &self.members.as_ref()?.books;
        let mut splits = member.rmatch_indices("!/").map(|(at, _)| at);
        splits.find(|&at| books.contains(&member[..at])).map(|at| &member[at + 2..])
    }
}

fn weight(document: &Document) -> usize {
    let references = document.references().map(|it| it.text.len() + it.base.base.uri().len());
    let bases = document.bases().iter().map(|it| it.base.uri().len());
    references.chain(bases).map(|bytes| size_of::<Finding>() + 4 * bytes).sum()
}

fn key(address: &str) -> Cow<'_, str> {
    percent_decode_str(before(address, &['#'])).decode_utf8_lossy()
}
