//! What the first reading learns: every file, every member's address, and their anchors.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use refseal_manifest::Item;
use refseal_manifest::document::Document;
use refseal_manifest::entry::{Content, Treatment};
use refseal_manifest::host::before;

use super::Finding;
use super::fragment::Anchors;

#[derive(Default)]
pub(super) struct Index(HashMap<String, File>);

/// One file of the bundle.
#[derive(Default)]
pub(super) struct File {
    /// `None` if it could not be read to its end.
    pub content: Option<Content>,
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
    pub(super) fn add(&mut self, item: &Item, anchors: Anchors) {
        let file = self.0.entry(item.name.path.to_owned()).or_default();
        file.weight += 2 * size_of::<Finding>() + item.document.map_or(0, weight);
        let Some(member) = item.name.member else {
            file.content = Some(item.content);
            file.has_references = item.treatment != Treatment::Bytes;
            file.anchors = anchors;
            return;
        };
        let members = file.members.get_or_insert_default();
        if item.treatment == Treatment::Container("epub") {
            members.books.insert(member.to_owned());
        }
        for name in item.address.map(key).into_iter().chain(item.content_id.map(Cow::from)) {
            // Of two captures of one address, nothing says which a reader gets.
            let known = members.anchors.entry(name.into_owned());
            known.and_modify(|known| *known = Anchors::default()).or_insert(anchors.clone());
        }
    }

    pub(super) fn file(&self, path: &str) -> Option<&File> {
        self.0.get(path).filter(|file| file.content.is_some())
    }
}

impl File {
    /// The anchors of the member at `address`, if there is one.
    pub(super) fn member(&self, address: &str) -> Option<&Anchors> {
        self.members.as_ref()?.anchors.get(&*key(address))
    }

    /// The path of `member` within the innermost EPUB that is a member too, if it lies in one.
    pub(super) fn path_in_book<'m>(&self, member: &'m str) -> Option<&'m str> {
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
