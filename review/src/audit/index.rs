//! What the first reading learns: every file, every member's address, and their anchors.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use refseal_core::without_fragment;
use refseal_manifest::document::Document;
use refseal_manifest::entry::{Content, Treatment};
use refseal_manifest::{Fixity, Item};

use super::Finding;
use super::fragment::Anchors;

/// The files of the bundle, in the order of their paths.
pub(super) struct Index(pub Vec<File>);

#[derive(Default)]
pub(super) struct File {
    pub state: State,
    /// Whether it holds references, or may hold some that were not read.
    pub has_references: bool,
    /// Roughly the memory that its findings would take if every reference and base had one.
    pub weight: usize,
    pub anchors: Anchors,
    members: Option<Box<Members>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum State {
    /// It is listed, and its turn to be read may not have come.
    Expected,
    /// It was read, and had this size and digest.
    Read(Fixity),
    /// It is a symlink that is not followed.
    Link,
    /// It is not in the seal, or could not be read to its end.
    #[default]
    Unknown,
}

impl State {
    pub(super) fn of(item: &Item) -> Self {
        if let Content::File(fixity) = item.content { Self::Read(fixity) } else { Self::Link }
    }
}

#[derive(Default)]
struct Members {
    /// By each address that names one.
    anchors: HashMap<String, Anchors>,
    /// The names of those that are EPUBs themselves.
    books: HashSet<String>,
}

impl Index {
    /// What is known before any file is read, from whether each is a symlink.
    pub(super) fn as_listed(links: impl Iterator<Item = bool>) -> Self {
        let state = |is_link| if is_link { State::Link } else { State::Expected };
        Self(links.map(|is_link| File { state: state(is_link), ..File::default() }).collect())
    }

    /// Whether each file turned out as [`as_listed`](Self::as_listed) has it.
    pub(super) fn is_as_listed(&self, links: impl Iterator<Item = bool>) -> bool {
        let mut files = self.0.iter().zip(links);
        files.all(|(it, link)| {
            matches!((it.state, link), (State::Read(_), false) | (State::Link, true))
        })
    }
}

impl File {
    /// Takes in the file itself, or one of its members.
    pub(super) fn add(&mut self, item: &Item, anchors: Anchors) {
        self.weight += 2 * size_of::<Finding>() + item.document.map_or(0, weight);
        let Some(member) = item.name.member else {
            self.state = State::of(item);
            self.has_references = item.treatment != Treatment::Bytes;
            self.anchors = anchors;
            return;
        };
        let members = self.members.get_or_insert_default();
        if item.treatment == Treatment::Container("epub") {
            members.books.insert(member.to_owned());
        }
        for name in item.address.map(key).into_iter().chain(item.content_id.map(Cow::from)) {
            // Of two captures of one address, nothing says which a reader gets.
            let known = members.anchors.entry(name.into_owned());
            known.and_modify(|known| *known = Anchors::default()).or_insert(anchors.clone());
        }
    }

    pub(super) fn has_members(&self) -> bool {
        self.members.is_some()
    }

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
    percent_decode_str(without_fragment(address)).decode_utf8_lossy()
}
